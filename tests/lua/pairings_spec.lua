-- Every rule learner with every set, inference method and search in the registry.
local dataset = require "foschia.data.dataset"
local fos = require "foschia"
local labels = require "foschia.data.labels"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plugins = require "foschia.plugins.plugins"
local support = require "support"

local function takes(plugin, name)
  return lists.filter(plugin.params, function(param) return param.name == name end)[1]
end

local function members(kind)
  return lists.filter(plugins.named(kind), function(plugin) return not takes(plugin, "file") end)
end

local classifiers = lists.filter(members "learner", function(plugin)
  local spec = native.resolve("learner", plugin.name)
  return spec and native.learner_predicts(spec, "classes")
end)

local function small_search(plugin)
  return fos.moea[plugin.name](takes(plugin, "evaluations") and { evaluations = 500 }
    or { generations = 15 })
end

local row = 0
local text = support.table_text { patients = 30, gap = 4 }:gsub("^", "side,gappy,")
  :gsub("\np", function()
    row = row + 1
    return ("\n%s,%s,p"):format(row % 3 == 0 and "left" or "right", row % 5 == 0 and "" or row % 7)
  end)
local opened = dataset.open(fos.dataset(support.file("cases.csv", text)))
local cases, label, classes = dataset.features(opened), labels.classes(opened)
cases:label(classes, label, labels.groups(opened))

local function check_pairing(spec)
  local models, chosen = native.fit(spec, cases, 1)
  local scores, name = models[chosen]:apply(cases), native.json_encode(spec)
  assert.is_true(scores:tally(cases).accuracy > 0.85, name)
  local loaded = native.load_model(spec, models[chosen]:save(classes), classes)
  local again = loaded:apply(cases)
  for case = 1, cases:rows() do
    assert.same({ scores:row(case) }, { again:row(case) }, name)
  end
end

for _, learner in ipairs(classifiers) do
  for _, search in ipairs(takes(learner, "search") and members "moea" or {}) do
    it(("%s with %s learns with every set and inference method"):format(learner.name, search.name),
      function()
        for _, set in ipairs(members "set") do
          for _, inference in ipairs(members "inference") do
            check_pairing(fos.learner[learner.name] {
              sets = fos.set[set.name](),
              inference = fos.inference[inference.name](),
              search = small_search(search),
            })
          end
        end
      end)
  end
end

for _, learner in ipairs(classifiers) do
  if takes(learner, "search") then
    it(learner.name .. " learns with the textbook type-2 sets", function()
      for _, uncertain in ipairs { "width", "mean" } do
        check_pairing(fos.learner[learner.name] {
          sets = fos.set.interval { over = fos.set.gaussian(), uncertain = uncertain,
            lower_height = 0.8 },
          search = fos.moea.anneal { evaluations = 500 },
        })
      end
    end)
  end
end

describe("the bundled recipes", function()
  local function models_of(recipe, ...)
    local out = support.path "out"
    local result = support.succeeds { "run", recipe, "trials=1", "--out", out, ... }
    local rows = support.where(support.rows(out .. "/results.csv"), { solution = "chosen" })
    return lists.distinct(lists.map(rows, function(one) return one.model end)), rows, result
  end

  it("give type2 and type1_matched as many parameters a term", function()
    local names, rows = models_of("type2-vs-type1", "evaluations=300", "learner=rcs", "features=5",
      "data=" .. support.images(10, 2))
    assert.same({ "type1", "type1_augmented", "type1_matched", "type1_nonsingleton", "type2",
      "type2_measured" }, names)
    for _, one in ipairs(rows) do
      assert.equal((one.model == "type2" or one.model == "type1_matched") and 4 or 3,
        (one.parameters - one.conditions - one.rules) / (5 * one.features))
    end
  end)

  it("test type-2 on tables under noise alone, with compact rules by default", function()
    local tables = support.tree("tables",
      { ["a.csv"] = text, ["b.csv"] = support.table_text { seed = 2 } })
    local names, _, result = models_of("type2-vs-type1", "evaluations=100", "data=" .. tables)
    assert.equal(6, #names)
    support.contains(result.summary, "noise_0.5", "type2 minus it", "means over the data sets")
    assert.is_nil(result.summary:find "rician")
  end)

  it("run the radiomics study on images, with its filters in each fold", function()
    local names, _, result = models_of("radiomics-study", "data=" .. support.images(10, 2),
      "features=4", "folds=2")
    assert.same({ "forest", "lasso", "rules", "tree" }, names)
    support.contains(result.summary, "That comparison was planned", "\nbrier ")
    local page = support.read(result.folder .. "/report.html")
    support.contains(page, "intraclass correlation", "minimum redundancy", "Decision curves")
  end)

  it("run the radiomics study for a number and for survival, at chance on noise", function()
    math.randomseed(3)
    local lines = { "a,b,c,d,e,f,months,died" }
    for case = 1, 150 do
      lines[case + 1] = ("%.3f,"):rep(7):format(table.unpack(lists.map(lists.range(7), function()
        return 0.01 + math.random()
      end))) .. math.random(0, 1)
    end
    local data = "data=" .. support.file("noise.csv", table.concat(lines, "\n"))
    local names, rows = models_of("radiomics-study", data, "time=months", "event=died")
    assert.same({ "forest", "lasso", "rules" }, names)
    assert.near(0.5, support.mean(rows, "c_index"), 0.08)
    names, rows = models_of("radiomics-study", data, "target=months")
    assert.same({ "lasso", "rules", "tree" }, names)
    assert.is_true(support.mean(rows, "r2") < 0.03)
  end)

  describe("run the radiomics study on a table with a second reader", function()
    -- The hazard rises with `a` and `b`, and the second reader cannot repeat `b`.
    local function cohort(seed, is_second)
      math.randomseed(seed)
      local lines = { "id,site,age,a,<i>b,months,died" }
      for case = 1, 60 do
        local a, b, other = math.random(), math.random(), math.random()
        lines[case + 1] = ("c%d_%d,s%d,%d,%.3f,%.3f,%.3f,%d"):format(seed, case, case % 2,
          math.random(30, 80), a, is_second and other or b,
          0.01 - 50 * math.log(1 - math.random()) / math.exp(3 * (a + b)), math.min(case % 5, 1))
      end
      return support.file("cohort.csv", table.concat(lines, "\n"))
    end
    local study = { "run", "radiomics-study", "data=" .. cohort(1), "time=months", "event=died",
      "folds=2" }

    it("harmonised, and keep the planned pair on another cohort", function()
      local out = support.path "out"
      local result = support.succeeds(lists.join(study, { "second=" .. cohort(1, true),
        "harmonise=combat", "covariates=age", "test=" .. cohort(2), "--out", out }))
      support.contains(result.summary:match "ANOTHER COHORT.*", "That comparison was planned",
        "difference (planned)")
      assert.is_nil(result.summary:find "<i>b")
      support.contains(support.read(out .. "/report.html"), "martingale residuals")
    end)

    it("and show the signature in the report, as text", function()
      local out = support.path "out"
      support.succeeds(lists.join(study, { "--out", out }))
      local page = support.read(out .. "/report.html")
      support.contains(page, "A linear signature", "× (&lt;i&gt;b")
      assert.is_nil(page:find "<i>b")
    end)

    it("and refuse an argument that would do nothing", function()
      support.refuses(lists.join(study, { "features=-1" }), "keep must be")
      support.refuses(lists.join(study, { "correlation=90" }), "threshold must be")
      support.refuses(lists.join(study, { "covariates=age" }), "no effect")
    end)
  end)

  it("keep compact rules within their limits, beside a forest and a control", function()
    local names, rows = models_of("compact-rules", "data=" .. support.images(10, 2), "rules=3",
      "conditions=4")
    assert.same({ "compact", "control", "forest" }, names)
    for _, one in ipairs(support.where(rows, { model = "compact" })) do
      assert.is_true(one.rules <= 3 and one.conditions <= 4)
    end
  end)

  it("leave the control out of a feature table, where it would be no control", function()
    local names, _, result = models_of("compact-rules", "data=" .. support.file("cases.csv", text))
    assert.same({ "compact", "forest" }, names)
    support.contains(result.out, "'control' is left out")
  end)
end)
