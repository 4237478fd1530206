-- The options of a data set, as a recipe writes them and as the command line spells them.
local arguments = require "foschia.cli.arguments"
local check = require "foschia.base.check"
local class_names = require "foschia.data.class_names"
local reading = require "foschia.data.reading"

local options = {}

---@type table<string, foschia.Validator>
options.rules = {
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

---Those that are not plain text.
---@type table<string, fun(text: string): any>
local PARSERS = {
  ignore = arguments.list,
  keep_columns = arguments.list,
  categorical = arguments.list,
  columns = arguments.list,
  missing = arguments.list,
  classes = class_names.parse,
  channel = arguments.literal,
  sequences = arguments.list,
}

---Those that say how to read a CSV file, how to find a case's files, and what to measure in them.
options.of_columns = { "id", "patient", "fold", "site", "class", "ignore", "keep_columns",
  "categorical", "columns", "missing" }
options.of_files = { "image", "mask" }
options.of_pixels = { "channel", "label", "sequences", "regions" }

---A recipe may have an argument of its own under one of these names.
local YIELDING = { image = true, mask = true, channel = true, label = true, sequences = true,
  regions = true, columns = true, clinical = true, missing = true, gaps = true, folders = true }

---The command line overrides the recipe. An argument that is not taken is refused later.
---@param made foschia.Dataset
---@param names string[]
function options.take(made, names)
  for _, name in ipairs(names) do
    local text = not (YIELDING[name] and arguments.is_declared(name)) and arguments.take(name)
    if text then
      local rule = options.rules[name]
      made[name] = (PARSERS[name] or tostring)(text)
      if not rule.accepts(made[name]) then
        check.fail('%s= must be %s, not "%s"', name, rule.domain, text)
      end
    end
  end
end

return options
