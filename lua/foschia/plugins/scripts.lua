-- The Lua files of plugins that are written in Lua. A plugin with parameters `file`, `code` and
-- `hash` runs one. Its text is read once, here, and travels to the workers as a parameter.
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local locate = require "foschia.base.locate"
local native = require "foschia.native"

local scripts = {}

local MAX_CODE_BYTES, MAX_RECORD_BYTES = 1 << 20, 256 << 20
local SAMPLES_A_UNIT = 128

---@param plugin foschia.Plugin?
---@param name string
---@return boolean
local function takes(plugin, name)
  for _, param in ipairs(plugin and plugin.params or {}) do
    if param.name == name then
      return true
    end
  end
  return false
end

---@param plugin foschia.Plugin?
---@return boolean
function scripts.are_run_by(plugin)
  return takes(plugin, "file") and takes(plugin, "code") and takes(plugin, "hash")
end

---@param path string
---@return string
function scripts.read(path)
  path = locate(path)
  local code = files.read(path, MAX_CODE_BYTES)
  if not utf8.len(code) or code:find "\0" then
    check.fail("%s: this is not UTF-8 text", path)
  end
  return (code:gsub("^\u{FEFF}", ""))
end

---A set's function at the distances that lua/set.c interpolates between.
---@param file string
---@param code string
---@return number[]
local function curve_of(file, code)
  local distances = {}
  for step = -2 * SAMPLES_A_UNIT, 2 * SAMPLES_A_UNIT do
    local u = math.min(math.abs(step), 2 * SAMPLES_A_UNIT - 0.5) / SAMPLES_A_UNIT
    distances[#distances + 1] = (step < 0 and -1 or 1) * (u <= 1 and u or 1 / (2 - u))
  end
  local curve = native.script_memberships(file, code, distances)
  for position, value in ipairs(curve) do
    curve[position] = value < 2 ^ -23 and 0 or value -- products of such tails are slow
  end
  return curve
end

---@param plugin foschia.Plugin
---@param params table
---@return table params a copy, with what is derived from the file
function scripts.filled(plugin, params)
  local filled = {}
  for key, value in pairs(params) do
    filled[key] = value
  end
  local is_filled, problem = pcall(function()
    if filled.code == nil and type(filled.file) == "string" then
      filled.code = scripts.read(filled.file)
    end
    if type(filled.code) == "string" and filled.code ~= "" then
      filled.hash = native.hash(filled.code)
      filled.curve = takes(plugin, "curve") and curve_of(filled.file or "", filled.code) or nil
    elseif filled.code == "" and params.code == nil then
      check.fail("%s: the file is empty", filled.file)
    end
  end)
  if not is_filled then
    check.refuse("file", "%s.%s: %s", plugin.kind, plugin.name, problem)
  end
  return filled
end

---@param record any
---@param hash string
---@return string?
local function recorded(record, hash)
  if type(record) ~= "table" then
    return nil
  elseif type(record.code) == "string" and native.hash(record.code) == hash then
    return record.code
  end
  for _, value in pairs(record) do
    local code = recorded(value, hash)
    if code then
      return code
    end
  end
  return nil
end

---The text that a model was fitted with, of which it holds only the name and the hash.
---@param params { file: string, hash: string }
---@param folder string of the model
---@return string
function scripts.recover(params, folder)
  local changed
  for _, path in ipairs { folder .. "/" .. params.file:match "[^/]*$", params.file } do
    local is_read, code = pcall(scripts.read, files.mode(path) == "file" and path or folder)
    if is_read and native.hash(code) == params.hash then
      return code
    end
    changed = changed or is_read and path
  end
  for _, path in ipairs { folder .. "/run.json", folder .. "/../run.json" } do
    local code = files.mode(path) == "file"
      and recorded(native.json_decode(files.read(path, MAX_RECORD_BYTES)), params.hash)
    if code then
      return code
    end
  end
  return check.fail("it was fitted with %s, %s. Put that file as it was, or the run.json of the "
    .. "fit, beside the model", params.file,
    changed and ("and %s has changed since"):format(changed) or "which is not there")
end

return scripts
