-- Each model's test scores beside the baselines': by case, by patient, by site and by data set.
local baselines = require "foschia.study.baselines"
local design = require "foschia.report.design"
local estimates = require "foschia.report.estimates"
local folder = require "foschia.report.folder"
local lists = require "foschia.base.lists"
local paired = require "foschia.report.paired"
local query = require "foschia.base.query"
local tables = require "foschia.report.tables"
local words = require "foschia.base.words"

local MOST_MODELS_ACROSS = 6

---@param run foschia.RunFolder
---@param name "estimates"|"patient_estimates"
---@param are_of_sets boolean
---@param shown table the table's name, caption and note
---@return foschia.FoundTable shown
local function by_metric(run, name, are_of_sets, shown)
  local is_of_sets = lists.positions(run.outcome.set_metrics)
  local rows = estimates.led_by(run.phrases.leading(run),
    lists.filter(paired.unperturbed(run, run:beside_baselines(name)), function(row)
      return estimates.is_shown(row) and (is_of_sets[row.metric] ~= nil) == are_of_sets
    end))
  if #run:models() > MOST_MODELS_ACROSS then -- as a sweep has, so they go down the page
    return estimates.pivot(rows, "model", "metric", shown)
  end
  return estimates.pivot(rows, "metric", "model", shown)
end

---@param run foschia.RunFolder
---@param name "sites"|"unseen" a table of the main score on parts of the cases
---@param part string its column that names the part
---@param caption string
---@return foschia.FoundTable
local function by_part(run, name, part, caption)
  local rows = lists.map(run:beside_baselines(name), function(row)
    return setmetatable({ mean = row[run.outcome.main] }, { __index = row })
  end)
  local shown = estimates.pivot(rows, part, "model", { name = name, caption = caption })
  table.insert(shown.header, 2, "Cases")
  table.insert(shown.header, 3, "Patients")
  for index, own in ipairs(query.grouped_by(rows, part)) do
    table.insert(shown.rows[index], 2, tables.count(own[1].cases))
    table.insert(shown.rows[index], 3, tables.count(own[1].patients))
  end
  return shown
end

---@param run foschia.RunFolder
---@param found foschia.Findings
local function on_one_dataset(run, found)
  local record, intervals, topics = run.record, design.intervals(run), found.topics
  topics.scores = { by_metric(run, "estimates", false,
    { name = "scores", caption = "Test scores of the chosen solution " .. intervals,
      note = run.phrases.of_scores and run.phrases.of_scores(run) }) }
  table.insert(topics.scores, by_part(run, "unseen", "dataset",
    ("Test %s on the cases that are new to the segmenter %s"):format(run.outcome.main, intervals)))
  topics.sites =
    { by_part(run, "sites", "site", ("Test %s by site %s"):format(run.outcome.main, intervals)) }
  if record.coverage then
    local warned = lists.filter(record.fits, function(fit) return fit.warning end)
    topics.sets = {
      by_metric(run, "estimates", true, { name = "prediction sets",
        caption = ("%s %s"):format(run.phrases.sets, intervals),
        note = run.phrases.of_sets(record.coverage) }),
      warned[1] and ("In %d of %s: %s"):format(#warned, lists.counted(#record.fits, "fit"),
        warned[1].warning),
    }
    found.warnings[#found.warnings + 1] = topics.sets[2] --[[@as string?]]
  end
  local data = run.datasets[1]
  if (data.patient_count or data.rows) < data.rows then -- else they would repeat the cases' tables
    topics.patient_scores = {
      by_metric(run, "patient_estimates", false, { name = "scores by patient", caption =
        "One answer for each patient, from the mean of their cases' scores (95% intervals)" }),
      design.unscored_patients(run),
    }
    topics.patient_sets = { by_metric(run, "patient_estimates", true, {
      name = "prediction sets by patient",
      caption = run.phrases.sets .. " of those answers for each patient (95% intervals)" }) }
  end
end

---The main score of each model on each data set with its size, and their means.
---@param run foschia.RunFolder
---@return foschia.FoundTable
local function with_conditions(run)
  local rows = lists.map(run:subjects(), function(subject)
    local own =
      run:rows("results", { dataset = subject.dataset, model = subject.model, solution = "chosen" })
    return { dataset = own[1].dataset, model = own[1].model, mean = estimates.mean(own, run.main),
      conditions = estimates.mean(own, "conditions") }
  end)
  rows = baselines.beside(lists.join(rows, run:published()), run:scores "baseline_estimates")
  for _, own in ipairs(query.grouped_by(rows, "model")) do
    table.insert(rows, { dataset = "(mean)", model = own[1].model,
      mean = estimates.mean(own, "mean"), conditions = estimates.mean(own, "conditions") })
  end
  return estimates.pivot(rows, "dataset", "model", { name = "scores and conditions",
    caption = ("Test %s (and conditions) of the chosen solution"):format(run.outcome.main),
  }, function(row)
    local cell = tables.number(row.mean)
    cell.parts, cell.values[2] = { "conditions" }, row.conditions or (0 / 0)
    cell.aside = words.is_defined(row.conditions) and ("(%.1f)"):format(row.conditions) or nil
    return cell
  end)
end

---@param run foschia.RunFolder
---@return foschia.Finding[]
local function on_many_datasets(run)
  ---@param metric string
  ---@param names string[] of data sets
  ---@param shown table
  ---@return foschia.FoundTable
  local function by_dataset(metric, names, shown)
    local is_named = lists.positions(lists.map(names, folder.key))
    local rows = run:beside_baselines("estimates", { solution = "chosen", metric = metric })
    return estimates.pivot(lists.filter(rows, function(row) return is_named[row.dataset] end),
      "dataset", "model", shown)
  end
  local other = run.phrases.other_metric(run)
  return lists.join(other and { by_dataset(other.metric, other.datasets,
    { name = other.name, caption = other.caption .. " (95% intervals)" }),
  }, {
    by_dataset(run.main, query.values(run.datasets, "name"), { name = "scores", is_detail = true,
      caption = ("Test %s on each data set (95%% intervals)"):format(run.outcome.main) }),
    with_conditions(run),
  })
end

---@param run foschia.RunFolder
---@return foschia.Finding[]
local function untested_sets(run)
  local record = run.record
  local warned = lists.find(record.fits, function(fit) return fit.warning end)
  return {
    ("%s were calibrated on inner folds for a coverage of %g%%, which these rows "
      .. "cannot check."):format(run.phrases.sets, 100 * record.coverage),
    warned and warned.warning,
  }
end

---@param run foschia.RunFolder
---@param found foschia.Findings
return function(run, found)
  if design.is_untested(run) then
    found.topics.sets = run.record.coverage and untested_sets(run)
    found.warnings[#found.warnings + 1] = (found.topics.sets or {})[2] --[[@as string?]]
  elseif run.datasets[2] then
    found.topics.scores = on_many_datasets(run)
  else
    on_one_dataset(run, found)
  end
end
