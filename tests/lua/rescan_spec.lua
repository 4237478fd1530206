-- What `fit` gains from the perturbed copies that it learns from by default.
local fos = require "foschia"
local lesions = require "lesions"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local support = require "support"

-- Heads whose lesion is bright or dark by class, on a side of 192 pixels over `coarseness`.
local function heads(seed, count, coarseness, noise)
  local contents, lines, side = {}, { "image,mask,patient,class" }, 192 // coarseness
  local function place(pixel) return (pixel - 0.5) * coarseness / 2 - 0.5 end
  for case = 1, count do
    math.randomseed(1000 * seed + case)
    local radius, level = 7 + 3 * math.random(), 45 + case % 2 * 120 + 20 * math.random()
    local function is_inside(x, y) return lesions.in_lesion(place(x), place(y), radius) end
    contents[case .. ".png"] = support.png(side, side, function(x, y)
      local depth = lesions.depth(place(x), place(y))
      return math.floor(noise * math.random() + (is_inside(x, y) and level or depth < 0 and 0
        or depth < 3 and 200 or depth < 6 and 15 or 100))
    end)
    contents[case .. "m.png"] =
      support.png(side, side, function(x, y) return is_inside(x, y) and 255 or 0 end)
    lines[case + 1] = ("%d.png,%dm.png,S%dP%d,c%d"):format(case, case, seed, case, case % 2)
  end
  contents["index.csv"] = table.concat(lines, "\n") .. "\n"
  return support.tree("heads", contents)
end

describe("fit on images", function()
  local training = heads(1, 40, 1, 8)
  local function fit(...)
    local folder = support.path "run"
    support.succeeds { "fit", training, "folds=none", "--out", folder, ... }
    return folder
  end
  local function copies_in(folder)
    local _, model = next(native.json_decode(support.read(folder .. "/run.json")).models)
    return #(model.augment or {})
  end

  it("answers for smaller and noisier files, which it declines without copies", function()
    local others = fos.dataset(heads(2, 8, 2, 20))
    local function right(folder)
      local cases = fos.predict { model = folder, data = others }
      return #lists.filter(lists.range(8), function(case)
        return cases[case].predicted == "c" .. case % 2
      end)
    end
    local usual, bare = fit(), fit "copies=0"
    assert.same({ 1, 0 }, { copies_in(usual), copies_in(bare) })
    assert.same({ 8, 0 }, { right(usual), right(bare) })
  end)

  it("refuses copies that cannot be made", function()
    support.refuses({ "fit", training, "copies=-1" }, "copies= must be a whole number")
    support.refuses({ "fit", training, "copies=1", "learner=network" }, "copies= has no effect")
    support.refuses({ "fit", support.file("table.csv", support.table_text {}), "copies=1" },
      "copies= has no effect")
  end)
end)

describe("the likeness to FLAIR", function()
  -- Dark sulci in a grey brain. Beside each, the cortex has a level of its own.
  local function slices(seed, count, cortex, vessels)
    local contents, lines = {}, { "image,mask,patient,class" }
    for case = 1, count do
      math.randomseed(1000 * seed + case)
      local radius = 5 + case % 2 * 3 + math.random()
      local function place(pixel) return pixel * 0.75 - 1 end
      contents[case .. ".png"] = support.png(128, 128, function(x, y)
        local depth, stripe = lesions.depth(place(x), place(y)), (x + case) % 12
        local brain = stripe == 0 and 70 or (stripe <= 2 or stripe >= 10) and cortex or 100
        return math.random(0, 4) + (depth < 0 and 0 or depth < 3 and 220 or depth < 6 and 15
          or math.random() < vessels and 200 or brain)
      end)
      contents[case .. "m.png"] = support.png(128, 128, function(x, y)
        return lesions.in_lesion(place(x), place(y), radius) and 255 or 0
      end)
      lines[case + 1] = ("%d.png,%dm.png,S%dP%d,c%d"):format(case, case, seed, case, case % 2)
    end
    contents["index.csv"] = table.concat(lines, "\n") .. "\n"
    return fos.dataset(support.tree("slices", contents))
  end

  it("parts the two contrasts, whichever a model has learnt", function()
    local kinds = { more = { 110, 0 }, less = { 92, 0.005 } }
    for own, other in pairs { more = "less", less = "more" } do
      local model = fos.fit { data = slices(1, 12, table.unpack(kinds[own])), quiet = true,
        split = fos.split.none(), out = false, model = fos.pipeline {
          fos.extractor.radiomics { families = { "shape" } }, fos.learner.majority() } }.model
      for kind, look in pairs(kinds) do
        local others = slices(1, 2, table.unpack(look))
        for _, case in ipairs(fos.predict { model = model, data = others }) do
          assert.equal(kind == other and other or nil, (case.reason or ""):match "(%a+) like FLAIR",
            case.reason)
        end
      end
    end
  end)
end)
