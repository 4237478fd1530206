-- A folder in which several files make a case: its sequences and its mask. Files are of one case
-- if they lie in one folder or, where a folder holds several cases, if the rest of their names is
-- the same. A case that lacks a file is kept with its fault, so that it is named and not lost.
local brats = require "foschia.data.brats"
local check = require "foschia.check"
local files = require "foschia.files"
local folders = require "foschia.data.folders"
local identifiers = require "foschia.data.identifiers"
local listing = require "foschia.data.listing"
local lists = require "foschia.lists"
local patterns = require "foschia.data.patterns"
local reading = require "foschia.data.reading"

local patient_folders = {}

local VOLUMES = lists.positions { "nii", "nrrd", "nhdr", "mha" }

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
  local slot = slot_of(what, patterns.matcher(pattern or ""), pattern and paths or {})
  return usual and not slot.matches[1] and slot_of(what, usual, paths) or slot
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
  local images = lists.filter(found.images, function(path) return not is_mask[path] end)
  if not (how.image or reading.filed_sequences(how)[1]) then
    -- Beside volumes, a picture is a screenshot, as 3D Slicer saves one with each scene.
    local of_volumes = 2 * #lists.filter(mask.matches, function(one)
      return VOLUMES[listing.extension(one.path)]
    end) > #mask.matches and lists.filter(images, function(path)
      return found.is_series[path] or VOLUMES[listing.extension(path)]
    end) or {}
    images = lists.filter(of_volumes[1] and of_volumes or images, function(path)
      return not patterns.any_mask(path)
    end)
  end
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
  return #paths > 1 and ("%s could be any of %s; choose with a pattern in image=, mask= or "
      .. "sequences="):format(slot.what, listing.some(paths))
    or is_needed and #paths == 0 and "there is no file for " .. slot.what or nil
end

---Classes are few and hold several cases each, and are not numbered as patients are.
---@param outermost string[] the folder of each case
---@return boolean
local function are_classes(outermost)
  local names = lists.distinct(outermost)
  local grades = lists.filter(names, function(name) return name == "HGG" or name == "LGG" end)
  local numbered = lists.filter(names, function(name)
    return name:find "%d%d" or name:find "^[pP]%d"
      or identifiers.names_a_person((name:gsub("%d", "")))
  end)
  return #grades == #names
    or #names <= MOST_CLASSES and #outermost >= FEWEST_IN_A_CLASS * #names and #numbered < #names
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
  local depths = lists.map(chains, function(chain) return #chain end)
  table.sort(depths)
  local depth = depths[#depths // 2 + 1] -- the usual one, which a stray file does not change
  cases.namings = lists.map(lists.range(depth), function(level)
    return lists.map(chains, function(chain) return chain[level] or chain[#chain] end)
  end)
  cases.has_class_folders = depth >= 2 and are_classes(cases.namings[1])
  local level = cases.has_class_folders and 2 or 1
  cases.classes = cases.has_class_folders and lists.join(cases.namings[1]) or nil
  cases.patients = (by_folder or level < depth) and cases.namings[level] or nil
  cases.patient_namings = { cases.has_class_folders and cases.namings[1] or nil }
end

---@param cases foschia.Cases
---@param how foschia.Reading
local function tell_layout(cases, how)
  local said = {}
  said[1] = how.sequences and "the sequences "
    .. table.concat(lists.map(how.sequences, function(one) return one.name end), ", ")
  said[#said + 1] = how.regions and "the regions " .. table.concat(lists.map(how.regions,
    function(one) return ("%s (%s)"):format(one.name, table.concat(one.labels, "+")) end), ", ")
  said[#said + 1] = cases.classes
    and "classes from its folders " .. listing.some(lists.distinct(cases.classes))
  cases.notes[#cases.notes + 1] = said[1] and ("%s has %s, with %s."):format(cases.name,
    lists.counted(cases.count, "case"), table.concat(said, "; "))
end

---@param found foschia.Listing
---@param name string
---@param images foschia.Slot[]
---@param mask foschia.Slot
---@param by_folder boolean
---@return foschia.Cases
local function cases_of(found, name, images, mask, by_folder)
  local slots, ids, faults, further = lists.join(images, { mask }), {}, {}, {}
  local paths = lists.map(bundle(slots, by_folder), function(one, row)
    local fault
    local own = lists.map(one.paths, function(choices, position)
      fault = fault or fault_of(slots[position], choices, slots[position] ~= mask)
      return choices[1] and listing.path(found, choices[1]) or ""
    end)
    ids[row], faults[row] = files.printable(one.id ~= "" and one.id or name), fault or ""
    further[row] = images[2] and { table.unpack(own, 2, #images) }
    return own
  end)
  return { name = name, source = found.folder, count = #ids, ids = ids, places = ids,
    faults = faults, notes = {}, more_images = further[1] and further,
    images = lists.map(paths, function(own) return own[1] end),
    masks = mask.matches[1] and lists.map(paths, function(own) return own[#slots] end) }
end

---@param cases foschia.Cases
---@param found foschia.Listing
---@param slots foschia.Slot[]
---@param clinical string?
local function tell_what_is_left(cases, found, slots, clinical)
  local sheet = lists.filter(found.strays, function(path) return path:lower():find "%.[ct]sv$" end)
  cases.why_unlabelled = not cases.classes and "its folders give no classes. Name the table that "
    .. "does, as in clinical=" .. (sheet[1] and listing.path(found, sheet[1]) or "FILE") or nil
  found.strays = lists.filter(found.strays, function(path)
    return not clinical or files.absolute(listing.path(found, path)) ~= files.absolute(clinical)
  end)
  local is_used = {}
  for _, slot in ipairs(slots) do
    for _, match in ipairs(slot.matches) do
      is_used[match.path] = true
    end
  end
  local unused = lists.filter(found.images, function(path) return not is_used[path] end)
  cases.notes = lists.join(listing.notes(found, cases.name), { unused[1]
    and ("Left out of %s, as no case needs them: %s."):format(cases.name, listing.some(unused)) })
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
  local by_folder = is_one_a_folder(mask.matches[1] and mask or images[1])
  if by_folder then
    lift_to_masks(images, mask)
  end
  local cases = cases_of(found, data.name, images, mask, by_folder)
  name_cases(cases, by_folder)
  for _, name_of in ipairs { patterns.file_name, patterns.stem } do
    table.insert(cases.namings, lists.map(cases.images, name_of))
  end
  if edition then
    cases.patients = lists.map(lists.map(cases.ids, patterns.file_name), brats.patient)
    table.insert(cases.patient_namings, lists.map(cases.patients, function(name)
      return name:match "^BraTS2021_(%d+)$" or name -- as its table of labels has them
    end))
  end
  tell_what_is_left(cases, found, lists.join(images, { mask }), data.clinical)
  tell_layout(cases, how)
  return cases
end

return patient_folders
