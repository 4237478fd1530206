-- The methods, written from run.json. They say what CLEAR and TRIPOD+AI ask of the analysis, and
-- list what only the authors can know.
local design = require "foschia.report.design"
local folder = require "foschia.report.folder"
local html = require "foschia.report.html"
local lists = require "foschia.lists"
local rulebases = require "foschia.report.rulebases"
local stages = require "foschia.report.stages"
local words = require "foschia.report.words"

local LEARNS = { selector = true, transformer = true, learner = true }
local NEEDS_IMAGES = { filter = true, segmenter = true, extractor = true }

local LEFT_TO_AUTHORS = {
  "Ethical approval, consent, registration, funding and conflicts of interest.",
  "Where and when the data was collected, who was eligible, and how the sample size was set.",
  "Scanners and protocols, and any processing before Foschia read the files.",
  "The reference standard of the classes, who drew any masks, and whether they were blinded.",
  "The patients' characteristics, and performance in subgroups of them.",
  "Which metric and comparison were chosen beforehand, and what other runs were tried.",
  "The intended use, and where the data, the recipe and the model can be had.",
}

---@param run foschia.RunFolder
---@return string[]
local function detailed_models(run)
  return run.record.fits and not run.datasets[2] and folder.values(run:detailed(), "model")
    or run:models()
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@return string[]
local function about_data(run, page)
  local data = run.datasets[1]
  if run.datasets[2] then
    return { ("The study used %d data sets: %s."):format(#run.datasets,
      lists.excerpt(lists.map(run.datasets, function(one) return one.name end), 40, ", ")) }
  end
  local gaps = #lists.filter(run:rows "cases", function(row) return row.missing_features > 0 end)
  local name = (data.synthetic and "synthetic " or "") .. "data set " .. data.name
    .. (data.name == "cheng2015" and " " .. page:cite "cheng" or "")
  local classes = data.classes and ", in the classes " .. lists.excerpt(data.classes, 30, ", ")
  local dimensions = data.reading and data.reading.dimensions
  return lists.join(
    { ("The %s has %s%s."):format(name, design.cases(data), classes or "") },
    dimensions and { dimensions == 3 and "Each case is a volume." or "Each case is one slice." },
    data.sites and data.sites[2]
      and { ("They come from %s."):format(words.counted(#data.sites, "site")) },
    data.classes and not design.has_images(data)
      and { "Its features were given as a table, and how they were computed is not recorded." },
    (data.hinted or 0) > 0
      and { ("A seed or a box guided %s."):format(words.counted(data.hinted, "case")) },
    run:has "cases.csv" and { gaps == 0 and "No value was missing."
      or ("A value was missing in %s, and none was left out for that."):format(
        words.counted(gaps, "case")) },
    gaps > 0 and rulebases.shown(run)[1]
      and { "Fuzzy rules took it as any membership from 0 to 1." })
end

---@param run foschia.RunFolder
---@param wording foschia.Wording
---@param model table an entry of `models`
---@return string[]
local function about_model(run, wording, model)
  local has_images = not run:has "results.csv" or lists.filter(run.datasets, design.has_images)[1]
  local sentences, is_fitting = {}, false
  for _, spec in ipairs(model.stages or {}) do
    if has_images or not NEEDS_IMAGES[spec.kind] then
      local starts_fitting = LEARNS[spec.kind] and not is_fitting
      sentences[#sentences + 1] = words.capitalised((starts_fitting and "on the training rows, "
        or is_fitting and "then " or "") .. wording:clause(spec) .. ".")
      is_fitting = is_fitting or starts_fitting
      sentences[#sentences + 1] = spec.params.class_weights == "equal"
        and "No class was weighted for its size." or nil
    end
  end
  local tuning = model.tuning
  if tuning then
    sentences[#sentences + 1] = ("That is the first of %d candidates (%s). Each fit chose one by "
      .. "its %s on %d inner folds of the training patients."):format(#tuning.candidates,
      lists.excerpt(folder.values(tuning.candidates, "name"), 12, "; "),
      tuning.metric:gsub("_", " "), tuning.folds)
  end
  return sentences
end

---A model that mostly repeats an earlier one is told by what differs.
---@param sentences string[]
---@param earlier { name: string, sentences: string[] }[]
---@return string[]
local function without_repeats(sentences, earlier)
  for _, other in ipairs(earlier) do
    local differing = {}
    for index, sentence in ipairs(sentences) do
      differing[#differing + 1] = sentence ~= other.sentences[index] and sentence or nil
    end
    if #sentences >= #other.sentences and #sentences - #differing >= 2 then
      local opening = differing[1] and "As %s, except as follows." or "As %s."
      return lists.join({ opening:format(other.name) }, differing)
    end
  end
  return sentences
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@return string[]
local function about_testing(run, page)
  local record, test = run.record, run.record.test and run:within "test"
  local splits = lists.distinct(lists.map(run.datasets, design.split))
  local leaks = lists.filter(run.datasets, function(data) return (data.split.leaks or 0) > 0 end)[1]
  local is_frozen = record.verb == "evaluate"
  return lists.join(
    is_frozen and { "The model had been fitted on other data, and was frozen." } or {
      ("%s was tested %s%s."):format(run:models()[2] and "Each model" or "The model",
        table.concat(splits, ", or "), design.trials(record)),
      "Every stage was fitted, and every solution chosen, on training rows alone.",
    },
    leaks and { "The split was allowed to leak: some patients or images are on both sides." },
    run:models()[2] and { "All models shared their folds and seeds." },
    { "The class with the highest score was predicted; a case with no score above 0 counted as "
      .. "wrong." },
    design.has_patient_results(run)
      and { "A patient's prediction came from the mean of the scores of their cases." },
    record.coverage and { ("Conformal prediction sets %s were calibrated by patient on inner "
      .. "folds, for a coverage of %s."):format(page:cite "angelopoulos",
      words.percent(record.coverage)) },
    test and { ("A fit on all rows was then tested once on the external set %s, of %s.")
      :format(test.datasets[1].name, design.cases(test.datasets[1])) }
      or not is_frozen and { "There was no external test set." },
    record.overlap, test and test.record.overlap)
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@return string[]
local function about_statistics(run, page)
  local data, compares = run.datasets[1], run:rows "comparison"[1]
  return lists.join({
    "Accuracy, balanced accuracy, macro F1, the Matthews correlation and the area under the ROC "
      .. "curve were computed on the test rows of each fit, and averaged.",
    ("Their 95%% intervals come from a jackknife over %s%s."):format(
      data.patients == "known" and "patients" or "cases, with known copies as one",
      design.is_hold_out(data) and "" or (", widened for the overlap of the folds' training rows "
        .. "%s and for the spread between fits"):format(page:cite "nadeau")),
  }, compares and {
    run.datasets[2] and ("Over the data sets, models were compared by Friedman's test, and in "
      .. "pairs by Wilcoxon's signed-rank test with Holm's correction %s, at a level of 0.05.")
      :format(page:cite "demsar")
      or "Differences were paired, and tested by Student's t at a two-sided level of 0.05, with no "
        .. "adjustment for their number.",
  }, not run.datasets[2] and { "Calibration was plotted in ten bins; no model was recalibrated." })
end

---@param record table
---@return string
local function about_software(record)
  return ("The software was Foschia %s%s%s."):format(record.foschia,
    record.seed and (", with seed %d"):format(record.seed) or "",
    record.plugins and "; run.json records every parameter, and hashes of the inputs and the code"
      or "")
end

---@param run foschia.RunFolder
---@param page foschia.Page
local function add_parameters(run, page)
  local rows = {}
  for _, name in ipairs(detailed_models(run)) do
    local own = {}
    for _, spec in ipairs(run.record.models[name].stages or {}) do
      stages.list(spec, own)
    end
    rows = lists.join(rows, lists.map(own, function(row) return { name, row[1], row[2] } end))
  end
  page:folded("Every parameter", page:captioned { name = "parameters", rows = rows,
    header = { "Model", "Plugin", "Parameters" }, caption = "The resolved recipe." })
end

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  if not run.datasets[1] then
    return
  end
  local is_study, paragraphs = run:has "results.csv", {}
  ---@param title string
  ---@param sentences string[]
  local function add(title, sentences)
    paragraphs[#paragraphs + 1] = sentences[1]
      and html.format("<p><b>%s.</b> %s</p>\n", title, table.concat(sentences, " "))
  end
  add("Data", about_data(run, page))
  local wording, earlier = stages.wording(page, run.record), {}
  for _, name in ipairs(detailed_models(run)) do
    local sentences = about_model(run, wording, run.record.models[name])
    add(run:models()[2] and name or is_study and "Model" or "Segmentation",
      without_repeats(sentences, earlier))
    earlier[#earlier + 1] = { name = name, sentences = sentences }
  end
  local outlines = run:within "segmentation"
  if outlines then
    for _, name in ipairs(outlines:models()) do
      add("Segmentation", about_model(outlines, wording, outlines.record.models[name]))
    end
  end
  if is_study then
    add("Testing", about_testing(run, page))
    add("Statistics", about_statistics(run, page))
  end
  if ((outlines or run):rows "segmentation"[1] or {}).dice then
    add("Scoring the outlines", { "Each was compared with its true mask by Dice: twice their "
      .. "overlap over the sum of their sizes." })
  end
  add("Software", { about_software(run.record) })
  page:section "Methods"
  page:add(html.format('<div class="prose">%s</div>', paragraphs))
  add_parameters(run, page)
  if is_study then
    page:heading "Left for the authors"
    page:say("The text above covers the analysis. The checklists CLEAR %s and TRIPOD+AI %s also "
      .. "ask for what no run can know:", page:cite "clear", page:cite "tripod")
    page:add(html.format("<ul>%s</ul>", html.each("<li>%s</li>", LEFT_TO_AUTHORS)))
  end
end
