-- An index is a data set as plain columns, whether it was guessed from a folder, read from a file
-- or held in memory. This is the one way from an index to cases.
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local reading = require "foschia.data.reading"

---Starts the name of a column that lists one sequence's files.
local index = { SEQUENCE = "sequence:" }

local SHOWN = 5

---@class foschia.Index
---@field source string what messages call it
---@field columns table<string, string[]?> by their names in a file: `id`, and perhaps the other
---roles, the sequences, `part`, `fault` and `class_or_site`; "" where a cell is missing
---@field notes string[]
---@field doubts foschia.Doubts
---@field places string[]? what messages call each row, where that is not its line or its image
---@field sheet foschia.Columns? that it was read from

---What the names of folders leave open.
---@class foschia.Doubts
---@field why_unlabelled string? why there are no classes, if there are none
---@field class_folders string[]? the column `class_or_site`, which may also hold patients
---@field may_be_groups boolean? the patients are few folders, which may each hold several

---For a message: "the mask", "the sequence t1".
---@param column string
---@return string
function index.spoken(column)
  return "the " .. column:gsub(":", " ", 1)
end

---@param groups string[]?
---@return integer[]? kin each row's first of its group; nil if no row has a group
local function kin_of(groups)
  local first = lists.positions(groups or {})
  first[""] = nil
  if not (groups and next(first)) then
    return nil
  end
  return lists.map(groups, function(group, row) return first[group] or row end)
end

---@param cases foschia.Cases
---@param columns table<string, string[]?>
---@param sequences foschia.Sequence[]
local function add_images(cases, columns, sequences)
  local names = lists.map(sequences, function(one) return index.SEQUENCE .. one.name end)
  names[1] = names[1] or "image"
  local listed = lists.pick(columns, names)
  if not listed[1] then
    return
  end
  cases.images, cases.masks, cases.faults = listed[1], columns.mask, {}
  cases.more_images = sequences[1] and {}
  for row = 1, cases.count do
    local own = lists.map(listed, function(column) return column[row] end)
    local fault, gap = columns.fault and columns.fault[row] or "", lists.positions(own)[""]
    if fault == "" and gap then
      fault = index.spoken(names[gap]) .. " is empty"
    end
    cases.faults[row] = fault
    if cases.more_images then
      cases.more_images[row] = { table.unpack(own, 2) }
    end
  end
end

---The user's word on what the folders are counts over their names.
---@param cases foschia.Cases
---@param data foschia.Dataset
local function settle_folders(cases, data)
  local doubts = cases.from.doubts
  local names = doubts.class_folders
  if not names then
    if data.folders and data.image_folder and (data.clinical or not doubts.why_unlabelled) then
      check.fail("%s has no folders of classes or sites, so folders= has no effect; remove it",
        cases.source)
    end
  elseif data.folders == "sites" then
    cases.sites, cases.classes = lists.join(names), nil
    doubts.why_unlabelled = "its folders are sites. Name the table of classes, as in clinical=FILE"
  elseif data.folders == "classes" or data.classes and not (data.clinical or cases.classes) then
    cases.classes = lists.join(names)
  elseif not cases.classes then
    local as_classes, as_sites = "folders=classes", "folders=sites"
    if cases.from.columns then
      as_classes, as_sites = "class=class_or_site", "site=class_or_site"
    end
    doubts.why_unlabelled = ("its folders %s may be hospitals, and not classes. If they are the "
      .. "classes, say %s. If not, name the table that has those, as in clinical=FILE class=NAME "
      .. "%s"):format(files.printable(lists.excerpt(lists.distinct(names), SHOWN, ", ")),
      as_classes, as_sites)
    if not data.clinical then
      table.insert(cases.notes, ("The folders of %s give no classes without %s, as they may be "
        .. "hospitals."):format(cases.name, as_classes))
    end
  end
end

---@param found foschia.Index
---@param from foschia.Dataset
---@param how foschia.Reading
---@return foschia.Cases
function index.open(found, from, how)
  local columns = found.columns
  ---@type foschia.Cases
  local cases = {
    name = from.name,
    source = found.source,
    count = #columns.id,
    reading = how,
    notes = found.notes,
    places = found.places,
    from = { columns = found.sheet, cohort = from.cohort, doubts = found.doubts,
      derived_from = from.held and from.held.origin },
    ids = columns.id --[[@as string[] ]],
    classes = columns.class,
    events = columns.event,
    patients = columns.patient,
    folds = columns.fold,
    sites = columns.site,
    slices = columns.slice,
    parts = columns.part,
    kin = kin_of(columns.fold_group),
  }
  add_images(cases, columns, reading.filed_sequences(how))
  cases.from.doubts.class_folders = columns.class_or_site
  settle_folders(cases, from)
  return cases
end

return index
