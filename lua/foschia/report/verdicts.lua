-- Who leads whom, in the words that the answer and the differences share.
local folder = require "foschia.report.folder"
local lists = require "foschia.base.lists"
local multiplicity = require "foschia.statistics.multiplicity"
local ranks = require "foschia.statistics.ranks"
local words = require "foschia.base.words"

local verdicts = {}

verdicts.ACCURACY = { solution = "chosen", metric = "test_accuracy" }

---Wilcoxon's verdict is about ranks, and can be against the sign of the mean difference.
---@param run foschia.RunFolder
---@param row table of comparison.csv or tests.csv
---@return string? model nothing without a detectable difference
function verdicts.leader(run, row)
  local within = run:rows("comparison_by_dataset",
    { first = row.first, second = row.second, solution = row.solution, metric = row.metric })
  local differences = lists.map(within, function(one) return one.difference end)
  local _, _, first_leads = ranks.wilcoxon(differences)
  return within[1] and multiplicity.is_detectable(row)
    and (first_leads and row.first or row.second) or nil
end

---@param pairs_of_models table[] rows with `first` and `second`
---@param a string
---@param b string
---@return table?
function verdicts.between(pairs_of_models, a, b)
  return lists.filter(pairs_of_models, function(row)
    return multiplicity.is_between(row, a, b)
  end)[1]
end

---@param rows table[] with `model`
---@param column string
---@param sign integer 1 puts the largest first
---@return table[]
function verdicts.ordered(rows, column, sign)
  local ordered = lists.filter(rows, function(row) return words.is_defined(row[column]) end)
  table.sort(ordered, function(a, b)
    return sign * a[column] > sign * b[column] or a[column] == b[column] and a.model < b.model
  end)
  return ordered
end

---@param names string[]
---@return string
local function some(names)
  return names[4] and words.counted(#names, "other model") or words.listed(names)
end

---How the first of several models stands to the others.
---@param ordered table[] with `model`, best first
---@param pairs_of_models table[] each perhaps with its `leader`
---@return string clause
function verdicts.standing(ordered, pairs_of_models)
  local behind, level, ahead, best = {}, {}, {}, ordered[1].model
  local its_own =
    lists.filter(pairs_of_models, function(row) return row.first == best or row.second == best end)
  for _, name in ipairs { table.unpack(folder.values(ordered, "model"), 2) } do
    local row = verdicts.between(its_own, best, name)
    if row then -- a large sweep compares only neighbours
      table.insert(not multiplicity.is_detectable(row) and level
        or row.leader == name and ahead or behind, name)
    end
  end
  return table.concat(lists.join(behind[1] and { "ahead of " .. some(behind) },
    level[1] and { "with no detectable difference from " .. some(level) },
    ahead[1] and { "behind " .. some(ahead) .. " by Wilcoxon's test" }), ", but ")
end

return verdicts
