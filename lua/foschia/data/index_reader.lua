-- The index that a sheet holds: one of images, or a feature table.
local brats = require "foschia.data.layouts.brats"
local check = require "foschia.base.check"
local columns = require "foschia.data.columns"
local files = require "foschia.base.files"
local folders = require "foschia.data.layouts.folders"
local index = require "foschia.data.index"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local options = require "foschia.data.options"
local plain = require "foschia.base.plain"
local reading = require "foschia.data.reading"

local index_reader = {}

---An option that the user gives replaces the index's own, and the one that it excludes.
local RIVALS = { channel = "sequences", sequences = "channel", label = "regions",
  regions = "label" }

---A backslash is Windows' slash, unless it belongs to the name, or spells a byte as in "\xe9".
---@param path string
---@return string
local function as_named(path)
  if not path:find("\\", 1, true) or files.mode(path) then
    return path
  end
  local bytes = path:gsub("\\x(%x%x)", function(hex) return string.char(tonumber(hex, 16)) end)
  return files.mode(bytes) and bytes or (path:gsub("\\", "/"))
end

---@param sheet foschia.Columns
---@param column integer?
---@return string[]?
local function paths(sheet, column)
  local cells = sheet:texts(column, true)
  local folder = sheet.is_in_memory and "." or files.folder_of(sheet.path)
  return cells and lists.map(cells, function(path, row)
    local image = sheet.is_in_memory
      and (sheet.sheet --[[@as foschia.MemorySheet]]):image(row, column --[[@as integer]])
    if image then
      return image
    end
    local is_whole = path == "" or path:find "^[/\\]" or folder == "."
    return as_named(is_whole and path or folder .. "/" .. path)
  end)
end

---@param sheet foschia.Columns
---@return string[] names of the sequences that have a column
local function listed_sequences(sheet)
  local names = {}
  for _, column in ipairs(sheet.others) do
    names[#names + 1] = sheet.names[column]:match("^" .. index.SEQUENCE .. "(.*)")
  end
  return names
end

---@param sheet foschia.Columns
---@param name string
---@return any value nil if the sheet does not state this option
local function stated_option(sheet, name)
  local column = sheet:spare(options.PREFIX .. name)
  local texts = lists.names_in(sheet:texts(column, true) or {})
  local value = texts[1] and options.parse(name, texts[1])
  if texts[2] then
    check.fail("%s: the column '%s' has both '%s' and '%s'. An option is for all the rows, so give "
      .. "it one value", sheet.path, sheet.names[column], texts[1], texts[2])
  elseif texts[1] and not options.validators[name].accepts(value) then
    check.fail("%s: the column '%s' must hold %s, not '%s'", sheet.path, sheet.names[column],
      options.validators[name].domain, texts[1])
  end
  return value
end

---What an index of images says of how to read it fills in what the data set leaves open.
---@param from foschia.Dataset
---@param sheet foschia.Columns
---@param is_fitted boolean a model has decided which sequences are measured
---@return foschia.Dataset? completed nil if the sheet says nothing
local function with_stated_options(from, sheet, is_fitted)
  local stated, sequences = {}, listed_sequences(sheet)
  for _, name in ipairs((sheet.role.image or sequences[1]) and options.of_an_index or {}) do
    if not (from[name] or from[RIVALS[name]]) then
      stated[name] = stated_option(sheet, name)
    end
  end
  if sequences[1] and not (is_fitted or sheet.role.image or from.sequences) then
    if not options.validators.sequences.accepts(sequences) then
      check.fail("%s: name each sequence's column with letters and digits, as in %st1", sheet.path,
        index.SEQUENCE)
    end
    stated.sequences = sequences
  end
  return next(stated) and plain.merged(from, stated) or nil
end

---A model that was fitted on patient folders knows its sequences by patterns, and an index by name.
---@param sheet foschia.Columns
---@param sequence foschia.Sequence
---@return integer?
local function column_of(sheet, sequence)
  local from = tostring(sequence.from)
  return sheet:find(index.SEQUENCE .. from) or sheet:find(from)
    or sheet:find(index.SEQUENCE .. sequence.name) or sheet:find(sequence.name)
end

---@param sheet foschia.Columns
---@param how foschia.Reading
---@return integer?
local function image_column(sheet, how)
  local column = sheet.role.image or how.image and sheet:find(how.image)
  local sequences = column and {} or listed_sequences(sheet)
  if sequences[2] then
    check.fail("%s has the sequences %s, and one image is needed. Choose it, as in image=%s%s",
      sheet.path, table.concat(sequences, ", "), index.SEQUENCE, sequences[1])
  end
  return column or sequences[1] and sheet:find(index.SEQUENCE .. sequences[1])
end

---Where a model's sequences are no columns here, this is a table of its features.
---@param found table<string, string[]?> gains the columns
---@param sheet foschia.Columns
---@param from foschia.Dataset
---@param how foschia.Reading
---@return string[]? files of the first row; nil for a feature table
local function add_images(found, sheet, from, how)
  local sequences = reading.filed_sequences(how)
  if not (sequences[1] and (from.sequences or sheet.role.image or sheet.role.mask
    or column_of(sheet, sequences[1]) or listed_sequences(sheet)[1])) then
    found.image = paths(sheet, image_column(sheet, how))
    return found.image and { found.image[1] }
  end
  return lists.map(sequences, function(sequence)
    local own = paths(sheet, column_of(sheet, sequence)
      or sheet:require(tostring(sequence.from), "for the sequence " .. sequence.name)) or {}
    found[index.SEQUENCE .. sequence.name] = own
    return own[1]
  end)
end

---The columns that only an index of images has.
---@param found table<string, string[]?> gains them
---@param sheet foschia.Columns
---@param how foschia.Reading
local function add_further(found, sheet, how)
  found.mask = paths(sheet, sheet.role.mask or how.mask and sheet:find(how.mask))
  found.class_or_site = sheet:texts(sheet:spare("class_or_site", how.columns), true)
  local faults = sheet:texts(sheet:spare("fault", how.columns))
  found.fault = faults and lists.map(faults, function(fault)
    return fault ~= "" and fault .. " (empty the row's 'fault' once it is mended)" or ""
  end)
  -- Another column of this name may be of parts of the body.
  local parts = sheet:texts(sheet:spare("part", how.columns))
  if parts and #lists.filter(parts, folders.part) == #parts then
    found.part = parts
  end
end

---@param sheet foschia.Columns
---@param from foschia.Dataset
---@param how foschia.Reading
---@return foschia.Index
---@return string[]? files of the first row, if it lists images
function index_reader.of(sheet, from, how)
  local role = sheet.role
  local found = { fold_group = sheet:texts(role.fold_group),
    id = sheet:packed_texts(role.id, true) or native.row_numbers(sheet.sheet:rows()) }
  for _, name in ipairs { "class", "event", "patient", "fold", "site", "slice" } do
    found[name] = sheet:packed_texts(role[name])
  end
  local first
  if sheet.is_of_pyradiomics then
    found.fold_group = found.fold_group or sheet:texts(role.image) -- several regions of one image
  else
    first = add_images(found, sheet, from, how)
  end
  if first then
    for name, cells in pairs(found) do -- those of images are few, and go to C as plain lists
      found[name] = lists.join(cells)
    end
    add_further(found, sheet, how)
  end
  local held = from.held or {}
  return { source = sheet.path, columns = found, sheet = sheet, places = held.places,
    notes = lists.join(held.notes), doubts = { why_unlabelled = held.why_unlabelled } }, first
end

---@param from foschia.Dataset of a file, or in memory
---@param fitted table? a model's reading
---@param is_joined boolean a column that an option names may be in a clinical table instead
---@return foschia.Index
---@return foschia.Dataset from with the options that the index states
---@return foschia.Reading
function index_reader.read(from, fitted, is_joined)
  local sheet = columns.read(from, is_joined)
  local stated = with_stated_options(from, sheet, fitted ~= nil)
  local edition
  if stated then
    sheet = columns.of(sheet.sheet, stated, is_joined)
    local image = sheet.role.image or sheet:find(index.SEQUENCE .. listed_sequences(sheet)[1])
    -- An edition's own regions are the layout's, and not the user's word against a model's.
    edition = not from.regions and brats.edition_with(stated.regions, (sheet:cell(1, image))) or nil
    from = plain.without(stated, edition and "regions")
  end
  local how = reading.resolve(from, fitted)
  local found, first = index_reader.of(sheet, from, how)
  edition = edition or first and how.layout and brats.edition(first)
  if edition then
    brats.name_regions(how, edition, first or {}, fitted ~= nil)
  end
  return found, from, how
end

return index_reader
