-- The verb whose pipeline ends in images: a map of each feature.
local atlas = require "foschia.explain.atlas"
local captions = require "foschia.explain.captions"
local check = require "foschia.base.check"
local extraction = require "foschia.data.extraction"
local failures = require "foschia.data.failures"
local file_names = require "foschia.base.file_names"
local files = require "foschia.base.files"
local images = require "foschia.verbs.images"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local options = require "foschia.verbs.options"
local outlining = require "foschia.data.outlining"
local plain = require "foschia.base.plain"
local plugins = require "foschia.plugins.plugins"
local progress = require "foschia.base.progress"
local remarks = require "foschia.data.remarks"
local request = require "foschia.data.request"
local runs = require "foschia.run.run"

local maps = { PICTURE = "maps.svg" }

---@class foschia.MapsOptions
---@field data foschia.Dataset
---@field extractor foschia.Spec? as for fos.extract
---@field radius integer? in place of the extractor's own
---@field outlines string|foschia.Spec|foschia.KeptModel|nil what outlines lesions, instead of masks
---@field out string|boolean|nil a folder, or true for a new one; without, the maps stay in memory

---Each list has a number for x, y and z, and places are in millimetres, as in ITK and DICOM.
---@class foschia.Map
---@field path string? of its file, if there is a folder
---@field pixels string? otherwise; x varies fastest
---@field type "float32"
---@field size integer[]
---@field spacing number[]
---@field origin number[] the centre of its first pixel
---@field direction number[] of its x axis, then of y, and then of z
---@field corner number[] where that centre is among the image's pixels, counted from 0

---@class foschia.CaseMaps
---@field id string
---@field names string[] of the features, in the order of their columns
---@field maps table<string, foschia.Map>

---@class foschia.Mapper
---@field cases foschia.Cases
---@field stages foschia.Spec[]
---@field outlines foschia.Outlines?
---@field has_folders boolean one for each case
---@field remarks string[] on each case so far
---@field advance foschia.Advance?

---@param self foschia.Mapper
---@param run foschia.Run the case's own
---@param entries foschia.AtlasEntry[]
---@param job foschia.Extraction
---@param views foschia.View[]
local function draw(self, run, entries, job, views)
  local captioned = captions.of(self.stages, self.cases.reading,
    { dimensions = job.dimensions, has_depth = job.has_depth },
    lists.map(entries, function(entry) return entry.name end), "the window")
  for _, entry in ipairs(entries) do
    entry.label = (captioned[entry.name] or {}).label
  end
  run:write(maps.PICTURE, atlas(entries, views))
end

---@param entries foschia.AtlasEntry[]
---@param wanted integer how many maps a case has if all its regions are there
---@return string remarks a line each
local function remark_on(entries, wanted)
  local undefined = lists.filter(entries, function(entry) return not entry.map.has_value end)
  return (#entries < wanted and "a region is absent or too small, and has no maps\n" or "")
    .. (undefined[1] and ("%s had no value at any voxel, such as %s\n")
      :format(lists.counted(#undefined, "map"), undefined[1].name) or "")
end

---@param self foschia.Mapper
---@param row integer
---@param run foschia.Run the case's own
---@return foschia.CaseMaps
local function map_case(self, row, run)
  local cases = self.cases
  local job = request.new(cases, request.sort(self.stages), row, row, self.outlines)
  local features, names = {}, {}
  ---@cast job foschia.Mapping
  job.folder = run.path
  function job.start(given)
    if run.path then
      files.make_folder(run.path)
    end
    features = given
    names = lists.map(file_names(given), function(name) return name .. ".nii.gz" end)
    return names
  end
  function job.advance(done)
    self.advance = self.advance or progress.start("Mapping features", cases.count * #features)
    self.advance((row - 1) * #features + done, nil, cases.count * #features)
  end
  -- Some of a case's maps must not pass for all of them.
  local is_whole = false
  local _ <close> = setmetatable({}, { __close = function()
    if run.path and not is_whole then
      for _, name in ipairs(names) do
        files.remove(run.path .. "/" .. name)
      end
      if self.has_folders then
        os.remove(run.path) -- if it is empty
      end
    end
  end })
  local finished, views, remarked = native.map_case(job)

  local result, entries = { id = cases.ids[row], names = {}, maps = {} }, {}
  for at, name in ipairs(features) do
    local map = finished[at]
    if map then
      table.insert(entries, { name = name, map = map })
      table.insert(result.names, name)
      result.maps[name] = { path = run.path and run:place(names[at]), pixels = map.pixels,
        type = "float32", size = map.size, spacing = map.spacing, origin = map.origin,
        direction = map.direction, corner = map.corner }
    end
  end
  self.remarks[row] = remarked .. remark_on(entries, #features)
  if run.path and entries[1] then
    draw(self, run, entries, job, views)
  end
  is_whole = #entries > 0
  return result
end

---@param given foschia.MapsOptions
---@return foschia.Spec
local function extractor_of(given)
  local chosen = given.extractor or plugins.configure("extractor", images.USUAL_EXTRACTOR)
  if not given.radius then
    return chosen
  end
  local params = plain.without(chosen.params)
  params.radius = given.radius
  return plugins.configure("extractor", chosen.plugin, params)
end

---@param given foschia.MapsOptions
---@param invocation foschia.Invocation?
---@return foschia.CaseMaps[] cases
---@return string? folder which holds a folder for each case, unless the data is one image
function maps.make(given, invocation)
  given = options.checked("maps", given, { "data", "out" }, { extractor = check.made_by "extractor",
    radius = check.integer(1, math.maxinteger), outlines = images.OUTLINES })
  runs.check(given.out)
  local stages, cases =
    images.open_for_extractors(given.data, { extractor_of(given) }, given.outlines)
  outlining.require_regions(cases, request.sort(stages))
  local found = extraction.outlines(cases, request.sort(stages))
  local run <close> = runs.open(given.out, "maps", invocation)
  local self = { cases = cases, stages = stages, outlines = found.outlines, remarks = {},
    has_folders = not given.data.image_file }
  local results, folders = {}, file_names(cases.ids)
  for row = 1, cases.count do
    self.remarks[row] = ""
    if not found.outlines or found.outlines[row] ~= nil then
      local is_done, result =
        pcall(map_case, self, row, self.has_folders and run:within(folders[row]) or run)
      if is_done then
        table.insert(results, result)
      elseif native.ran_out_of_memory(result) then
        error(result, 0)
      else
        table.insert(found.failures, failures.placed(cases, row, result --[[@as string]]))
      end
    end
  end
  remarks.note(cases, self.remarks)
  local has_maps = lists.find(results, function(case) return #case.names > 0 end)
  failures.refuse(cases, found, "they have no maps"
    .. (has_maps and run.path and "; those of the others are in " .. run.path or ""))
  if not has_maps then
    check.fail "there is nothing to map, since every region is absent or too small; check regions="
  end
  return results, run.path
end

return maps
