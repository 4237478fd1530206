-- What the stand-in for PyRadiomics' Python classes needs to know of this extractor.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local native = require "foschia.native"

local sibling = ...
local pyradiomics = sibling "pyradiomics"

local scripts = { respell = pyradiomics.respell }

---The features that come only when they are named. PyRadiomics calls them deprecated.
scripts.OPTIONAL = { "firstorder_StandardDeviation", "shape_Compactness1", "shape_Compactness2",
  "shape_SphericalDisproportion", "shape2D_SphericalDisproportion" }

---@param tree foschia.YamlNode with the sections of a parameter file
---@param path string? of that file
---@return foschia.Spec extractor whose features start with the diagnostics
---@return string[] notes
function scripts.translate(tree, path)
  local notes = {}
  local params, origins = pyradiomics.translate(tree, path, notes)
  params.features = params.features or { "all" }
  if params.images and not params.images[1] then
    params.images = nil
    params.features = lists.filter(params.features, function(name) return name:find "^shape" end)
  end
  table.insert(params.features, 1, "diagnostics")
  params.sigma = lists.positions(params.images or {})["log"] and params.sigma or nil
  params.force_1d = params.force_2d

  local spec, problem, parameter =
    native.resolve("extractor", { plugin = "radiomics", params = params })
  if not spec then
    check.fail("%s%s", origins[parameter] and origins[parameter] .. ": " or "",
      pyradiomics.respell(problem))
  end
  return spec --[[@as foschia.Spec]], notes
end

---@param path string of a parameter file
---@return foschia.YamlNode tree which has been checked
function scripts.read(path)
  local tree = sibling "yaml".read(path)
  scripts.translate(tree, path)
  return tree
end

return scripts
