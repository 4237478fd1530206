-- The options that several verbs share.
local check = require "foschia.base.check"
local conformal = require "foschia.statistics.conformal"
local lists = require "foschia.base.lists"

local options = {}

---@type table<string, foschia.Validator>
options.validators = {
  adapt = check.boolean,
  answer = check.one_of { "sure", "always" },
  coverage = conformal.coverage,
  data = check.required(check.made_by "dataset"),
  filters = {
    domain = "a list of filters",
    accepts = function(value)
      return type(value) == "table" and not value.kind
        and #lists.filter(value, check.made_by("filter").accepts) == #value
    end,
  },
  intervals = check.boolean,
  keep_weights = check.boolean,
  layer = check.text,
  note = check.text,
  out = {
    domain = "a folder's name, or true or false",
    accepts = function(value)
      return type(value) == "boolean" or type(value) == "string" and value ~= ""
    end,
  },
  per = check.one_of { "case", "patient" },
  positive = {
    domain = "the name of a class",
    accepts = function(value) return type(value) == "string" or type(value) == "number" end,
  },
  published = check.text,
  quiet = check.boolean,
  reused_ids = check.boolean,
  weights = check.text,
}

---@param verb string
---@param given any
---@param shared string[] the names of those above that it takes
---@param own table<string, foschia.Validator>?
---@return table copy
function options.checked(verb, given, shared, own)
  local validators = own or {}
  for _, name in ipairs(shared) do
    validators[name] = options.validators[name]
  end
  return check.options("fos." .. verb, given, validators)
end

return options
