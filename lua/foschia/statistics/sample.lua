-- Summaries of a list of numbers.
local sample = {}

---Of the values that are not NaN, by Welford's updates.
---@param values number[]
---@return number mean NaN without values
---@return number variance with n - 1; NaN without two values
---@return integer count
function sample.moments(values)
  local count, mean, squares = 0, 0.0, 0.0
  for _, value in ipairs(values) do
    if value == value then
      count = count + 1
      local step = value - mean
      mean = mean + step / count
      squares = squares + step * (value - mean)
    end
  end
  return count > 0 and mean or 0 / 0, count > 1 and squares / (count - 1) or 0 / 0, count
end

---@param values number[]
---@return number
function sample.mean(values)
  return (sample.moments(values))
end

return sample
