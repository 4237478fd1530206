-- The cases of a sheet: an index of images, or a feature table.
local batch = require "foschia.data.batch"
local brats = require "foschia.data.layouts.brats"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local reading = require "foschia.data.reading"

local index = {}

---@param sheet foschia.Columns
---@param column integer?
---@return string[]?
local function paths(sheet, column)
  local folder, cells = files.folder_of(sheet.path), sheet:texts(column, true)
  return cells and lists.map(cells, function(path)
    path = path:gsub("\\", "/") -- as Windows writes it
    return (path == "" or path:find "^/" or folder == ".") and path or folder .. "/" .. path
  end)
end

---A model that was fitted on patient folders knows its sequences by patterns, and an index by name.
---@param cases foschia.Cases
---@param sheet foschia.Columns
---@param sequences foschia.Sequence[]
local function add_sequences(cases, sheet, sequences)
  local columns = lists.map(sequences, function(sequence)
    return paths(sheet, sheet:find(tostring(sequence.from)) or sheet:find(sequence.name)
      or sheet:require(tostring(sequence.from), "for the sequence " .. sequence.name))
  end)
  cases.images, cases.more_images, cases.faults = columns[1], {}, {}
  for row = 1, cases.count do
    local own = lists.map(columns, function(column) return column[row] end)
    local gap = lists.positions(own)[""]
    cases.faults[row] = gap and ("the sequence %s is empty"):format(sequences[gap].name) or ""
    cases.more_images[row] = { table.unpack(own, 2) }
  end
end

---Where a model's sequences are no columns here, this is a table of its features.
---@param from foschia.Dataset
---@param sheet foschia.Columns
---@param sequences foschia.Sequence[]
---@return boolean
local function lists_sequences(from, sheet, sequences)
  return sequences[1] ~= nil and (from.sequences or sheet.role.image or sheet.role.mask
    or sheet:find(tostring(sequences[1].from)) or sheet:find(sequences[1].name)) ~= nil
end

---@param from foschia.Dataset
---@param sheet foschia.Columns
---@param how foschia.Reading
---@return foschia.Cases
function index.open(from, sheet, how)
  local count, role, sequences = sheet.sheet:rows(), sheet.role, reading.filed_sequences(how)
  ---@type foschia.Cases
  local cases = {
    name = from.name,
    source = sheet.path,
    count = count,
    columns = sheet,
    notes = {},
    ids = sheet:texts(role.id, true) or native.row_numbers(count),
    classes = sheet:texts(role.class),
    patients = sheet:texts(role.patient),
    folds = sheet:texts(role.fold),
    sites = sheet:texts(role.site),
    slices = sheet:texts(role.slice),
  }
  if sheet.is_of_pyradiomics then
    -- Its rows may be several regions of one image.
    local images = sheet:texts(role.image)
    local first = lists.positions(images or {})
    cases.kin = images and lists.map(images, function(image, row)
      return image ~= "" and first[image] or row
    end)
  elseif lists_sequences(from, sheet, sequences) then
    add_sequences(cases, sheet, sequences)
  else
    cases.images = paths(sheet, role.image or how.image and sheet:find(how.image))
    cases.faults = cases.images and lists.map(cases.images, function(path)
      return path == "" and "the image is empty" or ""
    end)
  end
  if cases.images then
    cases.masks = paths(sheet, role.mask or how.mask and sheet:find(how.mask))
  end
  if cases.masks then
    batch.read(cases, how)
  end
  if how.layout and cases.images then
    local images = lists.join({ cases.images[1] }, (cases.more_images or {})[1])
    local edition = brats.edition(images)
    if edition then
      brats.complete(how, edition, cases.images, true)
    end
  end
  return cases
end

return index
