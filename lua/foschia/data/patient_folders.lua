-- A folder in which several files make a case: its sequences and its mask. Files are of one case
-- if they lie in one folder or, where a folder holds several cases, if the rest of their names is
-- the same. A case that lacks a file is kept with its fault, so that it is named and not lost.
local brats = require "foschia.data.brats"
local check = require "foschia.check"
local files = require "foschia.files"
local folders = require "foschia.data.folders"
local listing = require "foschia.data.listing"
local lists = require "foschia.lists"
local patterns = require "foschia.data.patterns"
local reading = require "foschia.data.reading"

local patient_folders = {}

local VOLUMES = lists.positions { "nii", "nrrd", "nhdr", "mha" }

---Outermost folders are classes if they are this few, and hold this many folders each on average.
local MOST_CLASSES, FEWEST_IN_A_CLASS = 10, 2.5

---Whether a folder is of this kind, and not one of class folders.
---@param found foschia.Listing
---@param data foschia.Dataset
---@param how foschia.Reading
---@return boolean
function patient_folders.suit(found, data, how)
  return (data.clinical or data.image or data.mask or how.mask or how.label or how.regions
    or reading.filed_sequences(how)[1] or brats.edition(found.images)
    or lists.filter(found.images, function(path)
      return VOLUMES[listing.extension(path)] and patterns.any_mask(path)
    end)[1]) ~= nil
end

---One of a case's files.
---@class foschia.Slot
---@field what string
---@field matches (foschia.Clues|{ path: string })[]

---@param what string
---@param matcher foschia.Matcher
---@param paths string[]
---@return foschia.Slot
local function slot_of(what, matcher, paths)
  local matches = {}
  for _, path in ipairs(paths) do
    local clues = matcher(path)
    matches[#matches + 1] = clues and { folder = clues.folder, rest = clues.rest, path = path }
  end
  return { what = what, matches = matches }
end

---With several images for each mask, the words that end their names are the sequences.
---@param images string[]
---@param masks integer
---@return foschia.Sequence[]?
local function guess_sequences(images, masks)
  local count = {}
  for _, word in ipairs(lists.map(images, patterns.last_word)) do
    count[word] = (count[word] or 0) + 1
  end
  local words = lists.filter(lists.sorted_keys(count), function(word)
    return 2 * count[word] > masks and (word:find "^%a" or word:find "^000%d$")
  end)
  return masks > 0 and words[1] and (words[2] and 2 * #images >= 3 * masks or words[1] == "0000")
    and lists.map(words, function(word) return { name = word, from = word } end) or nil
end

---A pattern that comes from a model may not fit these files; the usual names may.
---@param what string
---@param pattern string?
---@param usual foschia.Matcher?
---@param paths string[]
---@return foschia.Slot
local function slot_by(what, pattern, usual, paths)
  local slot = pattern and slot_of(what, patterns.matcher(pattern), paths)
  return usual and not (slot and slot.matches[1]) and slot_of(what, usual, paths) or slot
end

---@param found foschia.Listing
---@param data foschia.Dataset
---@param how foschia.Reading
---@param edition foschia.Edition?
---@param is_fitted boolean
---@return foschia.Slot[] images
---@return foschia.Slot mask
local function slots_of(found, data, how, edition, is_fitted)
  local mask = slot_by("the mask", how.mask, not data.mask and patterns.any_mask or nil,
    found.images)
  local is_mask = lists.positions(lists.map(mask.matches, function(one) return one.path end))
  local images = lists.filter(found.images, function(path)
    return not (is_mask[path] or not (how.image or how.sequences) and patterns.any_mask(path))
  end)
  if not (is_fitted or how.sequences or how.image or how.channel) then
    how.sequences = guess_sequences(images, #mask.matches)
  end
  local slots = lists.map(reading.filed_sequences(how), function(sequence)
    local from, name = tostring(sequence.from), sequence.name
    return slot_by("the sequence " .. name, brats.ending(edition, from),
      not data.sequences and patterns.matcher(brats.ending(edition, name)) or nil, images)
  end)
  slots[1] = slots[1]
    or slot_by("the image", how.image, not data.image and patterns.any_image or nil, images)
  return slots, mask
end

---Whether most folders have at most one file for the slot.
---@param slot foschia.Slot
---@return boolean
local function is_one_a_folder(slot)
  return 2 * #slot.matches < 3 * #lists.distinct(lists.map(slot.matches, function(one)
    return one.folder
  end))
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
      local id = (match.folder .. (by_folder and "" or match.rest)):gsub("/$", "")
      local key = match.folder .. (by_folder and "" or match.rest:lower())
      if not by_key[key] then
        by_key[key] = { id = id, paths = lists.map(slots, function() return {} end) }
        bundles[#bundles + 1] = by_key[key]
      end
      table.insert(by_key[key].paths[position], match.path)
    end
  end
  local first = lists.positions(bundles)
  table.sort(bundles, function(a, b)
    return a.id ~= b.id and lists.natural_order(a.id, b.id) or a.id == b.id and first[a] < first[b]
  end)
  return bundles
end

---@param slot foschia.Slot
---@param paths string[]
---@param option string that narrows the choice
---@return string? fault
local function fault_of(slot, paths, option)
  return #paths > 1 and ("%s could be any of %s; choose with %s"):format(slot.what,
    listing.some(paths), option) or nil
end

---Reads classes, parts and patients off the folders above each case.
---@param cases foschia.Cases
---@param by_folder boolean
local function name_cases(cases, by_folder)
  local chains = folders.chains(lists.map(cases.ids, function(id) return id .. "/" end))
  if #lists.filter(chains, function(chain) return chain[2] and folders.part(chain[1]) end)
    == cases.count then
    cases.parts = folders.parts(chains)
    chains = lists.map(chains, function(chain) return { table.unpack(chain, 2) } end)
  end
  local depth = math.huge
  for _, chain in ipairs(chains) do
    depth = math.min(depth, #chain)
  end
  cases.namings = lists.map(lists.range(math.min(depth, 3)), function(level)
    return lists.map(chains, function(chain) return chain[level] end)
  end)
  local outermost = #lists.distinct(cases.namings[1] or {})
  cases.has_class_folders = depth >= 2 and outermost <= MOST_CLASSES
    and cases.count >= FEWEST_IN_A_CLASS * outermost
    or depth >= 2 and #lists.filter(cases.namings[1], function(name)
      return name == "HGG" or name == "LGG"
    end) == cases.count
  local level = cases.has_class_folders and 2 or 1
  cases.classes = cases.has_class_folders and lists.join(cases.namings[1]) or nil
  cases.patients = (by_folder or level < depth) and cases.namings[level] or nil
end

---@param cases foschia.Cases
---@param how foschia.Reading
local function tell_layout(cases, how)
  local said = {}
  said[1] = how.sequences and "the sequences "
    .. table.concat(lists.map(how.sequences, function(one) return one.name end), ", ")
  said[#said + 1] = how.regions and "the regions " .. table.concat(lists.map(how.regions,
    function(one) return ("%s (%s)"):format(one.name, table.concat(one.labels, "+")) end), ", ")
  cases.notes[#cases.notes + 1] = said[1] and ("%s has %s, with %s."):format(cases.name,
    lists.counted(cases.count, "case"), table.concat(said, " and "))
end

---@param found foschia.Listing
---@param data foschia.Dataset
---@param how foschia.Reading gains what the layout shows
---@param is_fitted boolean a model has decided what is measured
---@return foschia.Cases
function patient_folders.open(found, data, how, is_fitted)
  local edition = brats.edition(found.images)
  if edition then
    brats.complete(how, edition, found.images, is_fitted)
  end
  local images, mask = slots_of(found, data, how, edition, is_fitted)
  for _, slot in ipairs(lists.join(images, { data.mask and mask })) do
    if not slot.matches[1] then
      check.fail("%s: no file is %s. The images are %s. Give a pattern that fits their names, such "
        .. "as *_t1.nii.gz", found.folder, slot.what, listing.some(found.images))
    end
  end
  local by_folder = is_one_a_folder(images[1]) or mask.matches[1] and is_one_a_folder(mask)
  local bundles = bundle(lists.join(images, { mask }), by_folder == true)
  ---@type foschia.Cases
  local cases = { name = data.name, source = found.folder, count = #bundles, ids = {}, images = {},
    more_images = images[2] and {}, masks = mask.matches[1] and {}, faults = {}, notes = {} }
  local is_used = {}
  for row, one in ipairs(bundles) do
    local fault = fault_of(mask, one.paths[#images + 1], "mask=PATTERN")
    local paths = lists.map(one.paths, function(own, position)
      for _, path in ipairs(own) do
        is_used[path] = true
      end
      local slot = images[position]
      fault = fault or slot and (not own[1] and "there is no file for " .. slot.what
        or fault_of(slot, own, how.sequences and "sequences=NAME:PATTERN" or "image=PATTERN"))
      return own[1] and listing.path(found, own[1]) or ""
    end)
    cases.ids[row] = files.printable(one.id ~= "" and one.id or data.name)
    cases.images[row], cases.faults[row] = paths[1], fault or ""
    ;(cases.masks or {})[row] = paths[#images + 1]
    ;(cases.more_images or {})[row] = { table.unpack(paths, 2, #images) }
  end
  cases.places = cases.ids
  name_cases(cases, by_folder == true)
  for _, name_of in ipairs { patterns.file_name, patterns.stem } do
    table.insert(cases.namings, lists.map(cases.images, name_of))
  end
  if edition and cases.patients then
    cases.patients = lists.map(cases.patients, brats.patient)
    table.insert(cases.namings, lists.map(cases.patients, function(name)
      return name:match "^BraTS2021_(%d+)$" or name -- as its table of labels has them
    end))
  end
  local tables = lists.filter(found.strays, function(path) return path:lower():find "%.[ct]sv$" end)
  cases.why_unlabelled = not cases.classes and ("its folders give no classes. Name the table that "
    .. "does, as in clinical=%s"):format(tables[1] and listing.path(found, tables[1]) or "FILE") or nil
  found.strays = lists.filter(found.strays, function(path)
    return not (data.clinical
      and files.absolute(listing.path(found, path)) == files.absolute(data.clinical))
  end)
  cases.notes = listing.notes(found, data.name)
  local unused = lists.filter(found.images, function(path) return not is_used[path] end)
  cases.notes[#cases.notes + 1] = unused[1]
    and ("Left out of %s, as no pattern asks for them: %s."):format(data.name, listing.some(unused))
  tell_layout(cases, how)
  return cases
end

return patient_folders
