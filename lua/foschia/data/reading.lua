-- What is measured in a case's files: which channel or sequences, and which labels of the mask.
-- A model keeps this, so that new cases are read as those of its fit were.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local numbering = require "foschia.data.numbering"

local reading = {}

local MAX_SEQUENCES, MAX_REGIONS, MAX_LABELS, MAX_LABEL, MAX_CHANNEL = 64, 256, 256, 65535, 256
local NAME = "^%w[%w_%-]*$"

---@class foschia.Sequence
---@field name string
---@field from string|integer a column or a pattern of file names, or else a channel

---@alias foschia.Labels (integer|string)[] values of a mask, and names of its segments

---@class foschia.Region
---@field name string
---@field labels foschia.Labels

---Plain data, with nothing in it that names a case.
---@class foschia.Reading
---@field dimensions 2|3|nil
---@field has_spacing boolean?
---@field channel integer? from 1
---@field label foschia.Labels?
---@field sequences foschia.Sequence[]?
---@field regions foschia.Region[]?
---@field image string? a column, or a pattern of file names
---@field mask string?
---@field layout "brats"? the regions are those of this layout, whose editions number them apart
---@field is_assumed boolean? they are a model's, and the files show no edition of the layout
---@field numbering foschia.Numbering? how the masks of the fit used their labels
---@field colour "refuse"|"luma"?
---@field columns string[]? joined to the extracted features
---@field categorical string[]? those of them that are

---@param value any
---@param most integer
---@return integer?
local function counted(value, most)
  local number = math.type(value) and math.tointeger(value)
  return number and number >= 1 and number <= most and number or nil
end

---@param value any 4, { 1, 4 }, "1,4" or "1+4"; a text that is no number names a segment
---@return foschia.Labels?
local function labels_of(value)
  local given, labels = type(value) == "table" and value or { value }, {}
  if type(value) == "string" then
    given = lists.map(lists.matches(value .. ",", "%s*([^,+]-)%s*[,+]"), function(text)
      return tonumber(text) or text
    end)
  end
  for key, label in pairs(given) do
    label = type(label) == "string" and label ~= "" and utf8.len(label) and label
      or counted(label, MAX_LABEL)
    if not (label and counted(key, MAX_LABELS)) then
      return nil
    end
    labels[#labels + 1] = label
  end
  table.sort(labels, function(a, b) return lists.natural_order(tostring(a), tostring(b)) end)
  return labels[1] and lists.distinct(labels)
end

---The entries of a list in its order, or those of a table of names in theirs.
---@param value any
---@param most integer
---@param of_item fun(item: any): any, any a list's item to its name and what that stands for
---@param entry fun(name: string, meaning: any): table?
---@return table[]?
local function entries_of(value, most, of_item, entry)
  local keys, entries, seen = {}, {}, {}
  for key in pairs(type(value) == "table" and value or {}) do
    if type(key) ~= (#value > 0 and "number" or "string") then
      return nil
    end
    keys[#keys + 1] = key
  end
  table.sort(keys)
  for position, key in ipairs(keys) do
    local name, meaning = key, value[key]
    if #value > 0 then
      name, meaning = of_item(meaning)
    end
    entries[position] = type(name) == "string" and name:find(NAME) and not seen[name]
      and entry(name, meaning)
    if not entries[position] then
      return nil
    end
    seen[name] = true
  end
  return #entries >= 1 and #entries <= most and entries or nil
end

---@param value any { t1 = "*_t1.nii", flair = 2 }, or a list of "t1", "t1:*_t1.nii" or "flair:2"
---@return foschia.Sequence[]?
local function sequences_of(value)
  return entries_of(value, MAX_SEQUENCES, function(item)
    if type(item) == "table" then
      return item.name, item.from
    end
    local name, from = tostring(item):match "^(.-)%s*:%s*(.*)$"
    if not name then
      return item, item
    end
    return name, from:find "^[1-9]%d*$" and tonumber(from) or from
  end, function(name, from)
    from = type(from) == "string" and from ~= "" and from or counted(from, MAX_CHANNEL)
    return from and { name = name, from = from }
  end)
end

---@param value any { whole = { 1, 2, 4 } }, or "whole:1,2,4,core:1,4"
---@return foschia.Region[]?
local function regions_of(value)
  if type(value) == "string" then
    value = lists.matches(value:gsub(",%s*([^,]*:)", "\n%1") .. "\n", "(.-)\n")
  end
  return entries_of(value, MAX_REGIONS, function(item)
    if type(item) == "table" then
      return item.name, item.labels
    end
    return tostring(item):match "^(.-)%s*:(.*)$"
  end, function(name, labels)
    return labels_of(labels) and { name = name, labels = labels_of(labels) }
  end)
end

---@param domain string
---@param convert fun(value: any): any
---@return foschia.Validator
local function converting(domain, convert)
  return { domain = domain, accepts = function(value) return convert(value) ~= nil end }
end

---@type table<string, foschia.Validator>
reading.validators = {
  dimensions = check.integer(2, 3),
  has_spacing = check.boolean,
  channel = check.integer(1, MAX_CHANNEL),
  label = converting(("a label from 1 to %d or a segment's name, or several, as in label=1,4")
    :format(MAX_LABEL), labels_of),
  sequences = converting("distinct names, each perhaps with its column, file pattern or channel, "
    .. 'as in { t1 = "*_t1.nii.gz" } or sequences=\'t1:*_t1.nii.gz,flair\'', sequences_of),
  regions = converting("distinct names with their labels, as in { whole = { 1, 2, 4 } } or "
    .. "regions=whole:1+2+4,core:1+4", regions_of),
  image = check.text,
  mask = check.text,
  layout = check.one_of { "brats" },
  numbering = numbering.validator,
  colour = check.one_of { "refuse", "luma" },
  columns = check.names,
  categorical = check.names,
}

---@param value any
---@return foschia.Reading
local function checked(value)
  for key, own in pairs(type(value) == "table" and value or { reading = value }) do
    if not (reading.validators[key] and reading.validators[key].accepts(own)) then
      check.fail('the model\'s "reading" has a "%s" that this release cannot follow; upgrade '
        .. "Foschia, or fit again", key)
    end
  end
  return value
end

---The data set's own options, and for what they leave open those of a model's fit.
---@param data foschia.Dataset
---@param fitted any a saved reading, or nil
---@return foschia.Reading
function reading.resolve(data, fitted)
  fitted = checked(fitted or {})
  if data.channel and data.sequences then
    check.fail "channel= and sequences= exclude each other. To name channels, say sequences=flair:2"
  elseif data.label and data.regions then
    check.fail "label= and regions= exclude each other: regions= gives each region its labels"
  end
  local of_image = (data.channel or data.sequences) and data or fitted
  local of_mask = (data.label or data.regions) and data or fitted
  return {
    dimensions = fitted.dimensions,
    has_spacing = fitted.has_spacing,
    channel = of_image.channel,
    sequences = sequences_of(of_image.sequences),
    label = labels_of(of_mask.label),
    regions = regions_of(of_mask.regions),
    layout = of_mask == fitted and fitted.layout or nil,
    is_assumed = of_mask == fitted and fitted.layout and fitted.regions and true or nil,
    numbering = of_mask == fitted and fitted.numbering or nil,
    colour = data.colour or fitted.colour,
    image = data.image or fitted.image,
    mask = data.mask or fitted.mask,
    columns = fitted.columns or data.columns,
    categorical = fitted.columns and (fitted.categorical or {}),
  }
end

---The same for two readings that measure the same, wherever they find their files.
---@param how foschia.Reading
---@return string
function reading.summary(how)
  local sequences = lists.map(how.sequences or {}, function(sequence)
    return { sequence.name, math.type(sequence.from) and sequence.from }
  end)
  return native.json_encode { how.channel or 0, how.label or 0, how.regions or 0, sequences,
    how.is_assumed or false }
end

---The options that give a reading its channels, labels and colour, each as one line of text.
---@param how foschia.Reading
---@return table<string, string?>
function reading.spelt(how)
  local spelt = { colour = how.colour, label = how.label and table.concat(how.label, "+") }
  if not how.sequences then
    spelt.channel = how.channel and tostring(how.channel)
  elseif math.type(how.sequences[1].from) then
    spelt.sequences = table.concat(lists.map(how.sequences, function(sequence)
      return sequence.name .. ":" .. sequence.from
    end), ",")
  end
  spelt.regions = how.regions and table.concat(lists.map(how.regions, function(region)
    return region.name .. ":" .. table.concat(region.labels, "+")
  end), ",")
  return spelt
end

---@param how foschia.Reading
---@return integer? channel by which a case's first image is read
function reading.first_channel(how)
  local from = how.sequences and how.sequences[1].from
  return how.channel or math.type(from) and from --[[@as integer]]
end

---The sequences that are files of their own, as against channels of the case's one image.
---@param how foschia.Reading
---@return foschia.Sequence[]
function reading.filed_sequences(how)
  local filed = lists.filter(how.sequences or {}, function(sequence)
    return type(sequence.from) == "string"
  end)
  if filed[1] and #filed < #how.sequences then
    check.fail "sequences= must name either files or the channels of one file, and not both"
  end
  return filed
end

return reading
