-- Pretrained weights: a file, or a name on a model hub that is downloaded once into the cache.
local check = require "foschia.base.check"
local download = require "foschia.base.download"
local files = require "foschia.base.files"
local native = require "foschia.native"

local hub = {}

local ENDPOINT, FILE = "https://huggingface.co", "model.safetensors"
local NAME = "%w[%w_.%-]*/%w[%w_.%-]*"
local MEANS_YES = { ["1"] = true, on = true, yes = true, ["true"] = true }
local variable = download.variable

---@return string
function hub.cache_folder()
  return (variable "XDG_CACHE_HOME" or (variable "HOME" or ".") .. "/.cache") .. "/foschia"
end

---@param source string
---@return boolean
local function is_hub_name(source)
  return source:find("^" .. NAME .. "$") ~= nil and not source:find "%.safetensors$"
    and not files.mode(source)
end

---@param name string on the hub
---@return string
local function folder_for(name)
  return ("%s/hub/%s"):format(hub.cache_folder(), name)
end

---@return string?
local function token()
  local text = (variable "HF_TOKEN" or ""):match "^%s*(.-)%s*$"
  if text:find "[^!-~]" then
    check.fail "HF_TOKEN holds a space or another character that no token has"
  end
  return text ~= "" and text or nil
end

---@param name string
---@param url string
---@param path string
local function obtain(name, url, path)
  if MEANS_YES[(variable "HF_HUB_OFFLINE" or ""):lower()] then
    check.fail "they are not in the cache, and HF_HUB_OFFLINE forbids a download"
  end
  local _ <close> = download.lock(hub.cache_folder() .. "/hub", name)
  if files.mode(path) then -- another run has fetched them meanwhile
    return
  end
  local draft = path .. ".partial"
  files.make_folder(files.folder_of(path))
  download.fetch { name = name, url = url, path = draft, token = token() }
  local is_whole, problem = pcall(native.check_safetensors, draft)
  if not is_whole then
    download.discard(draft)
    error(problem, 0)
  end
  assert(os.rename(draft, path))
end

---@param name string
---@param path string
local function fetch(name, path)
  local endpoint = (variable "HF_ENDPOINT" or ENDPOINT):gsub("/+$", "")
  local url = ("%s/%s/resolve/main/%s"):format(endpoint, name, FILE)
  local done, problem = pcall(obtain, name, url, path)
  if not done then
    local is_denied = tostring(problem):find "error: 40[13]"
    check.fail("cannot fetch the weights %s: %s\n%sDownload %s by hand, and save it as %s or name "
      .. "it with weights=FILE", name, problem, is_denied and "Check the name. A private or gated "
      .. "model needs a valid token in HF_TOKEN. " or "", download.shown(url), path)
  end
end

---What names the same weights from any folder. A file in the cache goes by its name on the hub.
---@param source string
---@return string
function hub.lasting_name(source)
  if is_hub_name(source) then
    return source
  end
  local path = files.absolute(source)
  local folder = path:match "[^/]*$" == FILE and files.folder_of(path) or path
  local name = folder:match("/(" .. NAME .. ")$")
  return name and is_hub_name(name) and files.absolute(folder_for(name)) == folder and name or path
end

---@param source string a file, a folder that holds model.safetensors, or a name on the hub
---@return string path
function hub.locate(source)
  if is_hub_name(source) then
    local path = folder_for(source) .. "/" .. FILE
    if not files.mode(path) then
      fetch(source, path)
    end
    return path
  elseif not files.mode(source) then
    check.fail("%s: there is no such file of weights. Name one with weights=FILE, or one on the "
      .. "hub, such as timm/resnet18.a1_in1k", source)
  end
  return files.mode(source) == "directory" and source .. "/" .. FILE or source
end

return hub
