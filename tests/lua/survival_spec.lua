-- Survival as the outcome, through every verb.
local fos = require "foschia"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local statistics = require "foschia.statistics.survival"
local support = require "support"

-- The hazard rises sevenfold over `a`, and doubles on the left. `edit` may change a row's cells.
local function cohort(options)
  math.randomseed(options.seed or 1)
  local lines = { options.header or "patient,site,a,b,side,months,status" }
  for row = 1, options.rows or 150 do
    local a, b, is_left = 10 * math.random(), 10 * math.random(), math.random() < 0.5
    local risk = options.is_noise and 0 or 0.2 * (a - 5) + (is_left and math.log(2) or 0)
    local time, ending = -20 * math.log(1 - math.random()) / math.exp(risk), 60 * math.random()
    local cells = { ("p%d_%d"):format(options.seed or 1, row), row % 2 == 0 and "north" or "south",
      a, b, is_left and "left" or "right", math.ceil(math.min(time, ending)),
      time <= ending and 1 or 0 }
    if options.edit then
      options.edit(cells, row)
    end
    lines[row + 1] = table.concat(cells, ",")
  end
  return support.file("cases.csv", table.concat(lines, "\n") .. "\n")
end

local function command(data, ...)
  return { "fit", data, "time=months", "event=status", "patient_names=exact", ... }
end

local function fit(data, ...)
  local out = support.path "run"
  return out, support.succeeds(command(data, "--out", out, ...))
end

local function predicted(...)
  return support.rows(support.file("predicted.csv", support.succeeds { "predict", ... }.out))
end

local function open(path, options)
  options = options or {}
  options.time, options.event, options.patient_names = "months", options.event or "status", "exact"
  return fos.dataset(path, options)
end

local function study(data, learner)
  return fos.fit { data = data, model = fos.pipeline { learner or fos.learner.hazards() },
    out = false, quiet = true }
end

-- Pair by pair, over rows with `time`, `event` and `risk`.
local function plain_c(rows)
  local concordant, count = 0, 0
  for _, first in ipairs(rows) do
    for _, second in ipairs(first.event == 1 and rows or {}) do
      if first.time < second.time or first.time == second.time and second.event == 0 then
        count = count + 1
        concordant = concordant + (first.risk == second.risk and 0.5
          or first.risk > second.risk and 1 or 0)
      end
    end
  end
  return concordant / count
end

local training, unseen = cohort {}, cohort { seed = 2, rows = 400 }
local run, told = fit(training, "sets=interval")

describe("Harrell's C", function()
  it("counts the pairs, with ties, and changes without a patient as a recount does", function()
    for seed = 1, 15 do
      math.randomseed(seed)
      local rows = lists.map(lists.range(30), function()
        return { time = math.random(8), event = math.random(0, 1), risk = math.random(6),
          group = math.random(12) }
      end)
      local function column(name) return lists.map(rows, function(row) return row[name] end) end
      local truth = native.new_table(#rows, { "risk" })
      truth:set_numbers(1, column "risk")
      truth:set_target("time", column "time", lists.map(rows, function(row)
        return row.event == 1
      end))
      truth:set_groups(column "group")
      local metrics, influence = native.concordance(truth, 1)
      assert.near(plain_c(rows), metrics.c_index, 1e-14)
      for position, group in ipairs(lists.distinct(column "group")) do
        local others = lists.filter(rows, function(row) return row.group ~= group end)
        assert.near(plain_c(others) - plain_c(rows), influence.c_index[position], 1e-14)
      end
    end
  end)
end)

describe("two Kaplan-Meier curves", function()
  -- Weeks of remission in the trial of Freireich and others (1963). A minus marks censoring.
  local function curve(weeks)
    return statistics.curve(lists.map(weeks, math.abs),
      lists.map(weeks, function(week) return week > 0 end))
  end
  local treated = curve { 6, 6, 6, -6, 7, -9, 10, -10, -11, 13, 16, -17, -19, -20, 22, 23, -25, -32,
    -32, -34, -35 }
  local placebo = curve { 1, 1, 2, 2, 3, 4, 4, 5, 5, 8, 8, 8, 8, 11, 11, 12, 12, 15, 17, 22, 23 }

  it("give the textbook's figures", function()
    local steps = statistics.steps(treated)
    assert.near(0.8571, steps[1].survival, 1e-4)
    assert.near(0.6197, steps[1].low, 1e-4)
    assert.near(0.9516, steps[1].high, 1e-4)
    assert.near(0.4482, steps[#steps].survival, 1e-4)
    assert.same({ 23, 8 }, { statistics.median(treated), statistics.median(placebo) })
    local chi_squared, p = statistics.log_rank(placebo, treated)
    assert.near(16.793, chi_squared, 1e-3)
    assert.near(4.169e-5, p, 1e-8)
    local ratio, low, high = statistics.hazard_ratio(placebo, treated)
    assert.near(4.523, ratio, 1e-3)
    assert.near(2.027, low, 1e-3)
    assert.near(10.094, high, 1e-3)
  end)

  it("have few steps for very many times, and are still exact at round ones", function()
    local weeks = lists.map(lists.range(40000), function(at) return at / 100 end)
    local steps = statistics.steps(curve(weeks))
    assert.is_true(#steps < 15000)
    assert.equal(#weeks, lists.sum(lists.map(steps, function(step) return step.events end)))
    for _, time in ipairs { 0.1, 7.3, 50, 399 } do
      local step = lists.find(steps, function(own) return own.time >= time end)
      assert.same({ time, 40001 - math.floor(100 * time + 0.5) }, { step.time, step.at_risk })
      assert.near(1 - time / 400, step.survival, 1e-9)
    end
  end)

  it("have no hazard ratio if one has no event, and no test if one is empty", function()
    local ratio, p = statistics.hazard_ratio(placebo, curve { -9, -30 }),
      select(2, statistics.log_rank(placebo, curve {}))
    assert.is_true(ratio ~= ratio and p ~= p)
  end)
end)

describe("fit with a time and an event", function()
  local all = support.rows(run .. "/predictions.csv")

  it("scores each fold and each site as its predictions say", function()
    local results = support.rows(run .. "/results.csv")
    assert.equal(5, #results)
    for _, result in ipairs(results) do
      assert.near(plain_c(support.where(all, { fold = result.fold })),
        result.c_index, 1e-12)
      assert.is_true(result.conditions <= 12)
    end
    assert.is_true(support.mean(results, "c_index") > 0.6)
    assert.equal(0.5, support.mean(support.rows(run .. "/baselines.csv"), "c_index"))
    local north = lists.filter(all, function(row) return row.id % 2 == 0 end)
    assert.near(plain_c(north),
      support.where(support.rows(run .. "/sites.csv"), { site = "north" })[1].c_index,
      1e-12)
  end)

  it("parts each fold at the median risk of its own training rows", function()
    local held_out = support.where(all, { fold = 1 })
    local is_held_out = lists.positions(lists.map(held_out, function(row) return row.id end))
    local model = run .. "/models/hazards.fold-1.trial-1.json"
    local threshold = native.json_decode(support.read(model)).threshold
    local trained = lists.filter(predicted(model, training, "answer=always"), function(row)
      return not is_held_out[row.id]
    end)
    assert.near(#trained / 2, #support.where(trained, { predicted = "high" }), 1)
    for _, row in ipairs(held_out) do
      assert.equal(row.risk > threshold and "high" or "low", row.predicted)
    end
  end)

  it("compares the groups with each patient once, however many trials there are", function()
    local groups = support.rows(fit(training, "trials=2", "repeats=2") .. "/risk_groups.csv")
    assert.equal(150, groups[1].patients + groups[2].patients)
    assert.is_true(groups[2].low > 1 and groups[2].p < 0.01)
    support.contains(told.summary, "C-index", "log-rank", "number at risk", "THEN hazard ratio")
    local page = support.read(run .. "/report.html")
    support.contains(page, "Risk groups", "Hazard ratio")
    assert.is_nil(page:find "p1_%d")
  end)

  it("learns no more from a patient's copies than from the patient", function()
    local text = support.read(training)
    local thrice = support.file("thrice.csv", text .. text:match "\n(.*)":rep(2))
    local once, again = fit(training, "folds=none"), fit(thrice, "folds=none")
    local others = predicted(again, unseen)
    for row, own in ipairs(predicted(once, unseen)) do
      assert.near(own.risk, others[row].risk, 0.15)
    end
  end)

  it("recovers a known hazard ratio", function()
    local model = study(open(cohort { rows = 3000 })).model
    local risks = fos.predict { model = model, answer = "always", data = fos.dataset {
      a = { 2, 2, 8 }, b = { 5, 5, 5 }, side = { "right", "left", "right" } } }
    assert.near(math.log(2), risks[2].risk - risks[1].risk, 0.12)
    assert.near(1.2, risks[3].risk - risks[1].risk, 0.15)
  end)

  it("stays at chance on noise", function()
    for _, learner in ipairs { fos.learner.hazards(), fos.learner.forest { trees = 20 } } do
      local total = 0
      for seed = 1, 8 do
        total = total + support.mean(
          study(open(cohort { seed = seed, is_noise = true }), learner).results, "c_index")
      end
      assert.near(0.5, total / 8, 0.035)
    end
  end)

  it("tunes by the C-index, and grows a forest that survives saving", function()
    local tuned = fit(training, "conditions=1,4", "folds=2")
    assert.equal("c_index", support.rows(tuned .. "/tuning.csv")[1].metric)
    local forest = fit(training, "learner=forest", "folds=2")
    local first = support.where(support.rows(forest .. "/predictions.csv"), { fold = 1 })[1]
    assert.equal(first.risk,
      predicted(forest .. "/models/forest.fold-1.trial-1.json", training)[first.id].risk)
    assert.is_true(support.mean(support.rows(forest .. "/results.csv"), "c_index") > 0.58)
  end)

  it("takes images with a clinical table, and leaves out who has no follow-up", function()
    local folder, lines, is_listed = support.images(16, 2), { "patient,months,status" }, {}
    for _, case in ipairs(support.rows(folder .. "/index.csv")) do
      local number = #lines
      lines[#lines + 1] = not is_listed[case.patient] and ("%s,%d,%s"):format(case.patient,
        number % 2 == 0 and number or 30 + number,
        number == 1 and "" or number % 5 == 0 and "Alive" or "Dead") or nil
      is_listed[case.patient] = true
    end
    local out, said = fit(folder, "folds=3",
      "clinical=" .. support.file("clinical.csv", table.concat(lines, "\n") .. "\n"))
    support.contains(said.out, "2 cases were left out", "framing control")
    local groups = support.rows(out .. "/risk_groups.csv")
    assert.equal(15, groups[1].patients + groups[2].patients)
    assert.is_true(support.mean(support.rows(out .. "/results.csv"), "c_index") > 0.65)
    assert.equal(16, #predicted(out, folder, "per=patient"))
  end)
end)

describe("a model of survival", function()
  local answers = predicted(run, unseen)

  it("is evaluated on another cohort by the columns of its fit", function()
    local out = support.path "evaluated"
    support.contains(support.succeeds { "evaluate", run, unseen, "patient_names=exact", "--out",
      out }.out, "has a C-index of", "log-rank")
    local rows = support.rows(out .. "/predictions.csv")
    assert.same({ answers[7].predicted, answers[7].risk }, { rows[7].predicted, rows[7].risk })
    assert.near(plain_c(rows), support.rows(out .. "/results.csv")[1].c_index,
      1e-12)
    support.refuses({ "evaluate", run, cohort { header = "patient,site,a,b,side,t,e", seed = 3 } },
      "time= and event=")
  end)

  it("explains a risk as the product of its rules' factors", function()
    local few = cohort { seed = 2, rows = 5 }
    for row, reasons in ipairs(fos.explain { model = run, data = fos.dataset(few) }) do
      local product = 1
      for _, rule in ipairs(reasons.rules) do
        product = product * rule.factor
      end
      assert.near(answers[row].risk, math.log(product), 1e-5)
      assert.is_true(reasons.left <= reasons.risk and reasons.risk <= reasons.right)
    end
    support.contains(support.succeeds { "explain", run, few }.out, "multiplies the hazard by")
  end)

  it("is exported as C that gives its risk", function()
    local source, program = support.file("model.c", support.succeeds { "export", run }.out),
      support.path "model"
    assert(os.execute(("cc -std=c99 -Wall -Werror -DFOSCHIA_MAIN -o '%s' '%s'"):format(program,
      source)))
    local stages = native.json_decode(support.read(run .. "/model.json")).stages
    for row, case in ipairs { table.unpack(support.rows(unseen), 1, 5) } do
      local values = lists.map(stages[#stages].state.variables, function(variable)
        return case[variable.name]
      end)
      local pipe <close> = assert(io.popen(("'%s' %s"):format(program, table.concat(values, " "))))
      for _, column in ipairs { "risk", "left", "right" } do
        assert.near(answers[row][column], pipe:read "n", 1e-5)
      end
    end
    support.refuses({ "export", run, "format=fll" }, "Export it as C")
  end)
end)

describe("the event's coding", function()
  local function coded(yes, no, name)
    return cohort { header = "patient,site,a,b,side,months," .. (name or "status"),
      edit = function(cells) cells[7] = cells[7] == 1 and yes or no end }
  end
  local function scores(path, options)
    return support.mean(study(open(path, options)).results, "c_index")
  end
  local expected = scores(training)

  it("gives one result, however it is spelt", function()
    for _, pair in ipairs { { "Dead", "Alive" }, { "yes", "No" }, { "TRUE", "FALSE" },
      { "1:DECEASED", "0:LIVING" }, { "1.0", "0.0" }, { "1:Recurred/Progressed", "0:DiseaseFree" },
    } do
      assert.equal(expected, scores(coded(pair[1], pair[2])))
    end
    assert.equal(expected, scores(coded("Dead", "Alive", "censored"), { event = "censored" }))
  end)

  it("is asked for among several causes, and a note says what is then censored", function()
    local causes = cohort { edit = function(cells, row)
      cells[7] = cells[7] == 1 and "Dead" or row % 2 == 0 and "Progression" or "Alive"
    end }
    support.refuses(command(causes), "a death and a relapse", "event_is=Dead")
    local fitted = study(open(causes, { event_is = { "Dead" } }))
    assert.equal(expected, support.mean(fitted.results, "c_index"))
    support.contains(table.concat(fitted.notes), "'Alive', 'Progression' all count as censored")
  end)

  it("is asked for where it could be either way, and the model remembers it", function()
    local turned = coded("0", "1", "censored")
    support.refuses(command(coded("2", "1")), "either may be the event", "event_is=2")
    support.refuses(command(coded("NED", "DOD")), "no sure meaning", "event_is=")
    for _, name in ipairs { "censored", "CNSR", "is_alive", "cens", "event_free", "Survival",
      "diseasefree", "non_recurrence" } do
      support.raises(function() scores(coded("0", "1", name), { event = name }) end, "event_is=")
    end
    assert.equal(expected, scores(coded("2", "1"), { event_is = { "2" } }))
    local fitted = study(open(turned, { event = "censored", event_is = { "0" } }))
    assert.equal(expected, support.mean(fitted.results, "c_index"))
    local other = cohort { seed = 2, header = "patient,site,a,b,side,months,censored",
      edit = function(cells) cells[7] = 1 - cells[7] end }
    assert.is_true(fos.evaluate { model = fitted.model, out = false, quiet = true,
      data = fos.dataset(other, { patient_names = "exact" }) }.results[1].c_index > 0.6)
  end)
end)

describe("bad follow-up", function()
  local function with(column, value, only)
    return cohort { edit = function(cells, row)
      cells[column] = (not only or row == only) and value or cells[column]
    end }
  end
  local function refuses(path, ...)
    support.raises(function() study(open(path)) end, ...)
  end

  it("is refused with its place and a remedy", function()
    refuses(with(7, "0"), "no case has its event")
    refuses(with(6, "12"), "12 in every row")
    refuses(with(6, "-3", 4), "below 0 on line 5", "missing=-3")
    refuses(with(6, "", 4), "missing on line 5", "missing=NA")
    refuses(with(7, "", 4), "missing on line 5", "missing=NA")
    refuses(with(7, "unknown", 4), "'unknown' has no sure meaning", "missing=")
    refuses(with(6, "2021-03-04", 4), "dates")
    support.refuses({ "fit", training, "time=months" }, "needs event=")
    support.refuses({ "fit", training, "event=status" }, "needs time=")
    support.refuses(command(training, "target=a"), "remove one")
    support.refuses(command(training, "coverage=0.9"), "no prediction sets")
    support.refuses(command(training, "learner=compact"), "does not predict survival", "hazards")
    support.refuses({ "fit", training, "class=side", "learner=hazards" }, "time= and event=")
  end)

  it("is not left out if that would keep only those who had the event", function()
    for column = 6, 7 do
      local dead_only = cohort { edit = function(cells)
        cells[column] = cells[7] == 1 and cells[column] or ""
      end }
      support.raises(function() study(open(dead_only, { missing = { "NA" } })) end, "needs both")
    end
  end)

  it("is left out on request, and a time of 0 is told", function()
    support.contains(study(open(with(7, "unknown", 4), { missing = { "unknown" } })).summary,
      "149 cases")
    support.contains(study(open(with(6, "0", 4))).summary, "is 0 in 1 case")
  end)

  it("may have one event, which some folds lack, or no censoring", function()
    assert.is_true(support.mean(study(open(with(7, "1"))).results, "c_index") > 0.55)
    local one = cohort { edit = function(cells, row) cells[7] = row == 1 and 1 or 0 end }
    support.contains(study(open(one)).summary, "only 1 event")
  end)

  it("is never a feature, under any name or in any unit", function()
    local function restated(name, value)
      return cohort { header = "patient,site,a,b,side,months,status," .. name,
        edit = function(cells) cells[8] = value(cells[6], cells[7] == 1) end }
    end
    refuses(restated("u", function(time) return time // 12 end), "same order", "ignore=u")
    refuses(restated("u", function(time) return 30.4 * time + math.random() end), "same order")
    refuses(restated("u", function(time, event) return event and time or 0 end), "'u'")
    refuses(restated("u", function(_, event) return event and "D" or "A" end), "restates the event")
    refuses(restated("u", function(_, event) return event and math.random() or "" end),
      "give the event away")
    refuses(restated("PFS_days", function() return math.random(900) end), "named like an outcome")
    assert.same({ "a", "b", "side" },
      native.json_decode(support.read(run .. "/model.json")).features)
  end)
end)
