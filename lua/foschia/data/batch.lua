-- The columns `Label` and `Label_channel` of a PyRadiomics batch file, by which each row chooses a
-- part of its mask.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local places = require "foschia.data.places"
local shell = require "foschia.base.shell"

local batch = {}

---What is not given is left to the data set and the extractors.
---@class foschia.MaskChoice
---@field label integer?
---@field layer integer? from 1

---@param text string
---@param least integer
---@return integer?
local function whole(text, least)
  local number = math.tointeger(tonumber(text) or -1) -- pandas writes 2.0 in a column with gaps
  return number and number >= least and number or nil
end

---Whether two rows name the same files and differ in the column.
---@param cases foschia.Cases
---@param cells string[]
---@return boolean
local function tells_rows_apart(cases, cells)
  local cell_of = {}
  for row, cell in ipairs(cells) do
    local key = ("%s\0%s"):format(cases.images[row], cases.masks[row])
    if cell_of[key] and cell_of[key] ~= cell then
      return true
    end
    cell_of[key] = cell
  end
  return false
end

---Many an index calls its class "label". So the column must be spelt as PyRadiomics spells it and
---hold no word or 0, unless nothing else tells two rows apart.
---@param cases foschia.Cases
---@param sheet foschia.Columns
---@param how foschia.Reading
---@return integer?
local function label_column(cases, sheet, how)
  local column = sheet:spare("Label", how.columns)
  local cells = sheet:texts(column)
  if not cells or tells_rows_apart(cases, cells) then
    return column
  end
  local other = lists.find(cells, function(cell) return cell ~= "" and not whole(cell, 1) end)
  if sheet.names[column] ~= "Label" then
    return nil
  elseif other then
    table.insert(cases.notes, ("The column 'Label' of %s does not choose the masks' labels, which "
      .. "are whole numbers from 1: it holds '%s'."):format(cases.name, other))
    return nil
  end
  return column
end

---@param cases foschia.Cases
---@param column integer?
---@param least integer
---@return table<integer, integer> numbers by row, where the cell is not empty
local function numbers_in(cases, column, least)
  local sheet, numbers = cases.from.columns --[[@as foschia.Columns]], {}
  for row, cell in ipairs(sheet:texts(column) or {}) do
    numbers[row] = whole(cell, least)
    if cell ~= "" and not numbers[row] then
      local name = sheet.names[column]
      check.fail("%s: %s: %s must be a whole number from %d, not '%s'. If the column chooses no "
        .. "part of the mask, say ignore=%s", cases.source, places.of(cases, row), name, least,
        cell, name)
    end
  end
  return numbers
end

---@param cases foschia.Cases of an index with masks
---@param how foschia.Reading gains the label if all rows have the same, so that a model keeps it
function batch.read(cases, how)
  local sheet = cases.from.columns --[[@as foschia.Columns]]
  local of_layers = sheet:spare("Label_channel", how.columns)
  local of_labels = label_column(cases, sheet, how)
  local labels, layers = numbers_in(cases, of_labels, 1), numbers_in(cases, of_layers, 0)
  if next(labels) then
    local name = sheet.names[of_labels]
    if how.regions then
      check.fail("%s: the column '%s' gives each row a label of its mask, and there are regions "
        .. "too. To measure the regions, say ignore=%s", cases.source, name, name)
    end
    table.insert(cases.notes, shell.format("Each row of %s takes its mask's label from the column "
      .. "'%s'; if that is something else, say ignore=%s.", cases.name, name, name))
    if not lists.find(lists.range(cases.count), function(row)
      return labels[row] ~= labels[1]
    end) then
      how.label, how.numbering, labels = { labels[1] }, nil, {}
    end
  end
  if of_layers or next(labels) then
    cases.mask_choices = lists.map(cases.ids, function(_, row)
      return { label = labels[row], layer = of_layers and (layers[row] or 0) + 1 }
    end)
  end
end

return batch
