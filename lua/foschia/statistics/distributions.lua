-- Tails of Student's t, chi-squared and normal distributions.
local native = require "foschia.native"

local distributions = {}

---Evaluates a1 / (b1 + a2 / (b2 + ...)) from its front, by Lentz's method.
---@param term fun(n: integer): number, number a_n and b_n
---@return number
local function continued_fraction(term)
  local TINY = 1e-300
  local value, forward, backward = TINY, TINY, 0.0
  for n = 1, 100000 do
    local a, b = term(n)
    forward, backward = b + a / forward, b + a * backward
    forward, backward = forward == 0 and TINY or forward, 1 / (backward == 0 and TINY or backward)
    value = value * forward * backward
    if math.abs(forward * backward - 1) < 1e-15 then
      break
    end
  end
  return value
end

---The regularised incomplete beta function I_x(a, b). `rest` is 1 - x, without its rounding.
---@param x number
---@param rest number
---@param a number
---@param b number
---@return number
local function incomplete_beta(x, rest, a, b)
  if x <= 0 then
    return 0
  elseif x > (a + 1) / (a + b + 2) then -- where the fraction would converge slowly
    return 1 - incomplete_beta(rest, x, b, a)
  end
  local log_beta = native.log_gamma(a) + native.log_gamma(b) - native.log_gamma(a + b)
  return math.exp(a * math.log(x) + b * math.log(rest) - log_beta) / a
    * continued_fraction(function(n)
      local m = (n - 1) // 2
      if n == 1 then
        return 1, 1
      elseif n % 2 == 0 then
        return -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)), 1
      end
      return m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m)), 1
    end)
end

---The chance of a t at least this far from 0. For t = 1 and one degree of freedom it is 0.5.
---@param t number
---@param freedom number need not be whole
---@return number
function distributions.t_two_sided(t, freedom)
  local whole = freedom + t * t
  return incomplete_beta(freedom / whole, t * t / whole, freedom / 2, 0.5)
end

---The t whose two-sided chance is `p`. The tail is convex, so Newton's steps never overshoot.
---@param p number
---@param freedom number
---@return number
function distributions.t_critical(p, freedom)
  local peak = math.exp(native.log_gamma((freedom + 1) / 2) - native.log_gamma(freedom / 2))
    / math.sqrt(math.pi * freedom)
  local t = 0.0
  repeat
    local density = peak * (1 + t * t / freedom) ^ (-(freedom + 1) / 2)
    local step = (distributions.t_two_sided(t, freedom) - p) / (2 * density)
    t = t + step
  until step ~= step or step <= 1e-8 * t -- the next would be its square
  return t
end

---@param z number
---@return number
function distributions.normal_two_sided(z)
  return native.erfc(math.abs(z) / math.sqrt(2))
end

---The chance of at least `value`. Each two degrees of freedom add one term to the tail.
---@param value number
---@param freedom integer
---@return number
function distributions.chi_squared_tail(value, freedom)
  if value <= 0 then
    return 1
  end
  local tail = freedom % 2 == 1 and distributions.normal_two_sided(math.sqrt(value)) or 0
  for k = freedom % 2, freedom - 2, 2 do
    tail = tail + math.exp(k / 2 * math.log(value / 2) - value / 2 - native.log_gamma(k / 2 + 1))
  end
  return math.min(tail, 1)
end

return distributions
