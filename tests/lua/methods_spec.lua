local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plugins = require "foschia.plugins.plugins"
local references = require "foschia.report.references"
local reports = require "reports"
local stages = require "foschia.report.stages"
local support = require "support"

describe("every plugin", function()
  -- The kinds that a methods section tells. A set, say, is always somebody's method.
  local IS_TOLD = lists.positions { "filter", "perturbation", "segmenter", "extractor", "selector",
    "transformer", "learner" }
  local CITES = lists.positions { "set", "inference", "reducer", "candidates", "fitness", "moea",
    "clusterer" }
  local texts = {}
  for _, plugin in ipairs(plugins.all) do
    if (IS_TOLD[plugin.kind] or CITES[plugin.kind]) and not plugin.roles.script then
      local is_made, spec = pcall(plugins.configure, plugin.kind, plugin.name)
      spec = is_made and spec or native.resolve(plugin.kind, plugin.name)
      texts[plugin] = spec and stages.text(spec, plugin, { units = "patients", classes = 2 })
        or plugin.methods or not spec and plugin.companion and "(needs parameters)" or ""
    end
  end

  it("has its own words, and cites its method or holds a plugin that does", function()
    for plugin, text in pairs(texts) do
      local name = plugin.kind .. "." .. plugin.name
      assert.is_true(text ~= "", name)
      assert.is_true(not CITES[plugin.kind] or (text:find "{@" or text:find "{reducer}") ~= nil,
        name)
    end
  end)

  it("cites a source with its year, and in the words of any other that cites it", function()
    local all, by_title = lists.pick(references, lists.sorted_keys(references)), {}
    for _, text in pairs(texts) do
      for cited in text:gmatch "{@([^{}]*)}" do
        all = lists.join(all, lists.matches(cited, "[^|]+"))
      end
    end
    assert.is_true(#all > 60)
    for _, reference in ipairs(all) do
      local title = assert(reference:match "^%S.-%. (.-)%. .*[12][09]%d%d.*%.$", reference):lower()
      by_title[title] = by_title[title] or reference
      assert.equal(by_title[title], reference)
    end
  end)
end)

describe("a learner that samples a large table", function()
  it("says so only above its limit", function()
    for name, most in pairs { rcs = 8000, hazards = 50000 } do
      local function tells(rows)
        return stages.text(plugins.configure("learner", name), plugins.find("learner", name),
          { units = "patients", classes = 2, rows = rows }):find "of the rows" ~= nil
      end
      assert.same({ false, true }, { tells(most), tells(most + 1) }, name)
    end
  end)
end)

describe("the methods of several models", function()
  local function prose(text)
    return reports.page_of(reports.study(support.file("cohort.csv", text), [[models = (function()
      local function model(learner)
        return fos.pipeline { fos.selector.mrmr { keep = 2 }, learner }
      end
      local function rules(sets)
        return model(fos.learner.rcs { sets = sets, search = fos.moea.paes { evaluations = 100 } })
      end
      return { a = rules(fos.set.triangle()), b = rules(fos.set.interval()),
        c = model(fos.learner.logistic()), d = model(fos.learner.logistic { penalty = 3 }) }
    end)(),]])):match '<div class="prose">(.-)</div>'
  end
  local text = prose(support.table_text {})

  it("tell once what they share, and then how each differs", function()
    for _, part in ipairs { "minimum redundancy", "Selection left 2 features", "M%-PAES" } do
      assert.equal(1, select(2, text:gsub(part, "")), part)
    end
    support.contains(text, "<b>All models.</b> On the training rows, up to 2 features",
      "<b>b.</b> The stages were as for a, but with interval type-2 sets [",
      "<b>d.</b> The stages were as for c, but with penalty = 3.</p>")
  end)

  it("number their references in the order of the text", function()
    local cited = lists.distinct(lists.matches(table.concat(lists.matches(text, "%b[]")), "%d+"))
    assert.same(lists.map(lists.range(#cited), tostring), cited)
  end)

  it("say what happened to this data, and nothing that did not", function()
    support.contains(text, "ill (60 cases)", "No case was excluded.", "No value was missing.")
    assert.is_nil(text:find "for a missing value" or text:find "declined")
    local changed = prose((support.table_text {}:gsub("\n(p%d+),[^,]*", "\n%1_visit2,", 1)))
    support.contains(changed, "with the mean for a missing value",
      "2 names were taken for visits or spellings of 1 patient.")
    assert.is_nil(changed:find "visit2" or changed:find "No case was excluded")
  end)
end)
