-- Packed lists, and what is built on them so that a study of a million rows stays small.
local csv = require "foschia.base.csv"
local files = require "foschia.base.files"
local folder = require "foschia.report.folder"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local spool = require "foschia.run.spool"
local support = require "support"

local function series(count, value_of)
  return lists.map(lists.range(count), value_of)
end

describe("a packed list", function()
  it("reads as its list, with few different items or many, and after it was plain data", function()
    for _, value_of in ipairs {
      function(at) return at % 3 == 0 end,
      function(at) return -at * 65537 end,
      function(at) return at / 7 end,
      function(at) return ("x\0"):rep(at % 5) .. (at > 1 and at or "") end,
    } do
      for _, levels in ipairs { 1, 256, 257, 900 } do
        local list = series(900, function(at) return value_of(at % levels) end)
        local packed = plain.decode(plain.encode(native.pack_list(list)))
        assert.same(list, lists.join(packed))
        assert.same({}, { packed[0], packed[901], packed["1"], packed[1.5] })
        assert.same({ list[9], list[2] }, lists.join(native.pack_list(packed, { 9, 2 })))
        assert.same(lists.distinct(list), lists.distinct(packed))
      end
    end
  end)

  it("is not made of unlike items, nor of damaged bytes", function()
    for _, list in ipairs { { 1, 1.5 }, { 1, "1" }, { 1 << 31 }, { {} } } do
      assert.has_error(function() native.pack_list(list) end)
    end
    local bytes = plain.encode(native.pack_list { "a", "b" })
    assert.has_error(function() plain.decode(bytes:sub(1, -2) .. "\2") end)
  end)
end)

describe("the order of numbers", function()
  it("is a stable sort's, at any size", function()
    math.randomseed(1)
    for _, count in ipairs { 0, 1, 40, 41, 5000 } do
      local values = series(count, function()
        return ({ support.normal() * 10 ^ math.random(-9, 9), math.random(9), 0.0, -0.0,
          -math.huge })[math.random(5)]
      end)
      for _, sign in ipairs { 1, -1 } do
        local expected = lists.range(count)
        table.sort(expected, function(a, b)
          return sign * values[a] < sign * values[b] or values[a] == values[b] and a < b
        end)
        assert.same(expected, native.order(values, sign))
      end
    end
  end)
end)

describe("lines of CSV", function()
  it("spell numbers as printf does", function()
    math.randomseed(1)
    local values = series(20000, function() return support.normal() * 10 ^ math.random(-7, 18) end)
    for power = -6, 18 do
      for _, near in ipairs { 1, 1 - 2 ^ -53, 1 + 2 ^ -52, 1 - 4e-16, 0.5, 1.25 } do
        values[#values + 1] = near * 10 ^ power
      end
    end
    values = lists.join(values, { 0.0, -0.0, math.huge, 5e-324, 1e13 + 0.25, 1e13 + 0.75 })
    local columns = { { values = values }, { values = values, is_exact = true },
      { values = values, is_single = true } }
    for line, value in ipairs(values) do
      assert.equal(("%.15g,%.17g,%.7g\n"):format(value, value, value),
        native.csv_lines(columns, line, line))
    end
    for _, whole in ipairs { 0, -1, 10, 99999999, 100000000, math.maxinteger, math.mininteger } do
      assert.equal(tostring(whole), csv.cell(whole))
    end
  end)

  it("keep text as text, and take rows by position", function()
    assert.equal('"a,b",\'=1+1,\n"a,b",(none),-2\n"a,b","say ""no""",\n', native.csv_lines({ "a,b",
      { values = { 'say "no"', "=1+1" }, rows = { 2, 2, 1 }, instead = { [2] = "(none)" } },
      { values = { [2] = "-2", [3] = 0 / 0 } } }, 1, 3))
  end)

  it("are the same in a file as cell by cell, whatever holds the columns", function()
    math.randomseed(2)
    local COUNT = 3000
    local words = { "", "a,b", "=1", ('"'):rep(15), ("é"):rep(15) .. "x", ("y"):rep(32) }
    local rows = series(COUNT, function() return math.random(COUNT + 5) end)
    local columns = { "same", ("z;"):rep(20), 2.5 }
    for _, value_of in ipairs {
      function() return words[math.random(#words)] end,
      function(row) return ("id "):rep(row % 15) .. row end,
      function() return math.random(-999, 999) end,
      function() return math.random(9) / 7 end,
      function() return math.random(250) / 7 end,
      function(row) return row % 9 == 0 and 0 / 0 or support.normal() * 10 ^ (row % 9 - 6) end,
    } do
      local list = series(COUNT, value_of)
      for _, values in ipairs { list, native.pack_list(list), native.pack_list(list, { 1, 2 }) } do
        columns = lists.join(columns, { { values = values }, { values = values, rows = rows },
          { values = values, instead = { [2] = "-", [COUNT] = words[6] } } })
      end
    end
    local file <close> = assert(io.tmpfile())
    assert(csv.lines(columns, COUNT)(file))
    file:seek "set"
    for line = 1, COUNT do
      assert.equal(csv.row(lists.map(columns, function(own)
        return type(own) ~= "table" and own or own.instead and own.instead[line]
          or own.values[own.rows and own.rows[line] or line] or ""
      end)), file:read "l")
    end
    assert.is_nil(file:read "l")
  end)

  it("say why they cannot be written", function()
    local full = assert(io.open("/dev/full", "wb"))
    local done, problem = csv.lines({ "a line" }, 100000)(full)
    full:close()
    assert.is_nil(done)
    assert.matches("No space", problem)
  end)

  it("are sifted for the chosen solution, even where a cell has several lines", function()
    local path = support.tree("run", { ["predictions.csv"] =
      'model,solution,id\n"a\nb",chosen,"x\n"\n"a\nb",last,y\nc,chosen,"""z"\n' })
    local sheet = folder.of_run(path, { outcome = "classes", datasets = { { rows = 2 } } }, {})
      :chosen_predictions()
    assert.same({ "x", '"z' }, lists.join(sheet:texts(3)))
  end)
end)

describe("a spooled list", function()
  it("gives back large items and small ones, and leaves no file", function()
    local large = native.pack_list(series(40000, math.sqrt))
    local path
    do
      local waiting <close> = spool.new()
      local list = waiting:list { {}, {} }
      list[1], list[2] = large, large
      list[2] = { 7 }
      assert.same({ 200, { 7 } }, { list[1][40000], list[2] })
      path = waiting.folder.path
    end
    assert.is_nil(io.open(path))
  end)
end)

describe("a file's hash", function()
  it("is that of its bytes, at any length", function()
    for _, size in ipairs { 0, 1, 240, 241, 65536, 200001 } do
      local text = table.concat(series(size, function(at) return string.char(at * at % 251) end))
      assert.equal(native.hash(text), files.hash(support.file("hashed", text)))
    end
    support.raises(function() files.hash(support.path "absent") end, "absent", "No such file")
  end)
end)

describe("matching texts", function()
  it("finds the first that is equal, and tells letter cases apart", function()
    local among = series(3000, function(at) return (at % 2 == 0 and "a" or "A") .. at % 701 end)
    local sought, first = lists.join(among, { "", "a", "a701" }), lists.positions(among)
    assert.same(lists.map(sought, function(text) return first[text] or 0 end),
      lists.join(native.find_items(sought, native.pack_list(among))))
    assert.same({ 0 }, lists.join(native.find_items({ "a" }, {})))
  end)

  it("tells apart numbers, their texts, and bytes that differ after a NUL", function()
    local items = series(3000, function(at)
      local number = at * at % 499 - 200
      return ({ number, tostring(number), "\0" .. number, number << 40, "" })[at % 5 + 1]
    end)
    assert.same(lists.pick(lists.positions(items), items), lists.join(lists.firsts(items)))
    assert.same(lists.pick(lists.positions(lists.distinct(items)), items),
      lists.join(lists.numbered(items)))
  end)

  it("calls names plain only if they have one form and one spelling each", function()
    local hash, uuid = "0123456789abcdef", "01234567-89ab-cdef-0123-456789abcdef"
    for _, plain_names in ipairs { {}, { "" }, { "", "P1", "P02", "P1", "P0" }, { "7", "70" },
      { hash, hash:reverse():upper(), hash }, { uuid, (uuid:gsub("f", "e")) } } do
      assert.is_true(native.names_are_plain(plain_names))
    end
    for _, others in ipairs { { "P1", "P01" }, { "P0", "P00" }, { "P1", "p2" }, { "P1", "P" },
      { "Ann" }, { "P1_2" }, { "P1", "P2a" }, { "P1", "PP2" }, { "7", "7.0" },
      { hash, hash:upper() }, { hash, hash .. "0" }, { "1", ("1"):rep(16) }, { hash .. "-a" } } do
      assert.is_false(native.names_are_plain(others), others[1])
    end
  end)
end)

describe("a study of over 100,000 cases", function()
  it("scores every solution, and lists the predictions of the chosen one", function()
    local count, out = 100001, support.path "large"
    local path = support.file("large.csv", "x,class\n" .. table.concat(series(count, function(at)
      return ("%d,%s\n"):format(at % 97, (at % 97 > 40) == (at % 10 > 0) and "a" or "b")
    end)))
    support.succeeds { "fit", path, "folds=2", "--out", out }
    assert.equal(2, #support.where(support.rows(out .. "/results.csv"), { solution = "last" }))
    local _, lines = support.read(out .. "/predictions.csv"):gsub("\n", "")
    local _, chosen = support.read(out .. "/predictions.csv"):gsub(",chosen,", "")
    assert.same({ count + 1, count }, { lines, chosen })
  end)
end)
