-- Lists of perturbations. Each item is a plugin, or a cohort: the same cases, measured again.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local plugins = require "foschia.plugins.plugins"

local perturbations = {}

---@alias foschia.GivenPerturbation foschia.Spec|foschia.Dataset

---As plain data. A cohort has only its name here, since its data set may hold images in memory.
---@class foschia.Perturbation
---@field name string
---@field spec foschia.Spec?

---@type foschia.Validator
perturbations.validator = {
  domain = "a list of perturbations or data sets, as in { fos.perturbation.rician() }",
  accepts = function(value)
    if type(value) ~= "table" then
      return false
    end
    for key, item in pairs(value) do
      local kind = type(item) == "table" and rawget(item, "kind")
      if math.type(key) ~= "integer" or key ~= 1 and value[key - 1] == nil
        or kind ~= "perturbation" and kind ~= "dataset" then
        return false
      end
    end
    return true
  end,
}

---The plugin's name and the values of its parameters, as in "roughen_3_8".
---@param spec foschia.Spec
---@return string
local function name_of(spec)
  local parts = { spec.plugin }
  for _, param in ipairs(assert(plugins.find(spec.kind, spec.plugin)).params) do
    local value = spec.params[param.name]
    if type(value) == "table" or param.type == "text" then -- which may be long, or name a person
      value = native.hash(native.json_encode { value }):sub(1, 6)
    end
    parts[#parts + 1] = type(value) == "number" and ("%g"):format(value) or tostring(value)
  end
  return table.concat(parts, "_")
end

---@param first foschia.GivenPerturbation
---@param second foschia.GivenPerturbation
---@return boolean
local function are_same(first, second)
  return first == second or not (first.held or second.held or first.sources or second.sources)
    and plain.encode(first) == plain.encode(second)
end

---@param option string that gave them
---@param given foschia.GivenPerturbation[]
---@param known table<string, foschia.GivenPerturbation> all of a study's by name; it gains these
---@return foschia.Perturbation[]
function perturbations.named(option, given, known)
  local is_listed = {}
  return lists.map(given, function(item)
    local spec = item.kind == "perturbation"
      and plugins.configure(item.kind, item.plugin, item.params) or nil
    local name = spec and name_of(spec) or item.name
    if is_listed[name] or known[name] and not are_same(known[name], spec or item) then
      check.refuse(option, "%s: two perturbations are called '%s'. %s", option, name,
        spec and "Remove one" or 'Name each cohort, as in fos.dataset(path, { name = "second" })')
    end
    is_listed[name], known[name] = true, spec or item
    return { name = name, spec = spec }
  end)
end

---@param one foschia.Perturbation
---@return "images"|"masks"|"features"|"cohort"
function perturbations.target(one)
  return one.spec and native.perturbation_target(one.spec) or "cohort"
end

---@param main string the outcome's main metric
---@param name string a perturbation's
---@return string metric in a run's files
function perturbations.metric(main, name)
  return ("test_%s_%s"):format(main, name)
end

return perturbations
