local fos = require "foschia"
local lesions = require "lesions"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local support = require "support"

local function sheet(header, rows)
  local lines = lists.map(rows, function(row) return table.concat(row, ",") end)
  return support.file("table.csv", header .. "\n" .. table.concat(lines, "\n") .. "\n")
end

local function drawn(seed, count, row_of)
  math.randomseed(seed)
  return lists.map(lists.range(count), row_of)
end

local function fit(data, ...)
  return fos.fit { data = fos.dataset(data), split = fos.split.by_patient { folds = 2 },
    model = fos.pipeline { ... }, out = support.path "run", quiet = true }.model
end

local function predict(model, data, more)
  more = more or {}
  more.model, more.data = model, fos.dataset(data)
  return fos.predict(more)
end

local function predicted(...)
  return lists.map(predict(...), function(case) return case.predicted end)
end

local function share(list, value)
  return #lists.filter(list, function(item) return item == value end) / #list
end

local function compact(sets, inference)
  return fos.learner.compact { sets = sets, inference = inference, parsimony = 0.1,
    search = fos.moea.anneal { evaluations = 1500 } }
end

local function edited(model, change)
  local saved = native.json_decode(support.read(model))
  change(saved)
  return support.file("model.json", native.json_encode(saved))
end

-- A high x is "a" whatever y is. Otherwise y decides between "b" and "c".
local function nested(row)
  local x, y = math.random(), math.random()
  return { "P" .. row, x, y, x > 0.5 and "a" or y > 0.5 and "b" or "c" }
end
local NESTED = "patient,x,y,class"
local whole = sheet(NESTED, drawn(1, 300, nested))

describe("a value that training never lacked", function()
  local set, inference = fos.set, fos.inference
  for name, learner in pairs {
    ["votes"] = compact(),
    ["the strongest rule"] = compact(set.gaussian(), inference.max_matching()),
    ["max-min on interval sets"] = compact(set.interval(), inference.max_min()),
    ["a mean of confidences"] = compact(set.triangle(), inference.karnik_mendel()),
    ["type reduction"] = compact(set.interval(), inference.karnik_mendel()),
    ["a forest"] = fos.learner.forest { trees = 15, tried = 2 },
  } do
    it("gets a class from " .. name .. " only if every value would", function()
      local model, gappy, filled = fit(whole, learner), {}, {}
      for step = 0, 20 do
        gappy[#gappy + 1], gappy[#gappy + 2] = { step / 20, "NA" }, { "NA", step / 20 }
      end
      for _, row in ipairs(gappy) do
        for step = -2, 52 do
          filled[#filled + 1] =
            lists.map(row, function(cell) return cell == "NA" and step / 50 or cell end)
        end
      end
      local answers = predicted(model, sheet("x,y", gappy))
      local classes = predicted(model, sheet("x,y", filled), { answer = "always" })
      for position, class in ipairs(classes) do
        local answer = answers[(position - 1) // 55 + 1]
        assert(answer == "(undecided)" or answer == class)
      end
      assert.equal("(undecided)", answers[1])
      assert.equal("a", answers[41])
    end)
  end

  it("is never guessed by a linear model, whose scores it could move without bound", function()
    local case = predict(fit(whole, fos.learner.logistic()), sheet("x,y", { { 0.9, "NA" } }))[1]
    assert.equal("(undecided)", case.predicted)
    support.contains(case.reason, "y is missing")
  end)

  it("is no reason to decline once training has often lacked it, but a few is not often", function()
    for every, expected in pairs { [10] = 0, [50] = 1, [300] = 1 } do
      local rows = drawn(1, 300, nested)
      for row = every, #rows, every do
        rows[row][3] = "NA"
      end
      local model = fit(sheet(NESTED, rows), compact())
      local answers = predicted(model, sheet("x,y", { { 0.1, "NA" } }))
      assert.equal(expected, share(answers, "(undecided)"))
    end
  end)

  it("still leaves a case undecided after one blank a column in a small table", function()
    local rows = drawn(1, 75, nested)
    rows[1][2], rows[2][3] = "NA", "NA"
    local gappy = sheet("x,y", { { "NA", 0.9 }, { 0.1, "NA" } })
    assert.equal(1, share(predicted(fit(sheet(NESTED, rows), compact()), gappy), "(undecided)"))
  end)

  it("is tolerated where gaps are rare in each column, but common in the table", function()
    local function cohort(seed, count)
      return sheet("patient,class,a,b,c,d,e,f,g,h", drawn(seed, count, function(row)
        return lists.join({ seed .. "P" .. row, row % 2 }, lists.map(lists.range(8), function()
          return math.random() < 0.02 and "NA" or row % 2 + support.normal()
        end))
      end))
    end
    local answers = predicted(fit(cohort(1, 600), fos.learner.logistic()), cohort(2, 2000))
    assert(share(answers, "(undecided)") + share(answers, "(unfamiliar)") < 0.03)
  end)
end)

describe("a category that training never met", function()
  local model = fit(sheet("patient,sex,x,class", drawn(2, 120, function(row)
    local is_male = row % 2 == 0
    return { "P" .. row, is_male and "M" or "F", math.random(),
      is_male == (row % 11 ~= 0) and "b" or "a" }
  end)), compact())
  local new = sheet("id,sex,x", { { "p", "m", 0.5 }, { "q", "male", 0.5 }, { "r", "F", 0.5 } })

  it("is undecided, with every class in its set", function()
    local out = support.succeeds { "predict", model, new, "coverage=0.8" }
    local rows, header = support.rows(support.file("out.csv", out.out))
    assert.same({ "id", "predicted", "score_a", "score_b", "reason", "set" }, header)
    assert.same({ "b", "(undecided)", "a" },
      lists.map(rows, function(row) return row.predicted end))
    support.contains(rows[2].reason, "sex is 'male'", "F, M")
    assert.equal("a|b", rows[2].set)
    support.contains(out.err, "1 of 3 cases get no class")
  end)

  it("gets the best-scoring class under answer=always, and keeps its reason", function()
    local case = predict(model, new, { answer = "always" })[2]
    assert.equal(case.scores.a >= case.scores.b and "a" or "b", case.predicted)
    support.contains(case.reason, "male")
  end)

  it("is explained as undecided", function()
    support.contains(support.succeeds { "explain", model, new }.out, "Case q: (undecided)", "male")
  end)

  it("gets a class as before from a model without a profile", function()
    local old = edited(model, function(saved) saved.format_version, saved.profile = 2, nil end)
    assert.same(predicted(model, new, { answer = "always" }), predicted(old, new))
  end)
end)

describe("an unfamiliar case", function()
  local WIDTH = 30
  local header = "patient,class," .. table.concat(lists.map(lists.range(WIDTH), function(column)
    return "f" .. column
  end), ",")
  -- Every feature follows one of three hidden values. Each patient has three cases.
  local function cohort(seed, count, change)
    local hidden
    return sheet(header, drawn(seed, count, function(row)
      hidden = row % 3 == 1 and { support.normal(), support.normal(), support.normal() } or hidden
      local values = lists.map(lists.range(WIDTH), function(column)
        return 10 + hidden[column % 3 + 1] + 0.2 * support.normal()
      end)
      if change then
        change(values, row)
      end
      return lists.join({ ("S%dP%d"):format(seed, (row + 2) // 3),
        hidden[1] + 0.5 * support.normal() > 0 and "a" or "b" }, values)
    end))
  end
  local function scramble(values)
    for column = 1, WIDTH do
      values[column] = 10 + support.normal()
    end
  end
  local model = fit(cohort(3, 300), compact())
  local in_rules = native.json_decode(support.read(model)).stages[1].state.variables[1].name

  it("is rare among new patients, whichever values they lack", function()
    assert(share(predicted(model, cohort(4, 1500)), "(unfamiliar)") < 0.02)
    assert(share(predicted(model, cohort(5, 600, function(values)
      for _ = 1, 12 do
        values[math.random(WIDTH)] = "NA"
      end
    end)), "(unfamiliar)") < 0.02)
  end)

  it("is found when its values are ordinary, but do not go together", function()
    assert.equal(1, share(predicted(model, cohort(6, 60, scramble)), "(unfamiliar)"))
  end)

  it("is found when a single value disagrees with its like, which is named first", function()
    local cases = predict(model, cohort(6, 60, function(values)
      values[30] = values[30] + (values[30] > 10 and -1.8 or 1.8)
    end))
    assert(share(lists.map(cases, function(case)
      return (case.reason or ""):match "most of all in (%w+)" or ""
    end), "f30") > 0.9)
  end)

  it("is found when one column has another unit, which is named first", function()
    local column = math.tointeger(tonumber(in_rules:sub(2)))
    for _, case in ipairs(predict(model, cohort(7, 30, function(values)
      values[column] = 12 * values[column]
    end))) do
      assert.equal("(unfamiliar)", case.predicted)
      assert.equal(in_rules, case.reason:match "most of all in (%w+)")
    end
  end)

  it("leaves its patient without a class only if most of their cases are so", function()
    local data = cohort(8, 6, function(values, row)
      if row ~= 1 and row ~= 2 and row ~= 4 then
        scramble(values)
      end
    end)
    local cases, patients = predict(model, data), predict(model, data, { per = "patient" })
    assert.near((cases[1].scores.a + cases[2].scores.a) / 2, patients[1].scores.a, 1e-12)
    assert.is_nil(patients[1].reason)
    assert.equal("(unfamiliar)", patients[2].predicted)
  end)

  it("counts as wrong in an evaluation, which also scores the other cases alone", function()
    local data = cohort(9, 120, function(values, row)
      if row <= 30 then
        scramble(values)
      end
    end)
    local truth, answers, right = support.rows(data), predicted(model, data), 0
    for row, answer in ipairs(answers) do
      right = right + (answer == truth[row].class and 1 or 0)
    end
    local function scores(answer)
      local by_metric = {}
      for _, row in ipairs(fos.evaluate { model = model, data = fos.dataset(data), answer = answer,
        out = support.path "run", quiet = true }.estimates) do
        by_metric[row.metric] = row.mean
      end
      return by_metric
    end
    local sure, unanswered = scores(), share(answers, "(unfamiliar)")
    assert(unanswered >= 0.25)
    assert.near(unanswered, sure.unanswered, 1e-12)
    assert.near(right / 120, sure.test_accuracy, 1e-12)
    assert.near(right / 120 / (1 - unanswered), sure.answered_accuracy, 1e-12)
    assert.equal(0, scores("always").unanswered)
  end)

  describe("with C + R I = [1, 0.6; 0.6, 1] and R = 0.1", function()
    local z, far = math.log(2 + math.sqrt(5)), 1e9 -- asinh 2
    local function assert_fails_at(name, value, y)
      local features = native.new_table(1, { "x", "y" })
      features:set_numbers(1, { 2 })
      features:set_numbers(2, { y })
      for factor, fails in pairs { [0.9999] = true, [1.0001] = false } do
        local state = { limit = far, residual_limit = far, features = {
          { name = "x", knee = 0, median = 0, spread = 1, factor = "10000" },
          { name = "y", knee = 0, median = 0, spread = 1, factor = "6000 8000" } } }
        state[name] = value * factor
        assert.equal(fails, native.find_outliers("distance", state, features)[1] ~= nil)
      end
    end

    it("has a distance that, with gaps, is the distance of its other values", function()
      assert_fails_at("limit", z ^ 2, 0 / 0)
      assert_fails_at("limit", z ^ 2 / 0.64, 0)
      assert_fails_at("limit", z ^ 2 * 3.2 / 0.64, -2)
    end)

    it("has the residual x - 0.6 y in its own deviations, and a smaller one without y", function()
      local deviation = math.sqrt(0.9 + 0.36 * 0.9 - 2 * 0.6 * 0.6)
      assert_fails_at("residual_limit", z / deviation, 0)
      assert_fails_at("residual_limit", 1.6 * z / deviation, -2)
      assert_fails_at("residual_limit", z / (deviation / 0.64 + 0.6 / 0.8), 0 / 0)
    end)
  end)

  it("cannot hide behind a damaged profile", function()
    for _, damage in ipairs {
      function(saved) saved.profile.distance.features[3].factor = "1 2" end,
      function(saved) saved.profile.ranges.limit = nil end,
      function(saved) saved.profile.distance.residual_limit = nil end,
      function(saved) saved.profile.categories = { f1 = 3 } end,
      function(saved) saved.profile = 1 end,
    } do
      support.refuses({ "predict", edited(model, damage), cohort(4, 3) }, '"profile" must be')
    end
  end)
end)

describe("an image of another kind", function()
  -- A textured head, whose lesion is bright or dark by class.
  local function images(seed, count, change)
    math.randomseed(seed)
    local contents, lines = {}, { "image,patient,class" }
    for case = 1, count do
      local radius, is_bright = 12 + 2 * math.random(), case % 2 == 0
      local left, top = math.random(12, 16), math.random(12, 16)
      contents[case .. ".png"] = support.png(32, 32, function(x, y)
        local grey = (x - 16) ^ 2 + (y - 16) ^ 2 < radius ^ 2 and math.random(90, 130) or 0
        if x >= left and x < left + 5 and y >= top and y < top + 5 then
          grey = is_bright and 220 or 30
        end
        return change and change(grey) or grey
      end)
      lines[case + 1] = ("%d.png,S%dP%d,%s"):format(case, seed, case, is_bright and "a" or "b")
    end
    contents["index.csv"] = table.concat(lines, "\n") .. "\n"
    return support.tree("images", contents)
  end

  it("gets no class from a network", function()
    local layer = fos.layer
    local model = fit(images(1, 80), fos.extractor.picture { size = 32 }, fos.learner.network {
      network = fos.network.new { size = 32, layer.convolution { channels = 2 }, layer.relu(),
        layer.average_pool(), layer.dense() }, epochs = 1 })
    assert(share(predicted(model, images(2, 40)), "(unfamiliar)") <= 0.1)
    for _, change in ipairs {
      function(grey) return 255 - grey end, function() return math.random(0, 255) end,
    } do
      local foreign = images(3, 6, change)
      assert.equal(1, share(predicted(model, foreign), "(unfamiliar)"))
      support.contains(support.succeeds { "explain", model, foreign, "--out", support.path "run" }
        .out, "(unfamiliar)", "picture_")
    end
  end)

  -- Heads with a skull, whose lesion is large or small by class. The first few get `change`.
  local function heads(seed, count, changed, change)
    local contents, lines = {}, { "image,mask,patient,class" }
    for case = 1, count do
      math.randomseed(1000 * seed + case)
      local radius, gain = 5 + case % 2 * 3 + 2 * math.random(), 0.8 + 0.2 * math.random()
      contents[case .. ".png"] = support.png(96, 96, function(x, y)
        local grey = gain * lesions.value(x - 1, y - 1, radius) + math.random(0, 12)
        return case <= changed and change(grey, lesions.depth(x - 1, y - 1)) or grey
      end)
      contents[case .. "m.png"] = lesions.mask(radius)
      lines[case + 1] = ("%d.png,%dm.png,S%dP%d,c%d"):format(case, case, seed, case, case % 2)
    end
    contents["index.csv"] = table.concat(lines, "\n") .. "\n"
    return support.tree("heads", contents)
  end

  it("is one that lacks features, even if training had a few of those", function()
    local function strip(grey, depth) return depth > 6 and grey or 0 end
    local model = fit(heads(1, 60, 3, strip), fos.extractor.context { estimate = false }, compact())
    local cases = predict(model, heads(2, 16, 6, strip))
    assert.same(lists.range(6), lists.filter(lists.range(16), function(case)
      return cases[case].predicted == "(unfamiliar)"
    end))
  end)

  it("is refused in a study if it marks one class", function()
    local function stripping(is_stripped)
      local pixels = 0
      return heads(1, 24, 24, function(grey, depth)
        pixels = pixels + 1
        return (depth > 6 or not is_stripped((pixels - 1) // 96 ^ 2)) and grey or 0
      end)
    end
    support.raises(function()
      fit(stripping(function(case) return case % 2 == 0 end), fos.extractor.context(), compact())
    end, "skull stripping gives the class away", "gaps=keep")
    assert(fit(stripping(function(case) return case < 12 end), fos.extractor.context(), compact()))
  end)

  it("is no stripped head, unless an earlier release saved the model", function()
    local model = fit(heads(1, 60, 0), fos.extractor.context(), compact())
    local stripped = heads(2, 6, 6, function(grey, depth) return depth > 6 and grey or 0 end)
    local function lacking(saved)
      return #lists.filter(predict(edited(saved, function(own)
        own.profile.tones, own.profile.distance, own.profile.ranges = nil, nil, nil
      end), stripped), function(case) return case.predicted == "(unfamiliar)" end)
    end
    assert.equal(0, lacking(model))
    assert.equal(6, lacking(edited(model, function(saved) saved.stages[1].params = {} end)))
  end)

  it("is a head with inverted contrast, even to a model that reads only shapes", function()
    local model = fit(heads(1, 30, 0), fos.extractor.radiomics { families = { "shape" } },
      compact())
    local cases = predict(model, heads(2, 8, 4, function(grey, depth)
      return depth < 0 and grey or 255 - grey
    end))
    assert.same(lists.range(4), lists.filter(lists.range(8), function(case)
      return cases[case].predicted == "(unfamiliar)"
    end))
  end)

  local cheng, lgg = support.data "data/cheng/index.csv", support.data "data/lgg/index.csv"
  local with_data = cheng and it or pending
  with_data("is FLAIR to rules that learnt contrast T1, but a new patient is not", function()
    local function folds(keep)
      local folder = cheng:gsub("index.csv$", "")
      return sheet("image,mask,patient,class", lists.map(lists.filter(support.rows(cheng), keep),
        function(row)
          return { folder .. row.image, folder .. row.mask, row.patient, row.class }
        end))
    end
    local model = fit(folds(function(row) return row.fold == 2 or row.fold == 3 end),
      fos.extractor.radiomics(), fos.extractor.context(), compact())
    assert(share(predicted(model, folds(function(row) return row.fold == 4 end)), "(unfamiliar)")
      < 0.03)
    local outlined = lists.filter(support.rows(lgg), function(row) return row.slice % 2 == 0 end)
    local folder, answers = lgg:gsub("index.csv$", ""), {}
    for _, row in ipairs(outlined) do
      local done, cases = pcall(fos.predict, { model = model, data = fos.dataset(sheet("image,mask",
        { { folder .. row.image, folder .. row.mask } }), { channel = 2 }) })
      answers[#answers + 1] = done and cases[1].predicted or nil -- some planes have no lesion
    end
    assert(#answers > 80 and share(answers, "(unfamiliar)") > 0.8)
  end)
end)
