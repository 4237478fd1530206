-- Writing CSV in which users' text stays text.
local csv = {}

---A spreadsheet would run such a cell as a formula.
---@param text string
---@return boolean
local function is_formula(text)
  return text:find "^'*[=+%-@\t\r]." ~= nil and not tonumber(text)
end

---A number, or text. NaN, which stands for undefined, is an empty cell.
---@param value string|number
---@return string
function csv.cell(value)
  if math.type(value) == "float" then
    return value ~= value and "" or ("%.15g"):format(value)
  end
  local text = tostring(value)
  if text:find "^%w[%w_.%- ]*$" then -- most cells, in one match instead of two
    return text
  elseif is_formula(text) then
    text = "'" .. text
  end
  return text:find '[,;"\t\r\n]' and '"' .. text:gsub('"', '""') .. '"' or text
end

---Undoes the apostrophe that `cell` puts before a formula, so that our own files read back.
---@param text string
---@return string
function csv.unguard(text)
  return text:byte() == 39 and is_formula(text:sub(2)) and text:sub(2) or text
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

return csv
