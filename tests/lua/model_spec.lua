local fos = require "foschia"
local native = require "foschia.native"
local support = require "support"

local function fit(data, ...)
  local out = support.path "out"
  support.succeeds { "fit", data, "--out", out, ... }
  return out
end

local function predict(model, ...)
  return support.rows(support.file("out.csv", support.succeeds { "predict", model, ... }.out))
end

describe("a model fitted on images", function()
  local folder = support.images(12, 3)
  local index = folder .. "/index.csv"
  local out = support.path "out"
  support.succeeds { "run", "paes-rcs", "data=" .. index, "trials=1", "evaluations=500", "--out",
    out }
  local model = out .. "/models/paes_rcs.fold-2.trial-1.json"

  it("predicts in a new process exactly as it did before it was saved", function()
    local after, header = predict(model, index, "answer=always")
    assert.same({ "id", "predicted", "score_bright", "score_dark", "reason" }, header)
    local before = support.where(support.rows(out .. "/predictions.csv"),
      { fold = 2, solution = "chosen" })
    assert.is_true(#before >= 6)
    for _, row in ipairs(before) do
      local again = support.where(after, { id = row.id })[1]
      assert.same({ row.predicted, row.score_bright, row.score_dark },
        { again.predicted, again.score_bright, again.score_dark })
    end
  end)

  it("predicts the same from what `extract` writes, from one case, and in Lua", function()
    local extracted = support.succeeds { "extract", index }.out
    assert.truthy(extracted:find "^id,patient,class,original_shape2D_Elongation,")
    local rows = predict(model, index)
    assert.same(rows, (predict(model, support.file("features.csv", extracted))))
    assert.equal(rows[1].score_dark,
      predict(model, folder .. "/s1-1.png", folder .. "/s1-1-mask.png")[1].score_dark)
    assert.equal(rows[4].score_dark,
      fos.predict { model = model, data = fos.dataset(index) }[4].scores.dark)
  end)

  it("is what `foschia fit` saves", function()
    local rows = predict(fit(index), index)
    assert.same({ "dark", "bright" }, { rows[1].predicted, rows[4].predicted })
  end)

  it("is refused when it is damaged, newer, or needs a plugin that is missing", function()
    local text = support.read(model)
    local function refuses(changed, ...)
      support.refuses({ "predict", support.file("model.json", changed), index }, "model.json", ...)
    end
    refuses(text:sub(1, #text // 2), "not a whole model")
    refuses("{}", "not a Foschia model")
    refuses(text:gsub('"format_version": 3', '"format_version": 9'), "version 9", "upgrade")
    refuses(text:gsub('"triangle"', '"pentagon"'), "no set plugin 'pentagon'")
    refuses(text:gsub('"learner.rcs": 1', '"learner.rcs": 7'), "version 7 of learner.rcs")
    refuses(text:gsub('"then": "', '"then": "x'), "rule 1")
  end)
end)

describe("a model fitted on a table", function()
  local text = support.table_text { patients = 40 }
  local model = fit(support.file("cases.csv", text))

  it("takes columns in any order and case, among others, with values out of range", function()
    local usual = predict(model, support.file("new.csv", "x,y,mark\n1e300,0,0.5\n-9,0,0.5\n0,,0\n"),
      "answer=always")
    assert.same({ "ill", "well" }, { usual[1].predicted, usual[2].predicted })
    assert.same(usual, (predict(model,
      support.file("new.csv", "MARK,note,Y,X\n0.5,a b,0,1e300\n0.5,c,0,-9\n0,d,NA,0\n"),
      "answer=always")))
  end)

  it("needs only the columns that its rules read", function()
    local cases = support.file("new.csv", "x\n9\n-2\n")
    local rows = predict(fit(support.file("cases.csv", support.table_text { gap = 9 })), cases)
    assert.same({ "ill", "well" }, { rows[1].predicted, rows[2].predicted })
  end)

  it("names a feature that is missing, and does not guess how images become features", function()
    support.refuses({ "predict", model, support.file("new.csv", "y,mark\n0,0\n") }, "new.csv",
      "'x'")
    support.refuses({ "predict", model, "phantom" }, "fitted on a feature table")
  end)

  it("keeps class names as text, in a spreadsheet too", function()
    local risky = fit(support.file("cases.csv",
      text:gsub("ill", "=1+cmd"):gsub("well", '"a, ""b"""')))
    local out =
      support.succeeds { "predict", risky, support.file("n.csv", "x,y,mark\n5,0,0\n-2,0,0") }
    support.contains(out.out, "\n1,'=1+cmd,", '\n2,"a, ""b""",')
  end)
end)

describe("the default model", function()
  local function accuracy(change)
    local row = 0
    local text = support.table_text { patients = 100, gap = 6 }
      :gsub("(\np(%d+)),([^,]*)", function(start, patient, x)
        row = row + 1
        return start .. "," .. (change(row, tonumber(patient)) or x)
      end)
    local out = fit(support.file("cases.csv", text))
    return support.mean(support.where(support.rows(out .. "/results.csv"), { solution = "chosen" }),
      "test_accuracy"), out
  end

  it("is not thrown by fill values", function()
    assert.is_true(accuracy(function(row) return row % 100 == 0 and "3.4028235e38" end) > 0.95)
  end)

  it("classifies, and names, a case that lacks only the feature that its rules use", function()
    local mean, out = accuracy(function(row) return row % 5 == 0 and "" end)
    assert.is_true(mean > 0.85)
    local result = support.succeeds { "predict", out, support.file("new.csv", "x,y,mark\n,0,0\n") }
    assert.is_nil(result.out:find "uncovered")
    support.contains(result.err, "1 of 1 cases lack some features", "line 2")
  end)

  it("needs some value to learn from", function()
    local text = support.table_text {}:gsub("(\np%d+),[^,]*,[^,]*,[^,]*", "%1,,,")
    support.refuses({ "fit", support.file("cases.csv", text) }, "cases.csv",
      "every feature is empty")
  end)
end)

describe("written rules", function()
  it("refuse a category that the data lacks", function()
    local text = support.table_text {}:gsub("^", "side,"):gsub("\np", "\nleft,p")
    local learner = fos.learner.written {
      variables = { side = { "lefft" } },
      rules = { { when = { side = "lefft" }, class = "ill" } },
    }
    support.raises(function()
      fos.fit { data = fos.dataset(support.file("cases.csv", text)), out = support.path "out",
        model = fos.pipeline { learner } }
    end, "rule 1", "'lefft'", "'left'")
  end)
end)

describe("a model of an earlier release", function()
  local releases, index = support.root .. "/tests/data/releases/",
    support.images(8, 1) .. "/index.csv"
  for _, release in ipairs { "0.1.0", "0.2.0" } do
    it("predicts as " .. release .. " did, from a table and from images", function()
      for name, given in pairs { fit = { "/fit/model.json", releases .. "new.csv" },
        images = { "/images.json", index } } do
        local expected = support.rows(("%s%s/%s.csv"):format(releases, release, name))
        local rows = predict(releases .. release .. given[1], given[2])
        assert.equal(#expected, #rows)
        for position, row in ipairs(expected) do
          for column, value in pairs(row) do
            if column:find "^score_" then
              assert.near(value, rows[position][column], 1e-9)
            else
              assert.equal(value, rows[position][column])
            end
          end
        end
      end
    end)
  end
end)

describe("format version 1", function()
  -- Written by hand, so that no later release stops reading it unnoticed.
  local model = support.file("model.json", [==[{
    "format": "foschia-model", "format_version": 1, "classes": ["a", "b"],
    "features": ["x", "side"], "categorical": ["side"],
    "stages": [{ "kind": "learner", "plugin": "rcs", "params": {},
      "state_versions": { "learner.rcs": 1, "set.triangle": 1, "inference.max_matching": 1,
        "moea.paes": 1, "candidates.fuzzy_tree": 1 },
      "state": {
        "variables": [
          { "name": "x", "origin": 2, "unit": 4, "parameters": 6, "terms": [
            { "name": "low", "points": ["-inf", 0, 4] }, { "name": "high", "points": [0, 4, 8] }] },
          { "name": "side", "categories": ["left", "right"] }],
        "rules": [
          { "if": [["x", "low"]], "then": "a", "weight": 0.5, "support": 0.3,
            "confidence": [1, 0] },
          { "if": [["x", "high"], ["side", "right"]], "then": "b", "weight": 1, "support": 0.3,
            "confidence": [0, 1] }] } }] }]==])

  it("predicts as worked by hand, and marks a case that fires no rule", function()
    local cases = support.file("new.csv", "x,side\n1,Right\n1,middle\n9,right\n2,\nNA,?\n")
    local result = support.succeeds { "predict", model, cases }
    assert.same({
      { id = 1, predicted = "a", score_a = 0.6, score_b = 0.4, reason = "" },
      { id = 2, predicted = "a", score_a = 1, score_b = 0, reason = "" },
      { id = 3, predicted = "(uncovered)", score_a = 0, score_b = 0, reason = "no rule fires" },
      { id = 4, predicted = "a", score_a = 0.5, score_b = 0.5, reason = "" },
      { id = 5, predicted = "(uncovered)", score_a = 0, score_b = 0, reason = "no rule fires" },
    }, (support.rows(support.file("out.csv", result.out))))
    support.contains(result.err, "2 of 5 cases get no class, and are marked (uncovered)")
  end)

  it("never crashes when a value is of the wrong type", function()
    local data = fos.dataset(support.file("new.csv", "x,side\n1,left\n"))
    local saved, refused = native.json_decode(support.read(model)), 0
    local function spoil(node)
      for key, value in pairs(node) do
        for _, wrong in ipairs { "text", -1, 1e300, {}, { {} }, false } do
          node[key] = wrong
          local path = support.write(model .. ".spoilt", native.json_encode(saved))
          local done, problem = pcall(fos.predict, { model = path, data = data })
          assert(done or not problem:find "%.lua:%d+: attempt", problem)
          refused = refused + (done and 0 or 1)
        end
        node[key] = value
        if type(value) == "table" then
          spoil(value)
        end
      end
    end
    spoil(saved)
    assert.is_true(refused > 300)
  end)
end)

describe("a model with a default rule", function()
  it("gives its class to whatever the other rules leave, but not to an unseen category", function()
    local lines = { "region,class" }
    for row = 0, 119 do
      lines[#lines + 1] = ("s%d,%s"):format(row % 12, row % 12 < 2 and "few" or "rest")
    end
    local out = fit(support.file("regions.csv", table.concat(lines, "\n") .. "\n"))
    support.contains(support.read(out .. "/model.json"), '"otherwise": "rest"')
    local rows = predict(out, support.file("new.csv", "region\ns1\ns7\nunseen\n"))
    assert.same({ "few", "rest", "(undecided)" },
      { rows[1].predicted, rows[2].predicted, rows[3].predicted })
  end)
end)
