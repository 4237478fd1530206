-- What kind of fault an error is, by where in the library it was raised.
local faults = {}

---@class foschia.Fault
---@field kind "parameter"|"data"|"model"|"plugin"|"other"
---@field message string

local LIBRARY = debug.getinfo(1, "S").source:match "^(.*/)python/faults%.lua$"

---By a module's name, or else by its folder's. One that is in neither leaves it to its caller.
local KINDS = {
  cli = "parameter", plugins = "parameter", run = "parameter", verbs = "parameter",
  expert = "parameter", ["study/plan"] = "parameter", ["study/sweep"] = "parameter",
  ["pipeline/pipeline"] = "parameter",
  data = "data", outcome = "data", study = "data", pipeline = "data",
  exchange = "model", export = "model", ["pipeline/model_file"] = "model",
  ["pipeline/seen_file"] = "model",
  parallel = "plugin", ["study/fitting"] = "plugin", ["pipeline/kinds"] = "plugin",
}

---@return string
local function kind_on_stack()
  for level = 3, math.maxinteger do
    local frame = debug.getinfo(level, "Sn")
    if not frame then
      break
    end
    local module = frame.source:sub(1, #LIBRARY) == LIBRARY and frame.source:sub(#LIBRARY + 1, -5)
    if module == "base/check" and frame.name == "options" or not module and frame.what ~= "C" then
      return "parameter" -- an option, or a line of a recipe
    end
    local kind = module and (KINDS[module] or KINDS[module:match "^[^/]*"])
    if kind then
      return kind
    end
  end
  return "other"
end

---A message handler.
---@param problem any
---@return foschia.Fault
function faults.describe(problem)
  return { kind = kind_on_stack(), message = tostring(problem) }
end

return faults
