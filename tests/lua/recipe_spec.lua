local support = require "support"

-- The recipe's own text starts on line 2.
local function refuses(text, ...)
  local recipe = support.file("recipe.lua", 'local fos = require "foschia"\n' .. text)
  local out = support.path "out"
  local result = support.refuses({ "run", recipe, "--out", out }, ...)
  assert.is_false(support.exists(out))
  assert.is_nil(result.err:find "Extracting")
end

describe("a recipe's mistake", function()
  it("gets its line and the nearest name", function()
    refuses("fos.moea.paes { evalutions = 10 }", "recipe.lua:2:", "'evalutions'", "'evaluations'")
    refuses("fos.set.triangel {}", "recipe.lua:2:", "'triangel'", "'triangle'")
    refuses("fos.compair {}", "recipe.lua:2:", "'compare'")
    refuses("fos.split.by_patient { fold = 3 }", "recipe.lua:2:", "'folds'")
    refuses("fos.learner.rcs { partition = 'quantile' }", "recipe.lua:2:", '"quantiles"')
    refuses("fos.extractor.radiomics { families = { 'glmc' } }", "recipe.lua:2:", '"glcm"')
    refuses("local args = fos.args { trials = 1 }\nprint(args.trails)", "recipe.lua:3:", "'trials'")
  end)

  it("gets the parameter's own line in a long call", function()
    refuses("fos.learner.rcs {\n  sets = fos.set.triangle(),\n  max_rule = 3,\n}", "recipe.lua:4:")
  end)

  it("keeps its line after a tail call", function()
    refuses("local function f()\n  return fos.set.triangle { term = 3 }\nend\nf()", "recipe.lua:3:")
  end)

  it("gets the range of a parameter", function()
    refuses("fos.set.triangle { terms = 1 }", "recipe.lua:2:", "from 2 to 9", "not 1")
    refuses("fos.set.triangle { terms = 2.5 }", "a whole number")
    refuses("fos.set.triangle { terms = '5' }", 'not "5"')
    refuses("fos.set.interval { footprint = 0 / 0 }", "recipe.lua:2:", "footprint", "finite")
    refuses("fos.compare { data = fos.dataset 'phantom', models = {}, trials = 0 }", "trials must")
    refuses("fos.learner.majority { class_weights = { a = -1 } }", "positive weights")
  end)

  it("is refused where parts do not fit together", function()
    refuses("fos.learner.rcs { sets = fos.moea.paes() }", "kind set", "moea.paes")
    refuses("fos.learner.rcs { sets = fos.set.triangle }", "must be called")
    refuses("fos.set.interval { over = fos.set.interval() }", "type-1")
    refuses("fos.pipeline { fos.learner.majority(), fos.selector.tree() }", "stage 2")
    refuses("fos.pipeline { fos.selector.tree() }", "0 learners")
    refuses("fos.selector.fixed()", "features is required")
    refuses("fos.set.triangle { 5 }", "need names")
  end)

  it("is refused where a misspelt variable would stand for a default", function()
    refuses("local sets = fos.set.interval()\nfos.learner.rcs { sets = set }", "recipe.lua:3:",
      "'set' is not defined")
  end)

  it("is found before extraction when it is a feature's name", function()
    refuses([[fos.compare { data = fos.dataset "phantom", models = { m = fos.pipeline {
      fos.extractor.radiomics(), fos.selector.fixed { features = { "original_glcm_Contrst" } },
      fos.learner.majority() } } }]], "'original_glcm_Contrast'")
  end)
end)

describe("the command line", function()
  local recipe = support.recipe "paes-rcs"

  it("refuses a misspelt, mistyped or repeated argument", function()
    support.refuses({ "run", recipe, "trails=2" }, "'trails'", "'trials'")
    support.refuses({ "run", recipe, "trials=two" }, "must be a number")
    support.refuses({ "run", recipe, "trials=1", "trials=2" }, "twice")
    support.refuses({ "run", recipe, "trials" }, "name=value")
    support.refuses({ "run", recipe, "evaluations=0" }, "paes-rcs.lua:", "evaluations must be")
    support.refuses({ "run", recipe, "patient=who" }, "patient= has no effect")
    support.refuses({ "run", recipe, "--threads", "0" }, "--threads must be")
    support.refuses({ "run", "no-such.lua" }, "no-such.lua")
  end)

  it("lists and describes the plugins from their schemas", function()
    support.contains(support.succeeds { "plugins" }.out, "radiomics", "interval", "nsga2",
      "majority")
    support.contains(support.succeeds { "help", "paes" }.out, "evaluations (default 50000)")
    support.contains(support.succeeds { "help", "set" }.out, "fos.set.triangle", "fos.set.interval")
    support.contains(support.succeeds { "help", "predict" }.out, "MODEL")
    support.refuses({ "help", "pase" }, "'paes'")
  end)
end)
