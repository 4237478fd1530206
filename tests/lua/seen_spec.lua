local files = require "foschia.base.files"
local fos = require "foschia"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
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
    local own = native.json_decode(record).seen.patients
    local other = support.read(study.folder .. "/models/compact.fold-1.trial-1.seen")
    assert.equal(40 * 12, #own)
    for hash in own:gmatch(("."):rep(12)) do
      assert.is_nil(other:find(hash))
    end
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
    local own = native.json_decode(record).seen.patients
    for _, damaged in ipairs { "", "[]\n", record:sub(1, 200), record .. "x",
      (record:gsub(own, own:sub(13) .. own:sub(1, 12))) } do
      refuses(beside(text, damaged), second, "m.seen", "damaged")
    end
    refuses(beside(text, (record:gsub('("format_version": ?)1', "%12"))), second, "upgrade")
  end)

  it("is still read from within a model of format 2, whose copy lacks it", function()
    local old = native.json_decode(text)
    old.format_version = 2
    old.seen = { salt = "salt", patients = native.conceal("salt", { "mrn-12" }) }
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
