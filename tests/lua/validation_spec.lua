local fos = require "foschia"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local support = require "support"

local logistic = fos.pipeline { fos.extractor.radiomics(), fos.learner.logistic() }

local function fit(path, options)
  options = options or {}
  options.data, options.model = fos.dataset(path), logistic
  options.out, options.quiet = options.out or support.path "out", true
  return fos.fit(options)
end

local function evaluate(model, path, options)
  options = options or {}
  options.model, options.data = model, fos.dataset(path)
  options.out, options.quiet = support.path "out", true
  return fos.evaluate(options)
end

local function refuses(model, path, ...)
  support.raises(function() evaluate(model, path) end, ...)
end

local function file(text)
  return support.file("cases.csv", text)
end

describe("a second hospital's table", function()
  local first = support.table_text { gap = 2 }:gsub("\np", "\nMRN-")
  local second = support.table_text { gap = 2, seed = 2, patients = 50 }:gsub("\np", "\nq")
  local study = fit(file(first), { test = fos.dataset(file(second)), positive = "ill" })

  it("is scored as `predict` answers, with an interval by patient", function()
    local out = support.path "out"
    local result = support.succeeds { "evaluate", study.folder, file(second), "--out", out }
    assert.equal(out, result.folder)
    support.contains(result.summary, "150 cases of 50 patients", "no match", "sensitivity")
    local shares = lists.map(lists.range(50), function() return { right = 0 } end)
    local answers = fos.predict { model = study.model, data = fos.dataset(file(second)) }
    for row, answer in ipairs(answers) do
      local patient = (row + 2) // 3
      local is_right = (answer.predicted == "ill") == (patient % 2 == 1)
      shares[patient].right = shares[patient].right + (is_right and 1 / 3 or 0)
    end
    local mean = support.mean(shares, "right")
    for _, own in ipairs(shares) do
      own.square = (own.right - mean) ^ 2
    end
    local found = support.rows(out .. "/estimates.csv")[1]
    assert.near(mean, found.mean, 1e-12)
    -- Student's t with 49 degrees of freedom.
    assert.near(mean - 2.009575 * math.sqrt(support.mean(shares, "square") / 49), found.low, 1e-6)
    assert.equal(support.read(out .. "/estimates.csv"),
      support.read(study.test.folder .. "/estimates.csv"))
    support.contains(support.read(study.folder .. "/summary.txt"), "ANOTHER COHORT")
  end)

  it("is refused with a patient seen in training, however spelt, before any fit", function()
    local path, out = file(second:gsub("\nq7,", "\nmrn-12,")), support.path "out"
    refuses(study.model, path, "3 of 150 cases", "patient mrn-12, line 20", "reused_ids=true")
    support.raises(function() fit(file(first), { test = fos.dataset(path), out = out }) end,
      "mrn-12")
    assert.is_false(support.exists(out))
    support.contains(support.read(evaluate(study.model, path, { reused_ids = true }).folder
      .. "/summary.txt"), "3 cases share a patient's name")
  end)

  it("is refused with a training row under another name, rounded and reordered", function()
    local x, y, mark = first:match "\nMRN%-9,([^,]*),([^,]*),([^,]*)"
    local lines = second:gsub("([^,\n]*),([^,\n]*),([^,\n]*),([^,\n]*),", "%4,%3,%2,%1,")
    local path = file(lines .. ("%s,%s,%s0000001,new,ill\n"):format(mark, y, x))
    refuses(study.model, path, "1 of 151 cases", "same features", "patient new")
    support.raises(function() evaluate(study.model, path, { reused_ids = true }) end,
      "same features")
  end)

  it("may be of a fold's own test patients, and of no others", function()
    local is_tested = {}
    for _, row in ipairs(support.rows(study.folder .. "/patient_predictions.csv")) do
      is_tested[row.patient] = row.fold == 2
    end
    local path = file(first:gsub("\n(MRN%-%d+)[^\n]*", function(name)
      return not is_tested[name] and "" or nil
    end))
    local model = study.folder .. "/models/logistic.fold-%d.trial-1.json"
    assert.equal(study.results[2].test_accuracy,
      evaluate(model:format(2), path).results[1].test_accuracy)
    refuses(model:format(1), path, "24 of 24 cases")
  end)

  it("may lack a class, but not have one that the model lacks", function()
    local only_well =
      evaluate(study.model, file(second:gsub("\n[^\n]*,ill", ""):gsub("well", "WELL")))
    assert.equal(only_well.results[1].specificity, only_well.results[1].test_accuracy)
    refuses(study.model, file(second:gsub(",ill", ",il")), "'il'", "line 2", "classes=il:ill")
  end)

  it("has the roles that the fit named, so its patients are still checked", function()
    local function renamed(text)
      return file(text:gsub("^patient", "code"):gsub(",class\n", ",grade\n") .. "")
    end
    local data = fos.dataset(renamed(first), { patient = "code", class = "grade" })
    local known = renamed(second:gsub("\nq7,", "\nMRN-12,"))
    local options = { data = data, model = logistic, out = support.path "out", quiet = true }
    local model = fos.fit(options).model
    refuses(model, known, "3 of 150 cases", "patient MRN-12")
    for _, path in ipairs { renamed(second), file(second) } do
      assert.same(study.test.patient_estimates[1].mean,
        evaluate(model, path).patient_estimates[1].mean)
    end
    assert.equal(50,
      #fos.predict { model = model, data = fos.dataset(renamed(second)), per = "patient" })
    options.out, options.test = support.path "out", fos.dataset(known)
    support.raises(function() fos.fit(options) end, "patient MRN-12")
  end)

  it("needs only the columns in a model's rules, by which training rows are still known", function()
    local model = fos.fit { data = fos.dataset(file(first)), out = support.path "out", quiet = true,
      model = fos.pipeline { fos.learner.compact { rules = 2, conditions = 2 } } }.model
    local function only_x(text)
      return file(text:gsub("[^,\n]*,([^,\n]*),[^,\n]*,[^,\n]*,", "%1,") .. "")
    end
    assert.equal(evaluate(model, file(second)).results[1].auc,
      evaluate(model, only_x(second)).results[1].auc)
    refuses(model, only_x(first), "120 of 120 cases", "same features")
    refuses(study.model, only_x(second), "no column 'y'")
  end)

  it("is scored by a model of version 1, which cannot be checked", function()
    local old = native.json_decode(support.read(study.model))
    old.format_version, old.calibration, old.positive = 1, nil, nil
    local model = support.file("model.json", native.json_encode(old))
    support.contains(support.read(evaluate(model, file(first)).folder .. "/summary.txt"),
      "could not check")
    support.refuses({ "predict", model, file(first), "coverage=0.9" }, "not calibrated")
  end)
end)

describe("a column of words", function()
  local function with_words(word_of)
    return support.table_text { gap = 0 }:gsub("^patient", "patient,word")
      :gsub("\np(%d+)", function(number)
        return ("\np%s,w%s"):format(number, string.char(97 + word_of(number) // 26,
          97 + word_of(number) % 26))
      end) .. ""
  end
  local function without_patients(text)
    return file(text:gsub("^patient,", ""):gsub("\np%d+,", "\n") .. "")
  end

  it("is refused if it names the patients, whether or not they are known", function()
    local text = with_words(math.tointeger)
    for _, path in ipairs { file(text), without_patients(text) } do
      support.raises(function() fit(path) end, "'word' seems to name the patients")
    end
    support.succeeds { "fit", file(text), "keep_columns=word", "--out", support.path "out" }
  end)

  it("is a feature if patients and classes share its categories", function()
    local text = with_words(function(number) return math.tointeger(number) % 13 end)
    for _, path in ipairs { file(text), without_patients(text) } do
      support.contains(support.read(fit(path).model), '"word"')
    end
  end)
end)

describe("a table of coarse features", function()
  local function coarse(seed)
    math.randomseed(seed)
    return file("u,v,w,class\n" .. table.concat(lists.map(lists.range(150), function(row)
      return ("%d,%d,%d,%s\n"):format(math.random(9) + row % 2 * 3, math.random(9), math.random(9),
        row % 2 == 0 and "a" or "b")
    end)))
  end

  it("may share rows by chance, but not be the training table", function()
    local model = fit(coarse(1)).model
    support.contains(support.read(evaluate(model, coarse(2)).folder .. "/summary.txt"),
      "allow by chance", "could not check the patients' names")
    refuses(model, coarse(1), "150 of 150 cases", "same features")
  end)
end)

describe("a second hospital's images", function()
  local folder = support.images(12, 2)
  local header, rows = support.read(folder .. "/index.csv"):match "([^\n]*\n)(.*)"
  local cut = rows:find "s11%-1,"
  local function index(name, text)
    return support.write(("%s/%s.csv"):format(folder, name), header .. text)
  end
  local model = fit(index("first", rows:sub(1, cut - 1))).model

  it("are scored, unless one has a training image's pixels", function()
    assert.equal(1, evaluate(model, index("second", rows:sub(cut))).results[1].test_accuracy)
    support.write(folder .. "/copy.png", support.read(folder .. "/s3-1.png"))
    refuses(model, index("third", rows:sub(cut) .. "new,copy.png,s3-2-mask.png,dark,stranger\n"),
      "same pixels", "patient stranger")
  end)

  it("are recognised in the table that `extract` writes", function()
    local text = support.succeeds { "extract", folder .. "/first.csv" }.out
    refuses(model, file(text:gsub(",p(%d)", ",z%1")), "20 of 20 cases", "same features")
  end)

  it("must not be near-duplicates of a study's own, where patients are unknown", function()
    local training = support.add_heads(support.add_heads({}, "a", 1, 12), "b", 21, 12)
    local test = support.add_heads({ ["b/dim.png"] = support.head(22, { gain = 0.8 }) }, "a", 41, 2)
    support.raises(function()
      fos.compare { data = fos.dataset(support.tree("first", training)), out = support.path "out",
        test = fos.dataset(support.tree("second", test)),
        split = fos.split.by_patient { folds = 2 },
        models = { m = fos.pipeline { fos.extractor.outline(), fos.learner.majority() } } }
    end, "1 of 3 cases are near-duplicates", "dim.png")
  end)
end)

describe("the hashes in a record of training cases", function()
  -- Saved models hold them, so they can change only with the format's version.
  it("stay as they were released", function()
    local row = native.new_table(1, { "x", "side" })
    row:set_numbers(1, { 1.5 })
    row:set_categories(2, { "Left" }, { 1 })
    local image = support.file("a.png", support.png(4, 4, function(x, y) return 16 * x + y end))
    local extracted = require("foschia.data.extraction").run(
      require("foschia.data.dataset").open(fos.dataset(image)), {})
    local released = { "fnhdfwjfhjfq", "llgjqvbrbvqj", "drbfrdjkmkmf" }
    assert.same(lists.map(released, native.concealed_from_letters), lists.map(
      { "p1", native.fingerprints(row)[1], extracted.image_hashes[1] },
      function(value) return native.conceal("salt", { value }) end))
  end)
end)

describe("leaving one site out", function()
  local text = support.table_text { patients = 30 }:gsub("^", "hospital,")
    :gsub("\np(%d+)", function(number) return ("\nH%d,p%s"):format(number % 3, number) end)
  local function run(cases, ...)
    return { "run", "paes-rcs", "data=" .. file(cases), "trials=1", "evaluations=200", "folds=site",
      ... }
  end

  it("tests each site once, and reports each", function()
    local out = support.path "out"
    support.contains(support.succeeds(run(text, "site=hospital", "--out", out)).summary,
      "3 folds that each leave one site out", "Cases  Patients", "H2    30     10 ")
    for _, row in ipairs(support.rows(out .. "/patient_predictions.csv")) do
      assert.equal(("H%d"):format(row.patient:sub(2) % 3), row.fold)
    end
    local results = support.where(support.rows(out .. "/results.csv"), { solution = "chosen" })
    local sites = support.rows(out .. "/sites.csv")
    assert.equal(3, #sites)
    for position, row in ipairs(sites) do
      assert.near(results[position].test_accuracy, row.accuracy, 1e-12)
      assert.is_true(row.low < row.accuracy)
    end
  end)

  it("refuses data without sites, a patient at two, and a class at one", function()
    support.refuses(run(text), "needs a column 'site'")
    support.refuses(run(text:gsub("H1,p4,", "H2,p4,", 1), "site=hospital"), "patient p4", "site H2")
    support.refuses(run(text:gsub("(H1,p[17],[^\n]*)ill", "%1rare"), "site=hospital"), "'H1'",
      "'rare'")
  end)
end)
