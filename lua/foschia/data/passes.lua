-- Extracts the features of several models with as few passes over the images as the kernel allows.
local case_rows = require "foschia.data.rows"
local extraction = require "foschia.data.extraction"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local request = require "foschia.data.request"

local passes = {}

---What a model wants of the images.
---@class foschia.FeatureSet
---@field stages foschia.Spec[] extractors, perhaps after a segmenter and filters
---@field images_only boolean? leaves out the columns that the data set names as features

---@param set foschia.FeatureSet
---@return foschia.Spec[] filters and segmenter
local function preprocessing_of(set)
  return lists.filter(set.stages, function(stage) return stage.kind ~= "extractor" end)
end

---Every set's extractors, each once.
---@param sets foschia.FeatureSet[] with the same filters and segmenter
---@return foschia.FeatureSet
local function union(sets)
  local stages, is_in, images_only = preprocessing_of(sets[1]), {}, true
  for _, set in ipairs(sets) do
    for _, extractor in ipairs(request.sort(set.stages).extractors) do
      local key = native.json_encode(extractor)
      stages[#stages + 1], is_in[key] = not is_in[key] and extractor or nil, true
    end
    images_only = images_only and set.images_only == true
  end
  return { stages = stages, images_only = images_only }
end

---@param cases foschia.Cases
---@param set foschia.FeatureSet
---@return foschia.Table with no rows
function passes.columns(cases, set)
  return extraction.columns(set.stages, cases, { images_only = set.images_only })
end

---@param cases foschia.Cases
---@param set foschia.FeatureSet
---@return string? regions nil if no extractor looks at one
local function regions_of(cases, set)
  local sorted = request.sort(set.stages)
  if not lists.find(sorted.extractors, native.needs_region) then
    return nil
  end
  return plain.encode { request.new(cases, sorted, 1, 0).regions }
end

---The kernel refuses two extractors that give the same feature, or that both draw a picture. And
---one extractor's label would become the others'.
---@param cases foschia.Cases
---@param sets foschia.FeatureSet[] all but the last can share a pass
---@return boolean
local function can_share(cases, sets)
  if native.json_encode(preprocessing_of(sets[1]))
    ~= native.json_encode(preprocessing_of(sets[#sets])) then
    return false
  end
  local all = union(sets)
  return pcall(passes.columns, cases, all) and not lists.find(sets, function(set)
    local own = regions_of(cases, set)
    return own and own ~= regions_of(cases, all)
  end)
end

---@param cases foschia.Cases
---@param sets foschia.FeatureSet[]
---@return foschia.FeatureSet[][] the sets of each pass, in their order
function passes.plan(cases, sets)
  local planned = {}
  for _, set in ipairs(sets) do
    local at = 1
    while planned[at] and not can_share(cases, lists.join(planned[at], { set })) do
      at = at + 1
    end
    planned[at] = lists.join(planned[at], { set })
  end
  return planned
end

---@param cases foschia.Cases
---@param sets foschia.FeatureSet[] of one pass
---@return foschia.Extracted[] of each set, as a pass of its own would give its features
function passes.run(cases, sets)
  local all = sets[2] and union(sets) or sets[1]
  local extracted = extraction.run(cases, all.stages, { images_only = all.images_only })
  if not sets[2] then
    return { extracted }
  end
  local whole <close> = extracted.features
  return lists.map(sets, function(set)
    local own, columns = plain.without(extracted), passes.columns(cases, set)
    own.features = whole:take(nil, columns:names())
    if whole:picture_side() and not columns:picture_side() then
      local with_pictures <close> = own.features
      own.features = native.join_tables(native.new_table(cases.count, {}), with_pictures)
    end
    return own
  end)
end

---Tries only the first case that failed, so that bad data is not all read twice.
---@param cases foschia.Cases
---@param sets foschia.FeatureSet[] of one pass
---@param earlier foschia.Extracted by a pass with more extractors
---@return boolean
function passes.reads_a_failed_case(cases, sets, earlier)
  local one = case_rows.subset(cases, { lists.find(lists.range(cases.count), function(row)
    return earlier.failed[row]
  end) })
  one.is_probe = true
  return not extraction.run(one, union(sets).stages, { images_only = true }).failures[1]
end

return passes
