-- A folder of images: DIR/CLASS/IMAGE, DIR/PART/CLASS/IMAGE, or any other layout without classes.
-- Every file becomes a case or is reported as left out.
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local listing = require "foschia.data.layouts.listing"
local lists = require "foschia.base.lists"
local patterns = require "foschia.data.layouts.patterns"
local visits = require "foschia.data.visits"
local vocabulary = require "foschia.data.vocabulary"

local folders = {}

local PARTS = { train = "training", training = "training", val = "training", valid = "training",
  validation = "training", test = "testing", testing = "testing" }

---@param name string of a folder or a fold
---@return "training"|"testing"|nil
function folders.part(name)
  return PARTS[name:lower()]
end

---The folders above each image, less those that hold them all and more folders besides, as an
---unpacked archive has.
---@param images string[]
---@return string[][]
function folders.chains(images)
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
      .. "say mask=PATTERN, or move the masks away"):format(listing.some(masks))
  elseif loose[1] then
    return ("these images are in no class folder: %s. Put each in %sCLASS/, or move it away")
      :format(listing.some(loose), depth == 2 and "Training/CLASS/ or Testing/" or "")
  elseif nested[1] then
    return ("these images are in a folder within their class's: %s. If such folders are patients, "
      .. "list the images in an index.csv with a column 'patient'; if not, move them up")
      :format(listing.some(nested))
  end
  return nil
end

---Without a folder for testing, the one for validation is what its makers held out.
---@param chains string[][]
---@return string[]
function folders.parts(chains)
  local tests = lists.filter(chains, function(chain) return folders.part(chain[1]) == "testing" end)
  return lists.map(chains, function(chain)
    return #tests == 0 and chain[1]:lower():find "^val" and "Testing" or chain[1]
  end)
end

---Takes folders for the classes if their names bear that out.
---@param cases foschia.Cases
---@param names string[]? of each case's folder; "" for one outside them
---@param hold_patients boolean
function folders.offer(cases, names, hold_patients)
  local distinct = lists.filter(lists.distinct(names or {}), function(name) return name ~= "" end)
  cases.class_folders = names
  if names and (not distinct[2] or vocabulary.are_classes(distinct, hold_patients)) then
    cases.classes = lists.join(names)
  end
end

---The user's word on what the folders are counts over their names.
---@param cases foschia.Cases
---@param data foschia.Dataset
function folders.settle(cases, data)
  local names = cases.class_folders
  if not names then
    if data.folders and data.image_folder and (data.clinical or not cases.why_unlabelled) then
      check.fail("%s has no folders of classes or sites, so folders= has no effect; remove it",
        cases.source)
    end
  elseif data.folders == "sites" then
    cases.sites, cases.classes = lists.join(names), nil
    cases.why_unlabelled = "its folders are sites. Name the table of classes, as in clinical=FILE"
  elseif data.folders == "classes" or data.classes and not data.clinical then
    cases.classes, cases.why_unlabelled = lists.join(names), nil
  elseif not cases.classes then
    cases.why_unlabelled = ("its folders %s may be hospitals, and not classes. If they are the "
      .. "classes, say folders=classes. If not, name the table that has those, as in clinical=FILE "
      .. "class=NAME folders=sites"):format(listing.some(lists.distinct(names)))
    cases.notes[#cases.notes + 1] = not data.clinical and ("The folders of %s give no classes "
      .. "without folders=classes, as they may be hospitals."):format(cases.name) or nil
  end
end

---@param found foschia.Listing
---@param name string
---@return foschia.Cases
function folders.open(found, name)
  ---@type foschia.Cases
  local cases = {
    name = name,
    source = found.folder,
    count = #found.images,
    ids = lists.map(found.images, function(path) return files.printable(listing.shown(path)) end),
    images = lists.map(found.images, function(path) return listing.path(found, path) end),
    notes = listing.notes(found, name),
  }
  if #listing.volumes(found) == cases.count then
    local patients, has_visits = visits.patients(lists.map(found.images, patterns.stem))
    cases.patients = has_visits and patients or nil
  end
  local chains = folders.chains(found.images)
  local has_parts = lists.filter(chains, function(chain) return folders.part(chain[1] or "") end)[1]
  local depth = has_parts and 2 or 1
  cases.why_unlabelled = layout_problem(found.images, chains, depth)
  if cases.why_unlabelled and next(found.is_series) then
    cases.why_unlabelled = cases.why_unlabelled .. ". The DICOM files of a folder are one image"
  end
  if not cases.why_unlabelled then
    folders.offer(cases, lists.map(chains, function(chain) return chain[depth] end), false)
    cases.parts = has_parts and folders.parts(chains)
  end
  return cases
end

return folders
