-- Fitted rule bases in other tools' formats: read back, and run by fuzzylite.
local fos = require "foschia"
local lists = require "foschia.base.lists"
local support = require "support"
local systems = require "systems"

local set, inference = fos.set, fos.inference

-- They would end a string, a comment, a line or a rule, or are one another's identifiers.
local FEATURES = { "x (mm) */ --> ';exit;%\n# é", "then", "max" }
local CLASSES = { 'no "tumour" <b>&', "no_tumour_b_", "1" }

local function quoted(text)
  return '"' .. text:gsub('"', '""') .. '"'
end

-- Test rows keep clear of the training ranges' ends, beyond which only a lock stops a slope.
local function table_of(seed, count, reach, outcome)
  math.randomseed(seed)
  local rows, lines = {}, { table.concat(lists.map(FEATURES, quoted), ",") .. "," .. outcome }
  for row = 1, count do
    local x, y, z = table.unpack(lists.map(FEATURES, function()
      return math.floor(1e4 * reach * (2 * math.random() - 1)) / 1e4
    end))
    rows[row] = ("%.4f %.4f %.4f"):format(100 + x, y, z)
    lines[row + 1] = rows[row]:gsub(" ", ",") .. "," .. (outcome == "class"
      and quoted(CLASSES[x > 0.3 and 1 or y + z > 0 and 2 or 3])
      or math.abs(2 * x) + (y > 0 and y or 0) * z + 0.05 * support.normal())
  end
  return support.file("table.csv", table.concat(lines, "\n") .. "\n"), rows
end

local function fit(learner, params, path)
  local target = learner ~= "compact" and "dose" or nil
  params.search = fos.moea.anneal { evaluations = 500 }
  params.sets = params.sets or set.triangle()
  return fos.fit { out = support.path "run", quiet = true, split = fos.split.none(),
    data = fos.dataset(path or table_of(1, 200, 1, target or "class"), { target = target }),
    model = fos.pipeline { fos.learner[learner](params) } }.model
end

local function predict(model, data)
  return fos.predict { model = model, data = fos.dataset(data), answer = "always" }
end

-- What fuzzylite makes of each row. A file's inputs are some of the features, in their order.
local function peer_answers(path, rows)
  local text, columns = support.read(path), {}
  for column, pattern in ipairs { "x_mm_[%w_]*", "then_", "max_" } do
    columns[#columns + 1] = text:find("foschia: " .. pattern .. " stands") and column or nil
  end
  return systems.run_fuzzylite(path, lists.map(rows, function(row)
    return table.concat(lists.pick(lists.matches(row, "%S+"), columns), " ")
  end))
end

local function assert_same(expected, found)
  if math.type(expected.predicted) then
    for _, column in ipairs { "predicted", "left", "right" } do
      assert.near(expected[column], found[column], 1e-5)
    end
  else
    assert.equal(expected.predicted, found.predicted)
    for _, class in ipairs(CLASSES) do
      assert.near(expected.scores[class], found.scores[class], 1e-5)
    end
  end
end

local function assert_exchanges(model, format, is_type1, reach)
  local data, rows = table_of(2, 60, reach or 0.9, "other")
  local path = support.file("model." .. format, (fos.export { model = model, format = format }))
  local expected, again = predict(model, data), predict(path, data)
  local peer = is_type1 and systems.has_fuzzylite and format ~= "fml"
    and peer_answers(path, rows)
  local classes = lists.naturally_sorted(CLASSES)
  local covered = lists.filter(lists.range(#rows), function(row)
    return not expected[row].uncovered
  end)
  assert.is_true(#covered > 40)
  for _, row in ipairs(covered) do
    assert_same(expected[row], again[row])
    if peer and expected[row].scores then
      assert.equal(expected[row].predicted, classes[math.floor(peer[row] + 0.5)])
    elseif peer then
      assert.near(expected[row].predicted, peer[row], 1e-4) -- it drops firings below 1e-6
    end
  end
end

describe("an exported rule base", function()
  if not systems.has_fuzzylite then
    pending "is run by fuzzylite too, if that is installed"
  end

  for name, case in pairs {
    ["TSK rules over triangles"] = { "tsk", {} },
    ["TSK rules over Gaussians"] = { "tsk", { sets = set.gaussian() } },
    ["constants over trapezoids"] = { "tsk", { sets = set.trapezoid(), slopes = 0,
      inference = inference.type_reduction { reducer = "nie_tan", conjunction = "minimum" } } },
    ["Mamdani rules"] = { "mamdani", {} },
    ["the strongest rule"] = { "compact", { inference = inference.max_matching() } },
    ["dominance"] = { "compact", { sets = set.trapezoid(), inference = inference.dominance() } },
    ["max-min"] = { "compact", { inference = inference.max_min() } },
    ["a vote"] = { "compact", { sets = set.gaussian(), inference = inference.weighted_vote() } },
    ["confidences"] = { "compact", { inference = inference.karnik_mendel() } },
  } do
    it("answers as the model does in each format, with " .. name, function()
      local model = fit(table.unpack(case))
      for _, format in ipairs(systems.formats) do
        assert_exchanges(model, format, true)
      end
    end)
  end

  it("stops its slopes where the model does, or says that it cannot", function()
    local model = fit("tsk", {})
    assert_exchanges(model, "fll", true, 1.5)
    assert.equal("", support.succeeds { "export", model, "format=fll" }.err)
    support.contains(support.succeeds { "export", model, "format=fis" }.err, "its slopes go on")
    support.contains(support.succeeds { "export", model, "format=fcl" }.err, "IEC 61131-7",
      "Linear")
  end)

  it("keeps type-2 sets in MATLAB's form", function()
    assert_exchanges(fit("tsk", { sets = set.interval { lower_height = 0.8 } }), "fis", false)
  end)

  it("has users' names only in comments, and escaped there", function()
    local model = fit("compact", {})
    for _, format in ipairs { "fis", "fll", "fcl", "fml" } do
      local text = fos.export { model = model, format = format }
      support.contains(text, 'stands for "no %22tumour%22 %3Cb%3E%26"')
      for _, part in ipairs { "*/", "';", "<b>", "é", "(mm)" } do
        assert.is_nil(text:find(part, 1, true), part)
      end
    end
  end)

  it("is refused by name where a format cannot hold it", function()
    local function refused(format, learner, params, ...)
      local model = fit(learner, params)
      support.raises(function() fos.export { model = model, format = format } end, model, ...)
    end
    for _, format in ipairs { "fll", "fcl", "fml" } do
      refused(format, "tsk", { sets = set.interval() }, format:upper(), "type-2")
    end
    refused("fis", "compact", { sets = set.interval() }, "type-2 rules for classes")
    refused("fis", "tsk", { sets = set.general() }, "set.general")
    refused("fis", "tsk", { sets = set.nonsingleton() }, "set.nonsingleton")
    refused("fis", "tsk", { sets = set.interval { uncertain = "mean" } }, "an uncertain mean")
    refused("fis", "tsk", { sets = set.interval { over = set.gaussian() } }, "Gaussian")
    refused("fis", "tsk", { sets = set.interval { over = set.trapezoid() } }, "top differs")
    refused("fis", "mamdani", { sets = set.interval() }, "centre-of-sets")
    refused("fis", "tsk", { sets = set.interval(),
      inference = inference.type_reduction { reducer = "nie_tan" } }, "Karnik-Mendel")
    local sided = fit("compact", {}, support.file("sides.csv",
      "side,class\n" .. ("left,ill\nright,well\n"):rep(20)))
    support.refuses({ "export", sided, "format=fll" }, "category", "'side'")
    support.refuses({ "export", sided, "format=xls" }, "one of c, fcl, fis, fll, fml")
    support.refuses({ "export", sided, "format=fll", "name=a" }, "name=")
  end)
end)
