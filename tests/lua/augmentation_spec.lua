-- Learning from perturbed copies of the training rows, and widths from their spread.
local fos = require "foschia"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local reports = require "reports"
local support = require "support"

local perturb, set = fos.perturbation, fos.set
local ROWS = 100

-- x tells the classes apart well and `weak` poorly. `change` gives a row's other values.
local function table_of(name, change)
  math.randomseed(5)
  local lines = { "id,fold,x,weak,side,class" }
  for row = 1, ROWS do
    local class = row % 2
    local case = { x = 6 * class + support.normal(), weak = 2 * class + support.normal(),
      side = row % 3 == 0 and "left" or "right", fold = row <= ROWS / 2 and 1 or 2 }
    if change then
      change(case, row)
    end
    lines[#lines + 1] = not case.is_absent and ("c%d,%d,%.17g,%.17g,%s,%s"):format(row, case.fold,
      case.x, case.weak, case.side, class == 1 and "ill" or "well") or nil
  end
  return fos.dataset(support.file(name .. ".csv", table.concat(lines, "\n") .. "\n"))
end

local data = table_of "cases"

local function written(sets)
  local term = { -9, 0, 9 }
  local points = native.set_layout(sets).planes == 1 and term or { lower = term, upper = term }
  return fos.learner.written { sets = sets,
    variables = { weak = { near = points }, x = { near = points } },
    rules = { { when = { x = "near" }, class = "well" },
      { when = { weak = "near" }, class = "ill" } } }
end

local function compact(sets)
  return fos.learner.compact { sets = sets, search = fos.moea.anneal { evaluations = 300 } }
end

local function fit(stages, options)
  options = options or {}
  options.data, options.quiet, options.out = options.data or data, true, support.path "run"
  options.model = stages.kind and stages or fos.pipeline(stages)
  return fos.fit(options)
end

local function learner_in(path)
  local stages = assert(native.json_decode(support.read(path))).stages
  return stages[#stages]
end

local function widths_in(path)
  local widths = {}
  for _, variable in ipairs(learner_in(path).state.variables) do
    widths[variable.name] = variable.input_width or 0
  end
  return widths
end

describe("uncertainty", function()
  it("is measured on each fit's training rows alone", function()
    local again = table_of("again", function(case)
      case.x = case.x + (case.fold == 1 and 3 or -50)
    end)
    for _, sets in ipairs { set.blurred(), set.nonsingleton() } do
      local folder = fit { written(sets), uncertainty = { again } }.folder
      local path = folder .. "/models/written.fold-%d.trial-1.json"
      assert.near(50, widths_in(path:format(1)).x, 1e-9)
      assert.near(3, widths_in(path:format(2)).x, 1e-9)
      assert.equal(0, widths_in(path:format(2)).weak)
      assert.same({}, learner_in(path:format(2)).params.sets.params.widths)
    end
  end)

  it("is the root mean square over perturbations, whatever a few cases do", function()
    local model = fit { written(set.blurred { scale = 2 }), uncertainty = {
      table_of("up", function(case, row) case.x = case.x + (row % 10 == 0 and 1e9 or 1) end),
      table_of("down", function(case, row) case.x, case.is_absent = case.x - 7, row % 3 == 0 end),
    } }.model
    assert.near(2 * 5, widths_in(model).x, 1e-9)
  end)

  it("is measured after a transformer, in the unit that the learner sees", function()
    local lines = { "site,x,weak,class" }
    math.randomseed(1)
    for row = 1, 400 do -- harmonising stretches x at site a, and its noise with it
      lines[row + 1] = ("%s,%f,%f,%s"):format(row % 4 < 2 and "a" or "b",
        (row % 4 < 2 and 1 or 9) * support.normal(), support.normal(),
        row % 2 == 0 and "ill" or "well")
    end
    local sites = fos.dataset(support.file("sites.csv", table.concat(lines, "\n") .. "\n"))
    local function width(first)
      local stages = lists.join({ first }, { written(set.blurred()) })
      stages.uncertainty = { perturb.noise() }
      return widths_in(fit(stages, { data = sites }).model).x
    end
    assert.is_true(width(fos.transformer.combat()) > 1.5 * width())
  end)

  it("is about the standard deviation of normal noise", function()
    local measured =
      widths_in(fit { written(set.blurred()), uncertainty = { perturb.noise() } }.model)
    local stated = widths_in(fit { written(set.blurred { width = 0.25 }) }.model)
    assert.near(1, measured.x / stated.x, 0.2)
    assert.near(1, measured.weak / stated.weak, 0.2)
  end)

  it("of zero gives the type-1 scores, bit for bit", function()
    local function scores(stages)
      return support.read(fit(stages).folder .. "/predictions.csv")
    end
    local none, plain = { perturb.noise { level = 0 } }, scores { compact(set.triangle()) }
    assert.equal(plain, scores { compact(set.blurred()), uncertainty = none })
    assert.equal(plain, scores { compact(set.nonsingleton()), uncertainty = none })
    assert.not_equal(plain, scores { compact(set.blurred()), uncertainty = { perturb.noise() } })
  end)

  it("is told in the report", function()
    local stages = { fos.selector.fixed { features = { "x" } }, compact(set.blurred()),
      uncertainty = { perturb.noise() }, augment = { perturb.noise { level = 1 } } }
    local page = reports.page_of(fit(stages).folder)
    support.contains(page, "measured spread", "68th percentile", "a copy of each training row")
    assert.is_nil(page:find "non%-singleton")
  end)

  it("is refused where it would have no effect", function()
    local noise = { perturb.noise() }
    for words, stages in pairs {
      ["no set that takes widths"] = { compact(set.interval()), uncertainty = noise },
      ["remove either"] = { compact(set.blurred { widths = { x = 1 } }), uncertainty = noise },
      ["needs a perturbation"] = { compact(set.blurred()), uncertainty = {} },
      ["looks at pictures"] = { fos.extractor.picture(), fos.learner.network(), augment = noise },
      ["has any training case"] = { compact(set.blurred()),
        uncertainty = { table_of("half", function(case) case.is_absent = case.fold == 2 end) } },
    } do
      support.raises(function() fit(stages) end, words)
    end
  end)
end)

describe("a blurred set", function()
  it("covers all that its term does as it slides", function()
    assert.same({ { 0, 0, 0.5, 0.5, 0.25, 0, 0, 0, 0 }, { 0.5, 1, 1, 1, 0.75, 0.5, 0.25, 0, 0 } },
      native.trace_term(set.blurred(), { 0, 2, 6, 0, 2, 6 }, 0, 8, 8, 1))
  end)

  it("goes over plain type-1 sets only", function()
    for _, over in ipairs { "interval", "nonsingleton", "blurred" } do
      support.raises(function() set.blurred { over = over } end, "a plain type-1 set")
    end
  end)
end)

describe("augment", function()
  local function blind(folds)
    return table_of("blind", function(case, row)
      case.x, case.is_absent = 6 * (1 - row % 2) + case.weak, not folds[case.fold]
    end)
  end

  it("teaches a model not to lean on what the perturbation spoils", function()
    local spoilt, learner = blind { true, true }, fos.learner.logistic()
    local function under(stages)
      local rows = fit(stages, { perturbations = { spoilt } }).perturbations
      return support.mean(rows, "test_accuracy")
    end
    assert.is_true(under { learner } < 0.4)
    assert.is_true(under { learner, augment = { spoilt } } > 0.7)
  end)

  it("adds no evidence, so noise earns no more conditions", function()
    math.randomseed(2)
    local lines = { "a,b,c,d,e,f,y,class" }
    for row = 1, 60 do
      lines[row + 1] = ("%f,"):rep(7):format(table.unpack(lists.map(lists.range(7), function()
        return support.normal()
      end))) .. ("ijk"):sub(row % 3 + 1, row % 3 + 1)
    end
    local path = support.file("noise.csv", table.concat(lines, "\n") .. "\n")
    local same = lists.map(lists.range(4), function(i) return perturb.noise { level = i / 1e4 } end)
    for name, options in pairs { compact = {}, tsk = { target = "y" } } do
      local function conditions(augment)
        local learner = fos.learner[name] { search = fos.moea.anneal { evaluations = 2000 } }
        return support.mean(support.where(fit({ learner, augment = augment },
          { data = fos.dataset(path, options) }).results, { solution = "chosen" }), "conditions")
      end
      assert.near(conditions(), conditions(same), 1.5)
    end
  end)

  it("never copies a test row", function()
    local path, learner = "%s/models/logistic.fold-%d.trial-1.json", fos.learner.logistic()
    local plain = fit { learner }.folder
    local taught = fit { learner, augment = { blind { true } } }.folder
    assert.same(learner_in(path:format(plain, 1)), learner_in(path:format(taught, 1)))
    assert.not_same(learner_in(path:format(plain, 2)), learner_in(path:format(taught, 2)))
  end)

  it("leaves the earlier stages to learn from the plain rows", function()
    local function kept(stages)
      stages[1], stages[2] = fos.selector.tree { keep = 1 }, fos.learner.logistic()
      return native.json_decode(support.read(fit(stages).model)).features
    end
    assert.same({ "x" }, kept { augment = { blind { true, true } } })
  end)

  it("reaches the inner folds of a tuned model", function()
    local function pipeline(augment)
      return fos.pipeline { fos.learner.logistic(), augment = augment }
    end
    local rows = fit(fos.tune { models = { plain = pipeline(),
      taught = pipeline { blind { true, true } } } }).tuning
    assert.is_true(support.mean(support.where(rows, { candidate = "taught" }), "score")
      < support.mean(support.where(rows, { candidate = "plain" }), "score") - 0.05)
  end)

  it("matches a cohort's categories by name", function()
    local function with_categories(names, codes)
      local made = native.new_table(#codes, { "side" })
      made:set_categories(1, names, codes)
      return made
    end
    local whole = with_categories({ "left", "right" }, { 1, 1, 1, 1 })
    native.paste_rows(whole, 2, with_categories({ "both", "RIGHT", "left" }, { 2, 1, 3 }))
    assert.same({ "0", "1", "", "0" },
      lists.map(lists.range(4), function(row) return whole:format_row(row) end))
  end)
end)
