local csv = require "foschia.base.csv"
local files = require "foschia.base.files"
local findings = require "foschia.report.findings"
local folders = require "foschia.report.folder"
local fronts = require "foschia.report.parts.fronts"
local gnuplot = require "foschia.report.gnuplot"
local html = require "foschia.base.html"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plain_data = require "foschia.base.plain"
local reports = require "reports"
local studies = require "studies"
local summary = require "foschia.report.summary"
local support = require "support"
local tallies = require "foschia.report.tallies"
local verdicts = require "foschia.report.verdicts"

local contains, study, page_of = support.contains, reports.study, reports.page_of

local function lacks(text, ...)
  for _, part in ipairs { ... } do
    assert(not text:find(part, 1, true), ("%q is there"):format(part))
  end
end

local function sections(page)
  local titles = {}
  for title in page:gmatch "<h2>(.-)</h2>" do
    titles[#titles + 1] = title
  end
  return titles
end

local function answer(page)
  return page:match "<h1>(.-)</h1>"
end

local function saved(folder, name)
  return (support.rows(("%s/tables/%s.csv"):format(folder, name)))
end

local function with_gnuplot(name, test)
  (gnuplot.find() and it or pending)(name, test)
end

local TWO_MODELS = [[
  trials = 2, noise = { 0.5 },
  models = {
    rules = fos.pipeline { fos.learner.rcs { sets = fos.set.interval(),
      search = fos.moea.paes { evaluations = 400 } } },
    guess = fos.pipeline { fos.learner.majority() },
  },]]
local ONE_MODEL = "models = { linear = fos.pipeline { fos.learner.logistic() } },"

local data = support.file("cohort.csv", support.table_text {})
local anonymous =
  support.file("anonymous.csv", (support.table_text {}:gsub("[^\n,]*,([^\n]*\n)", "%1")))

describe("a study's report", function()
  local folder = study(data, TWO_MODELS)
  local page = page_of(folder)

  it("opens with the answer, in the run's own numbers", function()
    local row = support.where(support.rows(folder .. "/comparison.csv"),
      { solution = "chosen", metric = "test_accuracy" })[1]
    contains(answer(page), "rules is more accurate than guess", ("%.1f points (95%% interval %.1f "
      .. "to %.1f)"):format(-100 * row.difference, -100 * row.high, -100 * row.low))
    contains(page:match "<header>.-</header>", "For research, not for diagnosis")
    lacks(page, "Synthetic", "unknown", "leak", "<script", "://", "nan", "nil")
  end)

  with_gnuplot("has the parts that its run has, and no others", function()
    assert.same({ "Scores", "Differences", "Perturbations", "Accuracy against size", "Rules",
      "Terms", "Models in words", "Errors and calibration", "Stability", "Cases", "Methods",
      "References" }, sections(page))
    contains(page, "before tuning", "footprint of uncertainty", "CLEAR", "TRIPOD+AI", "Antonelli")
    local plain = page_of(study(data, ONE_MODEL))
    assert.same({ "Scores", "Models in words", "Errors and calibration", "Cases", "Methods",
      "References" }, sections(plain))
    lacks(plain, "Antonelli", "radiomic features", "First")
  end)

  with_gnuplot("saves every figure and table that it names", function()
    local count = 0
    for path, first, second in page:gmatch '"file">([%w/-]+)%.(%a+), %.(%a+)<' do
      local start = { svg = "<?xml", pdf = "%PDF", tex = "% Needs", csv = "" }
      for _, kind in ipairs { first, second } do
        local text = support.read(("%s/%s.%s"):format(folder, path, kind))
        assert.equal(start[kind], text:sub(1, #start[kind]))
        count = count + 1
      end
    end
    local figures = files.list(folder .. "/figures", "%.[sp]..$")
    assert.equal(count, #figures + #files.list(folder .. "/tables", ""))
    assert.is_false(support.exists(folder .. "/figures.partial"))
  end)

  it("counts what predictions.csv holds, and finds the kernel's AUC", function()
    local own = { model = "rules", solution = "chosen" }
    local predicted = support.where(support.rows(folder .. "/predictions.csv"), own)
    for _, row in ipairs(saved(folder, "confusion-rules")) do
      for _, class in ipairs { "ill", "well" } do
        assert.equal(#support.where(predicted, { class = row["True class"], predicted = class }),
          row[class])
      end
    end
    assert.near(support.mean(support.where(support.rows(folder .. "/results.csv"), own), "auc"),
      support.mean(support.where(saved(folder, "classes"), { Model = "rules" }), "AUC"), 1e-9)
  end)

  it("says how many fits use each feature", function()
    local using = 0
    for _, path in ipairs(files.list(folder .. "/models", "^rules")) do
      using = using + (support.read(path):find '"name": "mark"' and 1 or 0)
    end
    local row = support.where(saved(folder, "features"), { Feature = "mark" })[1]
    assert.near(using / 10, row and row.Fits or 0, 1e-12)
    assert.equal(1, support.where(saved(folder, "features"), { Feature = "x" })[1].Fits)
  end)

  it("is made again, the same, in another folder", function()
    local out = support.path "again"
    local printed = support.succeeds { "report", folder, "--out", out, "--no-cache" }.out
    assert.equal(out .. "/report.html\n", printed)
    assert.equal(page, page_of(out))
  end)
end)

describe("the fronts of several models", function()
  local SEARCHES = [[models = {
    guess = fos.pipeline { fos.learner.majority() },
    moead = fos.pipeline { fos.learner.rcs { search = fos.moea.moead { evaluations = 400 } } },
    spea2 = fos.pipeline { fos.learner.rcs { search = fos.moea.spea2 { evaluations = 400 } } },
  },]]
  local folder = study(data, SEARCHES)

  local function panels_of(run)
    local drawn
    local function ignore() end
    fronts(run, { section = ignore, say = ignore, table = ignore,
      figure = function(_, figure) drawn = figure end })
    return drawn.panels
  end

  local function keyed(panel, key)
    return support.where(panel.traces, { key = key })[1]
  end

  it("share their axes, each with its marks, and its test means within the scores' intervals",
    function()
    local training, test = table.unpack(panels_of(folders.open(folder)))
    assert.same({ training.x, training.y }, { test.x, test.y })
    local moead, spea2 = keyed(test, "moead"), keyed(test, "spea2")
    assert.is_true(moead.colour ~= spea2.colour and moead.shape ~= spea2.shape)
    assert.is_nil(keyed(test, "guess"))
    local whiskers = support.where(test.traces, { colour = spea2.colour })[1].rows
    for index, solution in ipairs { "first", "median", "last" } do
      local own = { model = "spea2", solution = solution }
      local rows = support.where(support.rows(folder .. "/results.csv"), own)
      assert.near(support.mean(rows, "conditions"), spea2.rows[index][1], 1e-9)
      assert.near(support.mean(rows, "test_accuracy"), spea2.rows[index][2], 1e-9)
      own.metric = "test_accuracy"
      local score = support.where(support.rows(folder .. "/estimates.csv"), own)[1]
      assert.same({ score.low, score.high },
        { whiskers[3 * index - 2][2], whiskers[3 * index - 1][2] })
    end
    contains(test.summary, "fronts of moead. First", "fronts of spea2. First")
    contains(page_of(folder), "Tchebycheff", "Zhang Q, Li H", "Zitzler E")
  end)

  it("are each the mean of the fits' best within a size", function()
    local edited = study(data, SEARCHES)
    local name = folders.open(edited):subjects()[1].dataset
    local lines = lists.map({ "1,0.9,8", "1,0.7,4", "1,0.5,2", "2,1,6", "2,0.6,3" },
      function(point) return ("%s,moead,1,%s\n"):format(name, point) end)
    support.write(edited .. "/fronts.csv",
      "dataset,model,fold,trial,train_accuracy,conditions\n" .. table.concat(lines))
    local panel = panels_of(folders.open(edited))[1]
    local line = support.where(panel.traces, { colour = keyed(panel, "moead").colour })[1]
    assert.same({ "8 0.95", "8 0.85", "6 0.85", "6 0.65", "4 0.65", "4 0.55", "3 0.55" },
      lists.map(line.rows, function(row) return ("%g %.2f"):format(row[1], row[2]) end))
  end)

  it("have a panel for each data set, and one model alone shows each fit", function()
    local text = support.read(data)
    local both = support.tree("tables", { ["one.csv"] = text, ["two.csv"] = text })
    local panels = panels_of(folders.open(study(both, SEARCHES)))
    assert.same({ "Training: one", "Test: one", "Training: two", "Test: two" },
      lists.map(panels, function(panel) return panel.title end))
    assert.equal(keyed(panels[1], "spea2").colour, keyed(panels[3], "spea2").colour)
    local alone = panels_of(folders.open(study(data, TWO_MODELS)))
    assert.is_table(keyed(alone[1], "each fit's training front"))
  end)
end)

describe("findings", function()
  local folder = study(data, TWO_MODELS)
  local text = support.read(folder .. "/summary.txt")

  it("are the same from the folder alone as from the study's memory", function()
    local outlines, audited = support.path "outlines", support.path "audit"
    support.succeeds { "segment", support.images(4, 2), "--out", outlines }
    support.succeeds { "audit", support.images(10, 1), "--out", audited }
    local tuned = study(data, [[coverage = 0.9, test = fos.dataset(]]
      .. ("%q"):format(support.file("b.csv", (support.table_text { seed = 2 }:gsub("\np", "\nq"))))
      .. [[), model = fos.tune { folds = 2, models = { a = fos.pipeline { fos.learner.logistic() },
        b = fos.pipeline { fos.learner.majority() } } },]], "fit")
    for _, path in ipairs { folder, tuned, outlines, audited } do
      assert.equal(support.read(path .. "/summary.txt"),
        summary.of(findings.of(folders.open(path))))
    end
  end)

  it("are plain data, and answer alike in the summary and on the page", function()
    local found = findings.of(folders.open(folder))
    assert.equal(text, summary.of(plain_data.decode(plain_data.encode(found))))
    contains(text, "\n\n" .. answer(page_of(folder)) .. "\n")
  end)

  it("give each class the recall that predictions.csv holds", function()
    local own, recalls = { model = "rules", solution = "last", class = "ill" }, {}
    for fit = 0, 9 do
      own.fold, own.trial = fit // 2 + 1, fit % 2 + 1
      local cases = support.where(support.rows(folder .. "/predictions.csv"), own)
      recalls[fit + 1] = { recall = #support.where(cases, { predicted = "ill" }) / #cases }
    end
    local lines = saved(folder, "performance")
    local first = lists.positions(lines)[support.where(lines, { Model = "rules Last" })[1]]
    assert.same({ "Test", "ill" }, { lines[first + 2].Rows, lines[first + 2].Class })
    assert.near(support.mean(recalls, "recall"), lines[first + 2].Recall, 1e-12)
  end)
end)

describe("a folder of an earlier release", function()
  -- Its files must stay as they are.
  local function report_of(name)
    local folder = reports.released(name)
    local before = studies.contents(folder, true)
    support.succeeds { "report", folder }
    for file, bytes in pairs(before) do
      assert.equal(bytes, support.read(folder .. "/" .. file))
    end
    lacks(page_of(folder), "nil", "nan")
    return page_of(folder), folder
  end

  for _, release in ipairs { "0.1.0", "0.2.0" } do
    it("gets the whole report of a fit by " .. release, function()
      local page, folder = report_of(release .. "/fit")
      local own = support.where(support.rows(folder .. "/estimates.csv"),
        { solution = "chosen", metric = "test_accuracy" })[1]
      contains(answer(page), "rules, the model classifies", ("%.1f%%"):format(100 * own.mean))
      contains(page, "<b>Note.</b> An illustration only.</p>", "Patients unknown",
        "20 cases, patients unknown, 2 classes; 2 folds by row", "as fitted on all rows",
        "<h2>Accuracy against size", "<h2>Errors and", "<h2>Cases", "Foschia " .. release)
      lacks(page, "lagged")
      assert.equal(release == "0.2.0", page:find "The external test set is new" ~= nil)
    end)

    it("gets that of a hold-out by " .. release, function()
      local page = report_of(release .. "/compare")
      contains(page, "tested on the 6 in", "<h2>Differences", "<b>forest.</b>")
      contains(answer(page), "forest", "guess")
    end)

    it("gets that of an audit by " .. release .. ", and names no file", function()
      local page, folder = report_of(release .. "/audit")
      contains(answer(page), "In the 31 images of heads", "a leak and 2 shortcuts")
      contains(page, "Patients unknown", "1 of 1 test images", "as not images", "scores 0.452")
      lacks(page, "Smith", "Jones")
      local size = saved(folder, "shortcuts")[1]
      assert.same({ "image size", 1, "SHORTCUT" }, { size.Clue, size.Accuracy, size.Verdict })
      assert.near(0.411, size["Gain low"], 0.0005)
    end)
  end

  it("gets those of segmentations by 0.2.0, whose comparison pooled its Dice", function()
    contains((report_of "0.2.0/segment"), "0 of 8 cases outlined", "where there is a lesion: 0.000")
    local page, folder = report_of "0.2.0/compare"
    contains(page, "Segmenter two.", "For the pooled Dice")
    assert.near(0.839, saved(folder, "dice")[1]["Pooled Dice"], 0.0005)
  end)
end)

describe("the top of a report", function()
  it("puts a leak before the answer", function()
    local count = 0
    local leaky = support.table_text {}:gsub("\n", function()
      count = count + 1
      return count == 1 and ",fold\n" or (",%d\n"):format(count % 3 + 1)
    end)
    local page = page_of(study(support.file("leaky.csv", leaky),
      "split = fos.split.given { allow_leak = true }," .. ONE_MODEL))
    contains(page:match "<header>(.-)<h1>", "The split leaks", "40 patients on both sides")
  end)

  it("has a note and unknown patients", function()
    local folder = study(anonymous, 'note = "An illustration only.",' .. ONE_MODEL)
    contains(page_of(folder):match "<header>.-</header>", "Patients unknown",
      "An illustration only.")
  end)
end)

describe("an external test", function()
  it("stands beside the scores, with sets and sites", function()
    local count = 0
    local other = support.table_text { seed = 2 }:gsub("\np", "\nq"):gsub("\n", function()
      count = count + 1
      return count == 1 and ",site\n" or count <= 61 and ",north\n" or ",south\n"
    end)
    local folder = study(data, ([[coverage = 0.9, test = fos.dataset(%q),
      model = fos.pipeline { fos.learner.logistic() },]]):format(support.file("other.csv", other)),
      "fit")
    local scored = support.where(support.rows(folder .. "/test/estimates.csv"),
      { solution = "chosen", metric = "test_accuracy" })[1]
    assert.equal(scored.mean, saved(folder, "scores-external-by-case")[1].logistic)
    contains(page_of(folder), "The external test set is other", "Set coverage", "Angelopoulos",
      "with no match: patients")
    lacks(page_of(folder), "Are the test patients new?")
    lacks(page_of(folder .. "/test"), "inner folds")
    assert.same({ "north", 60, 20 }, lists.map({ "Site", "Cases", "Patients" },
      function(column) return saved(folder .. "/test", "sites")[1][column] end))
  end)
end)

describe("the rules", function()
  it("have the mean firing and confidence that counting gives", function()
    local lines = { "side,class" }
    for row = 1, 40 do -- 10 on the left, of which 8 are a; on the right, 6 of 30
      lines[#lines + 1] =
        (row <= 10 and "left," or "right,") .. ((row <= 8 or row > 34) and "a" or "b")
    end
    local folder = study(support.file("sides.csv", table.concat(lines, "\n")), [[
      model = fos.pipeline { fos.learner.written { variables = { side = { "left", "right" } },
        rules = { { when = { side = "left" }, class = "a" },
          { when = { side = "right" }, class = "b" } } } },]], "fit")
    local rules = saved(folder, "rules-written")
    assert.same({ "side is left", "a" }, { rules[1].If, rules[1].Then })
    for index, expected in ipairs { { 0.25, 0.8 }, { 0.75, 0.8 } } do
      assert.near(expected[1], rules[index]["Mean firing"], 1e-6)
      assert.near(expected[2], rules[index].Confidence, 1e-6)
    end
    contains(page_of(folder), "as fitted on all rows", "written in the recipe, not learnt")

    local scored = support.path "scored"
    support.succeeds { "evaluate", folder, support.file("new.csv", "side,class\nleft,a\nright,b\n"),
      "--out", scored }
    assert.same(rules, saved(scored, "rules-written"))
    contains(page_of(scored), "as it was saved", "It is right in 2 of all 2 cases")
  end)

  it("are drawn by their own set, in any unit", function()
    local set = assert(native.resolve("set", "interval"))
    local planes = native.trace_term(set,
      { 1e9 + 1, 1e9 + 2, math.huge, 1e9, 1e9 + 2, math.huge }, 1e9, 1e9 + 4, 4)
    assert.same({ { 0, 0, 1, 1, 1 }, { 0, 0.5, 1, 1, 1 } }, planes)
    assert.has_error(function() native.trace_term(set, { 0, 1, 2 }, 0, 1, 4) end)
  end)
end)

describe("an ROC curve", function()
  it("runs straight through ties, and uncovered cases stay out of calibration", function()
    local lines = { "model,fold,trial,solution,id,class,predicted,score_a,score_b" }
    for _, case in ipairs { "a,a,0.9,0.1", "a,a,0.5,0.5", "b,a,0.5,0.5", "b,(uncovered),0,0" } do
      lines[#lines + 1] = "m,1,1,chosen,," .. case
    end
    lines[#lines + 1] = "m,1,1,last,,a,b,0,1"
    local sheet = native.read_sheet(support.file("predictions.csv", table.concat(lines, "\n")))
    local a, b = table.unpack(tallies.of(sheet, { "a", "b" }, { "m" })[1].classes)
    assert.same({ { 2, 0, 0 }, { 1, 0, 1 } }, { a.predicted, b.predicted })
    assert.same({ 0.875, 0.5, 0.75, 1 },
      { a.curve.area, a.curve.sums[0], a.curve.sums[25], a.curve.sums[50] })
    assert.same({ 0, 2, 1, 1 },
      { a.bins[1].count, a.bins[6].count, a.bins[6].score, a.bins[6].right })
  end)
end)

describe("many data sets", function()
  with_gnuplot("get ranks, and a bar between the models that do not differ", function()
    local contents = {}
    for seed = 1, 8 do
      contents[("set%d.csv"):format(seed)] = support.table_text { seed = seed, patients = 20 }
    end
    local folder = study(support.tree("tables", contents), [[models = {
      linear = fos.pipeline { fos.learner.logistic() },
      twin = fos.pipeline { fos.learner.logistic() },
      guess = fos.pipeline { fos.learner.majority() } },]])
    local page = page_of(folder)
    contains(answer(page), "Over 8 data sets, linear shares the best rank",
      "ahead of guess, but with no detectable difference from twin")
    contains(page, "linear 1.50, twin 1.50, guess 3.00", "twin ranks higher", "Demšar")
    local bars = support.read(folder .. "/figures/critical-difference.svg")
    assert.equal(1, select(2, bars:gsub("stroke='rgb%( 11, 106, 162%)'", "")))
  end)
end)

describe("close models over many data sets", function()
  it("are not called ahead of one that Wilcoxon's test favours", function()
    assert.equal("behind b by Wilcoxon's test", verdicts.standing({ { model = "a" },
      { model = "b" } }, { { first = "a", second = "b", p_holm = 0.01, leader = "b" } }))
  end)

  it("are ranked beside published scores, in the summary and on the page", function()
    local contents, published = {}, "dataset,paper\n"
    for seed = 1, 6 do
      contents[seed .. ".csv"] = support.table_text { seed = seed, patients = 20, gap = 1 }
      published = ("%s%d,0.99\n"):format(published, seed)
    end
    local folder = study(support.tree("tables", contents),
      ("published = %q, "):format(support.file("published.csv", published)) .. ONE_MODEL)
    for _, text in ipairs { support.read(folder .. "/summary.txt"), page_of(folder) } do
      contains(text, "paper ranks best", "paper ranks higher", "0.990", "copied from elsewhere")
    end
  end)

  it("have no winner", function()
    local folder = study(support.tree("tables",
      { ["a.csv"] = support.table_text {}, ["b.csv"] = support.table_text { seed = 2 } }),
      [[models = { one = fos.pipeline { fos.learner.logistic() },
        two = fos.pipeline { fos.learner.logistic() } },]])
    contains(answer(page_of(folder)), "there is no detectable difference in accuracy between")
  end)
end)

describe("a large sweep", function()
  with_gnuplot("warns of its best score, and details the tuned model before its points", function()
    local folder = study(data, [[
      models = (function()
        local grid = { penalty = { 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13 } }
        local points = fos.sweep { grid = grid, model = function(point)
          return fos.pipeline { fos.learner.logistic { penalty = point.penalty } }
        end }
        return { each = points, tuned = fos.tune { models = points, folds = 2 } }
      end)(),]])
    local page = page_of(folder)
    contains(page:match "<header>.-</header>", "test rows picked it", "Of 14 models, 12")
    contains(page, "Test accuracy against penalty", "<b>tuned.</b>", "first of 13 candidates")
    assert.equal(14 + 1, #saved(folder, "scores")) -- with the majority guess
    assert.near(1 / 13, support.mean(saved(folder, "tuning"), "Chosen"), 1e-12)
  end)
end)

describe("a network", function()
  with_gnuplot("gets its learning curves", function()
    local folder = study(support.images(10, 1), [[split = fos.split.by_patient { folds = 2 },
      models = { net = fos.pipeline { fos.extractor.picture { size = 8 }, fos.learner.network {
        network = fos.network.new { size = 8, fos.layer.dense() }, epochs = 3, validation = 0.3,
      } } },]])
    contains(page_of(folder), "loss of net by epoch, for 2 fits", "<text>validation</text>",
      "from random weights by Adam", "(1 convolutional or dense layer)", "with no augmentation")
  end)
end)

describe("the methods", function()
  local function methods(folder)
    return page_of(folder):match "<h2>Methods</h2>.*"
  end

  it("tell ComBat's covariates, and that an unseen site saw its test rows", function()
    local count = 0
    local sited = support.table_text {}:gsub("\n", function()
      count = count + 1
      return count == 1 and ",site,age\n"
        or (",s%d,%d\n"):format((count - 2) // 42, 20 + count * 7 % 31)
    end)
    local text = methods(study(support.file("sited.csv", sited), [[split = fos.split.by_site(),
      models = { m = fos.pipeline { fos.transformer.combat { covariates = "age", adapt = true },
        fos.learner.logistic() } },]]))
    contains(text, "keeping the effect of age", "alone, but for the adjustment of an unseen site")
    lacks(text, "no covariates")
  end)

  it("lend a model no stage that it lacks or skipped, and the data no patients", function()
    local text = methods(study(anonymous, [[models = {
      a = fos.pipeline { fos.extractor.radiomics(), fos.selector.tree { keep = 1 },
        fos.learner.forest { trees = 3 } },
      b = fos.pipeline { fos.selector.tree { keep = 1 }, fos.learner.logistic() },
      c = fos.pipeline { fos.selector.tree { keep = 2 }, fos.learner.logistic() } },]]))
    contains(text, "<b>b.</b> The features were as for a. Then logistic",
      "<b>c.</b> The stages were as for b, but with keep = 2.",
      "bootstrap samples of the cases")
    lacks(text, "extractor.radiomics")
  end)

  it("count the patients who get no answer of their own", function()
    local mixed = support.table_text {}:gsub(",ill\n", ",well\n", 1)
    contains(methods(study(support.file("mixed.csv", mixed), ONE_MODEL)),
      "That leaves out 1 of 40 patients, whose cases differ in class.")
  end)

  it("name the radiomics settings that act, and no default", function()
    local folder = study(data, ONE_MODEL)
    reports.edit_record(folder, function(record)
      record.datasets[1].has_images = true
      table.insert(record.models.linear.stages, 1, (native.resolve("extractor", {
        plugin = "radiomics", params = {
          images = { "log" }, sigma = { 2 }, bin_count = 16, bin_width = 25, shift = 0 } })))
    end)
    support.succeeds { "report", folder }
    contains(methods(folder), "σ = 2 mm", "put in 16 bins (shift = 0).")
  end)

  it("say how a cohort was read", function()
    local folder = study(data, ONE_MODEL)
    reports.edit_record(folder, function(record)
      record.datasets[1].has_images, record.datasets[1].reading = true, { dimensions = 3,
        sequences = { { name = "t1" }, { name = "flair" } }, columns = { "age" },
        regions = { { name = "core", labels = { 1, 4 } } } }
    end)
    support.succeeds { "report", folder }
    contains(methods(folder), "a volume", "sequences t1 and flair", "core (1, 4)", "included age")
  end)
end)

describe("a knowledge base's grades", function()
  it("are shown with their bounds, apart from the facts", function()
    local folder = study(data, ONE_MODEL)
    support.write(folder .. "/grades.csv",
      "id,patient,class,grade,low_signal,age,low_II,high_II,low_III,high_III,rules_fired\n"
      .. "1,<p1>,II,II,3,40,0.5,1,0,0.25,R1\n2,p2,III,II,3,50,0.2,0.4,0.1,0.2,R1 R2\n")
    support.succeeds { "report", folder }
    contains(page_of(folder), "grades (II, III)", "gives 1 of 2 cases")
    lacks(page_of(folder), "p1&gt;", ">p2<")
    local first = saved(folder, "grades")[1]
    assert.same({ 0.75, 0.5, 1, 0.125 }, { first.II, first["II low"], first["II high"], first.III })
  end)
end)

describe("a stranger's plugin", function()
  it("is described by its summary, though it is not installed", function()
    local folder = study(data, ONE_MODEL)
    reports.edit_record(folder, function(record)
      record.models.linear.stages =
        { { kind = "learner", plugin = "oracle", params = { depth = 3 } } }
      record.plugins["learner.oracle"] = { summary = "Asks {depth} <oracles>" }
    end)
    support.succeeds { "report", folder }
    contains(page_of(folder),
      "fitted by the learner oracle (“Asks {depth} &lt;oracles&gt;”; depth = 3)")
  end)
end)

describe("users' text", function()
  local folder, names = reports.awkward_study()

  it("stays text in the page", function()
    local page = page_of(folder)
    lacks(page, "<script", "<img", '"onload')
    contains(page, "&lt;script&gt;alert(1)&lt;/script&gt;", "a\\&#39;@x `touch ran`")
  end)

  with_gnuplot("stays text in gnuplot", function()
    files.walk(files.folder_of(folder), function(path) lacks(path, "/ran") end)
    local script = support.read(folder .. "/figures/figures.gp"):gsub("^#[^\n]*", "")
    lacks(script, "`", "@")
    contains(support.read(folder .. "/figures/roc.svg"), "=1+1 50%_{a}^b", "a\\'@x `touch ran`",
      '&lt;img src="x">&amp;\u{2060}#x', "two lines \\n")
  end)

  it("reads back from CSV, where no spreadsheet would run it", function()
    local rows = saved(folder, "classes")
    local read = lists.distinct(lists.map(rows, function(row) return csv.unguard(row.Class) end))
    assert.same(names.classes, read)
    assert.equal(2, #support.where(rows, { Class = "'=1+1 50%_{a}^b" }))
  end)

  it("stays text in LaTeX", function()
    for _, path in ipairs(files.list(folder .. "/tables", "%.tex$")) do
      local rest = support.read(path):gsub("^[^\n]*\n", ""):gsub("%$\\pm%$", ""):gsub("%$%-%$", "")
        :gsub(" & ", ""):gsub("%% if too many.-\n", ""):gsub(">{\\ragged", ""):gsub("~\\ref", "")
        :gsub("\\[%%_#&${}]", "")
      assert.is_nil(rest:match "[%%_#&$^~<>`\"]", path)
    end
  end)
end)

describe("gnuplot", function()
  local function path_with(body)
    local path = support.file("gnuplot", "#!/bin/sh\n" .. body)
    assert(os.execute(("chmod +x '%s'"):format(path)))
    return ('PATH="%s:$PATH"'):format(files.folder_of(path)), files.folder_of(path)
  end

  it("may be missing, and the page then names its package", function()
    local folder = study(data, TWO_MODELS, "compare", "PATH=/nowhere")
    contains(page_of(folder), "gnuplot-nox", "<table", "more accurate")
    lacks(page_of(folder), "<svg", "Figure 1")
    assert.is_false(support.exists(folder .. "/figures"))
  end)

  it("may fail, and the page then says why", function()
    local folder = study(data, ONE_MODEL, "compare", (path_with "echo 'no cairo' >&2; exit 1"))
    contains(page_of(folder), "could not draw the figures: no cairo")
  end)

  with_gnuplot("runs once for a study", function()
    local before, bin = path_with 'echo >>"${0%/*}/calls"; PATH=${PATH#*:} exec gnuplot "$@"'
    study(data, TWO_MODELS, "compare", before)
    assert.equal("\n", support.read(bin .. "/calls"))
  end)
end)

describe("other folders", function()
  local images = support.images(6, 2)

  it("embed a picture as RFC 4648 has it", function()
    local known = { f = "Zg==", fo = "Zm8=", foobar = "Zm9vYmFy", ["\251\255\n"] = "+/8K" }
    for text, digits in pairs(known) do
      assert.equal("data:image/png;base64," .. digits, html.embedded_png(text).source)
    end
  end)

  it("of a segmentation show overlays from the worst to the best, also within a study", function()
    local folder = study(data, ONE_MODEL)
    local outlines = folder .. "/segmentation"
    support.succeeds { "segment", images, "--out", outlines }
    local page, previous = page_of(outlines), -1
    contains(answer(page), "Mean Dice")
    lacks(page, "Not all was segmented")
    reports.edit_record(outlines, function(record) record.datasets[1].rows = 15 end)
    support.succeeds { "report", outlines }
    contains(page_of(outlines):match "<header>(.-)<h1>", "3 of 15 cases failed")
    contains(page, html.embedded_png(support.read(outlines .. "/overlays/s2-1.png")).source)
    for dice in page:gmatch "<b>Dice ([%d.]+)</b>" do
      assert.is_true(tonumber(dice) >= previous)
      previous = tonumber(dice)
    end
    reports.edit_record(outlines, function(record) record.shown = "one" end)
    support.write(outlines .. "/estimates.csv", "dataset,model,solution,metric,mean,low,high\n"
      .. "d,one,chosen,dice_pooled,0.8,0.7,0.9\nd,two,chosen,dice_pooled,0.6,0.5,0.7\n")
    support.write(outlines .. "/comparison.csv", "first,second,solution,metric,difference,low,"
      .. "high,p\none,two,chosen,dice_pooled,0.2,0.1,0.3,0.01\n")
    support.succeeds { "report", folder }
    contains(answer(page_of(folder)), "held-out cases")
    contains(page_of(folder), "(0.700 to 0.900)", "one is higher", "data:image/png")
  end)

  it("of an audit lead with what leaks", function()
    local contents = support.add_heads({}, "Training/a", 1, 3)
    support.add_heads(contents, "Training/b", 4, 3)
    support.add_heads(contents, "Testing/a", 3, 1)
    local folder = support.path "audit"
    support.succeeds { "audit", support.tree("heads", contents), "--out", folder }
    contains(answer(page_of(folder)), "7 images", "a leak")
    contains(page_of(folder), "Patients unknown", "1 of 1 test images")
    assert(os.remove(folder .. "/audit.json"))
    support.refuses({ "report", folder }, "holds no results")
  end)

  it("of a segmentation list what was outlined, as data for other commands", function()
    local folder, cohort = support.path "outlines", support.images(6, 1)
    support.write(cohort .. "/s3-1.png", support.png(32, 32, function() return 9 end))
    local row = 0
    local boxed = support.read(cohort .. "/index.csv"):gsub("\n", function()
      row = row + 1
      return row == 1 and ",x0,y0,x1,y1\n" or row == 4 and ",,,,\n" or ",10,10,20,20\n"
    end)
    support.succeeds { "segment", support.write(cohort .. "/boxes.csv", boxed), "--out", folder }
    local outlined = lists.filter(support.rows(folder .. "/segmentation.csv"), function(case)
      return case.area > 0
    end)
    assert.equal(5, #outlined)
    local rows, header = support.rows(folder .. "/index.csv")
    assert.same({ "id", "patient", "class", "image", "mask" }, header)
    assert.same({ id = "s4-1", image = cohort .. "/s4-1.png", mask = "masks/s4-1.png",
      class = "bright", patient = "p4" }, rows[3])
    contains(support.read(folder .. "/summary.txt"), "index.csv leaves out")
    local features = support.rows(support.file("features.csv",
      support.succeeds { "extract", folder .. "/index.csv" }.out))
    assert.same(lists.map(outlined, function(case) return case.area end),
      lists.map(features, function(case) return case.original_shape2D_PixelSurface end))
  end)

  it("of a segmentation keep the groups and the parts of its data in their index", function()
    local folder, cohort = support.path "outlines", support.images(3, 2)
    local lines = { "image,fold_group,part,x0,y0,x1,y1" }
    for row = 0, 5 do
      lines[row + 2] = ("s%d-%d.png,g%d,%s,%s"):format(row // 2 + 1, row % 2 + 1, row // 2,
        row < 4 and "Training" or "Testing", row == 0 and ",,," or "10,10,20,20")
    end
    support.write(cohort .. "/s1-1.png", support.png(32, 32, function() return 9 end))
    support.succeeds { "segment", support.write(cohort .. "/g.csv", table.concat(lines, "\n")),
      "--out", folder }
    local dataset = require "foschia.data.dataset"
    local cases = dataset.open(dataset.new(folder))
    assert.same({ 1, 2, 2, 3, 3 }, require("foschia.data.labels").groups(cases))
    assert.same({ "Training", "Training", "Training", "Testing", "Testing" }, cases.parts)
  end)

  it("are refused by name if they hold no finished run", function()
    support.refuses({ "report", support.path "absent" }, "absent: no such folder")
    support.refuses({ "report", images }, "holds no results")
    local folder = study(data, ONE_MODEL)
    reports.edit_record(folder, function(record) record.format_version = 2 end)
    support.refuses({ "report", folder }, "run.json has format version 2")
    support.write(folder .. "/run.json", "{")
    support.refuses({ "report", folder }, "run.json", "damaged")
    assert(os.remove(folder .. "/run.json"))
    support.refuses({ "report", folder }, "did not finish")
  end)
end)
