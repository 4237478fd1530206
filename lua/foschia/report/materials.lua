-- The data, as sentences of a methods section.
local design = require "foschia.report.design"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local references = require "foschia.report.references"
local rulebases = require "foschia.report.rulebases"
local stages = require "foschia.report.stages"
local words = require "foschia.base.words"

local materials = {}

local MOST_COLUMNS, MOST_DATASETS = 30, 40 -- that are named

---@param data table an entry of `datasets`, or what one was derived from
---@return string[]
local function about_reading(data)
  local how = data.reading or { channel = data.channel }
  local regions = lists.map(how.regions or {}, function(region)
    return ("%s (%s)"):format(region.name, stages.literal(region.labels))
  end)
  return lists.join(
    how.dimensions and { how.dimensions == 3 and "Each image is a volume." or "Each image is 2D." },
    how.channel and { ("Its channel %d was read."):format(how.channel) },
    data.colour == "luma" and { "Any colour was turned into grey by its luma." },
    how.sequences and { ("The sequences %s were read."):format(
      words.listed(query.values(how.sequences, "name"))) },
    how.label and { ("The region was the mask's label %s."):format(stages.literal(how.label)) },
    regions[1] and { ("The regions, with their labels in the mask, were %s."):format(
      words.listed(regions)) },
    how.columns and how.columns[1] and { ("Beside the images, the features included %s."):format(
      lists.excerpt(how.columns, MOST_COLUMNS, ", ")) })
end

---@param data table
---@return string[]
local function about_fusion(data)
  local flow = data.flow or {}
  return lists.join(
    data.sources and data.sources[2] and { ("It joins %d sources."):format(#data.sources) },
    flow[2] and { ("Near-duplicates were merged first, which left those of %s."):format(
      words.counted(flow[1].cases, "listed case")) })
end

---@param data table
---@param wording foschia.Wording
---@return string[]
local function about_features(data, wording)
  local origin = data.derived_from
  if not origin and data.split and not data.has_images then
    return { "Its features were given as a table, and how they were computed is not recorded." }
  elseif not origin then
    return about_reading(data)
  end
  return lists.join(
    { ("Its features were measured on %s."):format(words.counted(origin.rows, "image")) },
    about_reading(origin),
    lists.map(origin.stages, function(spec)
      return words.capitalised(wording:clause(spec)) .. "."
    end),
    { ("Each patient was represented by the image on which %s was greatest."):format(
      origin.largest) })
end

---@param run foschia.RunFolder
---@return string[]
local function about_gaps(run)
  local gaps = #lists.filter(run:rows "cases", function(row) return row.missing_features > 0 end)
  return lists.join(
    run:has "cases.csv" and { gaps == 0 and "No value was missing."
      or ("A value was missing in %s, and none was left out for that."):format(
        words.counted(gaps, "case")) },
    gaps > 0 and rulebases.shown(run)[1]
      and { "Fuzzy rules took it as any membership from 0 to 1, which is 0.5 for type-1 sets." })
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@param wording foschia.Wording
---@return string[]
function materials.sentences(run, page, wording)
  local data = run.datasets[1]
  if run.datasets[2] then
    return lists.join({ ("The study used %d data sets: %s."):format(#run.datasets,
      lists.excerpt(query.column(run.datasets, "name"), MOST_DATASETS, ", ")) },
      about_gaps(run))
  end
  local name = (data.synthetic and "synthetic " or "") .. "data set"
    .. (run:title_of(data) == data.name and " " .. data.name or "")
    .. (data.name == "cheng2015" and " " .. page:cite(references.cheng) or "")
  local of_outcome = run.phrases and run.phrases.of_materials(run, data)
  return lists.join(
    { ("The %s has %s%s."):format(name, design.cases(data), of_outcome or "") },
    data.sites and data.sites[2]
      and { ("They come from %s."):format(words.counted(#data.sites, "site")) },
    about_fusion(data), about_features(data, wording),
    (data.hinted or 0) > 0
      and { ("A seed or a box guided %s."):format(words.counted(data.hinted, "case")) },
    about_gaps(run))
end

return materials
