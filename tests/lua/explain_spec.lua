local fos = require "foschia"
local lesions = require "lesions"
local lists = require "foschia.base.lists"
local numbers = require "foschia.explain.numbers"
local support = require "support"

local function fit(data, stages)
  return fos.fit { data = fos.dataset(data), model = fos.pipeline(stages), quiet = true,
    split = fos.split.by_patient { folds = 2 }, out = support.path "run" }.model
end

local function cases(text)
  return fos.dataset(support.file("cases.csv", text))
end

local training = support.file("table.csv", support.table_text { gap = 1.5 })

local function written(rules)
  local terms = { low = { "-inf", 0, 2 }, high = { 0, 2, "inf" } }
  return fit(training, { fos.selector.fixed { features = { "x", "y" } }, fos.learner.written {
    inference = fos.inference.dominance { weights = "tuned" },
    variables = { x = terms, y = terms },
    rules = rules,
  } })
end

describe("explaining a rule base", function()
  it("gives the memberships, the rival and the flip that arithmetic gives", function()
    local model = written {
      { when = { x = "high", y = "low" }, class = "ill" },
      { when = { x = "low" }, class = "well", weight = 0.5 },
    }
    local data = cases "id,x,y\nfirst,1.5,1\n"
    local reasons = fos.explain { model = model, data = data }[1]
    assert.same({ "ill", "well", 0.75 },
      { reasons.predicted, reasons.rival, reasons.classes[1].share })
    local rule = reasons.rules[1]
    assert.same({ 0.375, 0.75, 0.5 },
      { rule.firing.mean, rule.conditions[1].membership.mean, rule.conditions[2].membership.mean })
    -- The votes cross at x = 1, and at y = 5/3, which is further.
    local change = reasons.flip.changes[1]
    assert.same({ 1, "x", 1.5 }, { #reasons.flip.changes, change.feature, change.from })
    assert.is_true(change.to < 1 and change.to >= 0.999)
    support.contains(support.succeeds { "explain", model, data.path }.out,
      "Case first: ill, with 3 times the votes of well", "not probabilities: ill 0.38, well 0.12",
      "R1 matches 0.38", "IF  x is high\n", 'has 1.5, which matches 0.75; "high" starts at about 1',
      "the closest rival, well", "It would be well if x were 0.999 instead of 1.5")
    local low, high = table.unpack(rule.conditions[1].terms)
    assert.same({ "low", "high" }, { low.name, high.name, low.from, high.to })
    assert.near(1, low.to, 1e-5)
    assert.near(1, high.from, 1e-5)
  end)

  it("gives no share of the votes, even to a class that has them all", function()
    local model = written {
      { when = { x = "high" }, class = "ill" }, { when = { x = "low" }, class = "well" },
    }
    local printed = support.succeeds { "explain", model, cases "x,y\n3,3\n1.02,0\n1,0\n".path }.out
    support.contains(printed, "1: ill, the only class with any votes", "R1 matches fully",
      "2: ill, narrowly ahead of well", ", tied with ")
    assert.is_nil(printed:find "%%")
  end)

  it("changes two features where one will not do, and none that is missing", function()
    local model = written {
      { when = { x = "high", y = "high" }, class = "ill" },
      { when = { x = "low", y = "low" }, class = "well" },
    }
    local found = fos.explain { model = model, data = cases "x,y\n3,3\n3,-1\nNA,NA\n" }
    assert.same({ "well", 2 }, { found[1].flip.class, #found[1].flip.changes })
    assert.same({ true, 1 }, { found[2].uncovered, #found[2].flip.changes })
    assert.same({ true }, { found[3].uncovered, found[3].flip })
    assert.same({ false, true }, { found[2].unmeasured, found[3].unmeasured })
  end)

  for name, logic in pairs {
    votes = { fos.set.triangle(), fos.inference.weighted_vote { weights = "tuned" } },
    ["type reduction"] = { fos.set.interval { over = fos.set.gaussian() },
      fos.inference.karnik_mendel() },
  } do
    it("agrees with predict, before and after the change, under " .. name, function()
      local model = fit(training, { fos.learner.compact { sets = logic[1], inference = logic[2],
        parsimony = 0, search = fos.moea.anneal { evaluations = 500 } } })
      local found = fos.explain { model = model, data = fos.dataset(training) }
      local before, lines = fos.predict { model = model, data = fos.dataset(training) }, {}
      for row, case in ipairs((support.rows(training))) do
        assert.equal(before[row].predicted, found[row].predicted)
        local score = found[row].classes[1]
        assert.near(score.mean, (score.lower + score.upper) / 2, 1e-5)
        for _, change in ipairs(found[row].flip.changes) do
          case[change.feature] = change.to
        end
        lines[row] = ("%.15g,%.15g,%.15g\n"):format(case.x, case.y, case.mark)
      end
      local after = fos.predict { model = model, data = cases("x,y,mark\n" .. table.concat(lines)) }
      assert.same(lists.map(found, function(reasons) return reasons.flip.class end),
        lists.map(after, function(case) return case.predicted end))
    end)
  end

  it("draws each image with its reasons, in which names stay text", function()
    local folder, out = support.images(8, 1), support.path "why"
    local model = fit(folder, { fos.extractor.radiomics { families = { "firstorder" } },
      fos.learner.compact { search = fos.moea.anneal { evaluations = 200 } } })
    local index =
      support.write(folder .. "/new.csv", "id,image,mask\n<b>&,s1-1.png,s1-1-mask.png\n")
    support.succeeds { "explain", model, index, "--out", out }
    support.contains(support.read(out .. "/__b__~1.svg"), "Case &lt;b&gt;&amp;: ",
      "data:image/png;base64,iVBOR", "original_firstorder_")
  end)

  it("keeps a table's reasons in --out", function()
    local model = written { { when = { x = "high" }, class = "ill" } }
    local out, data = support.path "why", support.file("new.csv", "x,y\n3,3\nNA,NA\n")
    local printed = support.succeeds { "explain", model, data, "--out", out }.out
    support.contains(printed, "Case 1: ill", "Case 2: (undecided)", "since x is missing")
    assert.equal(printed, support.read(out .. "/reasons.txt"))
  end)

  it("refuses a model without rules", function()
    support.refuses({ "explain", fit(training, { fos.learner.majority() }), training },
      "learner.majority", "no fuzzy rules")
  end)
end)

describe("a number in an explanation", function()
  it("has three digits, and more where the terms lie close", function()
    for expected, given in pairs { ["0.0302"] = { 0.0301992, 0.2 }, ["154"] = { 154.284, 150 },
      ["37,600"] = { 37591, 35000 }, ["-2130"] = { -2133, 35000 }, ["0"] = { 1.9e-8, 0.27 },
      ["0.9943"] = { 0.99432, 0.007 }, ["2013.2"] = { 2013.24, 8 }, ["1.23e+12"] = { 1.234e12 },
      ["1,700,000,120"] = { 1700000123, 500 } } do
      assert.equal(expected, numbers.rounded(table.unpack(given)))
    end
  end)

  it("never stops short of the change that it names", function()
    math.randomseed(5)
    for _ = 1, 2000 do
      local to = support.normal() * 10 ^ math.random(-5, 7)
      local from = to * (1 + support.normal() * 10 ^ math.random(-7, 1))
      local old, new = numbers.change(from, to, math.abs(to))
      old, new = tonumber((old:gsub(",", ""))), tonumber((new:gsub(",", "")))
      assert((new - to) * (to - from) >= 0 and (new - old) * (to - from) > 0, from .. " " .. to)
      assert.near(1, new / to, 0.011)
    end
  end)
end)

describe("explaining images", function()
  local SIZES = { small = { "-inf", 20, 45 }, large = { 20, 45, "inf" } }

  -- Lesions of radius 5 and 10 take turns. `radii` replaces that.
  local function cohort(count, radii)
    local contents = {}
    local lines = { "id,image,mask,class,patient,outline_certainty" }
    for row = 1, count do
      local radius = radii and radii[row] or 5 + 5 * (row % 2)
      -- Each has a pattern of its own in the brain, so that it is no copy of another.
      contents[row .. ".png"] = support.png(96, 96, function(x, y)
        local value = lesions.value(x - 1, y - 1, radius)
        local wave = math.sin((x * math.cos(0.4 * row) + y * math.sin(0.4 * row)) / 2.5)
        return radius > 0 and value >= 100 and value < 110 and value - 10 + 18 * wave or value
      end)
      contents[row .. "-mask.png"] = lesions.mask(radius)
      lines[row + 1] = ("c%d,%d.png,%d-mask.png,%s,p%d,%g"):format(row, row, row,
        radius > 7 and "big" or "little", row, 0.5 + row % 5 / 10)
    end
    contents["index.csv"] = table.concat(lines, "\n") .. "\n"
    return support.tree("cohort", contents) .. "/index.csv"
  end

  local function model_of(data, stages, variables, big, little)
    table.insert(stages, fos.learner.written { variables = variables,
      rules = { { when = big, class = "big" }, { when = little, class = "little" } } })
    return fos.fit { data = data, model = fos.pipeline(stages), quiet = true,
      split = fos.split.by_patient { folds = 2 }, out = support.path "run" }.model
  end

  local function shown(model, index)
    local out = support.path "why"
    local printed = support.succeeds { "explain", model, index, "--out", out }.out
    return printed, function(id)
      local svg = support.read(("%s/%s.svg"):format(out, id))
      return svg, (svg:gsub("%s*</text>%s*<text[^>]*>", " "):gsub("&quot;", '"'))
    end
  end

  local heads = cohort(8)

  it("gives labels, zones and the outline in the data, the text and the picture", function()
    local model = model_of(fos.dataset(heads), { fos.extractor.context() },
      { diameter = SIZES, nearby_brightness = { low = { "-inf", 2, 3 }, high = { 2, 3, "inf" } } },
      { diameter = "large", nearby_brightness = "low" }, { diameter = "small" })
    local reasons = fos.explain { model = model, data = fos.dataset(heads) }[1]
    local size, band = table.unpack(reasons.rules[1].conditions)
    assert.same({ "diameter of the lesion", "mm", "the lesion", false },
      { size.label, size.unit, size.zone, reasons.no_lesion })
    assert.equal(305, reasons.views[1].outlines[1].pixels)
    local printed, picture_of = shown(model, heads)
    local svg, text = picture_of "c1"
    for _, each in ipairs { printed, text } do
      support.contains(each, "diameter of the lesion", "nearby_brightness", "not probabilities",
        "Zone: the band 3 to 8 mm outside", '"large" starts at about 32.5 mm')
      assert.is_nil(each:find "%%")
    end
    support.contains(svg, band.marks.zone.path, band.marks.reference.path,
      reasons.views[1].outlines[1].path)
    assert.equal(1, select(2, svg:gsub("<image", "")))

    local of_table = support.succeeds { "explain", model,
      support.file("t.csv", "diameter,nearby_brightness\n40,1\n") }.out
    support.contains(of_table, "diameter of the lesion [diameter] is large", "has 40 mm")
  end)

  it("names sequences and regions, and turns a volume the radiologist's way", function()
    local contents, lines = {}, { "id,t1,flair,mask,class,patient" }
    local function volume(name, voxel)
      contents[name] = lesions.nrrd({ 20, 16, 9 }, "(0,-2,0) (-1,0,0) (0,0,3)", voxel)
      return name
    end
    for row = 1, 8 do
      math.randomseed(row)
      local function noise() return math.random(200) end
      local side = 3 + row % 2 * 3
      lines[row + 1] = ("v%d,%s,%s,%s,%s,p%d"):format(row, volume(row .. "a.nrrd", noise),
        volume(row .. "b.nrrd", noise), volume(row .. "m.nrrd", function(x, y, z)
          local reach = z == 6 and side + 2 or (z == 5 or z == 7) and side or 0
          return x > 2 and x <= 2 + reach and y > 2 and y <= 2 + reach and (x > 4 and 2 or 1) or 0
        end), side > 3 and "big" or "little", row)
    end
    contents["index.csv"] = table.concat(lines, "\n") .. "\n"
    local index = support.tree("volumes", contents) .. "/index.csv"
    local name = "t1_core_original_shape_VoxelVolume"
    local model = model_of(
      fos.dataset { index, sequences = { t1 = "t1", flair = "flair" },
        regions = "whole:1+2,core:2" },
      { fos.extractor.radiomics { families = { "shape" }, min_dimensions = 1 } },
      { [name] = { small = { "-inf", 200, 400 }, large = { 200, 400, "inf" } } },
      { [name] = "large" }, { [name] = "small" })
    local condition =
      fos.explain { model = model, data = fos.dataset(index) }[1].rules[1].conditions[1]
    assert.same({ 'volume of the voxels of the region "core", in t1', "mm³", 2, 6 * 8 },
      { condition.label, condition.unit, condition.marks.view, condition.marks.zone.pixels })
    local svg, text = select(2, shown(model, index)) "v1"
    support.contains(text, "Sequence t1, slice 7 of 9", 'Outline of the region "whole"',
      "R L A P")
    -- x runs to the front and y to the right, so they change places, and both are reversed.
    support.contains(svg, "matrix(0 -1 -0.5 0 0 0)")
  end)

  it("says that no lesion was found, and labels the segmenter's certainty", function()
    local model = model_of(fos.dataset { heads, columns = { "outline_certainty" } },
      { fos.segmenter.fuzzy(), fos.extractor.context() },
      { diameter = SIZES, outline_certainty = { low = { "-inf", 0, 1 }, high = { 0, 1, "inf" } } },
      { diameter = "large", outline_certainty = "high" }, { diameter = "small" })
    local new = cohort(2, { 10, 0 })
    local found = fos.explain { model = model, data = fos.dataset(new) }
    assert.same({ false, true }, { found[1].no_lesion, found[2].no_lesion })
    local certainty = found[1].rules[1].conditions[2]
    support.contains(certainty.label, "certainty of the segmenter")
    assert.equal(found[1].views[1].outlines[1].path, certainty.marks.zone.path)
    local printed, picture_of = shown(model, new)
    assert.equal(1, select(2, printed:gsub("No lesion was found", "")))
    support.contains(printed:match "Case c2: [^\n]*", "no lesion was found")
    support.contains(select(2, picture_of "c2"), "No lesion was found")
  end)

  it("draws the outline that a seed gave, where a case has no mask", function()
    local model = model_of(fos.dataset(heads), { fos.extractor.context() }, { diameter = SIZES },
      { diameter = "large" }, { diameter = "small" })
    local seeded = support.write(heads .. ".seeded.csv", "image,x,y\n1.png,62,40\n")
    local reasons = fos.explain { model = model, data = fos.dataset(seeded) }[1]
    assert.near(305, reasons.views[1].outlines[1].pixels, 60)
  end)

  it("shows a feature without a caption by its name, with its axis", function()
    local file = support.file("count.lua", 'return { features = { "<n>" }, '
      .. 'extract = function(case) return { ["<n>"] = #case.values / 7 } end }')
    local model = model_of(fos.dataset(heads), { fos.extractor.lua { file = file } },
      { ["<n>"] = SIZES }, { ["<n>"] = "large" }, { ["<n>"] = "small" })
    local printed, picture_of = shown(model, heads)
    support.contains(printed, "IF  <n> is large\n          This case has 43.6, which matches 0.94")
    assert.is_nil(printed:find "Zone")
    support.contains(picture_of "c1", "IF &lt;n&gt; is large", ">43.6</text>", "<polyline")
  end)
end)
