-- One list of stages, a fit in memory, and the library without its front end.
local files = require "foschia.base.files"
local fos = require "foschia"
local kinds = require "foschia.pipeline.kinds"
local lists = require "foschia.base.lists"
local support = require "support"

local function rules()
  return fos.learner.rcs { search = fos.moea.paes { evaluations = 200 } }
end

local function script(text)
  local folder = files.folder_of(support.path "recipe.lua")
  support.write(folder .. "/recipe.lua", text)
  return support.succeeds { before = "env -C " .. folder, "run", "recipe.lua" }, folder
end

describe("a study without a folder", function()
  local path = support.file("table.csv", support.table_text {})
  local function fit(out, more)
    return fos.fit { data = fos.dataset(path), model = fos.pipeline { rules() }, out = out,
      coverage = 0.9, quiet = true, test = more }
  end

  it("gives the results, the summary and the model of one with a folder", function()
    local kept, held = fit(support.path "run"), fit(false)
    assert.is_nil(held.folder)
    assert.same(kept.estimates, held.estimates)
    assert.equal(support.read(kept.folder .. "/summary.txt"), held.summary)
    local data = fos.dataset(path)
    assert.same(fos.predict { model = kept.model, data = data },
      fos.predict { model = held.model, data = data })
    assert.equal(fos.export { model = kept.model }, fos.export { model = held.model })

    local saved = support.path "model.json"
    fos.save { model = held.model, path = saved }
    assert.equal(support.read(kept.model), support.read(saved))
    support.raises(function() fos.save { model = held.model, path = saved } end,
      "never overwritten")
    for _, model in ipairs { saved, held.model } do
      support.raises(function() fos.evaluate { model = model, data = data, out = false } end,
        "train")
    end
  end)

  it("leaves no file, and from below cli/ prints nothing", function()
    local ran, folder = script(([[
      require("foschia.base.progress").listen(nil)
      local plugins = require "foschia.plugins.plugins"
      local data = require("foschia.data.dataset").new "phantom"
      local model = require("foschia.pipeline.pipeline").new {
        plugins.configure("extractor", "outline"), plugins.configure("learner", "logistic") }
      local fitted = require("foschia.verbs.studies").fit { data = data, model = model }
      assert(#require("foschia.verbs.prediction").predict { model = fitted.model, data = data } > 0)
    ]]))
    assert.same({ "", "" }, { ran.out, ran.err })
    assert.same({ "recipe.lua" }, files.names(folder))
  end)

  it("keeps a network's weights for as long as its model", function()
    local data = fos.dataset(support.images(10, 2) .. "/index.csv")
    local function network(out)
      return fos.fit { data = data, out = out, quiet = true, model = fos.pipeline {
        fos.extractor.picture { size = 8 },
        fos.learner.network { network = fos.network.new { size = 8, fos.layer.dense() },
          epochs = 2 },
      } }.model
    end
    local held, saved = network(false), support.path "model.json"
    collectgarbage()
    fos.save { model = held, path = saved }
    local expected = fos.predict { model = network(support.path "run"), data = data }
    assert.same(expected, fos.predict { model = held, data = data })
    assert.same(expected, fos.predict { model = saved, data = data })
  end)
end)

describe("a stage that learns from images", function()
  it("is fitted once in each fold, on its training patients alone", function()
    local plain_filter, fits = kinds.filter, {}
    finally(function() kinds.filter = plain_filter end)
    kinds.filter = setmetatable({
      learns = function() return true end,
      fit = function(spec, on)
        table.insert(fits, lists.positions(on.cases.patients))
        return { spec = spec }
      end,
    }, { __index = plain_filter })
    local function model(learner)
      return fos.pipeline { fos.filter.enhance(), fos.extractor.outline(), learner }
    end
    local study =
      fos.compare { data = fos.dataset(support.images(10, 2) .. "/index.csv"), trials = 2,
      models = { a = model(fos.learner.logistic()), b = model(fos.learner.majority()) },
      out = support.path "run", quiet = true }
    assert.equal(5, #fits)
    local tested = support.where(support.rows(study.folder .. "/patient_predictions.csv"),
      { model = "a" })
    assert.equal(20, #tested)
    for _, row in ipairs(tested) do
      local trained = fits[tonumber(row.fold)]
      assert.equal(8, #lists.sorted_keys(trained))
      assert.is_nil(trained[row.patient])
    end
  end)
end)

describe("a transformer that makes new columns", function()
  local SOURCE = [[
    #include <foschia/transformer.h>
    static json_t *fit(const void *p, const fos_table *t, const fos_origins *o, fos_random *r,
                       fos_error *e) { return json_pack("{sf}", "scale", 2.0); }
    static fos_table *derive(const void *p, const json_t *state, const fos_table *t,
                             const fos_origins *o, fos_error *error) {
        double scale;
        if (json_unpack((json_t *)state, "{sF}", "scale", &scale) || scale != 2)
            return fos_error_set(error, "the scale is damaged"), NULL;
        fos_table *made = fos_table_new(t->rows, 1, (const char *[]){"gap"}, error);
        for (size_t r = 0; made && r < t->rows; r++)
            made->values[r] = scale * (t->values[r] - t->values[t->rows + r]);
        return made;
    }
    static const fos_transformer api = {.fit = fit, .derive = derive};
    static const fos_plugin plugin = {FOS_TRANSFORMER(&api), .name = "gap", .state_version = 1,
                                      .summary = "Twice the first feature less the second"};
    FOS_MODULE(&plugin);
  ]]

  it("feeds later stages, and its model predicts from the old ones", function()
    local folder = support.path "gap"
    support.succeeds { before = "env -C " .. files.folder_of(folder), "new", "transformer", "gap" }
    support.write(folder .. "/gap.c", SOURCE)
    assert(os.execute(("make -s -C %s CFLAGS=-w >/dev/null"):format(folder)))
    support.succeeds { "check", folder .. "/gap.so" }

    math.randomseed(3) -- only the difference tells the class
    local lines = { "x,y,class" }
    for row = 1, 100 do
      local x = 100 * support.normal()
      lines[row + 1] = ("%f,%f,%s"):format(x, x + row % 2 * 4 + support.normal() / 2, row % 2)
    end
    local data, out = support.file("t.csv", table.concat(lines, "\n")), support.path "run"
    local before = "env FOSCHIA_PLUGIN_PATH=" .. folder
    support.succeeds { before = before, "run", support.file("r.lua", ([[
      local fos = require "foschia"
      fos.fit { data = fos.dataset %q, model = fos.pipeline { fos.transformer.gap(),
        fos.selector.fixed { features = { "gap" } }, fos.learner.compact { rules = 2 } } }
    ]]):format(data)), "--out", out }
    assert.is_true(support.mean(support.rows(out .. "/results.csv"), "test_accuracy") > 0.95)
    support.contains(support.read(out .. "/summary.txt"), "gap is")
    local new = support.file("new.csv", "y,x\n54,50\n50,50\n")
    local said = support.succeeds { before = before, "predict", out, new }.out
    assert.same({ "1", "0" }, { said:match "\n1,(%d).*\n2,(%d)" })
  end)
end)
