-- A folder of images: DIR/CLASS/IMAGE, DIR/PART/CLASS/IMAGE, or any other layout without classes.
-- Every file becomes a case or is reported as left out.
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
    return lists.map(lists.matches(path, "([^/]+)/"), files.printable)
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
    if names_a_mask(table.concat(chain, "/") .. "/" .. patterns.file_name(images[row])) then
      table.insert(masks, images[row])
    elseif is_loose then
      table.insert(loose, images[row])
    elseif #chain > depth then
      table.insert(nested, images[row])
    end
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
---@param columns table<string, string[]?> an index's
---@param names string[]? of each case's folder; "" for one outside them
---@param hold_patients boolean
function folders.offer(columns, names, hold_patients)
  local distinct = lists.names_in(names or {})
  columns.class_or_site = names
  if names and (not distinct[2] or vocabulary.are_classes(distinct, hold_patients)) then
    columns.class = lists.join(names)
  end
end

---@param found foschia.Listing
---@param name string
---@return foschia.Index
function folders.index(found, name)
  local columns = {
    id = lists.map(found.images, function(path) return files.printable(listing.shown(path)) end),
    image = lists.map(found.images, function(path) return listing.path(found, path) end),
  }
  if #listing.volumes(found) == #found.images then
    local patients, has_visits = visits.patients(lists.map(found.images, patterns.stem))
    columns.patient = has_visits and patients or nil
  end
  local chains = folders.chains(found.images)
  local has_parts = lists.find(chains, function(chain) return folders.part(chain[1] or "") end)
  local depth = has_parts and 2 or 1
  local problem = layout_problem(found.images, chains, depth)
  if not problem then
    folders.offer(columns, lists.map(chains, function(chain) return chain[depth] end), false)
    columns.part = has_parts and folders.parts(chains)
  elseif next(found.is_series) then
    problem = problem .. ". The DICOM files of a folder are one image"
  end
  return { source = found.folder, columns = columns, notes = listing.notes(found, name),
    doubts = { why_unlabelled = problem } }
end

return folders
