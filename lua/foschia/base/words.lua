-- Numbers and names as findings write them.
local files = require "foschia.base.files"

local words = {}

words.UNDEFINED = "–"

local METRICS = {
  test_accuracy = "Accuracy",
  r2 = "R²",
  test_r2 = "R²",
  c_index = "C-index",
  test_c_index = "C-index",
  rmse = "RMSE",
  mae = "MAE",
  answered_mae = "MAE where it answered",
  macro_f1 = "Macro F1",
  mcc = "MCC",
  auc = "AUC",
  brier = "Brier score",
  threshold_sensitivity = "Sensitivity at the threshold",
  threshold_specificity = "Specificity at the threshold",
  test_hypervolume = "Hypervolume",
  unanswered = "No answer",
  answered_accuracy = "Accuracy where it answered",
  dice_pooled = "Pooled Dice",
  hd95 = "HD95",
  set_size = "Classes in a set",
  set_single = "Sets of one class",
}

---These are in the target's unit, so they may be of any size.
local HAS_UNIT = { rmse = true, mae = true, answered_mae = true, interval_width = true,
  reduced_width = true }

---Any bytes as one line that HTML, XML and TeX all accept.
---@param text string
---@return string
function words.one_line(text)
  return (files.printable(text):gsub("[\0-\31\127]", " "):gsub("\239\191[\190\191]", "\u{FFFD}"))
end

---Keeps both ends, since features often differ only in their last word.
---@param text string
---@param most integer characters
---@return string
function words.shortened(text, most)
  text = words.one_line(text)
  if utf8.len(text) <= most then
    return text
  end
  local head = most // 3
  return text:sub(1, utf8.offset(text, head + 1) - 1) .. "…"
    .. text:sub(utf8.offset(text, head + 1 - most))
end

---@param value number?
---@return boolean
function words.is_defined(value)
  return value ~= nil and math.abs(value) < math.huge
end

---With a true minus, and no sign on what rounds to 0.
---@param format string
---@param value number?
---@return string
function words.number(format, value)
  if not words.is_defined(value) then
    return words.UNDEFINED
  end
  return (format:format(value):gsub("^[-+]([0.]+%%?)$", "%1"):gsub("^%-", "−"))
end

---@param value number?
---@return string
function words.decimal(value)
  return words.number("%.3f", value)
end

---@param metric string?
---@return string format of its values
function words.format_of(metric)
  return HAS_UNIT[metric] and "%.4g" or "%.3f"
end

---@param metric string
---@return fun(value: number?): string
function words.writer(metric)
  return function(value) return words.number(words.format_of(metric), value) end
end

---@param share number?
---@return string
function words.percent(share)
  -- Rounded first as a table's three decimals are, or the two could disagree.
  local rounded = tonumber(("%.3f"):format(share or math.huge))
  return words.number("%.1f%%", rounded and 100 * rounded)
end

---@param value number
---@return string
function words.whole(value)
  local digits = words.number("%.0f", value)
  return (digits:reverse():gsub("%d%d%d", "%0,"):reverse():gsub("^,", ""))
end

---@param count number
---@param noun string
---@return string
function words.counted(count, noun)
  return ("%s %s%s"):format(words.whole(count), noun,
    count == 1 and "" or noun:find "s$" and "es" or "s")
end

---@param items string[]
---@return string "a, b and c"
function words.listed(items)
  if #items < 2 then
    return items[1] or ""
  end
  return table.concat(items, ", ", 1, #items - 1) .. " and " .. items[#items]
end

---@param text string
---@return string
function words.capitalised(text)
  return (text:gsub("^%l", string.upper))
end

---@param name string of a column, or in the column `metric`
---@return string
function words.metric(name)
  return METRICS[name] or words.capitalised((name:gsub("_", " ")))
end

---@param row { low: number?, high: number? }
---@param written fun(value: number): string
---@return string clause that starts with a space; empty without an interval
function words.interval(row, written)
  return words.is_defined(row.low)
    and (" (95%% interval %s to %s)"):format(written(row.low), written(row.high)) or ""
end

---@param seconds number
---@return string
function words.duration(seconds)
  if seconds < 100 then
    return ("%.0f s"):format(seconds)
  end
  return ("%.0f min"):format(seconds / 60)
end

return words
