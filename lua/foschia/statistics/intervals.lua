-- Prediction intervals for a number, calibrated on patients that the model was not fitted on.
--
-- An interval is the prediction, plus or minus a reach times the model's doubt about that case. The
-- reach is the least that keeps the risks of conformal.lua within 1 - coverage, over the held-out
-- cases' errors divided by their doubts. With one case a patient and a doubt of 1, that is the
-- usual conformal quantile. There is no margin: it would only widen every interval.
local conformal = require "foschia.statistics.conformal"
local lists = require "foschia.base.lists"
local native = require "foschia.native"

local intervals = {}

---Stands for an infinite reach, which JSON lacks.
local UNBOUNDED = -1

---@class foschia.Reaches
---@field reaches number[] for each coverage

---@param errors number[] each case's absolute error
---@param doubts number[]
---@return foschia.Conformity
function intervals.conformity(errors, doubts)
  return { values = native.pack_list(lists.map(errors, function(error, row)
    return -(error / doubts[row])
  end)) }
end

---@param held_out foschia.HeldOut
---@return foschia.Reaches? calibrated nil without cases
function intervals.calibrate(held_out)
  return held_out.parts[1] and {
    reaches = lists.map(held_out:thresholds(0, -math.huge, 0.0), function(threshold)
      return threshold > -math.huge and math.abs(threshold) or UNBOUNDED
    end),
  }
end

---@param value any
---@return boolean
function intervals.is_whole(value)
  return type(value) == "table" and type(value.reaches) == "table"
    and #lists.filter(value.reaches, function(reach)
      return type(reach) == "number" and (reach >= 0 or reach == UNBOUNDED)
    end) == conformal.COVERAGES
end

---@param calibrated foschia.Reaches
---@param coverage number
---@return number
function intervals.reach(calibrated, coverage)
  local reach = conformal.at(calibrated.reaches, coverage)
  return reach == UNBOUNDED and math.huge or reach
end

---@param calibrated foschia.Reaches
---@param coverage number
---@return string? warning if every interval is unbounded
function intervals.warning(calibrated, coverage)
  return intervals.reach(calibrated, coverage) == math.huge
    and ("Only an interval without ends reaches %g%% coverage, since too few patients calibrated "
      .. "the model."):format(100 * coverage) or nil
end

return intervals
