local fos = require "foschia"
local lesions = require "lesions"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local scans = require "scans"
local support = require "support"

local contents, lines = {}, { "id,image,mask,class,patient,age" }
for case = 1, 12 do
  local radius = 5 + case % 2 * 4 + case % 3
  contents[case .. ".png"] = lesions.textured_png(radius, case)
  contents[case .. "-mask.png"] = lesions.mask(radius)
  lines[#lines + 1] = ("c%d,%d.png,%d-mask.png,%s,p%d,%d"):format(case, case, case,
    case % 3 == 0 and "a" or "b", case, 30 + case * 7 % 11)
end
contents["index.csv"] = table.concat(lines, "\n") .. "\n"
local INDEX = support.tree("scans", contents) .. "/index.csv"
local ROLES = { "id", "patient", "class" }

local function printed(...)
  return scans.printed { "extract", INDEX, ... }
end

describe("foschia extract", function()
  it("writes what each extractor gives a recipe", function()
    for _, name in ipairs { "context", "head", "grading", "outline" } do
      local rows, header = printed("extractor=" .. name)
      local features = fos.extract { data = fos.dataset(INDEX), extractor = fos.extractor[name]() }
      assert.same(lists.join(ROLES, features:names()), header)
      for column, feature in ipairs(features:names()) do
        local value = features:value(12, column)
        assert.equal(value == value and value or "", rows[12][feature])
      end
    end
  end)

  it("sets a list of extractors side by side, and gives an argument to each that has it", function()
    local words = { "families=firstorder", "bin_width=20" }
    local rows, header = printed("extractor=head,context,radiomics", table.unpack(words))
    local expected = ROLES
    for _, name in ipairs { "head", "context", "radiomics" } do
      local own, names =
        printed("extractor=" .. name, table.unpack(name ~= "context" and words or {}))
      expected = lists.join(expected, { table.unpack(names, #ROLES + 1) })
      for feature, value in pairs(own[5]) do
        assert.equal(value, rows[5][feature])
      end
    end
    assert.same(expected, header)
  end)

  it("writes the table that `foschia fit` learns from", function()
    local _, header, result = printed("extractor=radiomics,context", "columns=age")
    local function learnt(data, ...)
      local out = support.path "out"
      support.succeeds { "fit", data, "folds=none", "rules=2", "--out", out, ... }
      local model = assert(native.json_decode(support.read(out .. "/model.json")))
      return model.features, model.stages[#model.stages].state
    end
    local features, rules = learnt(INDEX, "columns=age", "copies=0")
    assert.same(lists.join(ROLES, features), header)
    assert.same({ features, rules }, { learnt(support.file("features.csv", result.out)) })
    assert.same(features, fos.extract { data = fos.dataset(INDEX, { columns = { "age" } }),
      extractor = { fos.extractor.radiomics(), fos.extractor.context() } }:names())
  end)

  it("refuses an argument that only maps would heed", function()
    for _, word in ipairs { "radius=1", "masked=false", "outside=nan" } do
      support.refuses({ "extract", INDEX, word }, word:match ".*=", "foschia maps")
    end
    support.refuses({ "extract", INDEX, "extractor=head", "radius=2" }, "radius=")
  end)

  it("refuses an extractor that only draws, and a list that it cannot follow", function()
    for word, said in pairs { picture = "only draws", ["context,picture"] = "only draws",
      ["context,context"] = "different names", [""] = "must be a name",
      ["radiomics,contxt"] = "did you mean 'context'?" } do
      assert.equal("", support.refuses({ "extract", INDEX, "extractor=" .. word }, said).out)
    end
    support.refuses({ "extract", INDEX, "extractor=context,radiomics", "bin_widht=2" }, "bin_width")
    for _, list in ipairs { {}, { fos.extractor.context(), fos.learner.logistic() },
      { named = fos.extractor.context() }, "context" } do
      support.raises(function() fos.extract { data = fos.dataset(INDEX), extractor = list } end,
        "or a list of those")
    end
  end)
end)
