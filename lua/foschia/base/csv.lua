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

---Lines that go straight to a file in blocks, so that they are never all in memory.
---@param columns foschia.CsvColumn[]
---@param count integer of lines
---@return foschia.Writer
function csv.lines(columns, count)
  return function(file)
    if count == 0 then
      return true
    end
    return native.csv_lines(columns, 1, count, file)
  end
end

return csv
