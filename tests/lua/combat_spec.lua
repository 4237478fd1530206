local fos = require "foschia"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local pipeline = require "foschia.pipeline.pipeline"
local take_origins = require("foschia.pipeline.origins").take
local support = require "support"

describe("ComBat", function()
  local ROWS = lists.range(18)
  local origins = {
    sites = lists.map(ROWS, function(r) return ({ "a", "b", "c" })[r % 3 + 1] end),
    clinical = {},
  }

  local function features(change)
    local made = native.new_table(#ROWS, { "f1", "f2", "f3", "f4" })
    for c = 1, 4 do
      made:set_numbers(c, lists.map(ROWS, function(r)
        return change and change(r, c)
          or (r * r * c * 7 + r * 3 + c) % 23 * (1 + r % 3 * c / 4) + r % 3 * (c - 2) * 5
      end))
    end
    made:set_groups(ROWS)
    return made
  end

  local function harmonise(params, all, rows, from)
    from = from or origins
    local stages = fos.pipeline { fos.transformer.combat(params), fos.learner.majority() }
    local fitted = pipeline.fit(pipeline.with(stages, { stages.stages[1] }),
      { features = all:take(rows), origins = take_origins(from, rows) }, 1)
    return pipeline.transform(fitted, all, from), fitted
  end

  local function assert_rows(expected, found)
    for row, values in ipairs(expected) do
      for column, value in ipairs(values) do
        assert.near(value, found:value(row, column), 2e-4)
      end
    end
  end

  -- What neuroCombat 0.2.12 gives for the first three rows.
  local TO_A = { { 9.5546, 18.94319, 5.45903, 13.46903 }, { 11.90569, 19.5323, 4.77974, 10.56909 },
    { 4, 22, 17, 12 } }
  local without_b = lists.filter(ROWS, function(r) return r % 3 ~= 1 end)

  it("gives neuroCombat's values", function()
    assert_rows({ { 7.8063, 26.31445, 11.09049, 32.11755 },
      { 9.42105, 28.42119, 8.97158, 29.33877 }, { 1.91789, 30.0069, 32.77063, 28.74382 } },
      harmonise({}, features(), ROWS))
    assert_rows({ { 7.92026, 27.6898, 10.51995, 31.3202 }, { 13.07009, 27.86107, 9.34157, 26.9265 },
      { 1.78926, 29.8465, 37.68362, 30.71778 } }, harmonise({ shrink = false }, features(), ROWS))
    assert_rows(TO_A, harmonise({ reference = "A" }, features(), ROWS))
  end)

  it("keeps the effect of covariates, as neuroCombat does", function()
    local all = features()
    all:set_categories(4, { "u", "v" }, lists.map(ROWS, function(r) return r // 5 % 2 + 1 end))
    assert_rows({ { 7.99664, 27.12906, 12.0 }, { 12.76398, 30.24145, 12.5 } },
      harmonise({ covariates = "f3, f4" }, all, ROWS))
    support.raises(function() harmonise({ covariates = "f5" }, all, ROWS) end, "covariates", "'f5'")
  end)

  it("finds a feature's slope on the rows where it is known, whatever gaps others have", function()
    local function slopes(all, rows)
      return select(2, harmonise({ covariates = "f4" }, all, rows)).stages[1].state.slopes
    end
    local whole = slopes(features(), ROWS)
    local fewer = slopes(features(), lists.filter(ROWS, function(r) return r > 4 end))
    local found = slopes(features(function(r, c) return c == 2 and r <= 4 and 0 / 0 end), ROWS)
    assert.is_true(math.abs(whole[2] - fewer[2]) > 0.01)
    for feature, wanted in ipairs { whole[1], fewer[2], whole[3] } do
      assert.near(wanted, found[feature], 1e-12)
    end
  end)

  it("refuses an unseen site, or adapts to it as if it had been fitted", function()
    support.raises(function() harmonise({}, features(), without_b) end, "'b'", "adapt=true")
    assert_rows(TO_A, harmonise({ reference = "a", adapt = true }, features(), without_b))
    support.raises(function()
      harmonise({ adapt = true, least_patients = 7 }, features(), without_b)
    end, "'b' needs 7", "are 6")
  end)

  it("leaves a site of one patient as it is, and refuses a reference that is not there", function()
    local all = features()
    support.raises(function() harmonise({ reference = "aa" }, all, ROWS) end, "'aa'", "'a'")
    all:set_groups(lists.map(ROWS, function(r) return r % 3 == 2 and 100 or r end))
    local found = harmonise({}, all, ROWS)
    assert.equal(all:format_row(2), found:format_row(2))
    assert.not_equal(all:format_row(1), found:format_row(1))
  end)

  it("keeps gaps, clinical features and absurd columns, and levels one that only names sites",
    function()
      local all = features(function(r, c)
        return c == 1 and r == 4 and 0 / 0 or c == 2 and r % 3 or c == 3 and (-1) ^ r * 1e300 or nil
      end)
      local found = harmonise({}, all, ROWS, { sites = origins.sites, clinical = { "f4" } })
      assert.same({ 4 }, (found:rows_with_gaps()))
      for row in ipairs(ROWS) do
        assert.near(1, found:value(row, 2), 1e-12)
        assert.equal(all:value(row, 3), found:value(row, 3))
        assert.equal(all:value(row, 4), found:value(row, 4))
      end
    end)

  it("leaves a coarse feature as it is, where each site would get values of its own", function()
    local rows, all = lists.range(300), native.new_table(300, { "fine", "grade", "floor", "tesla" })
    local sites = lists.map(rows, function(r) return ({ "a", "b", "c" })[r % 3 + 1] end)
    math.randomseed(1)
    for column, value_of in ipairs {
      function() return math.random(200) end,
      function() return math.random(5) end,
      function() return math.max(support.normal() + 1, 0) end,
      function(r) return r % 3 == 0 and 3 or 1.5 end,
    } do
      all:set_numbers(column, lists.map(rows, value_of))
    end
    all:set_groups(rows)
    local _, fitted = harmonise({}, all, rows, { sites = sites, clinical = {} })
    assert.same({ "fine", "tesla" }, fitted.stages[1].state.features)
  end)

  it("refuses a damaged state", function()
    local _, fitted = harmonise({}, features(), ROWS)
    fitted.stages[1].state.sites[2].scale[3] = 0
    support.raises(function() pipeline.transform(fitted, features(), origins) end, '"scale"')
    fitted.stages[1].state = {}
    support.raises(function() pipeline.transform(fitted, features(), origins) end, '"features"')
  end)
end)

describe("a harmonised model", function()
  -- Each site adds 20 to x, which is several times what tells the classes apart.
  local function cohort(first, last, change)
    local text = support.table_text { patients = 90, slices = 2, gap = 5 }
    return support.file("cases.csv", text:gsub("^", "site,"):gsub("\np(%d+),([^,]*)([^\n]*)",
      function(patient, x, rest)
        local site = (patient - 1) // 30 + 1
        return site >= first and site <= last and ("\ns%d,p%s,%s%s"):format(site, patient,
          x + 20 * site, change and change(patient, rest) or rest) or ""
      end) .. "")
  end
  local plain = fos.pipeline { fos.learner.logistic() }
  local combat = fos.pipeline { fos.transformer.combat(), fos.learner.logistic() }
  local function fit(path)
    return fos.fit { data = fos.dataset(path), model = combat, out = support.path "out",
      quiet = true }
  end
  local study, third = fit(cohort(1, 2)), cohort(3, 3)

  it("carries over to a site that is left out, where a plain one fails", function()
    local options = { data = fos.dataset(cohort(1, 3)), split = fos.split.by_site(), quiet = true,
      models = { plain = plain, combat = combat }, out = support.path "out" }
    support.raises(function() fos.compare(options) end, "model 'combat'", "fold s1", "adapt=true")
    options.adapt, options.out = true, support.path "out"
    local results = fos.compare(options).results
    local function accuracy(model)
      return support.mean(support.where(results, { model = model }), "test_accuracy")
    end
    assert.is_true(accuracy "combat" > 0.9)
    assert.is_true(accuracy "plain" < 0.7)
  end)

  it("never sees the class, and predicts from its file as it did in its fold", function()
    local function state(path)
      return native.json_decode(support.read(path)).stages[1].state
    end
    local relabelled = fit(cohort(1, 2, function(patient, rest)
      return (rest:gsub("%a+$", patient % 5 < 2 and "ill" or "well"))
    end))
    local model = study.folder .. "/models/logistic.fold-1.trial-1.json"
    assert.same(state(study.model), state(relabelled.model))
    assert.not_same(state(study.model), state(model))
    local again = fos.predict { model = model, data = fos.dataset(cohort(1, 2)) }
    local before = support.where(support.rows(study.folder .. "/predictions.csv"), { fold = 1 })
    assert.equal(24, #before)
    for _, row in ipairs(before) do
      assert.equal(row.score_ill, again[row.id].scores.ill)
    end
  end)

  it("is calibrated although a fold leaves one patient of a small site", function()
    local text = support.read(cohort(1, 1)):gsub("\ns1,(p[12],)", "\nsmall,%1"):gsub("^", "fold,")
      :gsub("\n(%w+,p(%d+))", function(start, patient)
        return ("\n%d,%s"):format(patient // 2 % 2 + 1, start)
      end)
    local found = fos.fit { data = fos.dataset(support.file("cases.csv", text)), model = combat,
      coverage = 0.8, out = support.path "out", quiet = true }
    assert.equal(60, #support.rows(found.folder .. "/sets.csv"))
  end)

  it("leaves as it is a small site that a random fold tests, but not one that a given fold does",
    function()
      local text = support.read(cohort(1, 1)):gsub("\ns1,(p1,)", "\nsmall,%1")
      local found, left = fit(support.file("cases.csv", text)), 0
      for fold = 1, 5 do
        local path = ("%s/models/logistic.fold-%d.trial-1.json"):format(found.folder, fold)
        local sites = native.json_decode(support.read(path)).stages[1].state.sites
        left = left + (support.where(sites, { name = "small" })[1].shift and 0 or 1)
      end
      assert.equal(5, left)
      local given = text:gsub("^", "fold,"):gsub("\n(%w+,p(%d+))", function(start, patient)
        return ("\n%d,%s"):format(patient // 2 % 2, start)
      end)
      support.raises(function() fit(support.file("cases.csv", given)) end, "'small'", "adapt=true")
    end)

  it("adapts on the command line only when asked, and says so", function()
    support.refuses({ "predict", study.model, third }, third, "'s3'", "adapt=true")
    support.refuses({ "predict", study.model, support.file("n.csv", "x,y,mark\n1,1,1\n") },
      "'site'")
    support.contains(support.succeeds { "predict", study.model, third, "adapt=true" }.err,
      "adapted to the unseen site 's3'")
    local out = support.path "out"
    support.refuses({ "fit", cohort(1, 2), "harmonise=combat", "test=" .. third, "--out", out },
      "'s3'", "adapt=true")
    assert.is_false(support.exists(out))
  end)
end)
