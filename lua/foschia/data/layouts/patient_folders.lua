-- A folder in which several files make a case: its sequences and its mask. Files are of one case
-- if they lie in one folder or, where a folder holds several cases, if the rest of their names is
-- the same. A case that lacks a file is kept with its fault, so that it is named and not lost.
local brats = require "foschia.data.layouts.brats"
local check = require "foschia.base.check"
local collections = require "foschia.data.layouts.collections"
local drawings = require "foschia.data.layouts.drawings"
local files = require "foschia.base.files"
local hierarchy = require "foschia.data.layouts.hierarchy"
local index = require "foschia.data.index"
local listing = require "foschia.data.layouts.listing"
local lists = require "foschia.base.lists"
local patterns = require "foschia.data.layouts.patterns"
local reading = require "foschia.data.reading"
local shell = require "foschia.base.shell"
local visits = require "foschia.data.visits"

local patient_folders = {}

---Whether most images have a mask beside them, named as they are with "_mask" after it.
---@param images string[]
---@return boolean
local function have_masks_beside(images)
  local names = lists.map(images, function(path) return (path:lower():gsub("%.%w+$", "")) end)
  local is_listed = lists.positions(names)
  return 3 * #lists.filter(names, function(name)
    return is_listed[name:match "^(.*)[_%-]mask$"]
  end) > #images
end

---Whether a folder is of this kind, and not one of class folders.
---@param found foschia.Listing
---@param data foschia.Dataset
---@param how foschia.Reading
---@return boolean
function patient_folders.suit(found, data, how)
  local volumes = listing.volumes(found)
  return (data.clinical or data.image or data.mask or how.mask or how.label or how.regions
    or reading.filed_sequences(how)[1] or brats.edition(volumes)
    or found.drawings[1] or lists.find(volumes, patterns.any_mask)) ~= nil
    or have_masks_beside(found.images)
    or 2 * #volumes > #found.images and hierarchy.starts_with_patients(volumes)
end

---One of a case's files.
---@class foschia.Slot
---@field column string of the index: "image", "mask" or a sequence's
---@field matches (foschia.Clues|{ path: string })[]

---@param column string
---@param matcher foschia.Matcher
---@param paths string[]
---@return foschia.Slot
local function slot_of(column, matcher, paths)
  local matches = {}
  for _, path in ipairs(paths) do
    local clues = matcher(path)
    matches[#matches + 1] = clues and { folder = clues.folder, rest = clues.rest, path = path }
  end
  return { column = column, matches = matches }
end

---@param slot foschia.Slot
---@return integer
local function count_folders(slot)
  return #lists.distinct(lists.map(slot.matches, function(one) return one.folder end))
end

---With several images for each case, the words that end their names are the sequences.
---@param images string[]
---@param cases integer
---@return foschia.Sequence[]?
local function guess_sequences(images, cases)
  local count = lists.tally(lists.map(images, patterns.sequence_word))
  local words = lists.filter(lists.sorted_keys(count), function(word)
    -- "series2" need not be the same sequence in two patients. nnU-Net's "0001" is.
    return 2 * count[word] > cases
      and (word:find "^%a+$" or word:find "^%a*t[12]%a*$" or word:find "^000%d$")
  end)
  local are_several = words[2] and 2 * #images >= 3 * cases
  if cases == 0 or not (are_several or words[1] == "0000") then
    return nil
  end
  return lists.map(words, function(word) return { name = word, from = word } end)
end

---Whether most masks have an image of the same name.
---@param image foschia.Slot
---@param mask foschia.Slot
---@return boolean
local function are_paired_by_name(image, mask)
  local function name_of(one) return (one.folder .. one.rest):lower() end
  local has_image = lists.positions(lists.map(image.matches, name_of))
  return 3 * #lists.filter(mask.matches, function(one) return has_image[name_of(one)] end)
    > 2 * #mask.matches
end

---Where masks do not count the cases, as there are none or several for each, folders may.
---@param images string[]
---@param mask foschia.Slot
---@return foschia.Sequence[]?
local function guess_sequences_by_folder(images, mask)
  local any = slot_of("", patterns.any_image, images)
  local names = lists.distinct(lists.map(any.matches, function(one)
    return one.folder .. patterns.sequence_word(one.path)
  end))
  return count_folders(any) > 1 and #names == #images and not are_paired_by_name(any, mask)
    and guess_sequences(images, count_folders(any)) or nil
end

---A pattern that comes from a model may not fit these files; the usual names may.
---@param column string
---@param pattern string?
---@param usual foschia.Matcher?
---@param paths string[]
---@return foschia.Slot
local function slot_by(column, pattern, usual, paths)
  local slot = slot_of(column, patterns.matcher(pattern or ""), pattern and paths or {})
  return usual and not slot.matches[1] and slot_of(column, usual, paths) or slot
end

---@param found foschia.Listing
---@param data foschia.Dataset
---@param how foschia.Reading
---@return foschia.Slot
local function mask_slot(found, data, how)
  local function usual(path)
    return not patterns.outlines_the_brain(path) and patterns.any_mask(path) or nil
  end
  local slot = slot_by("mask", how.mask, not data.mask and usual or nil, found.images)
  if slot.matches[1] or data.mask then
    return slot
  end
  local second = slot_of(slot.column, patterns.any_lesion, listing.volumes(found))
  return 2 * #second.matches <= #found.images and second or slot
end

---A model's channels may be files of their own here.
---@param sequences foschia.Sequence[]?
---@param edition foschia.Edition?
---@param images string[]
---@return foschia.Sequence[]?
local function as_files(sequences, edition, images)
  if not (sequences and sequences[2]) or lists.find(sequences, function(one)
    return not (math.type(one.from)
      and lists.find(images, patterns.matcher(brats.ending(edition, one.name))))
  end) then
    return sequences
  end
  return lists.map(sequences, function(one) return { name = one.name, from = one.name } end)
end

---@param found foschia.Listing
---@param data foschia.Dataset
---@param how foschia.Reading
---@param edition foschia.Edition?
---@param is_fitted boolean
---@return foschia.Slot[] images
---@return foschia.Slot mask
local function slots_of(found, data, how, edition, is_fitted)
  local mask = mask_slot(found, data, how)
  local is_mask = lists.positions(lists.map(mask.matches, function(one) return one.path end))
  local images = lists.filter(found.images, function(path) return not is_mask[path] end)
  if not (how.image or reading.filed_sequences(how)[1]) then
    -- Beside volumes, a picture is a screenshot, as 3D Slicer saves one with each scene.
    local masks, volumes = lists.sorted_keys(is_mask), listing.volumes(found, images)
    local judged = masks[1] and masks or images
    local are_volumes = 2 * #listing.volumes(found, judged) > #judged
    images = lists.filter(are_volumes and volumes[1] and volumes or images, function(path)
      return not (patterns.any_mask(path) or patterns.outlines_the_brain(path))
    end)
  end
  if not (is_fitted or how.sequences or how.image or how.channel) then
    how.sequences = guess_sequences(images, #mask.matches)
      or guess_sequences_by_folder(listing.volumes(found, images), mask)
  end
  if is_fitted and not (data.sequences or data.image) then
    how.sequences = as_files(how.sequences, edition, images)
  end
  local slots = lists.map(reading.filed_sequences(how), function(sequence)
    local from, name = tostring(sequence.from), sequence.name
    return slot_by(index.SEQUENCE .. name, brats.ending(edition, from),
      not data.sequences and patterns.matcher(brats.ending(edition, name)) or nil, images)
  end)
  slots[1] = slots[1]
    or slot_by("image", how.image, not data.image and patterns.any_image or nil, images)
  return slots, mask
end

---Whether most folders have at most one file for the slot.
---@param slot foschia.Slot
---@return boolean
local function is_one_a_folder(slot)
  return 2 * #slot.matches < 3 * count_folders(slot)
end

---An image may lie deeper than its mask, as a series does in its study's folder.
---@param images foschia.Slot[]
---@param mask foschia.Slot
local function lift_to_masks(images, mask)
  local has_mask = lists.positions(lists.map(mask.matches, function(one) return one.folder end))
  has_mask[""] = not mask.matches[2] and has_mask[""] or nil
  for _, slot in ipairs(images) do
    for _, match in ipairs(slot.matches) do
      local above = match.folder
      while above ~= "" and not has_mask[above] do
        above = above:match "^(.-)[^/]*/$"
      end
      match.folder = has_mask[above] and above or match.folder
    end
  end
end

---@class foschia.Bundle
---@field id string
---@field paths string[][] for each slot

---@param slots foschia.Slot[]
---@param by_folder boolean
---@return foschia.Bundle[]
local function bundle(slots, by_folder)
  local bundles, by_key = {}, {}
  for position, slot in ipairs(slots) do
    for _, match in ipairs(slot.matches) do
      local adds_nothing = by_folder or match.rest == match.folder:match "([^/]*)/$"
      local id = (match.folder .. (adds_nothing and "" or match.rest)):gsub("/$", "")
      local key = id:lower()
      if not by_key[key] then
        by_key[key] = { id = id, paths = lists.map(slots, function() return {} end) }
        bundles[#bundles + 1] = by_key[key]
      end
      table.insert(by_key[key].paths[position], match.path)
    end
  end
  table.sort(bundles, function(a, b) return lists.natural_order(a.id, b.id) end)
  return bundles
end

---@param slot foschia.Slot
---@param paths string[]
---@param is_needed boolean
---@return string? fault
local function fault_of(slot, paths, is_needed)
  if #paths > 1 then
    return ("%s could be any of %s; choose with a pattern in image=, mask= or sequences=")
      :format(index.spoken(slot.column), listing.some(paths))
  end
  return is_needed and #paths == 0 and "there is no file for " .. index.spoken(slot.column) or nil
end

---Whether each folder is a case. One with a single image and several masks is, so that the fault
---says which masks there are to choose from.
---@param image foschia.Slot
---@param mask foschia.Slot
---@return boolean
local function is_by_folder(image, mask)
  if not mask.matches[1] then
    return is_one_a_folder(image)
  end
  return is_one_a_folder(mask)
    or is_one_a_folder(image) and count_folders(mask) > 1 and not are_paired_by_name(image, mask)
end

---A case with a T2 alone must not pass among cases with a T1 alone.
---@param images string[] one for each case
---@param faults string[] gains theirs
local function fault_other_sequences(images, faults)
  local count, usual = {}, nil
  local kinds = lists.map(images, function(path)
    local _, kind = patterns.sequence_word(path)
    if kind then
      count[kind] = (count[kind] or 0) + 1
      usual = count[kind] > (count[usual] or 0) and kind or usual
    end
    return kind or ""
  end)
  for row, kind in ipairs(kinds) do
    if kind ~= "" and kind ~= usual and faults[row] == "" then
      faults[row] = ("its image is named as %s, and most as %s; choose with image= or "
        .. "sequences=, or take either with image=*"):format(kind, usual)
    end
  end
end

---@param columns table<string, string[]?>
---@param how foschia.Reading
---@param data foschia.Dataset
---@return string? note
local function tell_layout(columns, how, data)
  local said, count = {}, #columns.id
  said[1] = how.sequences and "the sequences "
    .. table.concat(lists.map(how.sequences, function(one) return one.name end), ", ")
  said[#said + 1] = how.regions and "the regions " .. table.concat(lists.map(how.regions,
    function(one) return ("%s (%s)"):format(one.name, table.concat(one.labels, "+")) end), ", ")
  if columns.class and not (data.class or data.folders == "sites") then
    said[#said + 1] = "classes from its folders " .. listing.some(lists.distinct(columns.class))
  end
  local patients = lists.distinct(columns.patient or {})
  if columns.patient and #patients < count then
    said[#said + 1] = ("%s by their names: %s"):format(lists.counted(#patients, "patient"),
      listing.some(patients))
  end
  return said[1] and ("%s has %s, with %s."):format(data.name, lists.counted(count, "case"),
    table.concat(said, "; "))
end

---@param found foschia.Listing
---@param name string
---@param slots foschia.Slot[] the last is the mask's
---@param by_folder boolean
---@return table<string, string[]?> columns
local function columns_of(found, name, slots, by_folder)
  local columns, bundles = { id = {}, fault = {} }, bundle(slots, by_folder)
  for row, one in ipairs(bundles) do
    local fault
    for position, slot in ipairs(slots) do
      fault = fault or fault_of(slot, one.paths[position], position < #slots)
    end
    columns.id[row] = files.printable(one.id ~= "" and one.id or name)
    columns.fault[row] = fault or ""
  end
  for position, slot in ipairs(slots) do
    columns[slot.column] = slot.matches[1] and lists.map(bundles, function(one)
      local path = one.paths[position][1]
      return path and listing.path(found, path) or ""
    end)
  end
  return columns
end

---@param found foschia.Listing
---@param slots foschia.Slot[]
---@param data foschia.Dataset
---@return string[] notes
local function tell_what_is_left(found, slots, data)
  local clinical = data.clinical and files.absolute(data.clinical)
  found.strays = lists.filter(found.strays, function(path)
    return files.absolute(listing.path(found, path)) ~= clinical
  end)
  local is_used = {}
  for _, slot in ipairs(slots) do
    for _, match in ipairs(slot.matches) do
      is_used[match.path] = true
    end
  end
  local unused = lists.filter(lists.join(found.images, found.drawings), function(path)
    return not is_used[path]
  end)
  local left = setmetatable({ strays = lists.map(found.strays, visits.undated),
    hidden = lists.map(found.hidden, visits.undated) }, { __index = found })
  return lists.join(listing.notes(left, data.name), { unused[1]
    and ("Left out of %s, as no case needs them: %s."):format(data.name,
      listing.some(lists.map(unused, visits.undated))) })
end

---Once the folders have told what they can, no name keeps a study's date.
---@param columns table<string, string[]?>
local function remove_dates(columns)
  local uses = {}
  for row, id in ipairs(columns.id) do
    id = visits.undated(id)
    uses[id] = (uses[id] or 0) + 1
    columns.id[row] = uses[id] > 1 and ("%s-%d"):format(id, uses[id]) or id
  end
  for _, name in ipairs { "patient", "fold_group" } do
    columns[name] = columns[name] and lists.map(columns[name], visits.undated)
  end
end

---@param found foschia.Listing
---@param data foschia.Dataset
---@param how foschia.Reading gains what the layout shows
---@param is_fitted boolean a model has decided what is measured
---@return foschia.Index
function patient_folders.index(found, data, how, is_fitted)
  local edition = brats.edition(listing.volumes(found))
  if edition then
    if not (is_fitted or how.sequences or how.image) then
      how.sequences = brats.sequences(edition, found.images)
    end
    brats.name_regions(how, edition, found.images, is_fitted)
  end
  local images, mask = slots_of(found, data, how, edition, is_fitted)
  local are_drawn = drawings.pair(found, images, mask, how.mask, data.mask ~= nil)
  for _, slot in ipairs(lists.join(images, { data.mask and mask })) do
    if not slot.matches[1] then
      check.fail("%s: no file is %s. The images are %s. Give a pattern that fits their names, such "
        .. "as '*_t1.nii.gz', or the channels of one file, as in sequences=flair:1,t1:2%s",
        found.folder, index.spoken(slot.column), listing.some(found.images),
        how.is_assumed and ". " .. brats.doubt(how) or "")
    end
  end
  local gathered = collections.gather(edition, images, mask)
  local by_folder = are_drawn or is_by_folder(images[1], mask)
  if by_folder and not are_drawn then
    lift_to_masks(images, mask)
  end
  local slots = lists.join(images, { mask })
  local columns = columns_of(found, data.name, slots, by_folder)
  ---@type foschia.Index
  local made = { source = found.folder, columns = columns, places = columns.id, notes = {},
    doubts = {} }
  if not (how.image or reading.filed_sequences(how)[1]) then
    fault_other_sequences(columns.image or {}, columns.fault or {})
  end
  local are_volumes = 2 * #listing.volumes(found) > #found.images
  hierarchy.name(made, by_folder, are_volumes)
  remove_dates(columns)
  if edition and edition.scans and columns.patient then
    columns.patient = lists.map(columns.patient, function(one) return brats.patient(one) or one end)
  end
  if columns.patient and not (by_folder or are_volumes) then
    columns.slice = lists.map(columns.id, function(id) return id:match "%d+$" or "" end)
  end
  if not columns.class then
    local sheet = lists.find(found.strays, patterns.names_a_table)
    made.doubts.why_unlabelled = "its folders give no classes. Name the table that does, as in "
      .. shell.argument("clinical", sheet and listing.path(found, sheet) or "FILE")
  end
  made.notes = lists.join(gathered, tell_what_is_left(found, slots, data),
    { tell_layout(columns, how, data) })
  return made
end

return patient_folders
