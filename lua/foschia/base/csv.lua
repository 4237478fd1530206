-- Writing CSV in which users' text stays text.
local native = require "foschia.native"

local csv = { cell = native.csv_cell }

---Undoes the apostrophe that `cell` puts before a formula, so that our own files read back.
---@param text string
---@return string
function csv.unguard(text)
  return text:byte() == 39 and native.is_formula(text:sub(2)) and text:sub(2) or text
end

---Without the end of the line.
---@param values (string|number)[]
---@return string
function csv.row(values)
  local cells = {}
  for index, value in ipairs(values) do
    cells[index] = csv.cell(value)
  end
  return table.concat(cells, ",")
end

---Hands over lines in blocks, so that no large file is ever in memory.
---@param columns foschia.CsvColumn[]
---@param count integer of lines
---@param write fun(lines: string)
function csv.stream(columns, count, write)
  if count > 0 then
    native.csv_lines(columns, 1, count, write)
  end
end

return csv
