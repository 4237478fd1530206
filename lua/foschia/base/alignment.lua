-- Text in aligned columns.
local alignment = {}

---@param text string
---@return integer
local function width(text)
  return utf8.len(text) or #text
end

---@param rows string[][]
---@return string lines
function alignment.columns(rows)
  local widths, lines = {}, {}
  for _, row in ipairs(rows) do
    for column, cell in ipairs(row) do
      widths[column] = math.max(widths[column] or 0, width(cell))
    end
  end
  for number, row in ipairs(rows) do
    local cells = {}
    for column, cell in ipairs(row) do
      cells[column] = column < #row and cell .. (" "):rep(widths[column] - width(cell)) or cell
    end
    lines[number] = table.concat(cells, "  ") .. "\n"
  end
  return table.concat(lines)
end

return alignment
