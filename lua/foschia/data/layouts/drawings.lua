-- Pairs DICOM segmentations and structure sets with their images. Their names say little, as in
-- TCIA's PATIENT/STUDY/SERIES/1-1.dcm, but each names the series that it was drawn on.
local hierarchy = require "foschia.data.layouts.hierarchy"
local listing = require "foschia.data.layouts.listing"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local patterns = require "foschia.data.layouts.patterns"

local drawings = {}

---How well a drawing suits an image.
local OTHER_FRAME, UNKNOWN, SAME_FRAME, DRAWN_ON = 1, 2, 3, 4

---@class foschia.Drawing
---@field path string
---@field place string
---@field links foschia.SeriesLinks
---@field home string the nearest folder above it that holds an image
---@field folder string its case's
---@field images string[] those that it suits best
---@field suits integer how well

---A path as folders, without those that only say what kind of file they hold.
---@param clues foschia.Clues?
---@return string
local function place_of(clues)
  assert(clues)
  return clues.folder .. (clues.rest ~= "" and clues.rest .. "/" or "")
end

---@param place string
---@return string[] folders itself first, and "" last
local function ancestors(place)
  local folders = { place }
  while folders[#folders] ~= "" do
    folders[#folders + 1] = folders[#folders]:match "^(.-)[^/]*/$"
  end
  return folders
end

---@param place string
---@param folders table<string, any>
---@return string? nearest of those folders that holds the place
local function within(place, folders)
  return lists.find(ancestors(place), function(folder) return folders[folder] ~= nil end)
end

---@param path string of an image
---@return string
local function place_of_image(path)
  return place_of(patterns.any_image(path))
end

---@param paths string[]
---@param keys_of fun(path: string): any[]
---@return table<any, string[]?>
local function filed_by(paths, keys_of)
  local filed = {}
  for _, path in ipairs(paths) do
    for _, key in ipairs(keys_of(path)) do
      filed[key] = filed[key] or {}
      table.insert(filed[key], path)
    end
  end
  return filed
end

---@param paths string[] of images
---@return table<string, string[]?> by each folder above them
local function by_folder(paths)
  return filed_by(paths, function(path) return ancestors(place_of_image(path)) end)
end

---@param found foschia.Listing
---@param paths string[] of drawings and images
---@return table<string, foschia.SeriesLinks> links empty for an image that is no series
local function links_of(found, paths)
  local is_drawing = lists.positions(found.drawings)
  local read = lists.filter(paths, function(path)
    return is_drawing[path] or found.is_series[path]
  end)
  local links, own = {}, native.series_links(lists.map(read, function(path)
    return listing.path(found, found.first_slices[path] or path)
  end))
  for _, path in ipairs(paths) do
    links[path] = {}
  end
  for position, path in ipairs(read) do
    links[path] = own[position]
  end
  return links
end

---@param drawing foschia.SeriesLinks
---@param image foschia.SeriesLinks
---@return integer
local function suitability(drawing, image)
  if drawing.drawn_on and drawing.drawn_on == image.series then
    return DRAWN_ON
  elseif drawing.frame and image.frame then
    return drawing.frame == image.frame and SAME_FRAME or OTHER_FRAME
  end
  return UNKNOWN
end

---@param drawing foschia.Drawing gains those of the images that it suits best
---@param images string[]?
---@param links table<string, foschia.SeriesLinks>
local function choose_among(drawing, images, links)
  drawing.images, drawing.suits = {}, 0
  for _, image in ipairs(images or {}) do
    local suits = suitability(drawing.links, links[image])
    if suits > drawing.suits then
      drawing.images, drawing.suits = {}, suits
    end
    drawing.images[#drawing.images + 1] = suits == drawing.suits and image or nil
  end
end

---Folders that hold more than one study: drawings in several frames, or others' homes.
---@param all foschia.Drawing[]
---@return table<string, boolean?>
local function shared_homes(all)
  local is_shared, frames = {}, {}
  for _, drawing in ipairs(all) do
    local home, frame = drawing.home, drawing.links.frame
    frames[home] = frames[home] or frame
    is_shared[home] = is_shared[home] or frame and frame ~= frames[home]
    for position, above in ipairs(ancestors(home)) do
      is_shared[above] = is_shared[above] or position > 1
    end
  end
  return is_shared
end

---A drawing goes with an image beside it, or else with the only one that it names.
---@param found foschia.Listing
---@param paths string[] of the drawings
---@param slots foschia.Slot[] of the images
---@return foschia.Drawing[]
local function seek_images(found, paths, slots)
  local images = lists.map(slots[1].matches, function(match) return match.path end)
  local links, any_below = links_of(found, lists.join(paths, images)), by_folder(found.images)
  local all = lists.map(paths, function(path)
    local place = place_of(patterns.any_mask(path) or patterns.any_image(path))
    return { path = path, place = place, links = links[path], home = within(place, any_below) }
  end)
  local below, is_shared = by_folder(images), shared_homes(all)
  local by_link = filed_by(images, function(path)
    return lists.join({ links[path].series }, { links[path].frame })
  end)
  for _, drawing in ipairs(all) do
    drawing.folder = drawing.home
    choose_among(drawing, not is_shared[drawing.home] and below[drawing.home] or nil, links)
    local named = by_link[drawing.links.drawn_on] or by_link[drawing.links.frame]
    if drawing.suits < SAME_FRAME and named and not named[2] then
      choose_among(drawing, named, links)
      local clues = assert(patterns.any_image(named[1]))
      drawing.folder = slots[2] and clues.folder or place_of(clues)
    elseif not drawing.images[1] and is_shared[drawing.home] then
      drawing.folder = drawing.place
    end
  end
  return all
end

---@param all foschia.Drawing[]
---@return foschia.Drawing[] kept those that no other suits an image better than
local function best_suited(all)
  local best = {}
  for _, drawing in ipairs(all) do
    for _, image in ipairs(drawing.images) do
      best[image] = math.max(best[image] or 0, drawing.suits)
    end
  end
  return lists.filter(all, function(drawing)
    return not lists.find(drawing.images, function(image) return best[image] > drawing.suits end)
  end)
end

---@param slots foschia.Slot[]
---@return table<string, string> patients by the folders of the cases
local function patients_by_folder(slots)
  local folders, by = {}, {}
  for _, slot in ipairs(slots) do
    for _, match in ipairs(slot.matches) do
      folders[#folders + 1] = match.folder
    end
  end
  folders = lists.distinct(folders)
  for row, patient in ipairs(hierarchy.patients_of(folders)) do
    by[folders[row]] = patient
  end
  return by
end

---Leaves out a patient's other studies, where one has both an image and a mask. Any other patient
---keeps them, so that the fault is named.
---@param slots foschia.Slot[]
---@param patients table<string, string>
---@param is_whole table<string, true> by the folders of the cases that have both
local function leave_out_spare_studies(slots, patients, is_whole)
  local is_served = {}
  for folder, patient in pairs(patients) do
    is_served[patient] = is_served[patient] or is_whole[folder]
  end
  for _, slot in ipairs(slots) do
    slot.matches = lists.filter(slot.matches, function(match)
      return is_whole[match.folder] or not is_served[patients[match.folder]]
    end)
  end
end

---If each patient has one case, it is named without its study, whose folder often gives a date.
---@param slots foschia.Slot[]
---@param patients table<string, string>
local function name_after_patients(slots, patients)
  local matches, case_of = {}, {}
  for _, slot in ipairs(slots) do
    matches = lists.join(matches, slot.matches)
  end
  for _, match in ipairs(matches) do
    local patient = patients[match.folder]
    if (case_of[patient] or match.folder) ~= match.folder then
      return
    end
    case_of[patient] = match.folder
  end
  for _, match in ipairs(matches) do
    local _, last = ("/" .. match.folder):find("/" .. patients[match.folder] .. "/", 1, true)
    match.folder = match.folder:sub(1, last and last - 1)
  end
end

---The drawings that are asked for. A mask in another format was made from them, or to replace them.
---@param found foschia.Listing
---@param others table<string, true> the folders of such masks
---@param pattern string? fits a file, or its folder
---@param is_binding boolean it is the user's, and not a model's that may not fit these files
---@return string[]
local function wanted(found, others, pattern, is_binding)
  local matcher = patterns.matcher(pattern or "")
  local fitting = lists.filter(pattern and found.drawings or {}, function(path)
    return matcher(path) or matcher(path:match "^(.*)/" or "")
  end)
  return lists.filter((fitting[1] or is_binding) and fitting or found.drawings, function(path)
    return not within(place_of_image(path), others)
  end)
end

---Adds the drawings to the mask's slot, and gives every match the folder of its case.
---@param found foschia.Listing
---@param images foschia.Slot[]
---@param mask foschia.Slot
---@param pattern string? of the masks
---@param is_binding boolean
---@return boolean were_any
function drawings.pair(found, images, mask, pattern, is_binding)
  local others, is_whole = lists.filter(mask.matches, function(match)
    return is_binding or not found.is_series[match.path]
  end), {}
  for _, match in ipairs(others) do
    is_whole[match.folder] = true
  end
  local paths = wanted(found, is_whole, pattern, is_binding)
  if not paths[1] then
    return false
  end
  local folder_of, is_drawn, is_above = {}, {}, {}
  mask.matches = others
  for _, drawing in ipairs(best_suited(seek_images(found, paths, images))) do
    table.insert(mask.matches, { path = drawing.path, folder = drawing.folder, rest = "" })
    for _, image in ipairs(drawing.images) do
      folder_of[image] = drawing.folder
      is_whole[drawing.folder], is_drawn[drawing.folder] = true, true
    end
    for _, above in ipairs(ancestors(drawing.folder)) do
      is_above[above] = true
    end
  end
  images[1].matches = lists.filter(images[1].matches, function(match)
    local place = place_of_image(match.path)
    -- A series that lies beside the cases' folders is a case itself.
    match.folder = folder_of[match.path] or is_above[match.folder] and place or match.folder
    return folder_of[match.path] or not within(place, is_drawn)
  end)
  local slots = lists.join(images, { mask })
  for _, slot in ipairs(slots) do
    for _, match in ipairs(slot.matches) do
      match.folder = within(match.folder, is_whole) or match.folder
    end
  end
  local patients = patients_by_folder(slots)
  leave_out_spare_studies(slots, patients, is_whole)
  name_after_patients(slots, patients)
  return true
end

return drawings
