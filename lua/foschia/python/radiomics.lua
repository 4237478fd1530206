-- The stand-in for PyRadiomics, which brings one case at a time. The extractor's companion
-- translates its settings.
local captions = require "foschia.explain.captions"
local check = require "foschia.base.check"
local companions = require "foschia.plugins.companions"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local plugins = require "foschia.plugins.plugins"
local settings = require "foschia.base.settings"

local NAME = "radiomics"
local scripts = companions.of(plugins.find("extractor", NAME)).scripts()

local radiomics = { read = scripts.read, respell = scripts.respell }

---Of a voxel's size. Readers round a file's geometry differently by up to about this.
local LEAST_TOLERANCE = 1e-3

---An extractor is given as JSON, which Python can keep and which names it in a cache.
---@param tree foschia.YamlNode
---@return table plan the fields of Python's Plan, and `notes`
function radiomics.translate(tree)
  local spec, notes = scripts.translate(tree)
  local params, both = spec.params, native.json_encode(spec)
  table.remove(params.features, 1)
  local features = params.features[1] and native.json_encode(spec)
  params.features = { "diagnostics" }
  return { features = features, diagnostics = native.json_encode(spec), both = both, notes = notes,
    margin = params.crop and not params.resample[1] and math.min(params.padding, params.radius)
      or params.radius }
end

---@return { name: string, label: string, is_optional: boolean }[] features without an image's name
function radiomics.features()
  local stages = { plugins.configure("extractor", NAME,
    { features = lists.join({ "all", "shape2D" }, scripts.OPTIONAL), force_2d = true }) }
  local names = native.extract { cases = {}, sequences = { {} }, regions = { {} },
    extractors = stages, dimensions = 3, threads = 1 }:names()
  local captioned = captions.of(stages, {}, { dimensions = 3 }, names, "the region")
  local is_optional = lists.positions(scripts.OPTIONAL)
  return lists.map(names, function(column)
    local name = column:match "_(.*)"
    return { name = name, label = captioned[column].label, is_optional = is_optional[name] ~= nil }
  end)
end

---@class foschia.ScriptCase
---@field image string|foschia.ImageFields
---@field mask string|foschia.ImageFields
---@field label integer
---@field is_presumed boolean the label is only the default
---@field layer integer from 1
---@field tolerance number of the grids, as a share of a voxel's size
---@field may_differ boolean the mask may be on another grid than the image
---@field with_pixels boolean? those of files are wanted back

---@param image foschia.ImageFields
---@param mask foschia.ImageFields
---@param tolerance number
---@return string? field the first in which their grids differ
local function difference(image, mask, tolerance)
  tolerance = math.max(tolerance, LEAST_TOLERANCE)
  local length = tolerance * image.spacing[1]
  local slack = { size = 0, origin = length, spacing = length, direction = tolerance }
  local placing = image.has_place and mask.has_place and { "spacing", "origin", "direction" }
  for _, field in ipairs(lists.join({ "size" }, placing or {})) do
    for i = 1, math.max(#image[field], #mask[field]) do
      if math.abs((image[field][i] or 1) - (mask[field][i] or 1)) > slack[field] then
        return field
      end
    end
  end
  return nil
end

---@param input string|foschia.ImageFields
---@return string|foschia.Image
local function opened(input)
  return type(input) == "string" and input or native.new_image(input --[[@as table]])
end

---Reads a case, and has `use` work on it.
---@param case foschia.ScriptCase
---@param use fun(source: foschia.Extraction, result: table): string remarks
---@return table result
local function with_case(case, use)
  local given = { opened(case.image), mask = opened(case.mask), layer = case.layer }
  local region = { labels = { case.label } }
  local source = { cases = { given }, regions = { region }, presumes_label = case.is_presumed }
  local loaded_image, loaded_mask, remarks = native.load_case(source)
  local image <close>, result = loaded_image, {}
  local mask <close> = loaded_mask
  given[1], given.mask, given.layer = image, mask, nil
  for role, loaded in pairs { image = image, mask = mask } do
    local fields = native.image_fields(loaded, case.with_pixels and type(case[role]) == "string")
    result[role] = fields
    result[role].pixels = fields.pixels and { __bytes = fields.pixels }
  end
  local differs = not result.mask.is_drawn and difference(result.image, result.mask, case.tolerance)
  if differs and not case.may_differ then
    check.fail("Image/Mask geometry mismatch: the image's %s is (%s), and the mask's is (%s). Set "
      .. "correctMask to resample the mask%s", differs, table.concat(result.image[differs], ", "),
      table.concat(result.mask[differs], ", "),
      differs == "size" and "" or ", or raise geometryTolerance")
  end
  region.labels = not (result.mask.is_drawn and case.is_presumed) and region.labels or nil
  source.dimensions = (result.image.size[3] or 1) > 1 and 3 or 2
  source.has_depth, source.as_volume = #result.image.size == 3, { true }
  result.differs, result.remarks = differs and true, remarks .. use(source, result)
  return result
end

---The last extractor stays open, with its memory, since the next case is likely to want it.
local last = {}

---@param extractor string
---@param case foschia.ScriptCase
---@return table result with the `names` and `values` of the features
function radiomics.measure(extractor, case)
  return with_case(case, function(source, result)
    local axes = #result.image.size
    if last.extractor ~= extractor or last.axes ~= axes or last.dimensions ~= source.dimensions then
      local _ <close> = last.memory
      last = {}
      local measure, names, memory = native.open_measurer { cases = {}, sequences = { {} },
        regions = { {} }, threads = 1,
        extractors = { native.json_decode(extractor) }, dimensions = source.dimensions,
        has_depth = source.has_depth, as_volume = source.as_volume }
      last = { extractor = extractor, axes = axes, dimensions = source.dimensions,
        measure = measure, names = table.concat(names, " "), memory = memory }
    end
    local values, remarks = last.measure(source)
    result.names, result.values = last.names, { __bytes = values }
    return remarks
  end)
end

---@param extractor string
---@param case foschia.ScriptCase
---@param advance fun(done: integer, count: integer)
---@return table result with `maps`, each of which has its `name`
function radiomics.map(extractor, case, advance)
  return with_case(case, function(job, result)
    ---@cast job foschia.Mapping
    local names
    job.extractors, job.threads = { native.json_decode(extractor) }, settings.threads
    function job.start(given)
      names = given
      return names
    end
    function job.advance(done)
      advance(done, #names)
    end
    local maps, _, remarks = native.map_case(job)
    result.maps = {}
    for at, map in ipairs(maps) do
      result.maps[at] = plain.merged(map, { name = names[at], pixels = { __bytes = map.pixels } })
    end
    return remarks
  end)
end

return radiomics
