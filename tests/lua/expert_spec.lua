local fos = require "foschia"
local lists = require "foschia.base.lists"
local support = require "support"

local astrocytoma = fos.knowledge(support.recipe "knowledge/astrocytoma")

local function interval_of(reasons, grade)
  local score = support.where(reasons.classes, { class = grade })[1]
  return score.lower, score.upper
end

local function consult(facts, sets)
  return fos.consult { knowledge = astrocytoma, facts = facts, sets = sets }[1]
end

-- The method by hand: shifted ramps, min for AND, [1 - h, 1 - l] for NOT, and max between rules.
local function by_hand(facts)
  local function is(name, a, b)
    if not facts[name] then
      return { 0, 1 }
    end
    local along = (facts[name] - a) / (b - a)
    return lists.map({ along - 0.25, along + 0.25 }, function(value)
      return math.min(math.max(value, 0), 1)
    end)
  end
  local function no(bounds)
    return { 1 - bounds[2], 1 - bounds[1] }
  end
  local function joined(by, all)
    return lists.map({ 1, 2 }, function(side)
      return by(table.unpack(lists.map(all, function(bounds) return bounds[side] end)))
    end)
  end
  local function all(...) return joined(math.min, { ... }) end
  local function any(...) return joined(math.max, { ... }) end
  local adult, older, bright = is("age", 15, 30), is("age", 35, 55), is("enhancement", 0.02, 0.15)
  local cystic, ring = is("cysts", 0.05, 0.25), is("ring", 0.4, 0.8)
  local bulky = all(no(bright), is("mass_effect", 0.1, 0.25))
  return {
    I = all(no(adult), bright, cystic, no(ring)),
    II = all(no(bright), no(older)),
    III = any(all(no(bright), older), all(bright, no(cystic)), { bulky[1] / 2, bulky[2] / 2 }),
    IV = any(all(bright, cystic, ring), all(bright, cystic, adult)),
  }
end

describe("the expert system", function()
  it("gives each grade the interval that the method gives by hand", function()
    math.randomseed(5)
    for _ = 1, 200 do
      local facts = { age = 70 * math.random(), enhancement = 0.2 * math.random(),
        cysts = 0.3 * math.random(), ring = math.random(), mass_effect = 0.3 * math.random() }
      facts[lists.sorted_keys(facts)[math.random(10)] or "none"] = nil
      local reasons, highest = consult(facts), 0
      for grade, expected in pairs(by_hand(facts)) do
        local lower, upper = interval_of(reasons, grade)
        assert.near(expected[1], lower, 1e-5)
        assert.near(expected[2], upper, 1e-5)
        highest = math.max(highest, expected[1] + expected[2])
      end
      local lower, upper = interval_of(reasons, reasons.predicted)
      assert.near(highest, lower + upper, 1e-5)
    end
  end)

  it("widens an interval for a missing input, and names the rules that fired", function()
    local facts = { age = 20, enhancement = -1, cysts = 0, ring = 0, mass_effect = 0 }
    local reasons = consult(facts)
    assert.same({ 1, 1 }, { interval_of(reasons, "II") })
    assert.same({ 0, 0 }, { interval_of(reasons, "III") })
    assert.same({ 2, 0 }, { reasons.rules[1].number, reasons.rules[3].firing.upper })
    facts.enhancement = nil
    assert.same({ 0, 1 }, { interval_of(consult(facts), "III") })
    assert.same({ 0.5, 0.5 }, { interval_of(consult(facts, fos.set.trapezoid()), "III") })
    assert.is_true(consult {}.uncovered)
    support.raises(function() consult { ages = 3 } end, "did you mean 'age'")
  end)

  it("takes categories, two terms of one variable, and keywords in any case", function()
    local base = fos.knowledge {
      grades = { "low", "high" },
      variables = { age = { adult = { 15, 30 }, young = { 55, 35 } }, site = { "deep", "lobar" } },
      rules = {
        fos.rule "if age is adult and age is young then low",
        fos.rule "If site IS deep Then high with 0.75",
      },
    }
    local data = support.file("cases.csv", "id,age,site\na,32,Deep\nb,70,deep\nc,70,lobar\n")
    local out = support.path "out"
    local found = fos.consult { knowledge = base, data = fos.dataset(data), out = out }
    assert.same({ "low", "high", "(uncovered)" },
      lists.map(found, function(reasons) return reasons.predicted end))
    local row = support.rows(out .. "/grades.csv")[2]
    assert.same({ "high", 0.75, 0, "R2" },
      { row.grade, row.low_high, row.high_low, row.rules_fired })
    support.contains(support.read(out .. "/reasons.txt"), "site is deep", "not for diagnosis")
  end)

  it("refuses a wrong rule with its line", function()
    for rule, cause in pairs {
      ["IF agee is old THEN II"] = "no variable 'agee'; did you mean 'age'",
      ["IF age is olde THEN II"] = "did you mean 'old'",
      ["IF age is old THEN V"] = "no grade 'V'",
      ["IF age is old THEN II WITH 2"] = "from 0 to 1",
      ["IF age old THEN II"] = "is no condition",
      ["age is old"] = "a rule reads",
    } do
      local path = support.file("base.lua", ([[
local fos = require "foschia"
return fos.knowledge {
  grades = { "II", "III" }, variables = { age = { old = { 35, 55 } } },
  rules = {
    fos.rule "IF age is old THEN III",
    fos.rule %q,
  },
}]]):format(rule))
      support.raises(function() fos.knowledge(path) end, path .. ":6: rule 2", cause)
    end
  end)

  it("joins a study, without its rules for grades that the data lacks", function()
    local lines = { "patient,age,enhancement,cysts,mass_effect,class" }
    for patient = 1, 20 do
      lines[patient + 1] = ("p%d,%.1f,0,0,0.0%d,%s"):format(patient,
        patient / 10 + (patient % 2 == 0 and 25 or 60), patient, patient % 2 == 0 and "II" or "III")
    end
    local data = support.file("grades.csv", table.concat(lines, "\n"))
    local study = fos.fit {
      data = fos.dataset(data),
      model = fos.pipeline { fos.expert { knowledge = astrocytoma } },
      out = support.path "run",
      quiet = true,
    }
    assert.equal(1, support.mean(study.results, "test_accuracy"))
    assert.equal(4, study.results[1].rules)
    support.raises(function()
      fos.fit { data = fos.dataset(data, { classes = { II = "G2", III = "G3" } }), quiet = true,
        model = fos.pipeline { fos.expert { knowledge = astrocytoma } }, out = support.path "run" }
    end, "no rule concludes a class of the data, such as 'G2'", "classes=")
  end)

  it("refuses OR with the remedy", function()
    support.raises(function()
      fos.knowledge { grades = { "II", "III" }, variables = astrocytoma.variables,
        rules = { fos.rule "IF age is older or ring is present THEN III" } }
    end, "there is no OR")
  end)
end)
