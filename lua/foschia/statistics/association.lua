-- How closely something follows the classes, from a cross table with a line for each of its values
-- and a column for each class.
local lists = require "foschia.base.lists"

local association = {}

---The chance, over all that is tried, of taking an accident for a finding.
local UNLIKELY = 0.005

---@alias foschia.CrossTable number[][]

local sum = lists.sum

---@param counts foschia.CrossTable
---@return foschia.CrossTable
function association.transposed(counts)
  return lists.map(counts[1], function(_, column)
    return lists.map(counts, function(line) return line[column] end)
  end)
end

---Rows times their mutual information, in nats: half of the G statistic. Chance reaches x with a
---probability of about exp(-x).
---@param counts foschia.CrossTable
---@return number
local function information(counts)
  local of_column = lists.map(association.transposed(counts), sum)
  local total, nats = sum(of_column), 0
  for _, line in ipairs(counts) do
    local of_line = sum(line)
    for column, count in ipairs(line) do
      if count > 0 then
        nats = nats + count * math.log(count / of_line * total / of_column[column])
      end
    end
  end
  return nats
end

---@param counts foschia.CrossTable
---@param weight number of a row: patients over rows, since one patient's rows are no fresh evidence
---@param tries integer how many such tables were looked at
---@return boolean
function association.is_beyond_chance(counts, weight, tries)
  -- Each further value could have gone with any class.
  local freedom = (math.max(#counts, #counts[1]) - 2) * math.log(math.min(#counts, #counts[1]))
  return weight * information(counts) - freedom >= math.log(tries / UNLIKELY)
end

---The errors of guessing the column from the line, over those of guessing it without: one less
---Goodman and Kruskal's lambda.
---@param counts foschia.CrossTable
---@param astray number[]? further rows of each column, which count as errors
---@return number 1 if there is only one column to guess
function association.errors_left(counts, astray)
  local of_column = lists.map(association.transposed(lists.join(counts, { astray })), sum)
  local total, right = sum(of_column), 0
  for _, line in ipairs(counts) do
    right = right + math.max(table.unpack(line))
  end
  local without = total - math.max(table.unpack(of_column))
  return without > 0 and (total - right) / without or 1
end

---@class foschia.Contrast
---@field class integer
---@field own number the share of its rows that are marked
---@field others number and of the other classes' rows

---The class whose share of marked rows differs most from the others', if it does by `least` and
---beyond chance.
---@param marked integer[] rows of each class
---@param sizes integer[] all rows of each class
---@param least number
---@param weight number
---@param tries integer
---@return foschia.Contrast?
function association.contrast(marked, sizes, least, weight, tries)
  local all_marked, total, found = sum(marked), sum(sizes), nil
  for class, size in ipairs(sizes) do
    local own, others, rest = marked[class], all_marked - marked[class], total - size
    local difference = size > 0 and rest > 0 and own / size - others / rest or 0
    -- Of two that differ equally, the one with more marks is the one to name.
    if (math.abs(difference) > least + 1e-9 or difference > least - 1e-9)
      and association.is_beyond_chance({ { own, others }, { size - own, rest - others } }, weight,
        tries * #sizes) then
      found, least = { class = class, own = own / size, others = others / rest },
        math.abs(difference)
    end
  end
  return found
end

---@param values number[] NaN where one is missing
---@param label integer[]
---@param classes integer
---@return integer[] above the rows of each class above the median, or from it if that is more even
---@return integer[] known the rows of each class that have a value
function association.halves(values, label, classes)
  local sorted = lists.filter(values, function(value) return value == value end)
  table.sort(sorted)
  local median = sorted[(#sorted + 1) // 2]
  local above, from, known = {}, {}, {}
  for class = 1, classes do
    above[class], from[class], known[class] = 0, 0, 0
  end
  for row, value in ipairs(values) do
    if value == value then
      local class = label[row]
      known[class] = known[class] + 1
      from[class] = from[class] + (value >= median and 1 or 0)
      above[class] = above[class] + (value > median and 1 or 0)
    end
  end
  return sum(from) + sum(above) < #sorted and from or above, known
end

return association
