-- The shorthands of extractor.radiomics. Parameters that are already resolved pass unchanged.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local locate = require "foschia.base.locate"
local native = require "foschia.native"

local sibling = ...

local NUMBER_LISTS = { "resample", "resegment", "sigma", "distances" }
local NAME_LISTS = { "features", "images" }

---One number, or "1,2,3" as a command line gives it, stands for a list.
---@param params table
local function spell_out_lists(params)
  for _, name in ipairs(NUMBER_LISTS) do
    local given = params[name]
    if type(given) == "number" or type(given) == "string" then
      local items = type(given) == "string" and lists.parse(given) or { given }
      params[name] = lists.map(items, function(item)
        return tonumber(item) and tonumber(item) + 0.0 or item
      end)
    end
  end
  for _, name in ipairs(NAME_LISTS) do
    params[name] = type(params[name]) == "string" and lists.parse(params[name]) or params[name]
  end
end

---The IBSI has no z-score, and bins intensities without a unit by count.
---@param params table
local function default_to_ibsi(params)
  if params.normalize == nil then
    params.normalize = (params.normalize_over or params.normalize_scale or params.normalize_clip)
      ~= nil
  end
  params.shift = params.shift or 0
  if params.bin_width == nil and params.bin_count == nil then
    params.bin_count = 32
  end
end

---Fills in from the file whatever is not given beside it.
---@param params table
---@param path any
---@return string? problem
local function fill_from_file(params, path)
  if type(path) ~= "string" then
    return "extractor.radiomics: settings must be the path of a PyRadiomics parameter file, not "
      .. check.shown(path)
  end
  local is_read, from_file, origins = pcall(function()
    path = locate(path)
    return sibling "pyradiomics".translate(sibling "yaml".read(path), path)
  end)
  if not is_read then
    return from_file
  end

  local images = params.images or from_file.images
  local is_listed = lists.positions(type(images) == "table" and images or {})
  from_file.sigma = is_listed["log"] and from_file.sigma or nil
  from_file.bin_count = not params.bin_width and from_file.bin_count or nil
  for image in pairs(from_file.per_image or {}) do
    from_file.per_image[image] = is_listed[image] and from_file.per_image[image] or nil
  end
  for name, value in pairs(from_file) do
    if params[name] == nil then
      params[name] = value
    else
      origins[name] = nil
    end
  end

  local is_plain, spec, problem, parameter =
    pcall(native.resolve, "extractor", { plugin = "radiomics", params = params })
  if is_plain and not spec and origins[parameter] then
    return ("%s: %s"):format(origins[parameter], problem)
  end
end

return function(params)
  local path = params.settings
  params.settings = nil
  spell_out_lists(params)
  if type(params.outside) == "number" then
    params.outside = params.outside == params.outside and tostring(params.outside) or "nan"
  end
  local problem = path ~= nil and fill_from_file(params, path)
  if problem then
    return nil, problem, "settings"
  end
  if params.convention == "ibsi" then
    default_to_ibsi(params)
  elseif params.normalize == false then
    params.shift = params.shift or 0 -- it only serves to keep z-scores positive
  end
  return params
end
