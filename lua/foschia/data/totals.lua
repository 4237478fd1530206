-- A spreadsheet's last rows often sum up those above, and must not become cases.
local lists = require "foschia.base.lists"

local totals = {}

local WORDS = lists.positions { "total", "totals", "grandtotal", "mean", "average", "avg", "median",
  "std", "stdev", "count" }
---These are also people's names and initials.
local DOUBTFUL = { sum = { "sum" }, min = { "min" }, max = { "max" }, sd = { "sd", "whole_sd" } }
local ANY = { "sum", "mean", "min", "max", "sd", "whole_sd" }
---With fewer rows, a column of categories may have no value twice.
local FEWEST_SUMMED = 5
---Numbers are checked only in a table of a size that people sum up by hand.
local MOST_SUMMED, MOST_TOTALS = 2000, 8
---As shares of a column's range.
local EXACT, ROUNDED = 1e-9, 0.02

---@class foschia.Summing
---@field sheet foschia.Columns
---@field numbers table<integer, (number|false)[]> of the columns that have been read

---@param from foschia.Summing
---@param column integer
---@param count integer of rows, from the first
---@return table<string, number> statistics
---@return boolean is_telling three different numbers are there
local function statistics_of(from, column, count)
  local cells = from.numbers[column] or lists.map(lists.range(from.sheet.sheet:rows()),
    function(row) return tonumber((from.sheet.sheet:cell(row, column):gsub(",", "."))) or false end)
  from.numbers[column] = cells
  local filled, sum, least, most = 0, 0.0, math.huge, -math.huge
  for row = 1, count do
    local value = cells[row]
    if value then
      filled, sum = filled + 1, sum + value
      least, most = value < least and value or least, value > most and value or most
    end
  end
  local mean, squares, has_third = sum / filled, 0.0, false
  for row = 1, count do
    local value = cells[row]
    if value then
      squares, has_third = squares + (value - mean) ^ 2, has_third or value > least and value < most
    end
  end
  return { sum = sum, mean = mean, min = least, max = most,
    sd = math.sqrt(squares / (filled - 1)), whole_sd = math.sqrt(squares / filled) }, has_third
end

---@class foschia.LastRow
---@field row integer
---@field name string? its first cell, unless that is a number
---@field name_column integer?
---@field columns integer[] of its numbers

---@param sheet foschia.Columns
---@param row integer
---@return foschia.LastRow? last nil unless it holds only numbers, after a name with no digit
local function last_row(sheet, row)
  local last = { row = row, columns = {} }
  for column = 1, #sheet.names do
    local text, is_missing = sheet:cell(row, column)
    if text:find(last.name and "%d" or "^%A*%d") then
      table.insert(last.columns, column)
    elseif not is_missing then
      if last.name or last.columns[1] or text:find "%d" then
        return nil
      end
      last.name, last.name_column = text:lower():gsub("[%s%p]", ""), column
    end
  end
  return last
end

---Whether a row's numbers are one of these statistics of the first rows.
---@param from foschia.Summing
---@param last foschia.LastRow
---@param count integer of those rows
---@param kinds string[]
---@param tolerance number
---@return integer columns that bear it out; 0 if any does not
local function agreement(from, last, count, kinds, tolerance)
  local agreeing = 0
  for _, column in ipairs(count <= MOST_SUMMED and last.columns or {}) do
    local own, is_telling = statistics_of(from, column, count)
    local value = from.numbers[column][last.row]
    kinds = lists.filter(kinds, function(kind)
      return value and math.abs(own[kind] - value)
        <= tolerance * (own.max - own.min) + EXACT * math.abs(value)
    end)
    if not kinds[1] then
      return 0
    end
    agreeing = agreeing + (is_telling and 1 or 0)
  end
  return agreeing
end

---@param sheet foschia.Columns
---@param column integer
---@return boolean
local function names_the_rows(sheet, column)
  local names = sheet:texts(column) or {}
  return column == sheet.role.patient or column == sheet.role.id or #lists.distinct(names) == #names
end

---As a class is, in a case whose gaps were filled with means.
---@param sheet foschia.Columns
---@param last foschia.LastRow
---@return boolean
local function is_name_shared(sheet, last)
  local names = sheet:texts(last.name_column) or {}
  return #lists.filter(names, function(name) return name == names[last.row] end) > 1
end

---@param from foschia.Summing
---@param last foschia.LastRow
---@param count integer of the rows that it may sum up
---@return boolean
local function sums_up(from, last, count)
  local follows_a_total = last.row > count + 1
  if (WORDS[last.name] or DOUBTFUL[last.name]) and names_the_rows(from.sheet, last.name_column) then
    return WORDS[last.name] ~= nil or follows_a_total
      or agreement(from, last, count, DOUBTFUL[last.name], ROUNDED) > 0
  elseif follows_a_total then
    return agreement(from, last, count, ANY, EXACT) > 0
  end
  -- A row of numbers alone may well be a case at the centre of the others.
  local kinds = last.columns[1] == 1 and { "sum" } or { "sum", "mean" }
  return agreement(from, last, count, kinds, EXACT) > 1 and not is_name_shared(from.sheet, last)
end

---@param sheet foschia.Columns
---@return integer count of the rows above any totals
function totals.rows_above(sheet)
  local all, ending, from = sheet.sheet:rows(), {}, { sheet = sheet, numbers = {} }
  local fewest = sheet.is_in_memory and all or math.max(FEWEST_SUMMED, all - MOST_TOTALS)
  for count = fewest, all - 1 do
    for row = all, count + 1, -1 do -- the last row mostly settles it, and the others are not read
      if ending[row] == nil then
        ending[row] = last_row(sheet, row) or false
      end
      if not (ending[row] and sums_up(from, ending[row], count)) then
        break
      elseif row == count + 1 then
        return count
      end
    end
  end
  return all
end

return totals
