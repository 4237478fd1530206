local charts = require "foschia.report.charts"
local curves = require "foschia.report.curves"
local folders = require "foschia.report.folder"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local pages = require "foschia.report.page"
local query = require "foschia.base.query"
local reports = require "reports"
local script = require "foschia.report.script"
local support = require "support"
local tallies = require "foschia.report.tallies"
local terms = require "foschia.plugins.terms"

-- A part's figures, by name, before they are drawn.
local function figures_of(folder, part)
  local page, by_name = pages.new(), {}
  require("foschia.report.parts." .. part)(folders.open(folder), page, { topics = {} })
  for _, figure in ipairs(page.figures) do
    by_name[figure.name] = figure
  end
  return by_name
end

local function keys_of(panel)
  return query.column(lists.filter(panel.traces, function(trace) return trace.key end), "key")
end

describe("a sweep beside another model", function()
  local folder = reports.study(support.file("cohort.csv", support.table_text { gap = 1 }), [[
    models = { tree = fos.pipeline { fos.learner.tree() },
      each = fos.sweep { grid = { penalty = { 0.1, 1, 10, 100 }, keep = { 1, 2 } },
        model = function(point)
          return fos.pipeline { fos.selector.mrmr { keep = point.keep },
            fos.learner.logistic { penalty = point.penalty } }
        end } },]])
  local errors, run = figures_of(folder, "classes.errors"), folders.open(folder)

  local function estimate(model, metric)
    return run:rows("estimates", { model = model, solution = "chosen", metric = metric })[1]
  end

  it("is drawn against that model and the baseline", function()
    local panel = figures_of(folder, "training").sweep.panels[1]
    assert.same({ "tree", "(majority guess)", "keep=1", "keep=2" }, keys_of(panel))
    assert.equal(estimate("tree", "test_accuracy").mean,
      query.where(panel.traces, "key", "tree")[1].rows[1][2])
    assert.equal(estimate("each keep=2 penalty=10", "test_accuracy").mean,
      query.where(panel.traces, "key", "keep=2")[1].rows[3][2])
    assert.same({ "0.1", "1", "10", "100" }, query.column(panel.x.tics, "text"))
  end)

  it("has each ROC curve once, on shared axes", function()
    local first, second = table.unpack(errors.roc.panels)
    assert.same({ first.x, first.y }, { second.x, second.y })
    assert.same(run:models(), lists.join(keys_of(first), keys_of(second)))
  end)

  it("counts every case under its calibration", function()
    local panel = errors.calibration.panels[1]
    local counts = lists.map(query.where(panel.labels, "small", true), function(label)
      return tonumber(label.text)
    end)
    assert.equal(#keys_of(panel) * run.datasets[1].rows, lists.sum(counts))
  end)

  it("gets from its curves the interval that the exact jackknife gives the AUC", function()
    local model = "each keep=2 penalty=1"
    local tally = tallies.of(run:sheet "predictions", run.datasets[1].classes, { model },
      run:patients_by_id())[1]
    local class, exact = tally.classes[1], estimate(model, "auc")
    local _, area = class.curve:intervals({ tested = tally.tested, repeats = 1 }, class.patients)
    assert.near(exact.mean, area.mean, 1e-9)
    assert.near(exact.mean - exact.low, area.mean - area.low, 0.15 * (exact.mean - exact.low))
  end)

  it("is told once in the methods", function()
    local text = reports.page_of(folder):match '<div class="prose">(.-)</div>'
    support.contains(text, "a sweep of 8 models, over keep (1, 2) and penalty (0.1, 1, 10, 100)")
    assert.equal(1, select(2, text:gsub("logistic regression with", "")))
  end)
end)

describe("the band of an ROC curve", function()
  local PATIENTS, AT_A_FIFTH = 120, lists.positions(curves.BOUNDED)[20]

  -- Unit normals a unit apart. Each patient's slices have the same score.
  local function bound(seed, slices)
    math.randomseed(seed)
    local fit = { scores = {}, is_own = {}, place = {}, patients = PATIENTS, fold = 1 }
    for patient = 1, PATIENTS do
      local score = support.normal() + patient % 2
      for _ = 1, slices do
        local at = #fit.scores + 1
        fit.scores[at], fit.is_own[at], fit.place[at] = score, patient % 2 == 1, patient
      end
    end
    local curve = curves.new(1)
    curve:add(fit)
    local design = { tested = { lists.range(PATIENTS) }, repeats = 1 }
    return curve:intervals(design, PATIENTS // 2)[AT_A_FIFTH]
  end

  it("holds the true sensitivity about 95 times in 100", function()
    local truth = 0.5629 -- the normal distribution at 1 - 0.8416
    local held = #lists.filter(lists.range(100), function(seed)
      local own = bound(seed, 1)
      return own.low < truth and truth < own.high
    end)
    assert.is_true(held >= 88 and held < 100, held)
  end)

  it("does not shrink with more slices of the same patients", function()
    local function width(slices)
      return lists.sum(lists.map(lists.range(10), function(seed)
        local own = bound(seed, slices)
        return own.high - own.low
      end))
    end
    assert.near(1, width(8) / width(1), 0.15)
  end)
end)

describe("many series", function()
  it("differ without colour, and in a panel by their marks alone", function()
    local all = lists.map(lists.range(30), function(at) return (charts.series(at, {}, {})) end)
    assert.equal(30, #lists.distinct(lists.map(all, function(line)
      return line.shape .. " " .. tostring(line.dash)
    end)))
    local panels = charts.dealt(all, "t", function(own) return { traces = own } end)
    for _, panel in ipairs(panels) do
      assert.same({ 6, 6 }, { #panel.traces, #query.values(panel.traces, "shape") })
    end
  end)

  it("keep the middle of a long name, where they may differ", function()
    local name = "WIDE_NAME_WITH_A_DIFFERENCE_IN_THE_MIDDLE_é_AND_THE_SAME_END"
    local lines = script.wrapped(name, 280, "0.123")
    assert.equal(name, table.concat(lines))
    for _, line in ipairs(lines) do
      assert.is_true(script.length_of(line) <= 280)
    end
  end)
end)

it("draws a general type-2 term with the footprint of the interval set", function()
  local function bounds(name)
    return terms.trace(assert(native.resolve("set", name)), { 1, 2, 3, 0, 2, 4 }, -1, 5, 24)
  end
  local general, interval = bounds "general", bounds "interval"
  assert.equal(2 + 2 * 4, #general)
  for bound = 1, 2 do
    for step, height in ipairs(interval[bound]) do
      assert.near(height, general[bound][step], 1e-6)
    end
  end
end)
