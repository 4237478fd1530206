-- Reads each case's target, and refuses one that cannot be learnt from.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local places = require "foschia.data.places"
local query = require "foschia.base.query"
local remarks = require "foschia.data.remarks"
local tabular = require "foschia.data.tabular"

local targets = {}

---Its square, and a slope's product with it, stay finite within this and its inverse.
local LARGEST = 1e100
---The bulk is the middle 90% of the values. These are distances from it, in its widths.
local TAIL, NOTABLE, WILD = 0.05, 6, 1000

---@param cases foschia.Cases
---@param name string
---@param option "target"|"time" that named it
---@param advice string for a column that holds no numbers
---@return number[]
function targets.read(cases, name, option, advice)
  local is_numeric, values = pcall(tabular.numbers, cases, name)
  if not is_numeric then
    check.fail("%s. A %s must be numbers. If that word means no value, name it with missing=. %s",
      values, option, advice)
  elseif not values then
    check.fail("%s: there is no column '%s' for the %s. Name the one that holds it with %s=%s",
      cases.source, name, option, option,
      cases.from.columns and "" or ", and its table with clinical=")
  end
  ---@cast values number[]
  local gaps = lists.filter(lists.range(#values), function(row)
    return values[row] ~= values[row]
  end)
  if #gaps == #values then
    check.fail("%s: the %s '%s' is empty in every row. Name another with %s=", cases.source, option,
      name, option)
  elseif gaps[1] then
    check.fail("%s: the %s '%s' is missing on %s. Fill it in, or remove the row, or say "
      .. "missing=NA to leave such cases out", cases.source, option, name, places.some(cases, gaps))
  end
  for row, value in ipairs(values) do
    if math.abs(value) > LARGEST then
      check.fail("%s: %s: the %s '%s' is %g, which is too large to compute with. Mend it, or "
        .. "rescale the column", cases.source, places.of(cases, row), option, name, value)
    end
  end
  return values
end

---A value far from the rest decides every squared error by itself.
---@param cases foschia.Cases
---@param name string
---@param values number[]
function targets.refuse_unusable(cases, name, values)
  local order = query.order(values, 1)
  local least, most = values[order[1]], values[order[#order]]
  if least == most then
    check.fail("%s: the target '%s' is %.15g in every row, so there is nothing to predict. Name "
      .. "another with target=", cases.source, name, least)
  elseif most - least < 1 / LARGEST then
    check.fail("%s: the target '%s' varies too little to compute with. Rescale the column",
      cases.source, name)
  end
  local tail = math.ceil(TAIL * (#order - 1))
  local low, high = values[order[1 + tail]], values[order[#order - tail]]
  local row = most - high > low - least and order[#order] or order[1]
  if low == high then -- as in a count that is mostly 0: all the other values are then the bulk
    local others = lists.filter(order, function(other) return values[other] ~= values[row] end)
    low, high = values[others[1]], values[others[#others]]
  end
  local distance = high > low and math.max(most - high, low - least) / (high - low) or 0
  local told = ("%s: the target '%s' is %.15g, and most rows have %.4g to %.4g"):format(
    places.of(cases, row), name, values[row], low, high)
  if distance > WILD then
    check.fail("%s: %s. That one row would decide every score. Mend it, leave it out with "
      .. "missing=%.15g, or predict the target's logarithm", cases.source, told, values[row])
  elseif distance > NOTABLE then
    remarks.tell(cases, ("On %s. RMSE and R² hang on such a row, so trust the MAE more.")
      :format(told))
  end
end

return targets
