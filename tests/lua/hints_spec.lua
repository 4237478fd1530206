-- Messages: suggestions, errors that repeat, and hints, which a shell really gets.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local shell = require "foschia.base.shell"
local support = require "support"

local ODD = [[it's a "$HOME" `b`; *]]

-- Each name=value of a message that starts with the name, as a user would select it.
local function hint(message, name)
  local from = assert(message:find(name .. "=[^%s,]"), message)
  local to, is_quoted = from, false
  repeat
    local letter = message:sub(to, to)
    is_quoted = is_quoted ~= (letter == "'")
    to = to + (letter == "\\" and not is_quoted and 2 or 1)
  until not is_quoted and message:find("^[,.)]*%s", to)
  return message:sub(from, to - 1)
end

local function pasted(words, text)
  local script = support.file("pasted.sh", ('exec "$@" %s\n'):format(text))
  return support.run { before = "bash " .. script, table.unpack(words) }
end

-- A table with one more column.
local function with_column(name, cell)
  local lines = lists.matches(support.table_text { patients = 12, slices = 2 }, "[^\n]+")
  return support.file("t.csv", table.concat(lists.map(lines, function(line, row)
    return ('%s,"%s"\n'):format(line, (row == 1 and name or cell(row, line)):gsub('"', '""'))
  end)))
end

local function fit(path, ...)
  return { "fit", path, "learner=majority", "folds=none", ... }
end

describe("a quoted word", function()
  it("reaches a program whole, whatever its bytes", function()
    math.randomseed(3)
    local words = lists.join({ ODD, "", "~", "a\nb", "é 脑", "\255" },
      lists.map(lists.range(200), function()
        return (("."):rep(math.random(6)):gsub(".", function()
          return string.char(math.random(math.random(2) == 1 and 127 or 255))
        end))
      end))
    local pipe <close> = assert(io.popen("bash " .. support.file("echo.sh",
      "printf '%s\\0' " .. table.concat(lists.map(words, shell.quoted), " "))))
    assert.same(words, lists.matches(pipe:read "a", "([^\0]*)\0"))
  end)

  it("is each value in a message's name=value, and nothing else", function()
    assert.equal("a b: 5% 2 (ignore='c d') classes='e f':g, x='h i' j k",
      shell.format("%s: 5%% %d (ignore=%s) classes=%s:%s, %s=%s %s", "a b", 2, "c d", "e f", "g",
        "x", "h i", "j k"))
  end)
end)

describe("a pasted hint", function()
  local function restated(_, line) return line:find "ill$" and "1" or "0" end
  local function timed(row) return tostring(row) end
  for title, case in pairs {
    ["leaves out a column that restates the class"] = { ODD, restated, "ignore" },
    ["keeps such a column"] = { ODD, restated, "keep_columns" },
    ["names a column with a comma"] = { "size, in mm", restated, "ignore" },
    ["adds to what was ignored already"] = { ODD, restated, "ignore", "ignore=y" },
    ["makes categories of a column"] =
      { ODD, function(row) return row == 5 and "high" or tostring(row % 3) end, "categorical" },
    ["takes a doubtful word for a class"] = { "grade", function(row, line)
      return row <= 7 and "not available" or restated(row, line)
    end, "classes", "class=grade", "ignore=class" },
    ["leaves out cases of no known class"] = { "grade", function(row, line)
      return row == 2 and "not available" or restated(row, line)
    end, "missing", "class=grade", "ignore=class" },
  } do
    it(title, function()
      local words = fit(with_column(case[1], case[2]), table.unpack(case, 4))
      local result = pasted(words, hint(support.refuses(words).err, case[3]))
      assert(result.status == 0, result.err)
    end)
  end

  it("takes the place of the argument that it mends", function()
    local path = with_column(ODD, function(row) return tostring(row * row / 7) end)
    for name, words in pairs {
      folds = { "fit", path, "learner=majority", "ignore=" .. ODD, "folds=20" },
      target = { "fit", path, "class=" .. ODD, "ignore=class", "rules=1" },
    } do
      local result = pasted(words, hint(support.refuses(words).err, name))
      assert(result.status == 0, result.err)
      support.contains(result.err, " replaces ")
    end
  end)

  it("names the event", function()
    local path = with_column("status", function(row) return row % 2 == 0 and ODD or "the other" end)
    local words = { "fit", path, "time=mark", "event=status", "ignore=class", "folds=none" }
    local result = pasted(words, hint(support.refuses(words).err, "event_is"))
    assert(result.status == 0, result.err)
  end)

  it("names a clinical table in an odd folder", function()
    local lesion = support.png(8, 8, function(x, y) return x * y end)
    local folder = support.tree(ODD, { ["p1/t1.png"] = lesion, ["p1/mask.png"] = lesion,
      ["p2/t1.png"] = lesion, ["p2/mask.png"] = lesion,
      ["clinical.csv"] = "patient,class\np1,a\np2,b\n" })
    local words = { "index", folder, "image=t1.png", "mask=mask.png" }
    local result = pasted(words, hint(support.succeeds(words).err, "clinical"))
    support.contains(result.out, "class")
  end)

  it("turns an argument into its option", function()
    local words, out = fit(with_column("z", timed), "ignore=z"), support.path(ODD)
    local said = support.refuses(lists.join(words, { "out=" .. out })).err
    assert.equal(out, pasted(words, said:match "say (%-%-out .*)").folder)
  end)
end)

describe("a suggestion", function()
  local NAMES = { "trials", "evaluations", "patient", "rules", "x", "class_weights", "learner" }

  it("is made for a slip, another case or an abbreviation", function()
    for wanted, name in pairs { tirals = "trials", evals = "evaluations", PatientID = "patient",
      rule = "rules", X = "x", weights = "class_weights" } do
      assert.equal(("; did you mean '%s'?"):format(name), check.suggestion(wanted, NAMES))
    end
  end)

  it("is not made for a name that is far, and only a very few are listed", function()
    for _, wanted in ipairs { "z", "banana", "roles_of_all", "age", "" } do
      assert.equal("", check.suggestion(wanted, NAMES))
    end
    assert.equal("; there are 'a', 'b'", check.suggestion("zebra", { "a", "b" }))
    assert.equal("", check.suggestion("zebra", {}))
  end)

  it("is all that an unknown argument, plugin, parameter or column gets", function()
    local wide = support.file("t.csv", "a1,b1,c1,d1,e1,f1,g1,class\n1,2,3,4,5,6,7,x\n")
    for _, words in ipairs { { "fit", wide, "banana=1" }, { "fit", wide, "ignore=banana" },
      fit(with_column("z", tostring), "ignore=z", "harmonise=banana"),
      { "extract", "phantom", "banana=1" } } do
      local said = support.refuses(words, "banana").err
      assert(not said:find "did you mean" and #said < 240, said)
    end
  end)
end)

describe("200 bad cases", function()
  local contents, lines = {}, { "id,image,mask" }
  contents["mask.png"] = support.png(8, 8, function() return 255 end)
  for case = 1, 200 do
    local name = ("scan %d.png"):format(case)
    contents[name] = case <= 150 and ("no image"):rep(case)
      or case <= 190 and support.png(case - 141, 9, function(x, y) return x * y end) or nil
    lines[case + 1] = ("c%d,%s,mask.png"):format(case, name)
  end
  contents["index.csv"] = table.concat(lines, "\n") .. "\n"
  local folder = support.tree("my scans", contents)

  it("are grouped by cause, with a count and examples", function()
    local said = support.refuses({ "extract", folder }, "200 of 200", "scan 1.png", "150 in all",
      "scan 151.png", "40 in all", "scan 191.png", "10 in all", "--verbose").err
    assert.is_true(select(2, said:gsub("\n", "")) <= 12, said)
  end)

  it("are all listed on request", function()
    support.refuses({ "extract", folder, "--verbose" }, "scan 77.png", "scan 200.png")
  end)
end)
