local files = require "foschia.base.files"
local fos = require "foschia"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local seen_file = require "foschia.pipeline.seen_file"
local support = require "support"

local function file(text)
  return support.file("cases.csv", text)
end

local function fit(text, test)
  return fos.fit { data = fos.dataset(file(text)), test = test and fos.dataset(file(test)),
    model = fos.pipeline { fos.learner.compact { rules = 2, conditions = 2 } },
    out = support.path "out", quiet = true }
end

local function evaluate(model, text)
  return fos.evaluate { model = model, data = fos.dataset(file(text)), out = support.path "out",
    quiet = true }.folder
end

local function summary(model, text)
  return support.read(evaluate(model, text) .. "/summary.txt")
end

local function refuses(model, text, ...)
  support.raises(function() evaluate(model, text) end, ...)
end

local function assert_no_record(folder)
  local models =
    lists.join(files.list(folder, "^model%.json$"), files.list(folder .. "/models", "json$"))
  assert.is_true(#models > 0)
  for _, path in ipairs(models) do
    assert.is_nil(support.read(path):find '"seen"')
    assert.is_nil(support.read(path):find(("[b-w]"):rep(24)))
  end
end

describe("the record of a model's training cases", function()
  local first = support.table_text { gap = 2 }:gsub("\np", "\nMRN-")
  local second = support.table_text { gap = 2, seed = 2 }:gsub("\np", "\nq")
  local study = fit(first)
  local text, record = support.read(study.model), support.read(study.folder .. "/model.seen")

  local function beside(model, its_record)
    return support.tree("copy", { ["m.json"] = model, ["m.seen"] = its_record }) .. "/m.json"
  end

  it("is in no model file, and shows no name", function()
    assert_no_record(study.folder)
    assert_no_record(evaluate(study.model, second))
    assert.is_nil(record:lower():find "mrn%-")
  end)

  it("has hashes that no other model's has", function()
    local own = seen_file.load { path = study.model, hash = native.hash(text) }
    local path = study.folder .. "/models/compact.fold-1.trial-1.json"
    local other = seen_file.load { path = path, hash = native.hash(support.read(path)) }
    local names = lists.map(lists.range(40), function(at) return ("mrn%d."):format(at) end)
    assert.same({ 40, 32, 0 }, { #native.find_concealed(own.salt, names, own.patients),
      #native.find_concealed(other.salt, names, other.patients),
      #native.find_concealed(own.salt, names, other.patients) })
  end)

  it("serves wherever the two files are moved together", function()
    refuses(beside(text, record), first, "120 of 120 cases")
    support.contains(summary(beside(text, nil), first), "OVERLAP NOT CHECKED", "m.seen")
  end)

  it("is not trusted if it is another model's", function()
    local other = support.read(fit(second).folder .. "/model.seen")
    support.contains(summary(beside(text, other), second), "OVERLAP NOT CHECKED", "another model's")
  end)

  it("is refused if it is damaged, or of a later release", function()
    for _, damaged in ipairs { "", "[]\n", record:sub(1, 200), record .. "x",
      record:sub(1, -2) .. string.char(record:byte(-1) ~ 1),
      (record:gsub('"patients": ?', "%09999", 1)) } do
      refuses(beside(text, damaged), second, "m.seen", "damaged")
    end
    refuses(beside(text, (record:gsub('("format_version": ?)2', "%13"))), second, "upgrade")
  end)

  -- As release 0.3.0 spelt the hash of one value.
  local function in_letters(salt, value)
    local step, letters = 0, ""
    for at, byte in ipairs { native.conceal(salt, { value }):byte(1, -1) } do
      step = step | (byte & 127) << 7 * (at - 1)
    end
    for at = 0, 11 do
      local digit = ((step - 1) >> 4 * at & 15) + 1
      letters = letters .. ("bcdfghjklmnqrtvw"):sub(digit, digit)
    end
    return letters
  end

  it("is still read in its first format, and refused there if it is damaged", function()
    local hashes = { in_letters("salt", "mrn12."), in_letters("salt", "mrn7.") }
    table.sort(hashes)
    local function with(patients)
      return beside(text, native.json_encode { format = "foschia-seen", format_version = 1,
        checksum = native.hash "", model = native.hash(text),
        seen = { salt = "salt", patients = patients } } .. "\n")
    end
    refuses(with(hashes[1] .. hashes[2]), first, "6 of 120 cases", "MRN-12", "MRN-7")
    refuses(with(hashes[2] .. hashes[1]), second, "damaged")
  end)

  it("is still read from within a model of format 2, whose copy lacks it", function()
    local old = native.json_decode(text)
    old.format_version = 2
    old.seen = { salt = "salt", patients = in_letters("salt", "mrn-12") }
    local model = beside(native.json_encode(old), nil)
    refuses(model, first, "3 of 120 cases", "patient MRN-12")
    local folder = evaluate(model, second)
    assert_no_record(folder)
    assert.equal(support.read(folder .. "/results.csv"),
      support.read(evaluate(files.list(folder .. "/models", "json$")[1], second) .. "/results.csv"))
  end)

  it("knows a patient at another visit, or in another spelling", function()
    local training = support.table_text { gap = 2 }:gsub("\np(%d+)", function(number)
      return ("\nP%02d_pre"):format(number)
    end)
    local model = fit(training).model
    for _, name in ipairs { "P01_post", "P-001" } do
      local test = second:gsub("\nq7,", "\n" .. name .. ",")
      refuses(model, test, "3 of 120 cases", "patient " .. name)
      support.raises(function() fit(training, test) end, "patient " .. name)
    end
  end)
end)
