-- Guesses the index of a folder of images, whichever layout it has.
local check = require "foschia.base.check"
local cheng = require "foschia.data.layouts.cheng"
local decathlon = require "foschia.data.layouts.decathlon"
local files = require "foschia.base.files"
local folders = require "foschia.data.layouts.folders"
local index = require "foschia.data.index"
local listing = require "foschia.data.layouts.listing"
local lists = require "foschia.base.lists"
local patient_folders = require "foschia.data.layouts.patient_folders"
local patterns = require "foschia.data.layouts.patterns"

local layouts = {}

---@param folder string
---@param data foschia.Dataset
---@param how foschia.Reading gains the sequences and regions that the layout shows
---@param is_fitted boolean a model has decided what is measured
---@return foschia.Index
function layouts.guess(folder, data, how, is_fitted)
  local found = listing.of(folder)
  if found.problem or #found.images == 0 then
    check.fail("%s", found.problem or found.folder .. " holds no images")
  elseif lists.most(found.images, cheng.is_slice) and not listing.volumes(found)[1] then
    return cheng.index(found, data.name)
  end
  local notes = decathlon.describe(found, data, how, is_fitted)
  local made = patient_folders.suit(found, data, how)
    and patient_folders.index(found, data, how, is_fitted) or folders.index(found, data.name)
  made.notes = lists.join(notes, made.notes)
  return made
end

---@param image string
---@param mask string?
---@param sequence foschia.Sequence? the one that the image is taken for
---@return foschia.Index
function layouts.of_one_case(image, mask, sequence)
  local holds_its_mask = not mask and (cheng.is_slice(image)
    or files.mode(image) == "directory" and listing.of(image).drawings[1])
  mask = holds_its_mask and image or mask
  return { source = image, notes = {}, doubts = {}, columns = { id = { "1" },
    [sequence and index.SEQUENCE .. sequence.name or "image"] = { image },
    mask = mask and { mask } } }
end

---What else a clinical table may call the cases: by a folder in their ids, or by their files.
---@param ids string[]? nil if they only count the cases
---@param images string[]
---@return string[][]
function layouts.namings(ids, images)
  local chains = ids and folders.chains(lists.map(ids, function(id) return id .. "/" end)) or {}
  local namings = {}
  for _, chain in ipairs(chains) do
    for level = #namings + 1, #chain do
      namings[level] = lists.map(chains, function(own) return own[level] or own[#own] or "" end)
    end
  end
  return lists.join(namings,
    { lists.map(images, patterns.file_name), lists.map(images, patterns.stem) },
    not images[2] and { { patterns.file_name(files.folder_of(files.absolute(images[1]))) } })
end

return layouts
