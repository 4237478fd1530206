-- Who leads whom, in the words that the answer and the differences share.
local folder = require "foschia.report.folder"
local lists = require "foschia.lists"
local words = require "foschia.report.words"

local verdicts = {}

local SIGNIFICANCE = 0.05

verdicts.ACCURACY = { solution = "chosen", metric = "test_accuracy" }

---@param row table of comparison.csv or tests.csv
---@return boolean
function verdicts.is_detectable(row)
  return (row.p_holm or row.p) < SIGNIFICANCE
end

---@param pairs_of_models table[] rows with `first` and `second`
---@param a string
---@param b string
---@return table?
function verdicts.between(pairs_of_models, a, b)
  return lists.filter(pairs_of_models, function(row)
    return row.first == a and row.second == b or row.first == b and row.second == a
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
---@param pairs_of_models table[]
---@return string clause
function verdicts.standing(ordered, pairs_of_models)
  local behind, level, best = {}, {}, ordered[1].model
  local its_own =
    lists.filter(pairs_of_models, function(row) return row.first == best or row.second == best end)
  for _, name in ipairs { table.unpack(folder.values(ordered, "model"), 2) } do
    local row = verdicts.between(its_own, best, name)
    if row then -- a large sweep compares only neighbours
      table.insert(verdicts.is_detectable(row) and behind or level, name)
    end
  end
  return table.concat(lists.join(behind[1] and { "ahead of " .. some(behind) },
    level[1] and { "with no detectable difference from " .. some(level) }), ", but ")
end

return verdicts
