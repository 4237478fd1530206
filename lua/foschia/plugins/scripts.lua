-- The files of plugins that run a script. Its text is read once, here, and travels to the workers
-- as a parameter.
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local locate = require "foschia.base.locate"
local native = require "foschia.native"

local scripts = {}

local MAX_CODE_BYTES, MAX_RECORD_BYTES = 1 << 20, 256 << 20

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

---Fills in the parameters that come from the file.
---@param plugin foschia.Plugin with the roles script, code and hash
---@param params table
function scripts.fill(plugin, params)
  local names = plugin.roles
  assert(names.code and names.hash, "a plugin with a script needs the roles code and hash too")
  local file, code = params[names.script], params[names.code]
  if code == nil and type(file) == "string" then
    local is_read
    is_read, code = pcall(scripts.read, file)
    if not is_read or code == "" then
      check.refuse(names.script, "%s.%s: %s", plugin.kind, plugin.name,
        is_read and file .. ": the file is empty" or code)
    end
  end
  if type(code) ~= "string" or code == "" then
    return
  end
  params[names.code], params[names.hash] = code, native.hash(code)
  if names.methods and code:find "methods" then
    -- A fault in the file is for the plugin to report, when it runs it.
    local _, _, methods = pcall(native.describe_script, file or "", code)
    params[names.methods] = methods
  end
end

---@param record any
---@param hash string
---@return string?
local function recorded(record, hash)
  if type(record) ~= "table" then
    return type(record) == "string" and native.hash(record) == hash and record or nil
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
---@param folder string of the model
---@param file string
---@param hash string
---@return string
function scripts.recover(folder, file, hash)
  local changed
  for _, path in ipairs { folder .. "/" .. file:match "[^/]*$", file } do
    local is_read, code = pcall(scripts.read, files.mode(path) == "file" and path or folder)
    if is_read and native.hash(code) == hash then
      return code
    end
    changed = changed or is_read and path
  end
  for _, path in ipairs { folder .. "/run.json", folder .. "/../run.json" } do
    local code = files.mode(path) == "file"
      and recorded(native.json_decode(files.read(path, MAX_RECORD_BYTES)), hash)
    if code then
      return code
    end
  end
  return check.fail("it was fitted with %s, %s. Put that file as it was, or the run.json of the "
    .. "fit, beside the model", file,
    changed and ("and %s has changed since"):format(changed) or "which is not there")
end

return scripts
