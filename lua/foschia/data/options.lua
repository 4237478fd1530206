-- The options of a data set.
local check = require "foschia.base.check"
local class_names = require "foschia.data.class_names"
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
  image = check.text,
  mask = check.text,
  ignore = check.names,
  keep_columns = check.names,
  categorical = check.names,
  columns = check.names,
  missing = check.names,
  gaps = check.one_of { "refuse", "keep" },
  folders = check.one_of { "classes", "sites" },
  clinical = check.text,
  classes = class_names.rule,
  conflicts = check.one_of { "refuse", "drop", "keep" },
  patient_names = check.one_of { "join", "exact" },
  colour = check.one_of { "refuse", "luma" },
  channel = reading.rules.channel,
  label = reading.rules.label,
  sequences = reading.rules.sequences,
  regions = reading.rules.regions,
}

---Those that say how to read a CSV file, how to find a case's files, and what to measure in them.
options.of_columns = { "id", "patient", "fold", "site", "class", "ignore", "keep_columns",
  "categorical", "columns", "missing" }
options.of_files = { "image", "mask" }
options.of_pixels = { "channel", "label", "sequences", "regions" }

return options
