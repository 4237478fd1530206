local fos = require "foschia"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local support = require "support"

local layer = fos.layer

-- A class that no line separates, on axes far from 0 and 1, among noise, categories and gaps.
local function ring_table()
  math.randomseed(5)
  local lines = { "dose,noise,age,lobe,fold,class" }
  for row = 1, 400 do
    local x, y = support.normal(), support.normal()
    lines[row + 1] = ("%.3f,%s,%.6f,%s,%d,%s"):format(5000 + 100 * x,
      row % 9 == 0 and "" or ("%.4f"):format(support.normal()), y / 100,
      row % 3 == 0 and "frontal" or "temporal", row % 2, x * x + y * y < 1.4 and "inner" or "outer")
  end
  return support.file("ring.csv", table.concat(lines, "\n") .. "\n")
end

local ring = ring_table()

---@param stages string as Lua
local function fit(stages, data, threads, ...)
  local out = support.path "run"
  local recipe = support.file("recipe.lua", ([[
    local fos = require "foschia"
    local layer = fos.layer
    fos.fit { data = fos.dataset %q, model = fos.pipeline { %s } }]]):format(data or ring, stages))
  support.succeeds { "run", recipe, "--out", out, "--no-cache", "--threads", threads or "1", ... }
  return out, support.rows(out .. "/results.csv"), support.read(out .. "/summary.txt")
end

local function state_of(path)
  local stages = native.json_decode(support.read(path)).stages
  return stages[#stages].state
end

describe("learner.anfis", function()
  local out, results, summary = fit "fos.learner.anfis { rules = 4, length = 2 }"

  it("learns what no line separates, and counts its rules", function()
    assert.is_true(support.mean(results, "test_accuracy") > 0.88)
    assert.is_true(support.mean(select(2, fit "fos.learner.logistic()"), "test_accuracy") < 0.65)
    assert.same({ 4, 8, 4 }, lists.map({ "rules", "conditions", "features" }, function(name)
      return support.mean(results, name)
    end))
    support.contains(summary, "R4   IF  ", "THEN inner", "THEN outer", "slopes: ")
    support.contains(support.read(out .. "/report.html"), "Takagi–Sugeno–Kang", "type-1 Gaussian",
      "<pre>R1   IF  ")
  end)

  it("explains a case by rules whose shares and conclusions give its probability", function()
    local own = fit "fos.learner.anfis { rules = 4, length = 0, footprint = 0.3 }"
    local state, data = state_of(own .. "/model.json"), fos.dataset(ring)
    local rows, predicted = support.rows(ring), fos.predict { model = own, data = data }
    local function logit(of)
      return math.log(of.probability / (1 - of.probability)) * (of.class == "inner" and 1 or -1)
    end
    local function tensor(name)
      for key, values in pairs(state.tensors) do
        if key:find("%." .. name .. "$") then
          return values
        end
      end
    end
    local explained = fos.explain { model = own, data = data }
    for row = 1, 20 do
      local case, blend = explained[row], 0
      local total = lists.sum(lists.map(case.rules, function(rule) return rule.firing.mean end))
      for place, rule in ipairs(case.rules) do
        assert.near(rule.firing.mean / total, rule.share, 1e-4)
        assert.is_true(place == 1 or rule.share <= case.rules[place - 1].share)
        blend = blend + rule.share * logit(rule)
        local dose, at = rule.conditions[1], (rule.number - 1) * #rule.conditions + 1
        local gap = (rows[row].dose - state.means[1]) / state.deviations[1] - tensor("centre")[at]
        local blur = 0.3 * math.exp(tensor("log_footprint_ratio")[at])
        local width = math.exp(tensor("log_width")[at] + blur)
        assert.same({ "dose", rows[row].dose }, { dose.feature, dose.value })
        assert.near(math.exp(-(gap / width) ^ 2 / 2), dose.membership.upper, 1e-4)
        assert.is_true(dose.membership.lower < dose.membership.upper)
      end
      assert.equal(predicted[row].predicted, case.predicted)
      assert.near(logit(case), blend, 1e-3)
    end
    support.contains(support.succeeds { "explain", own, ring }.out, "Case 1: ", "% of the answer",
      "IF  dose is ", "AND lobe is ", "The value is missing", "THEN inner, with a probability of")
  end)

  it("does not trace rules that read another layer", function()
    local own = fit [[fos.learner.network { epochs = 1, network = fos.network.new {
      input = "table", layer.dense { units = 2 }, layer.fuzzy_rules() } }]]
    support.refuses({ "explain", own, ring }, "cannot be traced", "summary.txt")
  end)

  it("prints rules of order 0 from which a reader gets the model's own scores", function()
    local own, _, text = fit "fos.learner.anfis { order = 0, length = 2, footprint = 0.3 }"
    local rules = {}
    for conditions, class, share in text:gmatch "\nR%d +IF(.-)THEN (%a+)  %((%d+)%%%)" do
      local percent = math.min(share + 0, 99.7)
      local odds = math.log(percent / (100 - percent))
      rules[#rules + 1] = { conditions = conditions, logit = class == "inner" and odds or -odds }
    end
    assert.equal(5, #rules)
    local rows, error = support.rows(ring), 0
    local predicted = support.rows(support.file("predicted.csv",
      support.succeeds { "predict", own, ring, "answer=always" }.out))
    for position, row in ipairs(rows) do
      local sum, weights = 0, 0
      for _, rule in ipairs(rules) do
        local lower, upper = 1, 1
        for name, centre, narrow, wide in
          rule.conditions:gmatch "(%a+) is [%a ]+%((%S+), width (%S+) to (%S+)%)" do
          local gap = (tonumber(row[name]) or 0) - centre
          lower = lower * math.exp(-(gap / narrow) ^ 2 / 2)
          upper = upper * math.exp(-(gap / wide) ^ 2 / 2)
        end
        sum, weights = sum + (lower + upper) * rule.logit, weights + lower + upper
      end
      error = error + math.abs(1 / (1 + math.exp(-sum / weights)) - predicted[position].score_inner)
    end
    assert.is_true(error / #rows < 0.02, error / #rows)
  end)

  it("standardises by each fit's training rows alone", function()
    local dose = state_of(out .. "/models/anfis.fold-0.trial-1.json").means[1]
    assert.near(support.mean(support.where(support.rows(ring), { fold = 1 }), "dose"), dose, 1e-6)
    assert.is_true(math.abs(state_of(out .. "/model.json").means[1] - dose) > 0.01)
  end)

  it("needs no file but model.json, and gives the same bits on two threads", function()
    assert.is_false(support.exists(out .. "/model.safetensors"))
    local again = fit("fos.learner.anfis { rules = 4, length = 2 }", ring, "2")
    assert.equal(support.read(out .. "/results.csv"), support.read(again .. "/results.csv"))
    assert.same(state_of(out .. "/model.json"), state_of(again .. "/model.json"))
  end)

  it("says a category in words", function()
    local lines = { "lobe,size,class" }
    for row = 1, 60 do
      lines[row + 1] = ("%s,%.3f,%s"):format(row % 2 == 0 and "sellar" or "frontal",
        support.normal(), (row % 2 == 0) ~= (row % 13 == 0) and "pituitary" or "glioma")
    end
    local _, _, text = fit("fos.learner.anfis { rules = 2, length = 1, order = 0 }",
      support.file("lobes.csv", table.concat(lines, "\n") .. "\n"))
    assert.truthy(text:find "lobe is sellar[^\n]*\n +THEN pituitary"
      or text:find "lobe is not frontal[^\n]*\n +THEN pituitary", text)
  end)

  it("refuses a bad value under its own name", function()
    support.raises(function() fos.learner.anfis { order = 2 } end, "anfis", "order")
  end)
end)

describe("a number", function()
  math.randomseed(7)
  local lines = { "x,noise,y" }
  for row = 1, 300 do
    local x = 6 * math.random() - 3
    lines[row + 1] = ("%.4f,%.4f,%.3f"):format(x, support.normal(),
      1e6 + 50 * math.abs(x) + 3 * support.normal())
  end
  local vee = support.file("vee.csv", table.concat(lines, "\n") .. "\n")

  it("is learnt though it is symmetric, by rules whose words give the prediction", function()
    local out, results, summary =
      fit("fos.learner.anfis { rules = 2, length = 1, rate = 0.05 }", vee, nil, "target=y")
    assert.is_true(support.mean(results, "r2") > 0.98, summary)
    assert.same({ 2, 2, 4 }, { results[1].rules, results[1].conditions, results[1].slopes })
    local deviation, sum, weights = state_of(out .. "/model.json").deviations[1], 0, 0
    for centre, width, said, slope in
      summary:gmatch "x is [%a ]+%((%S+), width (%S+)%)%s+THEN y is (%S+)%s+slopes: (%S+) x" do
      local firing = math.exp(-((-1 - centre) / width) ^ 2 / 2)
      sum, weights = sum + firing * (said + slope * (-1 - centre) / deviation), weights + firing
    end
    local new = support.file("new.csv", "x,noise\n-1,0\n")
    local predicted = support.file("predicted.csv", support.succeeds { "predict", out, new }.out)
    assert.near(1e6 + 50, support.rows(predicted)[1].predicted, 5)
    assert.near(sum / weights, support.rows(predicted)[1].predicted, 1)
    support.contains(support.read(out .. "/report.html"), "<pre>R1   IF  x is", "Learning curves")
    local case = fos.explain { model = out, data = fos.dataset(new) }[1]
    assert.near(support.rows(predicted)[1].predicted, case.predicted, 1e-3)
    assert.near(case.value, lists.sum(lists.map(case.rules, function(rule)
      return rule.share * rule.value
    end)), 0.5)
    support.contains(support.succeeds { "explain", out, new }.out, "Case 1: y = 1,000,0",
      "THEN y = ")
  end)

  it("is not led astray by a wild value", function()
    local wild = support.file("wild.csv", support.read(vee) .. "2,0,1100000\n-2,0,900000\n")
    local out = fit("fos.learner.anfis { rules = 2, length = 1, rate = 0.05 }", wild, nil,
      "target=y", "folds=2")
    local new = support.file("new.csv", "x,noise\n-1,0\n2,0\n")
    local rows =
      support.rows(support.file("predicted.csv", support.succeeds { "predict", out, new }.out))
    assert.near(1e6 + 50, rows[1].predicted, 8)
    assert.near(1e6 + 100, rows[2].predicted, 8)
  end)

  it("is learnt by `foschia fit`, and weight decay leaves type-2 its footprint", function()
    local summary = support.succeeds { "fit", vee, "target=y", "learner=anfis", "rules=2",
      "length=1", "footprint=0.2", "epochs=70", "--out", support.path "run" }.summary
    support.contains(summary, "epoch 70 of 70")
    local narrow, wide = summary:match "R2   IF[^\n]*width (%S+) to (%S+)%)"
    assert.near(0.2, math.log(wide / narrow) / 2, 0.1)
  end)

  it("is learnt from pictures", function()
    local rows = { "image,y" }
    for case = 1, 40 do
      rows[case + 1] = ("%s,%d"):format(support.file("grey.png", support.png(12, 12, function()
        return 40 + 4 * case + 8 * support.normal()
      end)), case)
    end
    local index = support.file("index.csv", table.concat(rows, "\n") .. "\n")
    local out, results, summary = fit([[fos.extractor.picture { size = 8 }, fos.learner.network {
      rate = 0.05, batch = 8, epochs = 30, network = fos.network.new {
        size = 8, layer.average_pool(), layer.fuzzy_rules { rules = 2, length = 1 } } }]], index,
      nil, "target=y")
    assert.is_true(support.mean(results, "r2") > 0.8)
    support.contains(summary, "THEN y is ", "validation rows then had a loss")
    support.contains(support.read(out .. "/report.html"), "squared error")
    support.succeeds { "predict", out, index }
  end)

  it("has no class weights, and classes have no squared error", function()
    support.refuses({ "fit", vee, "target=y", "learner=anfis", "class_weights=balanced" },
      "class_weights has no effect")
    support.raises(function()
      fos.fit { data = fos.dataset(ring), out = false, model = fos.pipeline { fos.learner.network {
        network = fos.network.new { input = "table", layer.dense(), layer.squared_error() } } } }
    end, "a loss on numbers")
  end)
end)

describe("a hard table", function()
  local DENSE = [[fos.learner.network { %s network = fos.network.new {
    input = "table", layer.dense { units = 32 }, layer.relu(), layer.dense() } }]]
  local LEARNERS = { "fos.learner.anfis { %s }", DENSE }

  ---Normal features and a last column, `y` or `class`, which `outcome` makes of them.
  local function drawn(rows, features, column, outcome)
    math.randomseed(11)
    local lines = { {} }
    for feature = 1, features do
      lines[1][feature] = "x" .. feature
    end
    for row = 1, rows do
      local x = lists.map(lines[1], function() return support.normal() end)
      lines[row + 1] = table.concat(x, ",") .. "," .. outcome(x)
    end
    lines[1] = table.concat(lines[1], ",") .. "," .. column
    return support.file("drawn.csv", table.concat(lines, "\n") .. "\n")
  end

  local function r2(stages, data)
    local out, results, summary = fit(stages, data, nil, "target=y", "folds=3")
    return support.mean(results, "r2"), out, summary
  end

  local function predicted(out, text)
    return support.rows(support.file("predicted.csv",
      support.succeeds { "predict", out, support.file("new.csv", text), "answer=always" }.out))
  end

  it("of noise, with more features than rows, gives about the mean guess", function()
    local noise = drawn(90, 120, "y", function() return support.normal() end)
    for _, learner in ipairs(LEARNERS) do
      local score, out, summary = r2(learner:format "", noise)
      assert.is_true(score > -0.15, summary)
      support.contains(summary, "weight decay was raised by")
      assert.is_true(r2(learner:format "shrinkage = false,", noise) < -0.4)
      support.succeeds { "predict", out, noise }
    end
  end)

  it("of noise gives about the commoner class's share", function()
    local noise = drawn(90, 120, "class", function() return math.random() < 0.25 and "a" or "b" end)
    -- At its default rate, the dense network has too few steps to learn even that share.
    for _, learner in ipairs { "fos.learner.anfis()", DENSE:format "rate = 0.02," } do
      local out, results, summary = fit(learner, noise, nil, "folds=3")
      local floor = support.mean(support.rows(out .. "/baselines.csv"), "test_accuracy")
      assert.is_true(support.mean(results, "test_accuracy") > floor - 0.05, summary)
    end
  end)

  it("gives up the one telling feature among many", function()
    local function telling(x) return x[7] + 0.3 * support.normal() end
    assert.is_true(r2("fos.learner.anfis()", drawn(90, 120, "y", telling)) > 0.65)
    local _, results = fit("fos.learner.anfis()", drawn(90, 120, "class", function(x)
      return telling(x) > 0 and "a" or "b"
    end), nil, "folds=3")
    assert.is_true(support.mean(results, "test_accuracy") > 0.78)
  end)

  it("does not make the other optimisers diverge", function()
    local noise = drawn(30, 120, "y", function() return support.normal() end)
    for _, optimiser in ipairs { "sgd", "adamw" } do
      local stages =
        ("fos.learner.anfis { optimiser = %q, rate = 0.05, order = 0 }"):format(optimiser)
      assert.is_true(r2(stages, noise) > -1, optimiser)
    end
  end)

  it("with a wild feature is learnt as well as without", function()
    local plain = drawn(150, 2, "y", function(x) return x[1] + x[2] + 0.1 * support.normal() end)
    local wild = support.file("wild.csv", support.read(plain) .. "1e30,0,2\n0,-1e308,-2\n")
    for _, learner in ipairs(LEARNERS) do
      local score, out, summary = r2(learner:format "epochs = 200,", wild)
      assert.is_true(score > 0.95, summary)
      local rows = predicted(out, "x1,x2\n1,0\n10,0\n1e30,0\n")
      assert.near(1, rows[1].predicted, 0.15)
      assert.near(2.7, rows[2].predicted, 1)
      assert.equal(rows[2].predicted, rows[3].predicted)
    end
  end)

  it("with a wild feature still has its classes told apart by that feature", function()
    local plain = drawn(150, 2, "class", function(x) return x[1] + x[2] > 0 and "a" or "b" end)
    local wild = support.file("wild.csv", support.read(plain) .. "1e30,0,a\n0,-1e30,b\n")
    for _, learner in ipairs(LEARNERS) do
      local _, results = fit(learner:format "epochs = 200,", wild, nil, "folds=3")
      assert.is_true(support.mean(results, "test_accuracy") > 0.92, learner)
    end
  end)

  it("leaves a model that was saved with no ranges to see every value", function()
    local _, out = r2("fos.learner.anfis { rules = 1 }", drawn(90, 1, "y", function(x)
      return x[1] + 0.1 * support.normal()
    end))
    local text, count = support.read(out .. "/model.json"):gsub('"lows":%s*%b[],', "")
    assert.equal(1, count)
    local half = support.file("half.json", text)
    support.refuses({ "predict", half, support.file("new.csv", "x1\n1\n") }, "lows")
    local old = support.file("old.json", (text:gsub('"highs":%s*%b[],', "")))
    assert.near(20, predicted(old, "x1\n20\n")[1].predicted, 2)
  end)
end)

describe("learner.network", function()
  it("trains any layers on a table", function()
    local _, results, summary = fit [[fos.learner.network { rate = 0.03, network = fos.network.new {
      input = "table", layer.dense { units = 16 }, layer.relu(), layer.dense() } }]]
    assert.is_true(support.mean(results, "test_accuracy") > 0.85)
    assert.equal(0, support.mean(results, "rules"))
    support.contains(summary, "on 4 features")
  end)

  it("trains type-2 rules on top of a CNN", function()
    local out, results, summary = fit([[
      fos.extractor.picture { size = 16, region = "lesion" },
      fos.learner.network { epochs = 12, batch = 16, rate = 0.02, validation = 0,
        schedule = "one_cycle", network = fos.network.new {
          size = 16, layer.convolution { channels = 16, padding = 1 }, layer.batch_norm(),
          layer.relu(), layer.average_pool { grid = 4 }, layer.dense { units = 4 },
          { layer.batch_norm(), name = "trait" },
          layer.fuzzy_rules { rules = 4, length = 2, order = 0, footprint = 0.2 } } }]], "phantom")
    local floor = support.rows(out .. "/baselines.csv")[1].test_accuracy
    assert.is_true(support.mean(results, "test_accuracy") > floor + 0.2)
    assert.same({ 4, 8 }, { support.mean(results, "rules"), support.mean(results, "conditions") })
    assert.truthy(summary:find "R1   IF  trait_%d is near %S+  %(width %S+ to ", summary)
    support.contains(support.read(out .. "/report.html"), "Takagi–Sugeno–Kang")
    support.succeeds { "explain", out, "phantom", "--out", support.path "why" }
  end)

  it("refuses what is for pictures in a network on a table, and the reverse", function()
    local network = fos.network.new { input = "table", layer.fuzzy_rules() }
    for message, action in pairs {
      ["size is for pictures"] = function()
        fos.network.new { input = "table", size = 8, layer.dense() }
      end,
      ["average_pool"] = function() fos.network.new { size = 8, layer.fuzzy_rules() } end,
      ["augmentation"] = function() fos.learner.network { network = network, mirror = true } end,
      ["no pretrained"] = function() fos.learner.network { network = network, weights = "a/b" } end,
      ["takes a table"] = function() fos.extractor.embedding { network = network } end,
      ["give it a size"] = function() fos.segmenter.network { network = network } end,
    } do
      support.raises(action, message)
    end
  end)
end)
