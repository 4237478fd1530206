-- Rule bases for a number: written ones against a plain twin, and the learners.
local fos = require "foschia"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plugins = require "foschia.plugins.plugins"
local support = require "support"

local set, inference = fos.set, fos.inference

local function table_of(rows, target, seed)
  math.randomseed(seed or 1)
  local made, columns, targets = native.new_table(rows, { "a", "b", "c" }), { {}, {}, {} }, {}
  for row = 1, rows do
    for _, column in ipairs(columns) do
      column[row] = 10 * math.random()
    end
    targets[row] = target(columns[1][row], columns[2][row], columns[3][row])
  end
  for position, column in ipairs(columns) do
    made:set_numbers(position, column)
  end
  made:set_target("y", targets)
  made:set_groups(lists.range(rows))
  return made
end

local function bent(a, b)
  return (a > 5 and 3 * b - 15 or 15 - 3 * b) + math.abs(a - 5) + 0.5 * support.normal()
end

local cases, unseen = table_of(400, bent), table_of(300, bent, 2)

local function fitted(spec, training)
  local models, chosen = native.fit(spec, training or cases, 1)
  return models[chosen]
end

local function answers(model, features)
  local estimated = model:apply(features or unseen)
  return lists.map(lists.range((features or unseen):rows()), function(row)
    return { estimated:row(row) }
  end)
end

local function reducers()
  return lists.map(plugins.named "reducer", function(plugin)
    return inference.type_reduction { reducer = plugin.name }
  end)
end

describe("written rules for a number", function()
  local LOW = { lower = { "-inf", 2, 6 }, upper = { "-inf", 2, 9 } }
  local HIGH = { lower = { 4, 8, "inf" }, upper = { 1, 8, "inf" } }
  local RULES = {
    { when = { a = "low" }, value = 1, slopes = { b = 2, c = -1 } },
    { when = { a = "high", b = "low" }, value = -4, weight = 0.5 },
    { when = { a = "high", b = "high" }, value = 7, slopes = { a = 0.5 } },
  }

  local function membership(points, x)
    local rise = points[1] == "-inf" and 1 or (x - points[1]) / (points[2] - points[1])
    local fall = points[3] == "inf" and 1 or (points[3] - x) / (points[3] - points[2])
    return math.max(math.min(rise, fall, 1), 0)
  end

  -- The mean of the rules' lines, with each rule at the bound that `bound_of` gives it.
  local function twin(row, bound_of)
    local x = { a = unseen:value(row, 1), b = unseen:value(row, 2), c = unseen:value(row, 3) }
    local moment, mass = 0, 0
    for number, rule in ipairs(RULES) do
      local firing, line = rule.weight or 1, rule.value
      for name, term in pairs(rule.when) do
        firing = firing * membership((term == "low" and LOW or HIGH)[bound_of(number)], x[name])
      end
      for name, slope in pairs(rule.slopes or {}) do
        line = line + slope * x[name]
      end
      moment, mass = moment + firing * line, mass + firing
    end
    return moment / mass
  end

  local function written(sets, low, high, more)
    local params = more or { rules = RULES }
    params.sets, params.variables = sets,
      { a = { low = low, high = high }, b = { low = low, high = high } }
    return fos.learner.written(params)
  end

  local function zero(points)
    return { lower = points, upper = points }
  end

  it("give the weighted mean of their lines", function()
    local model = fitted(written(set.triangle(), LOW.upper, HIGH.upper))
    for row, answer in ipairs(answers(model)) do
      assert.near(twin(row, function() return "upper" end), answer[1], 1e-5)
      assert.same({ answer[1], true, 1, answer[1], answer[1] }, answer)
    end
    assert.same({ 3, 5, 3 }, { model:size().rules, model:size().conditions, model:size().slopes })
    support.contains(model:describe(), "THEN y = 1 + 2 * b - 1 * c")
  end)

  it("give the least and the greatest mean of any corner as their interval", function()
    for row, answer in ipairs(answers(fitted(written(set.interval(), LOW, HIGH)))) do
      local least, most = math.huge, -math.huge
      for corner = 0, 7 do
        local mean = twin(row, function(rule)
          return corner >> rule - 1 & 1 == 1 and "upper" or "lower"
        end)
        least, most = mean < least and mean or least, mean > most and mean or most
      end
      assert.near(least, answer[4], 1e-5)
      assert.near(most, answer[5], 1e-5)
      assert.near((least + most) / 2, answer[1], 1e-5)
    end
  end)

  local function mamdani(small, large)
    return { output = { range = { 0, 20 }, terms = { small = small, large = large } },
      rules = { { when = { a = "low" }, term = "small" },
        { when = { a = "high" }, term = "large" } } }
  end

  it("count a term by its centroid", function()
    local model =
      fitted(written(set.triangle(), LOW.upper, HIGH.upper, mamdani({ 0, 1, 5 }, { 9, 16, 20 })))
    for row, answer in ipairs(answers(model)) do
      local low, high = membership(LOW.upper, unseen:value(row, 1)),
        membership(HIGH.upper, unseen:value(row, 1))
      assert.near((2 * low + 15 * high) / (low + high), answer[1], 1e-4)
    end
    support.contains(model:describe(), "THEN y is small")
  end)

  -- With no lower bound, the centroid may lie anywhere under the upper.
  it("give a type-2 term an interval as its centroid", function()
    local term = { lower = { 3, 3, 3 }, upper = { 1, 3, 7 } }
    local spec = written(set.interval { lower_height = 0 }, LOW, HIGH, mamdani(term, term))
    local answer = answers(fitted(spec))[1]
    assert.near(1, answer[4], 0.03)
    assert.near(7, answer[5], 0.03)
  end)

  it("give the type-1 bits with a footprint of zero, for every reducer", function()
    local small, large = { 0, 1, 5 }, { 9, 16, 20 }
    for _, method in ipairs(reducers()) do
      for _, type2 in ipairs { set.interval(), set.general() } do
        for _, pair in ipairs { { { rules = RULES }, { rules = RULES } },
          { mamdani(small, large), mamdani(zero(small), zero(large)) } } do
          pair[1].inference, pair[2].inference = method, method
          assert.same(answers(fitted(written(set.triangle(), LOW.upper, HIGH.upper, pair[1]))),
            answers(fitted(written(type2, zero(LOW.upper), zero(HIGH.upper), pair[2]))))
        end
      end
    end
  end)

  it("doubt a case as far as the interval's width follows the training errors", function()
    local spec = written(set.interval(), LOW, HIGH)
    local plain = answers(fitted(spec))
    local usual = lists.sum(lists.map(plain, function(one) return one[5] - one[4] end)) / #plain
    for _, share in ipairs { -0.1, 0.4 } do
      local training = unseen:take()
      training:set_target("y", lists.map(plain, function(one)
        return one[1] + 3 * (1 - share + share * (one[5] - one[4]) / usual)
      end))
      for _, one in ipairs(answers(fitted(spec, training))) do
        assert.near(1 + math.max(share, 0) * ((one[5] - one[4]) / usual - 1), one[3], 1e-6)
      end
    end
  end)

  it("give the training mean where no rule fires", function()
    local model = fitted(written(set.triangle(), { 20, 21, 22 }, { 30, 31, 32 }),
      table_of(4, function() return 3 end))
    assert.same({ 3, false, 1, 3, 3 }, answers(model)[1])
  end)

  it("are refused with the place of the fault", function()
    local function refuses(params, ...)
      support.raises(function() fitted(written(set.triangle(), LOW.upper, HIGH.upper, params)) end,
        ...)
    end
    local when = { a = "low" }
    refuses({ rules = { { when = when, term = "small" } } }, "rule 1", "a term needs output")
    refuses({ rules = { RULES[1], { when = when, class = "x" } } }, "rule 2", "class")
    refuses({ rules = { { when = when, value = "many" } } }, "value needs a number")
    refuses({ rules = { { when = when, value = 1, slopes = { d = 1 } } } }, "no feature 'd'")
    refuses({ rules = { { when = when, value = 1, slopes = { 2 } } } }, "slopes needs")
    refuses({ rules = RULES, inference = inference.max_min() }, "max_min", "type reducer")
    refuses({ rules = RULES, output = mamdani({ 0, 1, 2 }, { 1, 2, 3 }).output }, "term = NAME")
    refuses(mamdani({ 0, 1, 2 }, { 30, 31, 32 }), "'large' is 0 all over the range 0 to 20")
    refuses({ rules = RULES, output = { range = { 1, 0 }, terms = {} } }, "output needs")
  end)
end)

describe("the learners of a number", function()
  local function brief(evaluations)
    return fos.moea.anneal { evaluations = evaluations or 600 }
  end

  local function r2(model)
    return model:apply(unseen):tally(unseen).r2
  end

  it("find a line exactly, and nothing else", function()
    local state = fitted(fos.learner.tsk { search = brief() },
      table_of(200, function(a, _, c) return 1e6 + 2 * a - 3 * c end)):save()
    local line = state.rules[1].otherwise
    assert.same({ 1, "a", "c" }, { #state.rules, line.slopes[1][1], line.slopes[2][1] })
    assert.near(2, line.slopes[1][2], 1e-3)
    assert.near(-3, line.slopes[2][2], 1e-3)
    assert.near(1e6, line.constant, 1e-2)
  end)

  it("keep to their limits, in a front whose error falls as it grows", function()
    for _, search in ipairs(plugins.named "moea") do
      local is_counted =
        lists.find(search.params, function(one) return one.name == "evaluations" end)
      local models, chosen = native.fit(fos.learner.tsk { rules = 4, conditions = 4, slopes = 5,
        search = fos.moea[search.name](is_counted and { evaluations = 1500 }
          or { generations = 40 }) }, cases, 1)
      assert(r2(models[chosen]) > 0.8, search.name)
      for position, model in ipairs(models) do
        local size, smaller = model:size(), models[position + 1]
        assert.is_true(size.rules <= 4 and size.conditions <= 4 and size.slopes <= 5)
        assert.is_true(not smaller or smaller:size().conditions < size.conditions
          and smaller:apply(cases):tally(cases).rmse > model:apply(cases):tally(cases).rmse)
      end
    end
  end)

  it("learn with every set and reducer, and predict the same after saving", function()
    local sets = lists.filter(plugins.named "set", function(plugin)
      return native.resolve("set", plugin.name)
    end)
    for _, learner in ipairs { "tsk", "mamdani" } do
      for _, plugin in ipairs(sets) do
        for _, method in ipairs(reducers()) do
          local spec = fos.learner[learner] { sets = set[plugin.name](), inference = method,
            search = brief() }
          local model = fitted(spec)
          assert(r2(model) > 0.4, native.json_encode(spec))
          assert.same(answers(model), answers(native.load_model(spec, model:save())))
        end
      end
    end
  end)

  it("learn the type-1 rules, bit for bit, with a footprint of zero", function()
    local none = set.interval { over = set.gaussian(), footprint = 0, tune = false }
    for _, learner in ipairs { "tsk", "mamdani" } do
      for _, method in ipairs(reducers()) do
        assert.same(answers(fitted(fos.learner[learner] { inference = method, search = brief() })),
          answers(fitted(fos.learner[learner] { sets = none, inference = method,
            search = brief() })))
      end
    end
  end)

  it("conclude constants without slopes, and Mamdani's terms in order", function()
    local constants = fitted(fos.learner.tsk { slopes = 0, search = brief(3000) })
    assert.equal(0, constants:size().slopes)
    local model = fitted(fos.learner.mamdani { terms = 3, search = brief(3000) })
    assert.is_true(r2(constants) > 0.85 and r2(model) > 0.85)
    local terms = model:save().output.terms
    assert.is_true(#terms <= 3 and terms[1].name == "low" and terms[#terms].name == "high")
    assert.is_true(terms[1].points[2] < terms[#terms].points[2])
  end)

  it("are not led astray by one wild value of the target or of a feature", function()
    local row = 0
    local spoilt = table_of(400, function(...)
      row = row + 1
      return row == 7 and 1e7 or bent(...)
    end)
    spoilt:set_numbers(2, lists.map(lists.range(400), function(at)
      return at == 9 and -1e12 or spoilt:value(at, 2)
    end))
    assert.is_true(r2(fitted(fos.learner.tsk(), spoilt)) > 0.7)
  end)
end)
