-- Others' published accuracies, to rank beside a study's own.
local check = require "foschia.base.check"
local columns = require "foschia.data.columns"
local lists = require "foschia.base.lists"

local published = {}

---@class foschia.Published
---@field name string
---@field accuracies number[] on each data set of the study, from 0 to 1

---@param sheet foschia.Columns
---@param row integer
---@param column integer
---@return number? accuracy
---@return boolean is_percent
local function read_score(sheet, row, column)
  local text, is_missing = sheet:cell(row, column)
  if is_missing or text == "-" then
    return nil, false
  end
  -- An accuracy has no thousands, so a comma is its decimal mark. Papers add "%" and "± 1.2".
  local digits, percent = text:gsub("%s*±.*", ""):gsub(",", "."):gsub("%s*%%$", "")
  local score = tonumber(digits)
  if not score or score < 0 or score > 100 then
    check.fail("%s: line %d, column '%s': '%s' is not an accuracy from 0 to 1, or a percentage. "
      .. "Mend it, or remove the column", sheet.path, sheet.sheet:line(row), sheet.names[column],
      text)
  end
  return score, percent > 0 or score > 1
end

---Reads either a row for each data set with a column for each model, or the columns `dataset`,
---`model` and `accuracy`.
---@param path string
---@param datasets string[]
---@return foschia.Published[]
function published.read(path, datasets)
  local sheet = columns.read { kind = "dataset", name = path, path = path }
  local set_column = sheet:find "dataset" or sheet:find "data set" or sheet:find "table" or 1
  local model_column = sheet:find "model" or sheet:find "method"
  local score_columns = lists.others({ set_column }, #sheet.names)
  if model_column then
    score_columns = { sheet:find "test_accuracy" or sheet:find "score"
      or sheet:require("accuracy", "beside 'model'") }
  end

  local names, scores, in_percent, fraction = {}, {}, {}, {}
  for row = 1, sheet.sheet:rows() do
    local set = sheet:cell(row, set_column):lower():gsub("%.csv$", "")
    for _, column in ipairs(score_columns) do
      local name = model_column and sheet:cell(row, model_column) or sheet.names[column]
      if not scores[name] then
        names[#names + 1], scores[name] = name, {}
      elseif scores[name][set] then
        check.fail("%s: line %d: '%s' already has a score on '%s'", path, sheet.sheet:line(row),
          name, set)
      end
      local score, is_percent = read_score(sheet, row, column)
      scores[name][set] = score
      in_percent[name], fraction[name] = in_percent[name] or is_percent,
        fraction[name] or score and not is_percent
      if in_percent[name] and fraction[name] then
        check.fail("%s: line %d: '%s' mixes percentages with fractions; use one or the other", path,
          sheet.sheet:line(row), name)
      end
    end
  end
  return lists.map(names, function(name)
    return {
      name = name,
      accuracies = lists.map(datasets, function(set)
        local score = scores[name][set:lower()]
          or check.fail("%s: '%s' has no score on '%s'. Ranks need every model on every data set: "
            .. "add it, or remove either", path, name, set)
        return in_percent[name] and score / 100 or score
      end),
    }
  end)
end

return published
