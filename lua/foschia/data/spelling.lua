-- One value, however a spreadsheet or a typist spelt it.
local lists = require "foschia.base.lists"
local native = require "foschia.native"

local spelling = {}

---The same for "P01" and "p01", and for "007", "7" and "7.0".
---@param text string
---@return string
function spelling.key(text)
  if text:find "^%d" then
    local whole = text:match "^0*(%d+)$" or text:match "^0*(%d+)[.,]0+$"
    if whole then
      return whole
    end
  end
  return utf8.len(text) == #text and text:lower() or native.fold_case(text)
end

---@param cells string[]
---@return integer[] numbers each cell's position in `names`; one past the end for an empty cell
---@return string[] names in natural order, each as it is first spelt
function spelling.number(cells)
  local spellings, first, names = lists.distinct(cells), {}, {}
  local keys = lists.map(spellings, spelling.key)
  for index, text in ipairs(spellings) do
    if text ~= "" and not first[keys[index]] then
      first[keys[index]] = text
      names[#names + 1] = text
    end
  end
  names = lists.naturally_sorted(names)
  local position = lists.positions(names)
  for index, text in ipairs(spellings) do
    position[text] = position[first[keys[index]]] or #names + 1
  end
  return lists.pick(position, cells), names
end

return spelling
