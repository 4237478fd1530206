-- The options of a data set.
local check = require "foschia.base.check"
local class_names = require "foschia.data.class_names"
local lists = require "foschia.base.lists"
local reading = require "foschia.data.reading"

local options = {}

---@type table<string, foschia.Validator>
options.validators = {
  name = check.text,
  id = check.text,
  patient = check.text,
  fold = check.text,
  site = check.text,
  class = check.text,
  target = check.text,
  time = check.text,
  event = check.text,
  event_is = check.names,
  ignore = check.names,
  keep_columns = check.names,
  missing = check.names,
  gaps = check.one_of { "refuse", "keep" },
  folders = check.one_of { "classes", "sites" },
  sheet = check.text,
  encoding = check.text,
  clinical = check.text,
  clinical_sheet = check.text,
  clinical_encoding = check.text,
  classes = class_names.validator,
  conflicts = check.one_of { "refuse", "drop", "keep" },
  patient_names = check.one_of { "join", "exact" },
}
for _, name in ipairs { "image", "mask", "categorical", "columns", "colour", "channel", "label",
  "sequences", "regions" } do
  options.validators[name] = reading.validators[name]
end

---Those that say how to read a CSV file, how to find a case's files, and what to measure in them.
options.of_columns = { "id", "patient", "fold", "site", "class", "target", "time", "event",
  "event_is", "ignore", "keep_columns", "categorical", "columns", "missing" }
options.of_files = { "image", "mask" }
options.of_pixels = { "channel", "label", "sequences", "regions" }

---Those that say how to open a table's file, and the same for the clinical table alone.
options.of_tables = { "sheet", "encoding" }
options.of_clinical = { "clinical_sheet", "clinical_encoding" }

---Those that an index of images may state, each in a column whose name starts with the prefix.
options.of_an_index = { "channel", "label", "sequences", "regions", "colour", "columns",
  "categorical", "keep_columns", "missing", "site" }
options.PREFIX = "option:"

---Of those for a CSV file, the ones that name values, and no column.
options.OF_VALUES = { missing = true, event_is = true }

---A class, a number and a survival time all stand in the column whose role is "class".
---@param data foschia.Dataset
---@return "class"|"target"|"time" option that names it
function options.of_outcome(data)
  return data.time and "time" or data.target and "target" or "class"
end

---The file of a data set's clinical table, and how to open it.
---@param data foschia.Dataset
---@return foschia.Dataset
function options.clinical_table(data)
  return { kind = "dataset", name = data.name, path = data.clinical,
    sheet = data.clinical_sheet or data.sheet, encoding = data.clinical_encoding or data.encoding,
    is_second_table = (data.path or data.sources) ~= nil,
    is_test_cohort = not (data.path or data.sources) and data.is_test_cohort or nil }
end

---@param text string "old:new,old:new"
---@return table<string, string> map not a valid one if the text is not of that form
local function parse_classes(text)
  local map = {}
  for _, item in ipairs(lists.parse(text)) do
    local old, new = item:match "^(.-)%s*:%s*([^:]*)$"
    map[old or item] = new or ""
  end
  return map
end

---@param name string
---@param text string the option as one line of text
---@return any value which its validator may yet refuse
function options.parse(name, text)
  if options.validators[name] == check.names or name == "sequences" then
    return lists.parse(text)
  elseif name == "classes" then
    return parse_classes(text)
  elseif name == "channel" then
    return math.tointeger(tonumber(text)) or text
  end
  return text
end

return options
