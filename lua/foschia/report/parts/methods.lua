-- The methods, written from run.json. They say what CLEAR and TRIPOD+AI ask of the analysis, and
-- list what only the authors can know.
local baselines = require "foschia.study.baselines"
local design = require "foschia.report.design"
local html = require "foschia.base.html"
local lists = require "foschia.base.lists"
local materials = require "foschia.report.materials"
local pipelines = require "foschia.report.pipelines"
local query = require "foschia.base.query"
local references = require "foschia.report.references"
local stages = require "foschia.report.stages"
local words = require "foschia.base.words"

local LEFT_TO_AUTHORS = {
  "Ethical approval, consent, registration, funding and conflicts of interest.",
  "Where and when the data was collected, who was eligible, and how the sample size was set.",
  "Scanners and protocols, and any processing before Foschia read the files.",
  "The reference standard of the outcome, who drew any masks, and whether they were blinded.",
  "The patients' characteristics, and performance in subgroups of them.",
  "Which metric and comparison were chosen beforehand, and what other runs were tried.",
  "The intended use, and where the data, the recipe and the model can be had.",
}

---@param run foschia.RunFolder
---@return string[]
local function detailed_models(run)
  return run.record.fits and not run.datasets[2] and query.values(run:detailed(), "model")
    or run:models()
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@return string[]
local function about_baselines(run, page)
  local scored = lists.positions(query.values(run:rows "baseline_estimates", "model"))
  return { scored[run.outcome.baseline] and run.phrases.guessed
    :format(run.record.verb == "evaluate" and "these cases" or "each fold's training rows"),
    scored[baselines.FRAMING] and ("The framing control was a random forest %s on the size of the "
      .. "image and the outline and place of the head, on the same folds.")
      :format(page:cite(references.breiman)) }
end

---@param run foschia.RunFolder
---@return string[] sentence if no model weighed the classes, though some could have
local function about_weights(run)
  local learners = lists.filter(lists.map(run:models(), function(name)
    local specs = run.record.models[name].stages or {}
    return specs[#specs] or {}
  end), function(spec) return (spec.params or {}).class_weights end)
  return { learners[1] and run.phrases.with_rare_class and not lists.find(learners, function(spec)
    return design.weighs_classes(run, spec) ~= false
  end) and "No class was weighted for its size." or nil }
end

---@param run foschia.RunFolder with differences
---@param page foschia.Page
---@return string
local function about_multiplicity(run, page)
  return (design.multiplicity(run):gsub("Holm's method", function(name)
    return name .. " " .. page:cite(references.holm)
  end))
end

---@param run foschia.RunFolder
---@param wording foschia.Wording
---@return boolean
local function adapts(run, wording)
  return lists.find(run:models(), function(name)
    return lists.find(pipelines.stages_run(run, name), function(spec)
      return spec.params[wording:about(spec).roles.adapt]
    end)
  end) ~= nil
end

---@param run foschia.RunFolder
---@return boolean
local function borrows(run)
  return lists.find(run:models(), function(name)
    return query.values(pipelines.stages_run(run, name), "loan")[1]
  end) ~= nil
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@return string[]
local function about_sets(run, page)
  local record = run.record
  local final = "on the held-out predictions of the cross-validation that preceded its fit"
  local how = "each fold's on inner folds of its training rows"
  if record.verb == "evaluate" then
    how = "the model's " .. final
  elseif design.is_untested(run) then
    how = "the model's on inner folds of its training rows"
  elseif record.test then
    how = how .. ", and the final model's " .. final
  end
  return { record.coverage and ("Conformal %s %s were calibrated for a coverage of %s: %s.")
    :format(run.phrases.sets:lower(), page:cite(references.angelopoulos),
      words.percent(record.coverage), how) }
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@return string[]
local function about_predictions(run, page)
  ---@param rows table[]
  ---@param column string
  ---@return boolean
  local function occurs(rows, column)
    return lists.find(rows, function(row) return (row[column] or 0) > 0 end) ~= nil
  end
  return lists.join(
    { run.phrases.predicting },
    occurs(run:rows("solutions", { solution = "chosen" }), "uncovered")
      and { run.phrases.uncovered },
    occurs(run:rows("estimates", { metric = "unanswered" }), "mean") and { run.phrases.declining },
    about_baselines(run, page),
    design.has_patient_results(run) and lists.join(
      { "A patient's prediction came from the mean of the scores of their cases." },
      { design.unscored_patients(run) }))
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@param wording foschia.Wording
---@return string[]
local function about_testing(run, page, wording)
  local record, test, scored = run.record, run.test, design.scored(run)
  local subject = run:models()[2] and "Each model" or "The model"
  if not scored then
    return lists.join({ subject .. " was fitted once, on all rows. It was not cross-validated and "
      .. "there was no external test set, so no performance is reported." }, about_sets(run, page))
  end
  local leaks = lists.find(run.datasets, function(data) return data.split.leaks > 0 end)
  local is_frozen = record.verb == "evaluate"
  local how, external = { "The model had been fitted on other data, and was frozen." }, nil
  if not is_frozen then
    how = {
      design.is_untested(run) and subject .. " was not cross-validated."
        or ("%s was tested %s%s."):format(subject,
          table.concat(lists.distinct(lists.map(run.datasets, design.split)), ", or "),
          design.trials(record)),
      ("Every %s was fitted, and every solution chosen, on training rows alone%s."):format(
        borrows(run) and "stage but the borrowed segmenter" or "stage",
        adapts(run, wording) and ", but for the adjustment of an unseen site" or ""),
    }
    external = test and ("A fit on all rows was then tested once on the external set %s, of %s.")
      :format(test:title_of(test.datasets[1]), design.cases(test.datasets[1]))
      or "There was no external test set."
  end
  return lists.join(how, run ~= scored and { external },
    leaks and { "The split was allowed to leak: some patients or images are on both sides." },
    run:models()[2] and run == scored and { "All models shared their folds and seeds." },
    about_weights(run), about_predictions(scored, page), about_sets(run, page),
    record.perturbations and { ("Each fit was tested again on its test rows under each of these: "
      .. "%s."):format(pipelines.perturbations(wording, record.perturbations)) },
    run:has "splits.txt" and run:has "study-2"
      and { "The study was repeated on the data's own split." },
    run == scored and { external },
    run:shown_notes(record.overlap), test and test:shown_notes(test.record.overlap))
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@return string[]
local function about_statistics(run, page)
  local data, compares = run.datasets[1], run:rows "comparison"[1]
  local of_metrics, closing = run.phrases.of_metrics(run, page)
  return lists.join(of_metrics, {
    ("The 95%% intervals come from a jackknife %s over %s%s."):format(page:cite(references.efron),
      words.listed(lists.distinct(lists.map(run.datasets, design.units))),
      design.is_hold_out(data) and "" or (", widened for the overlap of the folds' training rows "
        .. "%s and for the spread between fits"):format(page:cite(references.nadeau))),
  }, compares and {
    run.datasets[2] and ("Over the data sets, models were compared by Friedman's test, and in "
      .. "pairs by Wilcoxon's signed-rank test with Holm's correction %s, at a level of 0.05. "
      .. "The interval of a mean difference is Student's."):format(
        page:cite(table.concat({ references.demsar, references.wilcoxon, references.holm }, "|")))
      or "Differences were paired, and tested by Student's t at a two-sided level of 0.05.",
    (run.record.planned or not run.datasets[2]) and about_multiplicity(run, page) or nil,
  }, run.record.published and { "Published accuracies were ranked beside these, as given." },
    { closing and closing() })
end

---@param outlines foschia.RunFolder
---@param page foschia.Page
---@return string[]
local function about_dice(outlines, page)
  local units = query.values(outlines:rows("estimates", { metric = "hd95" }), "unit")
  local mean, pooled = outlines:rows("estimates", { metric = "dice" })[1],
    outlines:rows("estimates", { metric = "dice_pooled" })[1]
  local split = outlines.record.outcome == "masks" and outlines.datasets[1].split
  return lists.join(split and split.folds[1]
    and { ("The segmenter was fitted %s, and only the cases that a fit had left out were scored.")
      :format(split.folds[2] and ("in each of %d folds"):format(#split.folds)
        or "on the training part") },
    (outlines:rows "segmentation"[1] or {}).dice
    and { ("Each outline was compared with its true mask by Dice %s: twice their overlap over the "
      .. "sum of their sizes."):format(page:cite(references.dice)) },
    mean and { "The mean covers only the cases with a true lesion" .. (outlines.datasets[1].patients
      == "known" and ", averaged within each patient first." or ".") },
    pooled and { "For the pooled Dice, each patient with a lesion had one Dice, over all their "
      .. "images together, and those were averaged." },
    units[1] and { ("The 95%% Hausdorff distance was MedPy's: the 95th percentile of the distances "
      .. "from each surface pixel of either mask to the other's surface. It was in %s, and was "
      .. "averaged as Dice was. It is undefined for a lesion without an outline, and those were "
      .. "counted."):format(units[2] and "mm for images with a spacing and, apart from them, in "
      .. "pixels for the others" or units[1]) },
    words.is_defined((mean or pooled or {}).low)
      and { "The 95% interval of a mean is Student's, over the patients." },
    (mean or pooled) and outlines:rows "comparison"[1] and { ("Differences in Dice%s were "
      .. "paired, and tested by Student's t."):format(
        units[1] and ", and in that distance on the cases that both outlined," or ""),
      about_multiplicity(outlines, page) })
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
---@param wording foschia.Wording
local function add_parameters(run, page, wording)
  local rows = {}
  ---@param name string
  ---@param specs foschia.Spec[]
  local function add(name, specs)
    local own = {}
    for _, spec in ipairs(specs) do
      wording:list(spec, own)
    end
    rows = lists.join(rows, lists.map(own, function(row) return { name, row[1], row[2] } end))
  end
  add("(features)", (run.datasets[1].derived_from or {}).stages or {})
  for _, name in ipairs(detailed_models(run)) do
    add(name, pipelines.stages_run(run, name))
  end
  page:folded("Every parameter", page:captioned { name = "parameters", rows = rows,
    header = { "Model", "Plugin", "Parameters" },
    caption = "The resolved recipe."
      .. (run:has "tuning.csv" and " A tuned model is shown by its first candidate." or "") })
end

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  local is_study, paragraphs = run:has "results.csv", {}
  ---@param title string
  ---@param sentences string[]
  local function add(title, sentences)
    paragraphs[#paragraphs + 1] = sentences[1]
      and html.format("<p><b>%s.</b> %s</p>\n", title, table.concat(sentences, " "))
  end
  local wording = stages.wording(page, run)
  add("Data", materials.sentences(run, page, wording))
  for _, told in ipairs(pipelines.paragraphs(run, wording)) do
    add(run:models()[2] and (told.name or "All models") or is_study and "Model" or "Segmentation",
      told.sentences)
  end
  local outlines = run:within "segmentation"
  for _, told in ipairs(outlines and pipelines.paragraphs(outlines, wording) or {}) do
    ---@cast outlines -?
    add(outlines:models()[2] and told.name and "Segmenter " .. told.name or "Segmentation",
      told.sentences)
  end
  if is_study then
    add("Testing", about_testing(run, page, wording))
    local scored = design.scored(run)
    add("Statistics", scored and about_statistics(scored, page) or {})
  end
  add("Scoring the outlines", about_dice(outlines or run, page))
  add("Software", { about_software(run.record) })
  page:section "Methods"
  page:add(html.format('<div class="prose">%s</div>', paragraphs))
  add_parameters(run, page, wording)
  if is_study then
    page:heading "Left for the authors"
    page:say("The text above covers the analysis. The checklists CLEAR %s and TRIPOD+AI %s also "
      .. "ask for what no run can know:", page:cite(references.clear), page:cite(references.tripod))
    page:add(html.format("<ul>%s</ul>", html.each("<li>%s</li>", LEFT_TO_AUTHORS)))
  end
end
