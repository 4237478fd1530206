-- Where the extractors' regions come from: a pipeline's segmenter, or else each case's true mask,
-- or else its box or seed.
local case_rows = require "foschia.data.rows"
local check = require "foschia.base.check"
local failures = require "foschia.data.failures"
local hints_of = require "foschia.data.hints"
local lists = require "foschia.base.lists"
local masks = require "foschia.data.masks"
local native = require "foschia.native"
local places = require "foschia.data.places"
local plugins = require "foschia.plugins.plugins"
local remarks = require "foschia.data.remarks"
local source = require "foschia.data.source"

local outlining = {}

---The feature that a segmenter which learns gives beside its outline.
outlining.CERTAINTY = "outline_certainty"

---What outlines a lesion when no segmenter is named. It needs no training.
outlining.USUAL_SEGMENTER = "fuzzy"

---@param cases foschia.Cases
---@return integer[] hinted the rows that have a box or a seed, and no mask
---@return integer[] bare those that have neither
local function without_masks(cases)
  local lacking = masks.lacking(cases)
  local hints = lacking[1] and hints_of(cases) or {}
  return lists.filter(lacking, function(row) return hints[row] end),
    lists.filter(lacking, function(row) return not hints[row] end)
end

---@param cases foschia.Cases with images
---@return boolean whether any has a mask, a box or a seed
function outlining.is_marked(cases)
  return #select(2, without_masks(cases)) < cases.count
end

---@param sorted foschia.SortedStages
---@return foschia.Spec? extractor the first that needs a region
local function needy_of(sorted)
  return lists.find(sorted.extractors, native.needs_region)
end

---Refuses extractors that need a region which the cases lack.
---@param cases foschia.Cases
---@param sorted foschia.SortedStages
function outlining.require_regions(cases, sorted)
  local needy = needy_of(sorted)
  if sorted.segmenter and sorted.segmenter.gives_true_masks then
    masks.to_learn_from(cases, sorted.segmenter)
  end
  local bare = needy and not sorted.segmenter and select(2, without_masks(cases)) or {}
  if not (needy and bare[1]) then
    return
  end
  local name, is_indexed = ("%s.%s"):format(needy.kind, needy.plugin), cases.from.columns
  if cases.masks or #bare < cases.count then
    check.fail("%s: the mask is %s %s, and %s needs it. %s, give a box or a seed there, or fit "
      .. "with outlines=learn, which needs masks for only some cases", cases.source,
      is_indexed and "empty on" or "missing for", places.some(cases, bare), name,
      is_indexed and "Fill it in" or "Add it")
  end
  local supply = "List them, or boxes or seeds, in an index's columns"
  if not is_indexed then
    supply = cases.count == 1 and "Name its mask after the image"
      or supply .. ", find them with mask=PATTERN"
  end
  check.fail("%s has no masks, and %s needs the lesion's. %s, or fit with outlines=cheng2015, "
    .. "which finds them%s", cases.source, name, supply,
    is_indexed and is_indexed.others[1] and ". If this is a feature table, say ignore=image" or "")
end

---@param cases foschia.Cases
---@param rows integer[]
---@param outline_of fun(position: integer): string|false|nil among those rows
---@return foschia.Outlines outlines in which the other rows keep their true masks
local function among_true_masks(cases, rows, outline_of)
  local outlines = lists.map(cases.ids, function() return false end) --[[@as foschia.Outlines]]
  for position, row in ipairs(rows) do
    outlines[row] = outline_of(position)
  end
  return outlines
end

---@param cases foschia.Cases
---@param hinted integer[]
---@return foschia.Found
local function from_hints(cases, hinted)
  if cases.reading.regions then
    check.fail("%s: a box or a seed gives one outline, and not the regions that are measured. Give "
      .. "a mask on %s", cases.source, places.some(cases, hinted))
  end
  local segmenter = plugins.configure("segmenter", outlining.USUAL_SEGMENTER)
  local found = masks.find(case_rows.subset(cases, hinted), segmenter)
  for position, row in ipairs(hinted) do
    if found.areas[position] == 0 then
      found.outlines[position] = nil
      table.insert(found.failures, failures.placed(cases, row, ("segmenter.%s finds no lesion at "
        .. "its box or seed; move that onto the lesion, or give a mask"):format(segmenter.plugin)))
    end
  end
  remarks.tell(cases, ("%s had no mask, and segmenter.%s outlined the lesion from its box or seed.")
    :format(lists.counted(#hinted, "case"), segmenter.plugin))
  return { failures = found.failures,
    outlines = among_true_masks(cases, hinted, function(at) return found.outlines[at] end) }
end

---A segmenter that has yet to learn is stood in for by the true masks, as far as there are any.
---@param cases foschia.Cases
---@param sorted foschia.SortedStages
---@return foschia.Found
function outlining.find(cases, sorted)
  local segmenter = sorted.segmenter
  if not needy_of(sorted) then
    return { failures = {} }
  elseif not segmenter then
    local hinted = without_masks(cases)
    return hinted[1] and from_hints(cases, hinted) or { failures = {} }
  elseif segmenter.gives_true_masks then
    return { failures = {}, outlines =
      among_true_masks(cases, masks.lacking(cases), function() return source.NO_LESION end) }
  end
  local hinted = masks.count_hints(cases, segmenter)
  if hinted > 0 then
    remarks.tell(cases, ("A box or a seed showed segmenter.%s the lesion in %s."):format(
      segmenter.plugin, lists.counted(hinted, "case")))
  end
  return masks.find(cases, segmenter, sorted.before_segmenter)
end

---@param features foschia.Table the extractors', of some rows in a run; it may be closed
---@param sorted foschia.SortedStages
---@param found foschia.Found
---@param first integer the row of the first
---@return foschia.Table
function outlining.with_certainty(features, sorted, found, first)
  if not (sorted.segmenter and needy_of(sorted) and native.segmenter_learns(sorted.segmenter)) then
    return features
  end
  local extracted <close> = features
  local own <close> = native.new_table(features:rows(), { outlining.CERTAINTY })
  own:set_numbers(1, lists.map(lists.range(features:rows()), function(position)
    return found.certainties and found.certainties[first + position - 1] or 0
  end))
  return native.join_tables(extracted, own)
end

return outlining
