local fos = require "foschia"
local lists = require "foschia.base.lists"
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
      "Case first: ill (75%), ahead of well (25%)", "R1 fires 0.38", "x is high  membership 0.75",
      "the closest rival, well", "It would be well if x were 0.999")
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
