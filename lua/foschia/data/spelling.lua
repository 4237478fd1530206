-- One value, however a spreadsheet or a typist spelt it.
local lists = require "foschia.lists"
local native = require "foschia.native"

local spelling = {}

---The same for "P01" and "p01", and for "007", "7" and "7.0".
---@param text string
---@return string
function spelling.key(text)
  return text:match "^0*(%d+)[.,]0+$" or text:match "^0*(%d+)$" or native.fold_case(text)
end

---@param cells string[]
---@return integer[] numbers each cell's position in `names`; one past the end for an empty cell
---@return string[] names in natural order, each as it is first spelt
function spelling.number(cells)
  local spellings, first, names = lists.distinct(cells), {}, {}
  for _, text in ipairs(spellings) do
    if text ~= "" and not first[spelling.key(text)] then
      first[spelling.key(text)] = text
      names[#names + 1] = text
    end
  end
  table.sort(names, lists.natural_order)
  local position = lists.positions(names)
  for _, text in ipairs(spellings) do
    position[text] = position[first[spelling.key(text)]] or #names + 1
  end
  return lists.map(cells, function(text) return position[text] end), names
end

return spelling
