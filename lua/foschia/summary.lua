-- A study in words and tables. They follow Tables 2 and 3 of Miglionico et al. 2024.
local labels = require "foschia.labels"
local layout = require "foschia.layout"
local lists = require "foschia.lists"

local summary = {}

---One solution of one model, over all its fits.
---@class foschia.Series
---@field title string
---@field points foschia.Point[]
---@field bytes integer[]

---The mean and the sample standard deviation of the values that are defined.
---@generic T
---@param items T[]
---@param value_of fun(item: T): number
---@param decimals integer
---@return string
local function spread(items, value_of, decimals)
  local count, mean, squares = 0, 0, 0
  for _, item in ipairs(items) do
    local value = value_of(item)
    if value == value then
      count = count + 1
      local step = value - mean
      mean = mean + step / count
      squares = squares + step * (value - mean)
    end
  end
  local number = "%." .. decimals .. "f"
  return count == 0 and "-" or count == 1 and number:format(mean)
    or (number .. " ± " .. number):format(mean, math.sqrt(squares / (count - 1)))
end

---@param plan foschia.Plan
---@param fits foschia.Fit[]
---@return foschia.Series[]
local function series_of(plan, fits)
  local all, by_title = {}, {}
  for _, fit in ipairs(fits) do
    local solutions, name = fit.outcome.solutions or {}, plan.entrants[fit.task.entrant].name
    for index, solution in ipairs(solutions) do
      -- A front's chosen solution gets no line of its own while it is always First.
      if index > 1 or #solutions == 1 then
        local title = index == 1 and name
          or name .. " " .. solution.name:gsub("^%l", string.upper)
        if not by_title[title] then
          by_title[title] = { title = title, points = {}, bytes = {} }
          all[#all + 1] = by_title[title]
        end
        table.insert(by_title[title].points, fit.outcome.front[solution.position])
        table.insert(by_title[title].bytes, solution.bytes)
      end
    end
  end
  return all
end

---@param all foschia.Series[]
---@param classes string[]
---@return string
local function performance(all, classes)
  local rows = { { "Model", "Rows", "Accuracy", "Class", "Precision", "Recall", "F1-score" } }
  for _, series in ipairs(all) do
    for _, side in ipairs { "train", "test" } do
      for class, name in ipairs(classes) do
        local row = { "", "", "", name }
        if class == 1 then
          row[1], row[2] = side == "train" and series.title or "", side:gsub("^%l", string.upper)
          row[3] = spread(series.points, function(point) return point[side].accuracy end, 3)
        end
        for _, metric in ipairs { "precision", "recall", "f1" } do
          row[#row + 1] =
            spread(series.points, function(point) return point[side].of_class[class][metric] end, 2)
        end
        rows[#rows + 1] = row
      end
    end
  end
  return layout.columns(rows)
end

---@param all foschia.Series[]
---@return string
local function complexity(all)
  local rows = { { "Model", "Parameters (NP)", "File (kB)", "Conditions (TRL)", "Rules (M)",
    "Features (F)", "Uncovered (%)" } }
  for _, series in ipairs(all) do
    ---@param name string
    ---@return string
    local function size(name)
      return spread(series.points, function(point) return point.size[name] end, 1)
    end
    rows[#rows + 1] = {
      series.title,
      size "parameters",
      spread(series.bytes, function(bytes) return bytes / 1000 end, 1),
      size "conditions",
      size "rules",
      size "features",
      spread(series.points, function(point) return 100 * point.test.uncovered end, 1),
    }
  end
  return layout.columns(rows)
end

---@param count integer
---@param noun string
---@return string
local function counted(count, noun)
  return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

---What a reader must know before any number.
---@param plan foschia.Plan
---@param prepared foschia.Prepared
---@return string
local function preamble(plan, prepared)
  local cases, folds, lines = prepared.cases, prepared.folds, {}
  if folds.leaks > 0 then
    lines[1] = ("THIS SPLIT LEAKS, as the recipe allows: it has %s on both sides, so every test "
      .. "score is too high."):format(counted(folds.leaks, cases.patients and "patient" or "image"))
  end
  if cases.cohort then
    lines[#lines + 1] = "SYNTHETIC DATA: these results say nothing about real patients."
  end
  local patients = cases.patients
    and " of " .. counted(#select(2, labels.number(cases, cases.patients, "patient")), "patient")
  lines[#lines + 1] = ("%s: %s%s, %d classes. %d folds %s, %s, seed %d."):format(cases.name,
    counted(cases.count, "case"), patients or "", #prepared.classes, #folds.names,
    folds.method == "given" and "from the column 'fold'" or patients and "by patient"
      or cases.images and "that keep look-alike images together" or "by row",
    counted(plan.trials, "trial"), plan.seed)
  if not patients then
    lines[#lines + 1] = "Patients unknown: if several cases are of one patient, the test scores "
      .. "are too high. A column 'patient' prevents that."
  end
  return table.concat(lines, "\n") .. "\n"
end

---Each model's fit on all rows if there is one, else its first: never one picked by a test score.
---@param plan foschia.Plan
---@param prepared foschia.Prepared
---@param fits foschia.Fit[]
---@return string[]
local function examples(plan, prepared, fits)
  local shown = {}
  for _, fit in ipairs(fits) do
    if fit.task.fold == 0 or not shown[fit.task.entrant] then
      shown[fit.task.entrant] = fit
    end
  end
  return lists.map(shown, function(fit, entrant)
    return ("%s, %s:\n\n%s"):format(plan.entrants[entrant].name,
      fit.task.fold == 0 and "fitted on all rows and saved as model.json"
        or ("as chosen in fold %s, trial 1"):format(prepared.folds.names[1]), fit.outcome.words)
  end)
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared
---@param fits foschia.Fit[]
---@return string
function summary.of(plan, prepared, fits)
  local all = series_of(plan, fits)
  local over = ("mean ± SD over %d fits"):format(#all[1].points)
  return table.concat(lists.join({
    preamble(plan, prepared),
    ("Performance (%s)\n\n%s"):format(over, performance(all, prepared.classes)),
    ("Complexity (%s)\n\n%s"):format(over, complexity(all)),
  }, examples(plan, prepared, fits), { "For research, not for diagnosis.\n" }), "\n")
end

return summary
