-- The images below a folder. A folder's DICOM files are one image: their series.
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local native = require "foschia.native"

local listing = {}

---Deeper than any layout, and the end of a loop of links.
local MAX_DEPTH = 10

---A file with one of these is a case even if no reader knows it, so that reading it fails aloud.
local IMAGE_EXTENSIONS = lists.positions {
  "png", "jpg", "jpeg", "jpe", "jfif", "jp2", "tif", "tiff", "bmp", "gif", "webp", "avif", "heic",
  "pgm", "ppm", "dcm", "ima", "nii", "nrrd", "nhdr", "mha", "mhd", "mat",
}

local VOLUME_EXTENSIONS = lists.positions { "nii", "nrrd", "nhdr", "mha", "mhd" }

local SYSTEM_NAMES =
  lists.positions { "__macosx", "thumbs.db", "desktop.ini", "@eadir", "dicomdir" }

---@param path string
---@return string? extension in lower case, without a final ".gz"; nil unless it is an image's
function listing.extension(path)
  local extension = path:lower():gsub("%.gz$", ""):match "%.(%w+)$"
  return IMAGE_EXTENSIONS[extension] and extension
end

---@param path string
---@return boolean
function listing.is_image(path)
  return listing.extension(path) ~= nil
    or files.mode(path) == "file" and native.starts_as_image(path)
end

---A NIfTI pair is one image, and is listed by its header.
---@param path string
---@return boolean
local function is_voxels_of_pair(path)
  return path:lower():gsub("%.gz$", ""):sub(-4) == ".img" and not native.is_whole_image(path)
end

---The data of a MetaImage or NRRD header is part of that image.
---@param path string
---@return boolean
local function is_data_of_header(path)
  local stem = path:gsub("%.gz$", ""):match "^(.*)%.z?raw$"
  return (stem and (files.mode(stem .. ".mhd") or files.mode(stem .. ".nhdr"))) ~= nil
end

---Scanners often give no extension.
---@param path string of an image
---@return "slice"|"drawing"|"aside"|nil
local function part_in_series(path)
  local extension = listing.extension(path)
  if extension == "dcm" or extension == "ima" then
    return native.part_in_series(path) or "slice"
  end
  return not extension and native.part_in_series(path) or nil
end

---Paths are below the folder, in natural order. A series is its folder's path, with "/." after it
---if that folder holds other images too.
---@class foschia.Listing
---@field folder string as it was named
---@field images string[]
---@field is_series table<string, true>
---@field first_slices table<string, string> by series
---@field drawings string[] DICOM segmentations and structure sets, which are not among the images
---@field hidden string[]
---@field strays string[] other files, and empty folders
---@field problem string? why some folder could not be listed

---@param found foschia.Listing
---@param below string "", or a path that ends with a slash
---@param depth integer
local function walk(found, below, depth)
  local folder = found.folder:gsub("/+$", "") .. "/" .. below
  if depth > MAX_DEPTH then
    found.problem = ("%s is over %d folders deep. Name the folder that holds the data, or "
      .. "remove a link that loops"):format(folder, MAX_DEPTH)
    return
  end
  local names, problem = files.names(folder)
  local earlier, slices = #found.images, {}
  local by_part = { slice = slices, drawing = found.drawings, aside = found.strays }
  found.problem = found.problem or problem
  found.strays[#found.strays + 1] = #names == 0 and below or nil
  for _, name in ipairs(lists.naturally_sorted(names)) do
    if name:find "^[.~]" or SYSTEM_NAMES[name:lower()] then
      table.insert(found.hidden, below .. name)
    elseif files.mode(folder .. name) == "directory" then
      walk(found, below .. name .. "/", depth + 1)
    elseif not listing.is_image(folder .. name) or is_voxels_of_pair(folder .. name) then
      -- The index that is being made of a folder is not left out of it.
      local is_used = below .. name == "index.csv" or is_data_of_header(folder .. name)
      found.strays[#found.strays + 1] = not is_used and below .. name or nil
    else
      table.insert(by_part[part_in_series(folder .. name)] or found.images, below .. name)
    end
  end
  if slices[1] then
    local is_alone = #found.images == earlier and below ~= ""
    local series = is_alone and below:sub(1, -2) or below .. "."
    table.insert(found.images, earlier + 1, series)
    found.is_series[series], found.first_slices[series] = true, slices[1]
  end
end

---@param folder string
---@return foschia.Listing
function listing.of(folder)
  local found = { folder = folder, images = {}, is_series = {}, first_slices = {}, drawings = {},
    hidden = {}, strays = {} }
  walk(found, "", 0)
  return found
end

---The volumes, as far as names tell.
---@param found foschia.Listing
---@param images string[]? some of its own; by default all
---@return string[]
function listing.volumes(found, images)
  return lists.filter(images or found.images, function(image)
    return found.is_series[image] or VOLUME_EXTENSIONS[listing.extension(image)]
  end)
end

---@param image string one of a listing's
---@return string
function listing.shown(image)
  return (image:gsub("/%.$", ""))
end

---@param found foschia.Listing
---@param image string one of its own
---@return string
function listing.path(found, image)
  return listing.shown(found.folder:gsub("/+$", "") .. "/" .. image)
end

---For a message.
---@param paths string[]
---@return string
function listing.some(paths)
  return files.printable(lists.excerpt(paths, 5, ", "))
end

---What was left out, which the user must be told.
---@param found foschia.Listing
---@param name string
---@return string[]
function listing.notes(found, name)
  local notes = {}
  for _, left in ipairs { { found.strays, "not images" }, { found.hidden, "hidden" } } do
    notes[#notes + 1] =
      left[1][1] and ("Left out of %s, as %s: %s."):format(name, left[2], listing.some(left[1]))
  end
  return notes
end

return listing
