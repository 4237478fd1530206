-- The standard stages of a radiomics study: the filters, the LASSO and the small tree.
local fos = require "foschia"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local reports = require "reports"
local support = require "support"

local selector, learner = fos.selector, fos.learner

-- Its columns are called "1", "2" and so on.
local function table_of(columns)
  local made = native.new_table(#columns[1], lists.map(lists.range(#columns), tostring))
  for position, values in ipairs(columns) do
    made:set_numbers(position, values)
  end
  made:set_groups(lists.range(made:rows()))
  return made
end

local function drawn(count, draw)
  return lists.map(lists.range(count), draw)
end

local function pearson(x, y)
  local mean_x, mean_y, xx, yy, xy = lists.sum(x) / #x, lists.sum(y) / #y, 0, 0, 0
  for i = 1, #x do
    xx, yy = xx + (x[i] - mean_x) ^ 2, yy + (y[i] - mean_y) ^ 2
    xy = xy + (x[i] - mean_x) * (y[i] - mean_y)
  end
  return math.abs(xy / math.sqrt(xx * yy))
end

local function ranks(values)
  return lists.map(values, function(own)
    return lists.sum(lists.map(values, function(other)
      return other < own and 1 or other == own and 0.5 or 0
    end))
  end)
end

-- Skewed, tied and correlated columns. `y` is what the features' relevance is measured against.
local function problem(outcome, method)
  math.randomseed(3)
  local rows, columns = 45, {}
  for c = 1, 70 do
    columns[c] = drawn(rows, function(r)
      return (c % 3 == 1 and 0 or columns[c - 1][r]) + math.floor(3 * math.exp(support.normal()))
    end)
  end
  local made = table_of(columns)
  local y = drawn(rows, function(r) return columns[1][r] + 5 * math.random() end)
  if outcome == "classes" then
    y = lists.map(y, function(value) return value > 6 and 2 or 1 end)
    made:label({ "a", "b" }, y, lists.range(rows))
  elseif outcome == "number" then
    made:set_target("y", y)
    y = method == "spearman" and ranks(y) or y
  else
    local times, events = y, drawn(rows, function(r) return r % 4 > 0 end)
    made:set_target("y", times, events)
    local at_risk = lists.map(ranks(times), function(rank) return rows - rank + 0.5 end)
    y = drawn(rows, function(r) -- the event, less the Nelson-Aalen hazard so far
      return (events[r] and 1 or 0) - lists.sum(drawn(rows, function(e)
        return events[e] and times[e] <= times[r] and 1 / at_risk[e] or 0
      end))
    end)
  end
  return made, method == "spearman" and lists.map(columns, ranks) or columns, y
end

-- Takes the column of the highest merit, until that gives none.
local function greedy(columns, most, merit)
  local kept = {}
  repeat
    local best, record, is_kept = nil, 0, lists.positions(kept)
    for c, column in ipairs(columns) do
      local own = not is_kept[c] and merit(column, lists.map(kept, function(other)
        return pearson(column, columns[other])
      end))
      if own and own > record then
        best, record = c, own
      end
    end
    kept[#kept + 1] = best
  until not best or #kept == most
  return lists.map(kept, tostring)
end

describe("the filters", function()
  for _, outcome in ipairs { "classes", "number", "survival" } do
    for _, method in ipairs { "pearson", "spearman" } do
      it(("follow their definitions for %s, by %s"):format(outcome, method), function()
        local made, columns, y = problem(outcome, method)
        local unlike = greedy(columns, #columns, function(column, with_kept)
          return math.max(0, table.unpack(with_kept)) <= 0.6 and pearson(column, y)
        end)
        assert(#unlike > 20 and #unlike < 50)
        assert.same(unlike,
          native.select(selector.correlation { threshold = 0.6, method = method }, made, 1))
        assert.same(greedy(columns, 8, function(column, with_kept)
          local share = pearson(column, y) ^ 2
          return share / (1 - share) / (with_kept[1] and lists.sum(with_kept) / #with_kept or 1)
        end), native.select(selector.mrmr { keep = 8, method = method }, made, 1))
      end)
    end
  end

  it("pass over constants and copies, and compare categories by their indicators", function()
    local x = { 1, 2, 3, 4, 5, 9 }
    local made = table_of { { 7, 7, 7, 7, 7, 7 }, x, x, { 0, 1, 0, 0, 1, 0 }, x }
    made:set_categories(5, { "u", "v", "w" }, { 1, 3, 2, 2, 3, 1 })
    made:label({ "a", "b" }, { 1, 1, 1, 2, 2, 2 }, lists.range(6))
    assert.same({ "2", "4" }, native.select(selector.correlation(), made, 1))
    assert.equal(3, #native.select(selector.mrmr(), made, 1))
  end)
end)

describe("the ICC", function()
  -- Shrout and Fleiss (1979), table 2. Their table 4 has .17, .29 and .71.
  local JUDGES = { { 9, 6, 8, 7, 10, 6 }, { 2, 1, 4, 1, 5, 2 }, { 5, 3, 6, 2, 6, 4 },
    { 8, 2, 8, 6, 9, 7 } }

  local function passes(form, threshold, judges, positions)
    local tables = lists.map(judges, function(values) return table_of { values } end)
    tables[1]:set_target("y", lists.range(#judges[1]))
    return (pcall(native.select, selector.icc { form = form, threshold = threshold },
      table.remove(tables, 1), 1, tables, positions))
  end

  it("is Shrout and Fleiss's, whatever the order, the unit and the incomplete rows", function()
    local all, backwards = lists.range(6), { 8, 6, 5, 4, 3, 2, 1 }
    local gappy = lists.map(JUDGES, function(values)
      return lists.map(lists.join(values, { 50, 1 }), function(value) return value * 1e200 end)
    end)
    gappy[2][8], gappy[3] = 0 / 0, lists.pick(gappy[3], backwards)
    local known = { one_way = 0.1657418, agreement = 0.2897638, consistency = 0.7148407 }
    for form, icc in pairs(known) do
      for margin, expected in pairs { [-1e-6] = true, [1e-6] = false } do
        assert.equal(expected, passes(form, icc + margin, JUDGES, { all, all, all }))
        assert.equal(expected,
          passes(form, icc + margin, gappy, { lists.range(8), backwards, lists.range(8) }))
      end
    end
  end)

  -- `shaky` tells the classes best, but a second reading changes it in the rows of one fold.
  local function reading(name, is_second)
    math.randomseed(1)
    local lines = { "id,fold,steady,shaky,side,class" }
    for row = 1, 80 do
      local fold, class, slip = row <= 40 and 1 or 2, row % 2, 20 * support.normal()
      lines[row + 1] = ("c%d,%d,%.4f,%.4f,%s,k%d"):format(row, fold, 2 * class + support.normal(),
        4 * class + support.normal() + (is_second and fold == 2 and slip or 0),
        row % 3 == 0 and "left" or "right", class)
    end
    return fos.dataset(support.file(name .. ".csv", table.concat(lines, "\n") .. "\n"))
  end
  local first, second = reading "first", reading("second", true)

  local function fit(stages, data)
    return fos.fit { data = data or first, model = fos.pipeline(stages), trials = 1, quiet = true,
      out = support.path "run" }
  end

  local function stages_in(folder, file)
    return native.json_decode(support.read(folder .. "/" .. file)).stages
  end

  it("is of each fit's training rows, and the learner is not taught on the retests", function()
    local folder = fit { selector.icc(), learner.logistic(), retest = { second } }.folder
    local function kept(fold)
      return stages_in(folder, ("models/logistic.fold-%d.trial-1.json"):format(fold))[1].state
    end
    assert.same({ "steady", "side" }, kept(1).features)
    assert.same({ "steady", "shaky", "side" }, kept(2).features)
    local twin = fit { selector.fixed { features = { "steady", "side" } }, learner.logistic() }
    assert.same(stages_in(twin.folder, "model.json")[2], stages_in(folder, "model.json")[2])
    support.contains(reports.page_of(folder), "ICC(2,1)", "Shrout PE", "retested under")
    support.succeeds { "predict", folder, first.path }
  end)

  it("drops the features that another outline moves, after any other stage", function()
    local folder = fit({ fos.extractor.radiomics { families = { "firstorder" } },
      selector.correlation { threshold = 0.99 }, selector.icc { threshold = 0.9 }, learner.tree(),
      retest = { fos.perturbation.grow { distance = 3 } }, augment = { fos.perturbation.noise() } },
      fos.dataset(fos.cohort.phantom { patients = 18, slices = 1, size = 64 })).folder
    local stages = stages_in(folder, "model.json")
    assert(#stages[3].state.features < #stages[2].state.features)
  end)

  it("says what it lacks", function()
    local tree, loud = learner.tree(), fos.perturbation.noise { level = 3 }
    for words, stages in pairs {
      ["needs the training cases measured again"] = { selector.icc(), tree },
      ["retest has no effect"] = { selector.mrmr(), tree, retest = { second } },
      ["is a feature table, and perturbation.grow"] =
        { selector.icc(), tree, retest = { fos.perturbation.grow() } },
      ["no feature reaches an ICC of 0.75; the best is 'steady'"] =
        { selector.fixed { features = { "steady" } }, selector.icc(), tree, retest = { loud } },
    } do
      support.raises(function() fit(stages) end, words)
    end
  end)
end)

-- 200 columns of noise, and `signal` times the first in the outcome.
local function wide(outcome, patients, signal)
  math.randomseed(11)
  local header = { classes = "class", number = "y", survival = "time,event" }
  local lines = { "patient,f" .. table.concat(lists.range(200), ",f") .. "," .. header[outcome] }
  for patient = 1, patients do
    local x = drawn(200, support.normal)
    local y = signal * x[1] + support.normal()
    local cells = { classes = y > 0 and "ill" or "well", number = ("%.4f"):format(y),
      survival = ("%.4g,%d"):format(math.exp(-y), patient % 4 > 0 and 1 or 0) }
    for _ = 1, 2 do
      lines[#lines + 1] = ("p%d,%s,%s"):format(patient, table.concat(lists.map(x, function(value)
        return ("%.3f"):format(value + 0.1 * support.normal())
      end), ","), cells[outcome])
    end
  end
  return support.file("wide.csv", table.concat(lines, "\n") .. "\n")
end

local ROLES = { number = { target = "y" }, survival = { time = "time", event = "event" } }

describe("on pure noise", function()
  -- Two and a half standard errors over chance. Selecting before the folds gives about 0.8.
  for outcome, limit in pairs { classes = { "auc", 0.63 }, number = { "test_r2", 0.02 },
    survival = { "c_index", 0.59 } } do
    it("every pipeline stays at chance for " .. outcome, function()
      local models = {
        lasso = fos.pipeline { learner.lasso() },
        net = fos.pipeline { selector.mrmr(), learner.lasso { l1_ratio = 0.5 } },
        chain = fos.pipeline { selector.icc(), selector.correlation(), selector.mrmr { keep = 20 },
          selector.lasso(), outcome == "survival" and learner.lasso() or learner.tree(),
          retest = { fos.perturbation.noise() } },
      }
      local run = fos.compare { data = fos.dataset(wide(outcome, 120, 0), ROLES[outcome]),
        models = models, trials = 1, quiet = true, out = support.path "run" }
      local results = support.rows(run.folder .. "/results.csv")
      for name in pairs(models) do
        local score = support.mean(support.where(results, { model = name }), limit[1])
        assert(score < limit[2], ("%s has %g"):format(name, score))
      end
    end)
  end
end)

describe("a signature", function()
  it("says when it may be noise, and may be empty if the simplest is wanted", function()
    local made = table_of { drawn(40, function(r) return r // 2 % 5 + (r == 1 and 0.1 or 0) end) }
    made:label({ "a", "b" }, drawn(40, function(r) return r % 2 + 1 end), lists.range(40))
    for choose, words in pairs { best = "may be noise", simplest = "No feature earned" } do
      local model = native.fit(learner.lasso { choose = choose }, made, 1)[1]
      support.contains(model:describe { "a", "b" }, words)
    end
  end)

  it("is printed as it predicts, and needs only its own columns", function()
    local out = support.path "run"
    local printed = support.succeeds { "fit", wide("number", 60, 3), "target=y", "learner=lasso",
      "folds=none", "--out", out }.summary
    local expected, names, values = tonumber(printed:match "is the sum of:%s+(%S+)"), {}, {}
    local term = "(%S+) × %((%w+) (%S+) (%S+)%) / (%S+)"
    for weight, name, sign, mean, deviation in printed:gmatch(term) do
      names[#names + 1], values[#names + 1] = name, 0.5
      expected = expected + weight * (0.5 + (sign == "+" and mean or -mean)) / deviation
    end
    support.contains(reports.page_of(out), "a linear regression, penalised by the LASSO")
    assert.equal("f1", names[1])
    assert(#names < 30)
    local case = support.file("case.csv",
      ("id,%s\nnew,%s\n"):format(table.concat(names, ","), table.concat(values, ",")))
    local answer = support.succeeds { "predict", out, case }.out
    assert.near(expected, tonumber(answer:match "new,([^,\n]+)"), 2e-3)
  end)
end)
