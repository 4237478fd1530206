-- Numbers as a reader wants them: three significant digits, and more only where a feature's terms
-- lie so close together that three would not tell them apart.
local base_words = require "foschia.base.words"

local numbers = {}

local DIGITS, MOST_DIGITS = 3, 15
local MOST_ZEROS = 6 -- at the end of a whole number; more take an exponent
local NEGLIGIBLE = 1e-6 -- of the terms' span

---@param value number not 0
---@return integer
local function magnitude(value)
  return math.floor(math.log(math.abs(value), 10))
end

---@param value number
---@param span number?
---@return integer
local function digits_for(value, span)
  local needed = span and value ~= 0 and magnitude(value) - magnitude(span) + 2 or 0
  return math.min(math.max(DIGITS, needed), MOST_DIGITS)
end

---@param value number
---@param digits integer
---@return string
local function spelt(value, digits)
  local text = ("%." .. digits .. "g"):format(value)
  local rounded = tonumber(text) or value
  local size = math.abs(rounded)
  if size >= 1000 and size % 1 == 0 and magnitude(size) < digits + MOST_ZEROS then
    return (rounded < 0 and "-" or "")
      .. (size < 1e4 and ("%.0f"):format(size) or base_words.whole(size))
  end
  return text == "-0" and "0" or text
end

---@param value number
---@param span number? of the feature's terms
---@return string
function numbers.rounded(value, span)
  if span and math.abs(value) < NEGLIGIBLE * span then
    return "0"
  end
  return spelt(value, digits_for(value, span))
end

---The two ends of a change, told apart. The new one is rounded away from the old, since the answer
---changes only just before it.
---@param from number
---@param to number
---@param span number?
---@return string from
---@return string to
function numbers.change(from, to, span)
  local digits = digits_for(to, span)
  while digits < MOST_DIGITS and spelt(from, digits) == spelt(to, digits) do
    digits = digits + 1
  end
  local nearest = tonumber(("%." .. digits .. "g"):format(to)) or to
  if (nearest - to) * (to - from) < 0 then
    nearest = nearest + (to > from and 1 or -1) * 10 ^ (magnitude(to) - digits + 1)
  end
  return spelt(from, digits > digits_for(to, span) and digits or digits_for(from, span)),
    spelt(nearest, digits)
end

---From 0 to 1, or a score.
---@param value number
---@return string
local function decimal(value)
  return value == 0 and "0" or value < 0.005 and "under 0.01" or ("%.2f"):format(value)
end

---"0.40", or "0.20 to 0.60" where the bounds differ.
---@param degree foschia.Degree
---@return string
function numbers.degree(degree)
  local lower, upper = decimal(degree.lower), decimal(degree.upper)
  if lower == upper or degree.upper < 0.005 then
    return upper
  end
  return ("%s to %s"):format(degree.lower < 0.005 and "0" or lower, upper)
end

return numbers
