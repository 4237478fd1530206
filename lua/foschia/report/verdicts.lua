-- Who leads whom, in the words that findings and figures share.
local lists = require "foschia.base.lists"
local multiplicity = require "foschia.statistics.multiplicity"
local query = require "foschia.base.query"
local ranks = require "foschia.statistics.ranks"
local words = require "foschia.base.words"

local verdicts = {}

---@param run foschia.RunFolder
---@param model string
---@param row table with a solution and a metric
---@return table[] estimates of the model, on each data set
local function on_each_dataset(run, model, row)
  local own = run:rows("estimates", { model = model, solution = row.solution, metric = row.metric })
  return own[1] and own or query.where(run:published(), "model", model)
end

---Wilcoxon's verdict is about ranks, and can be against the sign of the mean difference.
---@param run foschia.RunFolder on many data sets
---@param rows table[] of comparison.csv; those with a detectable difference gain their `leader`
---@return table[] rows
function verdicts.with_leaders(run, rows)
  for _, row in ipairs(lists.filter(rows, multiplicity.is_detectable)) do
    local first = on_each_dataset(run, row.first, row)
    local second = on_each_dataset(run, row.second, row)
    if #first == #second then
      local _, _, first_leads = ranks.wilcoxon(lists.map(first, function(one, set)
        return one.mean - second[set].mean
      end))
      row.leader = first_leads and row.first or row.second
    end
  end
  return rows
end

---@param clue table of an audit
---@return boolean
function verdicts.is_shortcut(clue)
  return (clue.low or 0) > 0
end

---@param pairs_of_models table[] rows with `first` and `second`
---@param a string
---@param b string
---@return table?
function verdicts.between(pairs_of_models, a, b)
  return lists.find(pairs_of_models, function(row)
    return multiplicity.is_between(row, a, b)
  end)
end

---@param rows table[] with `model`
---@return table[] rows that have a mean, from the highest
function verdicts.by_mean(rows)
  local defined = lists.filter(rows, function(row) return words.is_defined(row.mean) end)
  return query.sorted(defined, "mean", -1, "model")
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
  for _, name in ipairs { table.unpack(query.values(ordered, "model"), 2) } do
    local row = verdicts.between(its_own, best, name)
    if row and multiplicity.is_detectable(row) then
      table.insert(row.leader == name and ahead or behind, name)
    elseif row then -- a large sweep compares only neighbours
      table.insert(level, name)
    end
  end
  return table.concat(lists.join(behind[1] and { "ahead of " .. some(behind) },
    level[1] and { "with no detectable difference from " .. some(level) },
    ahead[1] and { "behind " .. some(ahead) .. " by Wilcoxon's test" }), ", but ")
end

return verdicts
