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
    how.has_spacing == false
      and { "The images have no pixel size, so lengths are in pixels unless they were scaled." },
    how.channel and { ("Channel %d of each was read."):format(how.channel) },
    data.colour == "luma" and { "Any colour was turned into grey by its luma." },
    how.sequences and { ("The sequences %s were read."):format(
      words.listed(query.values(how.sequences, "name"))) },
    how.label and { ("The region was the mask's label %s."):format(stages.literal(how.label)) },
    regions[1] and { ("The regions, with their labels in the mask, were %s."):format(
      words.listed(regions)) },
    how.columns and how.columns[1] and { ("Beside the images, the features included %s."):format(
      lists.excerpt(how.columns, MOST_COLUMNS, ", ")) })
end

---What was left out, joined or reread. A note's first sentence says that, and the rest is advice.
---@param run foschia.RunFolder
---@param data table
---@return string[]
local function about_changes(run, data)
  local flow, told = data.flow or {}, {}
  for _, note in ipairs(run:shown_notes(data.notes)) do
    local fact = note:gsub("; see summary%.txt%.$", "."):gsub(" %([^()]*=[^()]*%)", "")
    fact = fact:match "^(.-%.)%s+%u" or fact
    told[#told + 1] = not fact:find "summary%.txt" and fact or nil
  end
  return lists.join(
    data.sources and data.sources[2] and { ("It joins %d sources."):format(#data.sources) },
    flow[2] and { ("Near-duplicates were merged first, which left those of %s."):format(
      words.counted(flow[1].cases, "listed case")) },
    told, data.features and not (data.notes or flow[2]) and { "No case was excluded." },
    data.lookalikes and { ("The images were searched for copies, and %s of them nearly duplicate "
      .. "another. Joining those and look-alikes left %s."):format(
      data.lookalikes.duplicates > 0 and words.whole(data.lookalikes.duplicates) or "none",
      words.counted(data.lookalikes.groups, "group")) })
end

---@param data table
---@param wording foschia.Wording
---@return string[]
local function about_features(data, wording)
  local origin = data.derived_from
  if not origin and data.split and not data.has_images then
    return { ("Its %s came as a table, which does not record how they were computed."):format(
      data.features and words.counted(data.features, "feature") or "features") }
  elseif not origin then
    return lists.join(about_reading(data),
      data.features and { ("Each case got %s."):format(words.counted(data.features, "feature")) })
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
  local gaps = #lists.filter(run:case_column "missing_features", function(own) return own > 0 end)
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
      lists.excerpt(lists.map(run.datasets, function(one)
        return ("%s (%s)"):format(one.name, design.cases(one):gsub(" %(.*%)", ""))
      end), MOST_DATASETS, ", ")) },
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
    about_changes(run, data), about_features(data, wording),
    (data.hinted or 0) > 0
      and { ("A seed or a box guided %s."):format(words.counted(data.hinted, "case")) },
    about_gaps(run))
end

return materials
