-- Columns and gaps that give the class away are refused, and strong features are not.
local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local files = require "foschia.base.files"
local fos = require "foschia"
local labels = require "foschia.data.labels"
local outcome = require "foschia.outcome.classes"
local lists = require "foschia.base.lists"
local support = require "support"

local ROWS = 120

-- Runs the checks as a study does, without fitting.
local function check(path, options, features, stages)
  local data = dataset.new(path, options)
  local cases = dataset.open(data, { labelled = true })
  local prepared =
    { cases = cases, data = data, group = labels.groups(cases), truth = outcome.read(cases) }
  local measured = features and features(cases) or dataset.features(cases)
  outcome.refuse_leaks(prepared,
    { { features = measured, needs = measured:names(), stages = stages or {} } })
  return { cases = cases, features = measured }
end

-- `cells` gives the row's cells under `header`, from its class's number and its own.
local function table_of(header, cells, classes, rows)
  math.randomseed(7)
  local lines = { "noise," .. header }
  for row = 1, rows or ROWS do
    lines[row + 1] = ("%.4f,%s"):format(support.normal(), cells(math.random(classes or 2), row))
  end
  return support.file("t.csv", table.concat(lines, "\n"))
end

local function beside_class(name, cell, classes)
  return table_of(name .. ",class", function(class, row)
    return cell(class, row) .. ",c" .. class
  end, classes)
end

local function refused(path, options, ...)
  support.raises(function() check(path, options) end, ...)
end

describe("a column that restates the class", function()
  for _, case in ipairs {
    { "a number", function(class) return 2 * class end },
    { "a scaled number", function(class) return ({ -0.98, 1.02 })[class] end },
    { "words", function(class) return ({ "benign", "malignant" })[class] end },
    { "a finer code", function(class, row) return 9400 + 10 * (class + 2 * (row % 3)) end },
    { "finer words", function(class, row) return string.char(88 + 9 * class + row % 9) end },
    { "a coarser code", function(class) return class > 2 and "high" or "low" end, 4 },
    { "one of its one-hot columns", function(class) return class == 3 and 1 or 0 end, 4 },
    { "a code with slips", function(class, row) return row % 25 == 0 and 3 - class or class end },
    { "words with typos", function(class, row)
      return ({ "lo", "hi" })[class] .. (row % 15 == 0 and string.char(97 + row // 15) or "")
    end },
    { "a code with gaps", function(class, row) return row % 3 == 0 and "" or class end },
    { "words with 'unknown'", function(class, row)
      return row % 3 == 0 and "unknown" or ({ "II", "IV" })[class]
    end },
    { "a code with -1 for its gaps", function(class, row) return row % 5 == 0 and -1 or class end },
    { "a code with noise", function(class) return class + 0.02 * support.normal() end },
    { "a zero that fills one class", function(class)
      return class == 1 and 0 or support.normal()
    end },
  } do
    it("is refused as " .. case[1] .. ", until it has a role", function()
      local path = beside_class("v7", case[2], case[3])
      refused(path, nil, "'v7' restates the class", "ignore=v7", "keep_columns=v7")
      assert.same({ "noise" }, check(path, { ignore = { "v7" } }).features:names())
      assert.same({ "noise", "v7" }, check(path, { keep_columns = { "V7" } }).features:names())
    end)
  end

  it("is named with all its one-hot columns, by the command too", function()
    local path = beside_class("a,b,c", function(class)
      return ({ "1,0,0", "0,1,0", "0,0,1" })[class]
    end, 3)
    support.refuses({ "fit", path, "--out", support.path "run" }, "ignore=a,b,c")
  end)

  it("may be noisier, or have any word for its gaps, if it is named like the class", function()
    for _, cell in ipairs {
      function(class) return class + 0.1 * support.normal() end,
      function(class, row) return row % 3 == 0 and "other" or ({ "II", "IV" })[class] end,
    } do
      refused(beside_class("who_grade", cell), nil, "'who_grade' restates the class")
      assert.same({}, check(beside_class("v7", cell)).cases.notes)
    end
  end)

  it("is refused from a clinical table", function()
    local path = table_of("patient", function(_, row) return "p" .. row end)
    local clinical = table_of("patient,who,grade", function(class, row)
      return ("p%d,%d,g%d"):format(row, class + 2, class)
    end)
    refused(path, { clinical = clinical, class = "grade", columns = { "who" } },
      "'who' restates", "take it from columns=")
  end)

  it("is not a measurement that separates the classes, nor a good marker", function()
    for _, cell in ipairs {
      function(class) return ("%.1f"):format(3 * class + 2 * math.random()) end,
      function(class) return 30 * class + math.random(25) end,
      function(class) return 8 * class + math.random(6) end,
      function(class, row) return row % 8 == 0 and 3 - class or class end,
      function(class, row) return row % 3 == 0 and 3 or 2 * class end,
      function(class, row) return (class == 1) == (row % 15 > 0) and 0 or math.random() end,
    } do
      assert.same({}, check(beside_class("v7", cell)).cases.notes)
    end
  end)

  it("is not a patient's attribute, of which the summary only warns", function()
    local path = beside_class("Sex", function(class) return ({ "F", "M" })[class] end)
    support.contains(check(path).cases.notes[1], "differ in 'Sex'")
  end)

  it("is not one of a thousand that agrees by chance, in few patients with many rows", function()
    local names = lists.map(lists.range(1000), function(at) return "m" .. at end)
    local path = table_of(table.concat(names, ",") .. ",patient,class", function(_, row)
      local patient = row % 10
      return table.concat(lists.map(names, function(_, at) return at >> patient & 1 end), ",")
        .. (",p%d,c%d"):format(patient, patient % 2)
    end, 2, 60)
    assert.equal(1001, #check(path).features:names())
  end)
end)

describe("the time of an event", function()
  it("is refused beside the event, however weakly it tells", function()
    for _, names in ipairs { { "time", "event" }, { "OS_months", "status" },
      { "Survival_from_surgery_days", "dead" }, { "days_to_last_followup", "vital_status" },
      { "OSmonths", "dead" }, { "follow_up", "relapse" } } do
      local path = table_of(table.concat(names, ","), function(class)
        return ("%.1f,%d"):format(900 * math.random(), class - 1)
      end)
      refused(path, { class = names[2] }, ("'%s' is the time of the event"):format(names[1]))
    end
  end)

  it("is refused beside the groups that it was cut into, as is any column so named", function()
    for _, names in ipairs { { "survival_days", "class" }, { "ki67", "ki67_group" } } do
      local path = table_of(table.concat(names, ","), function(class)
        return ("%.1f,g%d"):format(300 * (class - math.random()), class)
      end, 3)
      refused(path, { class = names[2] }, "ignore=" .. names[1])
    end
  end)

  it("is refused under a vaguer name if its values show it, and only then", function()
    for _, names in ipairs { { "TTP", "relapse" }, { "ttr_months", "recurrence" },
      { "months_until_PD", "progression" }, { "sopravvivenza_mesi", "class" },
      { "year_of_diagnosis", "dead" }, { "days_to_surgery", "dead" }, { "years", "dead" },
      { "Time", "outcome" } } do
      local function with_gap(gap)
        return table_of(table.concat(names, ","), function(class)
          return ("%.1f,%d"):format(gap * (2 - class) + 20 * math.random(), class - 1)
        end)
      end
      refused(with_gap(22), { class = names[2] }, ("'%s' seems to be the time"):format(names[1]))
      assert.equal(2, #check(with_gap(0), { class = names[2] }).features:names())
    end
  end)

  it("is not a time or a namesake that only goes with a class that is no event", function()
    local path = table_of("duration,tumour,tumour_type", function(class)
      return ("%.1f,%.2f,t%d"):format(2 * class + support.normal(), 2 * class + support.normal(),
        class)
    end)
    assert.equal(3, #check(path, { class = "tumour_type" }).features:names())
  end)

  it("is not any other time", function()
    local path = table_of("time_to_peak,age_years,symptom_duration,event", function(class)
      return ("%.2f,%.1f,%.1f,%d"):format(class + math.random(), 50 * class + 9 * math.random(),
        math.random(), class)
    end)
    assert.equal(4, #check(path, { class = "event" }).features:names())
  end)
end)

describe("missing values", function()
  local function gapped(is_gap, word)
    return function(class, row)
      return is_gap(class, row) and (word or "") or ("%.3f"):format(math.random())
    end
  end

  it("are refused where they follow the class, unless the user keeps them", function()
    for _, cell in ipairs {
      gapped(function(class) return class == 2 end),
      gapped(function(class, row) return class == 2 and row % 3 > 0 or row % 20 == 0 end, "NA"),
      gapped(function(class) return class == 2 end, "-999"),
    } do
      local path = beside_class("v7", cell, 3)
      refused(path, nil, "missing values give the class away", "of 'c2' lack 'v7'", "gaps=keep")
      assert.equal(2, #check(path, { gaps = "keep" }).features:names())
    end
  end)

  it("are refused where each feature has only a few of one class's", function()
    refused(beside_class("a,b,c,d,e,f", function(class, row)
      return table.concat(lists.map(lists.range(6), function(column)
        return gapped(function() return class == 1 and row % 6 + 1 == column end)()
      end), ",")
    end), nil, "100% of the cases of 'c1' lack more features")
  end)

  it("are let be where they fall at random", function()
    local path = beside_class("v7", gapped(function() return math.random() < 0.5 end))
    assert.equal(ROWS, check(path).cases.count)
  end)

  it("of a region that one class lacks are a finding, and others in that region are not", function()
    local index = support.images(24, 1) .. "/index.csv"
    local stages = { fos.extractor.radiomics { families = { "shape" } } }
    local function blanking(pattern)
      return function(cases)
        local features = extraction.run(cases, stages).features
        for column, name in ipairs(features:names()) do
          features:set_numbers(column, lists.map(cases.classes, function(class, row)
            return class == cases.classes[1] and name:find(pattern) and 0 / 0 or row
          end))
        end
        return features
      end
    end
    local options = { regions = { "whole:1+255", "core:1+255" } }
    assert.equal(24, check(index, options, blanking "^core_", stages).cases.count)
    support.raises(function() check(index, options, blanking "^core_.*Perimeter", stages) end,
      "missing values give the class away", "skulls")
  end)
end)

describe("public tables", function()
  it("have no column that is refused", function()
    if not support.data "data" then
      return pending "needs FOSCHIA_TEST_DATA"
    end
    for _, folder in ipairs { "tables", "keel", "radiomics-tables" } do
      for _, path in ipairs(files.list(support.data("data/" .. folder), "%.csv$")) do
        assert.same({}, check(path).cases.notes)
      end
    end
  end)
end)
