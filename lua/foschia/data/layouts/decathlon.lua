-- The Medical Segmentation Decathlon's layout, which nnU-Net shares: imagesTr/, labelsTr/ and
-- imagesTs/, with a dataset.json that names the sequences and the labels.
local brats = require "foschia.data.layouts.brats"
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local listing = require "foschia.data.layouts.listing"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local patterns = require "foschia.data.layouts.patterns"
local reading = require "foschia.data.reading"

local decathlon = {}

local FILE, LARGEST_FILE = "dataset.json", 64 << 20
---The channels of the Decathlon's own brain task, whose files are named BRATS_001 and so on.
local BRAIN_CHANNELS = { "FLAIR", "T1w", "t1gd", "T2w" }

---In how many of BraTS's nested regions a label lies, by its name's letters. The first that fits
---counts.
local DEPTHS = { { "cavity", 0 }, { "^rc$", 0 }, { "edema", 1 }, { "^ed$", 1 }, { "snfh", 1 },
  { "whole", 1 }, { "^wt$", 1 }, { "flair", 1 }, { "nonenh", 2 }, { "unenh", 2 }, { "necro", 2 },
  { "noncontrast", 2 }, { "notenh", 2 }, { "^ncr", 2 }, { "^netc?$", 2 }, { "enhanc", 3 },
  { "^et$", 3 }, { "core", 2 }, { "^tc$", 2 } }

---@param path string
---@param folder string a pattern
---@return boolean
local function lies_in(path, folder)
  return ("/" .. path):find("/" .. folder .. "/") ~= nil
end

---@param found foschia.Listing loses it from its strays
---@return string? path
local function take_description(found)
  local own = lists.filter(found.strays, function(path) return patterns.file_name(path) == FILE end)
  local above = files.absolute(found.folder):match "^(.*/)imagesT[rs]$"
  if above then
    return files.mode(above .. FILE) and above .. FILE
  elseif #own == 1 and lists.find(found.images, function(path)
    return lies_in(path, "imagesT[rs]")
  end) then
    found.strays = lists.filter(found.strays, function(path) return path ~= own[1] end)
    return listing.path(found, own[1])
  end
  return nil
end

---@param text any
---@param taken table<string, true> gains it
---@return string name that a feature's may start with
local function new_name(text, taken)
  local stem = table.concat(lists.matches(tostring(text):lower(), "%w+"), "_")
  stem = patterns.usual_sequence(stem) or stem ~= "" and stem or "part"
  local name, count = stem, 1
  while taken[name] do
    count = count + 1
    name = stem .. "_" .. count
  end
  taken[name] = true
  return name
end

---@param channels any names by number from 0, or a list of them
---@param are_files boolean each is a file of its own, as in P01_0002.nii.gz
---@return foschia.Sequence[] sequences in BraTS's order, if they are among its four
local function sequences_of(channels, are_files)
  local sequences, taken, by_name = {}, {}, {}
  for number = 0, type(channels) == "table" and #lists.sorted_keys(channels) - 1 or -1 do
    local name = new_name(channels[tostring(number)] or channels[number + 1] or number, taken)
    by_name[name] = { name = name, from = are_files and ("%04d"):format(number) or number + 1 }
    table.insert(sequences, by_name[name])
  end
  local usual = lists.filter(brats.sequences(), function(one) return by_name[one.name] end)
  return #usual == #sequences and lists.map(usual, function(one) return by_name[one.name] end)
    or sequences
end

---The Decathlon gives each number a name. nnU-Net gives each name a number, or several.
---@param labels any
---@return foschia.Region[] regions without the background, by their lowest label
local function labelled_regions(labels)
  local regions = {}
  for key, value in pairs(type(labels) == "table" and labels or {}) do
    local is_by_number = type(key) == "string" and tonumber(key) and type(value) == "string"
    local numbers = is_by_number and { key } or type(value) == "table" and value or { value }
    numbers = lists.filter(lists.map(numbers, function(one)
      return math.tointeger(tonumber(one) or 0) or 0
    end), function(number) return number > 0 end)
    table.sort(numbers)
    local name = tostring(is_by_number and value or key)
    if numbers[1] and name ~= "ignore" then
      table.insert(regions, { name = name, labels = numbers })
    end
  end
  table.sort(regions, function(a, b)
    return a.labels[1] < b.labels[1] or a.labels[1] == b.labels[1] and a.name < b.name
  end)
  return regions
end

---@param regions foschia.Region[]
---@return foschia.Region[]? regions of BraTS, if these are the three parts of a glioma
local function as_in_brats(regions)
  local depth_of, nested = {}, { {}, {}, {} }
  for _, region in ipairs(regions) do
    local letters = region.name:lower():gsub("%A", "")
    local part = lists.find(DEPTHS, function(one) return letters:find(one[1]) end)
    if not part then
      return nil
    end
    for _, label in ipairs(region.labels) do
      depth_of[label] = math.max(depth_of[label] or 0, part[2])
    end
  end
  for _, label in ipairs(lists.sorted_keys(depth_of)) do
    for depth = 1, depth_of[label] do
      table.insert(nested[depth], label)
    end
  end
  return #nested[1] > #nested[2] and #nested[2] > #nested[3] and nested[3][1]
    and brats.regions(table.unpack(nested)) or nil
end

---A model's sequences, or the user's, are found by their names. Under other names the model's
---channels stand, unless one of them is said to be another of its sequences.
---@param how foschia.Reading
---@param own foschia.Sequence[]
---@param are_given boolean by the user, whose channels and patterns stand
---@param path string of the description
local function locate_sequences(how, own, are_given, path)
  local located, absent, has_moved = {}, nil, false
  for _, wanted in ipairs(how.sequences or {}) do
    local name = new_name(are_given and wanted.from or wanted.name, {})
    local same = lists.find(own, function(one) return one.name == name end)
    if are_given and not (same and tostring(wanted.from):find "^%a[%w_%-]*$") then
      return
    end
    absent = absent or not same and wanted.name
    has_moved = has_moved or same ~= nil and tonumber(wanted.from) ~= nil
      and same.from ~= wanted.from
    located[#located + 1] = same and { name = wanted.name, from = same.from }
  end
  if absent and has_moved then
    check.fail("%s: it has the model's sequences in other channels, and none named %s. It has %s. "
      .. "Say where each of the model's is, with sequences=NAME:CHANNEL,...", files.printable(path),
      absent, reading.spelt { sequences = own }.sequences)
  elseif not absent then
    how.sequences = located[1] and located or nil
  end
end

---@param found foschia.Listing loses the test images, if they have no masks
---@return string? note
local function keep_training(found)
  local training = lists.filter(found.images, function(path)
    return not lies_in(path, "imagesTs")
  end)
  local count = #found.images - #training
  if count == 0 or not training[1]
    or lists.find(training, function(path) return lies_in(path, "labelsTs") end) then
    return nil
  end
  found.images = training
  return ("Left out %s in imagesTs, with no masks. To read them, name that folder.")
    :format(lists.counted(count, "file"))
end

---The last number of "lung_0003" is the case's, and that of "lung_003_0000" the channel's.
---@param found foschia.Listing
---@return boolean
local function has_a_file_for_each_channel(found)
  local names = lists.map(lists.filter(found.images, function(path)
    return not patterns.any_mask(path)
  end), patterns.stem)
  return #lists.filter(names, function(name) return name:find "._000%d$" end) == #names
    and lists.find(names, function(name) return name:find "_0000$" end) ~= nil
end

---@param regions foschia.Region[]
---@return foschia.Region[]?
local function with_usable_names(regions)
  local taken = {}
  regions = lists.map(regions, function(one)
    return { name = new_name(one.name, taken), labels = one.labels }
  end)
  return reading.validators.regions.accepts(regions) and regions or nil
end

---Follows the folder's dataset.json, if it has one.
---@param found foschia.Listing
---@param data foschia.Dataset
---@param how foschia.Reading gains the sequences and regions that nothing else has chosen
---@param is_fitted boolean a model has decided what is measured
---@return string[] notes
function decathlon.describe(found, data, how, is_fitted)
  local path = take_description(found)
  if not path then
    return {}
  end
  local text = files.read(path, LARGEST_FILE):gsub("^\u{feff}", "")
  local about, problem = native.json_decode(text)
  if type(about) ~= "table" then
    check.fail("%s: it is not a JSON object (%s). Mend or remove it", path, problem)
  end
  ---@cast about table
  local notes, regions = { keep_training(found) }, labelled_regions(about.labels)
  local nested, are_files = as_in_brats(regions), has_a_file_for_each_channel(found)
  local channels = about.channel_names or about.modality
  if nested and not (channels or are_files or how.channel)
    and patterns.stem(found.images[1]):find "^BRATS_%d+$" then
    channels = BRAIN_CHANNELS
    table.insert(notes, ("%s names no channels, so they are taken to be in the Decathlon's order: "
      .. "FLAIR, T1, T1 with contrast, T2."):format(files.printable(path)))
  end
  local sequences = sequences_of(channels, are_files)
  if is_fitted or how.sequences then
    locate_sequences(how, sequences, data.sequences ~= nil, path)
  elseif sequences[2] and not (how.channel or how.image) then
    how.sequences = reading.validators.sequences.accepts(sequences) and sequences or nil
  end
  if nested then
    brats.name_regions(how, { named = "", endings = {}, regions = nested }, {}, is_fitted)
  elseif regions[2] and not (is_fitted or how.regions or how.label) then
    how.regions = with_usable_names(regions)
  end
  return notes
end

return decathlon
