-- A folder of images: DIR/CLASS/IMAGE, DIR/PART/CLASS/IMAGE, or any other layout without classes.
-- Every file becomes a case or is reported as left out.
local check = require "foschia.check"
local files = require "foschia.files"
local lfs = require "lfs"
local lists = require "foschia.lists"
local native = require "foschia.native"

local folders = {}

---Deeper than any layout, and the end of a loop of links.
local MAX_DEPTH = 6

---A file with one of these is a case even if no reader knows it, so that reading it fails aloud.
local IMAGE_EXTENSIONS = lists.positions {
  "png", "jpg", "jpeg", "jpe", "jfif", "jp2", "tif", "tiff", "bmp", "gif", "webp", "avif", "heic",
  "pgm", "ppm", "dcm", "nii", "nrrd", "mha", "mat",
}

local SYSTEM_NAMES = lists.positions { "__macosx", "thumbs.db", "desktop.ini", "@eadir" }

local PARTS = { train = "training", training = "training", val = "training", valid = "training",
  validation = "training", test = "testing", testing = "testing" }

---@param name string of a folder or a fold
---@return "training"|"testing"|nil
function folders.part(name)
  return PARTS[name:lower()]
end

---@param path string
---@return boolean
function folders.is_image(path)
  return IMAGE_EXTENSIONS[path:lower():gsub("%.gz$", ""):match "%.(%w+)$"] ~= nil
    or files.mode(path) == "file" and native.starts_as_image(path)
end

---Paths below the folder, in natural order.
---@class foschia.Listing
---@field images string[]
---@field hidden string[]
---@field strays string[] other files, and empty folders
---@field problem string? why some folder could not be listed

---@param folder string
---@return string[] names
---@return string? problem
local function entries(folder)
  local opened, next_name, handle = pcall(lfs.dir, folder)
  if not opened then
    return {}, next_name --[[@as string]]
  end
  local names = {}
  for name in next_name, handle do
    names[#names + 1] = name ~= "." and name ~= ".." and name or nil
  end
  table.sort(names, lists.natural_order)
  return names
end

---@param root string
---@return foschia.Listing
local function list(root)
  local listing = { images = {}, hidden = {}, strays = {} }
  ---@param below string "", or a path that ends with a slash
  ---@param depth integer
  local function walk(below, depth)
    if depth > MAX_DEPTH then
      listing.problem = ("%s/%s is over %d folders deep. Name the folder that holds the data, or "
        .. "remove a link that loops"):format(root, below, MAX_DEPTH)
      return
    end
    local names, problem = entries(root .. "/" .. below)
    listing.problem = listing.problem or problem
    listing.strays[#listing.strays + 1] = #names == 0 and below or nil
    for _, name in ipairs(names) do
      local path = root .. "/" .. below .. name
      if name:find "^[.~]" or SYSTEM_NAMES[name:lower()] then
        table.insert(listing.hidden, below .. name)
      elseif files.mode(path) == "directory" then
        walk(below .. name .. "/", depth + 1)
      else
        table.insert(folders.is_image(path) and listing.images or listing.strays, below .. name)
      end
    end
  end
  walk("", 0)
  return listing
end

---As against a folder of feature tables, which may hold a figure or two.
---@param folder string
---@return boolean
function folders.holds_images(folder)
  local listing, tables = list(folder), #files.list(folder, "%.[ct]sv$")
  return #listing.images > tables or tables == 0 and listing.problem ~= nil
end

---@param paths string[]
---@return string
local function some(paths)
  return files.printable(lists.excerpt(paths, 5, ", "))
end

---The folders above each image, less those that hold them all and more folders besides, as an
---unpacked archive has.
---@param images string[]
---@return string[][]
local function chains_of(images)
  local chains = lists.map(images, function(path)
    local chain = {}
    for name in path:gmatch "([^/]+)/" do
      chain[#chain + 1] = files.printable(name)
    end
    return chain
  end)
  while #lists.filter(chains, function(chain)
    return #chain > 1 and chain[1] == chains[1][1] and not folders.part(chain[1])
  end) == #chains do
    chains = lists.map(chains, function(chain) return { table.unpack(chain, 2) } end)
  end
  return chains
end

---@param path string
---@return boolean
local function names_a_mask(path)
  return ("/" .. path:lower()):find "%f[%a]masks?%f[%A]" ~= nil
end

---@param images string[]
---@param chains string[][]
---@param depth integer of a class folder
---@return string? problem
local function layout_problem(images, chains, depth)
  local masks, loose, nested = {}, {}, {}
  for row, chain in ipairs(chains) do
    local is_loose = #chain < depth or depth == 2 and not folders.part(chain[1])
    local wrong = names_a_mask(table.concat(chain, "/") .. "/" .. images[row]:match "[^/]*$")
      and masks or is_loose and loose or #chain > depth and nested or {}
    wrong[#wrong + 1] = images[row]
  end
  if masks[1] then
    return ("these look like masks, not images: %s. List images and masks in an index.csv, or "
      .. "move the masks away"):format(some(masks))
  elseif loose[1] then
    return ("these images are in no class folder: %s. Put each in %sCLASS/, or move it away")
      :format(some(loose), depth == 2 and "Training/CLASS/ or Testing/" or "")
  elseif nested[1] then
    return ("these images are in a folder within their class's: %s. If such folders are patients, "
      .. "list the images in an index.csv with a column 'patient'; if not, move them up")
      :format(some(nested))
  end
  return nil
end

---Without a folder for testing, the one for validation is what its makers held out.
---@param chains string[][]
---@return string[]
local function parts_of(chains)
  local tests = lists.filter(chains, function(chain) return folders.part(chain[1]) == "testing" end)
  return lists.map(chains, function(chain)
    return #tests == 0 and chain[1]:lower():find "^val" and "Testing" or chain[1]
  end)
end

---@param folder string
---@param name string
---@return foschia.Cases
function folders.open(folder, name)
  local root = folder:gsub("/+$", "")
  local listing = list(root)
  if listing.problem or #listing.images == 0 then
    check.fail("%s", listing.problem or folder .. " holds no images")
  end
  ---@type foschia.Cases
  local cases = {
    name = name,
    source = folder,
    count = #listing.images,
    ids = lists.map(listing.images, files.printable),
    images = lists.map(listing.images, function(path) return root .. "/" .. path end),
    notes = {},
  }
  for _, left in ipairs { { listing.strays, "not images" }, { listing.hidden, "hidden" } } do
    cases.notes[#cases.notes + 1] =
      left[1][1] and ("Left out of %s, as %s: %s."):format(name, left[2], some(left[1]))
  end
  local chains = chains_of(listing.images)
  local has_parts = lists.filter(chains, function(chain) return folders.part(chain[1] or "") end)[1]
  local depth = has_parts and 2 or 1
  cases.why_unlabelled = layout_problem(listing.images, chains, depth)
  if not cases.why_unlabelled then
    cases.classes = lists.map(chains, function(chain) return chain[depth] end)
    cases.parts = has_parts and parts_of(chains)
  end
  return cases
end

return folders
