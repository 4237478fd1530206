-- The release of Cheng et al. 2015 (doi 10.6084/m9.figshare.1512427): a MATLAB file for each slice,
-- with its image, its mask, its class and its patient.
local files = require "foschia.base.files"
local listing = require "foschia.data.layouts.listing"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local progress = require "foschia.base.progress"

local cheng = {}

local CLASSES = { "meningioma", "glioma", "pituitary" }

---@param path string
---@return boolean
function cheng.is_slice(path)
  return listing.extension(path) == "mat"
end

---@param path string
---@return string class
---@return string patient
local function describe(path)
  local sheet <close> = native.read_sheet(path)
  local column = lists.positions(sheet:names())
  local label = sheet:cell(1, column["label"])
  local id = sheet:cell(1, column["PID"])
  -- Ids such as MR040240 and MR040240B are probably one person, scanned twice.
  return CLASSES[tonumber(label)] or label, id:match "^(.*%d)%a$" or id
end

---@param found foschia.Listing
---@param name string
---@return foschia.Index
function cheng.index(found, name)
  local slices = {}
  for _, path in ipairs(found.images) do
    -- The release's own folds, in cvind.mat, put some patients on both sides.
    local is_slice = cheng.is_slice(path) and files.stem(path) ~= "cvind"
    table.insert(is_slice and slices or found.strays, path)
  end
  local stems = lists.map(slices, files.stem)
  local ids = #lists.distinct(stems) == #stems and stems or slices
  local order = lists.range(#slices)
  table.sort(order, function(a, b) return lists.natural_order(ids[a], ids[b]) end)
  local images = lists.map(order, function(at) return listing.path(found, slices[at]) end)
  local columns = { id = lists.map(lists.pick(ids, order), files.printable), image = images,
    mask = images, class = {}, patient = {}, fault = {} }
  local advance = progress.start("Reading classes and patients", #images)
  for row, path in ipairs(images) do
    local is_read, class, patient = pcall(describe, path)
    local fault = ""
    if not is_read then
      local is_placed = class:sub(1, #path + 2) == path .. ": "
      class, patient, fault = "", "", is_placed and class:sub(#path + 3) or class
    end
    columns.class[row], columns.patient[row], columns.fault[row] = class, patient, fault
    advance(row)
  end
  return { source = found.folder, columns = columns, notes = listing.notes(found, name),
    doubts = {} }
end

return cheng
