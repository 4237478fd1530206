-- Tables of means and standard deviations over the fits on one data set. They follow Tables 2 and
-- 3 of Miglionico et al. 2024.
local alignment = require "foschia.base.alignment"
local lists = require "foschia.base.lists"
local sample = require "foschia.statistics.sample"

local spreads = {}

---One solution of one model, over all its fits.
---@class foschia.Series
---@field title string
---@field points foschia.Point[]
---@field kilobytes number[]
---@field seconds number[]

---@param plan foschia.Plan
---@param fits foschia.Fit[]
---@return foschia.Series[]
function spreads.series(plan, fits)
  local all, by_title, is_distinct = {}, {}, {}
  for _, fit in ipairs(fits) do
    local solutions, name = fit.result.solutions or {}, plan.arms[fit.task.arm].name
    for index, solution in ipairs(solutions) do
      local title =
        #solutions == 1 and name or name .. " " .. solution.name:gsub("^%l", string.upper)
      if not by_title[title] then
        by_title[title] = { title = title, points = {}, kilobytes = {}, seconds = {} }
        all[#all + 1] = by_title[title]
      end
      table.insert(by_title[title].points, fit.result.front[solution.position])
      table.insert(by_title[title].kilobytes, solution.bytes / 1000)
      table.insert(by_title[title].seconds, fit.result.seconds)
      -- A chosen solution that is always First needs no lines of its own.
      is_distinct[title] =
        is_distinct[title] or index > 1 or #solutions == 1 or solution.position > 1
    end
  end
  return lists.filter(all, function(series) return is_distinct[series.title] end)
end

---@param series foschia.Series
---@param decimals integer
---@param value_of fun(point: foschia.Point): number
---@return string
local function spread(series, decimals, value_of)
  return sample.spread(lists.map(series.points, value_of), decimals)
end

---A class that the data lacks, though a frozen model knows it, has no line.
---@param all foschia.Series[]
---@param prepared foschia.Prepared
---@param floors table[] the baselines' estimates of accuracy, under their titles
---@return string
function spreads.performance(all, prepared, floors)
  local rows = { { "Model", "Rows", "Accuracy", "Class", "Precision", "Recall", "F1-score" } }
  local present = lists.distinct(prepared.truth.label)
  table.sort(present)
  for _, series in ipairs(all) do
    for position, side in ipairs(series.points[1].train and { "train", "test" } or { "test" }) do
      for _, class in ipairs(present) do
        local row = { "", "", "", prepared.truth.classes[class] }
        if class == present[1] then
          row[1], row[2] = position == 1 and series.title or "", side:gsub("^%l", string.upper)
          row[3] = spread(series, 3, function(point) return point[side].accuracy end)
        end
        for _, metric in ipairs { "precision", "recall", "f1" } do
          row[#row + 1] =
            spread(series, 2, function(point) return point[side].of_class[class][metric] end)
        end
        rows[#rows + 1] = row
      end
    end
  end
  return alignment.columns(lists.join(rows, lists.map(floors, function(floor)
    return { floor.model, "Test", ("%.3f"):format(floor.mean) }
  end)))
end

---@param all foschia.Series[]
---@return string
function spreads.complexity(all)
  local rows = { { "Model", "Parameters (NP)", "File (kB)", "Conditions (TRL)", "Rules (M)",
    "Features (F)", "Uncovered (%)" } }
  for _, series in ipairs(all) do
    ---@param name string
    ---@return string
    local function size(name)
      return spread(series, 1, function(point) return point.size[name] end)
    end
    rows[#rows + 1] = {
      series.title,
      size "parameters",
      sample.spread(series.kilobytes, 1),
      size "conditions",
      size "rules",
      size "features",
      spread(series, 1, function(point) return 100 * point.test.uncovered end),
    }
  end
  return alignment.columns(rows)
end

---@param all foschia.Series[]
---@return string
function spreads.costs(all)
  local header =
    { "Model", "Train accuracy", "Test accuracy", "Parameters", "Size (kB)", "Fit (s)" }
  return alignment.columns(lists.join({ header }, lists.map(all, function(series)
    return {
      series.title,
      spread(series, 3, function(point) return point.train.accuracy end),
      spread(series, 3, function(point) return point.test.accuracy end),
      spread(series, 0, function(point) return point.size.parameters end),
      sample.spread(series.kilobytes, 1),
      sample.spread(series.seconds, 1),
    }
  end)))
end

---How a tuned model's candidates did on the inner folds.
---@param arm foschia.Arm
---@param fits foschia.Fit[] its own
---@return string
function spreads.choices(arm, fits)
  local tested = lists.filter(fits, function(fit) return fit.task.fold > 0 end)
  local final = fits[#tested + 1]
  local tuned_by = lists.distinct(lists.map(tested, function(fit) return fit.result.tuned_by end))
  local header = { "Candidate", "Inner " .. table.concat(tuned_by, " or "), "Chosen" }
  return alignment.columns(lists.join({ header },
    lists.map(arm.candidates, function(candidate, index)
      local scores = lists.map(tested, function(fit) return fit.result.inner_scores[index] end)
      local chosen = lists.filter(tested, function(fit) return fit.result.choice == index end)
      return { candidate.name, sample.spread(scores, 3), ("in %d of %d%s"):format(#chosen, #tested,
        final and final.result.choice == index and ", and on all rows" or "") }
    end)))
end

return spreads
