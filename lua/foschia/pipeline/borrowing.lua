-- A segmenter that is taken from a saved model. It may have learnt from the very images that it
-- is now to outline, so a study must know which of them are new to it.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local model_file = require "foschia.pipeline.model_file"
local query = require "foschia.base.query"
local remarks = require "foschia.data.remarks"
local request = require "foschia.data.request"
local seen = require "foschia.pipeline.seen"
local seen_file = require "foschia.pipeline.seen_file"
local segmenters = require "foschia.pipeline.segmenters"
local pipeline = require "foschia.pipeline.pipeline"
local plain = require "foschia.base.plain"

local borrowing = {}

---@param reading foschia.Reading?
---@return string[]? names nil for one sequence, whose name does not matter
local function sequences_of(reading)
  local sequences = reading and reading.sequences or {}
  return sequences[2] and query.column(sequences, "name")
end

---@param model string|foschia.KeptModel
---@return foschia.Spec[] stages its segmenter, after the filters that serve it
---@return foschia.Saved
function borrowing.take(model)
  local saved = model_file.load(model, { for_outlines = true })
  local sorted = request.sort(pipeline.feature_set(saved.pipeline).stages)
  local segmenter = sorted.segmenter or check.fail("%s has no segmenter. Name a model that was "
    .. "fitted with outlines=learn, or that `segment` saved", saved.path)
  if segmenter.state and not segmenter.loan then
    segmenter = plain.merged(segmenter, { loan = segmenters.loan(
      { model = saved.hash, sequences = sequences_of(saved.reading) }, (seen_file.load(saved))) })
  end
  return lists.join(sorted.before_segmenter, { segmenter }), saved
end

---A segmenter takes its sequences by position, where an extractor goes by their names.
---@param cases foschia.Cases
---@param stages foschia.Spec[]
---@param fitted foschia.Reading? of the model that they are from, whose own segmenter has no loan
function borrowing.require_sequences(cases, stages, fitted)
  local segmenter = request.sort(stages).segmenter or {}
  local learnt = segmenter.loan or segmenter.state and { sequences = sequences_of(fitted) }
  ---@param names string[]?
  ---@return string
  local function listed(names)
    return names and "the sequences " .. table.concat(names, ",") or "one sequence"
  end
  local own = listed(sequences_of(cases.reading))
  if learnt and listed(learnt.sequences):lower() ~= own:lower() then
    check.fail("the segmenter learnt from %s, and %s has %s. Name the same, in the same order, "
      .. "with sequences=", listed(learnt.sequences), cases.source, own)
  end
end

---Notes how many cases the borrowed segmenters have seen. A case counts as new only if its whole
---group is, since a patient's other slices are nearly as easy as the one that was seen.
---@param pipelines foschia.Pipeline[]
---@param source foschia.Measurements whose images have been read
---@param group integer[] of each row
---@return integer[]? rows that are new; nil if all are, or if nothing is borrowed
function borrowing.unseen(pipelines, source, group)
  local cases, known = source.cases, {}
  local loans = lists.distinct(
    query.values(lists.join(table.unpack(query.column(pipelines, "stages"))), "loan"))
  if not (loans[1] and source:images().image_hashes) then
    return nil
  end
  for _, loan in ipairs(loans) do
    if not loan.seen then
      remarks.tell(cases, "OVERLAP NOT CHECKED. The borrowed segmenter may have learnt from these "
        .. "images: the record of its training cases, a file .seen, is not beside its model.")
      return nil
    end
    known = lists.distinct(lists.join(known, seen.known_rows(loan.seen, seen.marks(source, true))))
  end
  local is_met = lists.positions(lists.pick(group, known))
  local new = lists.filter(lists.range(cases.count), function(row)
    return not is_met[group[row]]
  end)
  local akin = cases.count - #new - #known
  remarks.tell(cases, ("The borrowed segmenter learnt from %s of these %d cases%s.%s"):format(
    known[1] and #known or "none", cases.count,
    akin > 0 and (", and from look-alikes or other images of the patients of %d more"):format(akin)
      or "",
    not known[1] and "" or new[1] and (" Their outlines are too good, so the other %d are scored "
      .. "apart too."):format(#new) or " So every score is too high for new patients."))
  return known[1] and new
end

return borrowing
