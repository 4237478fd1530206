-- Brings what an earlier release stored up to today's layout, as it is read. The files stay as they
-- are, and no other module knows of an earlier layout.
local migration = { MODEL_VERSION = 3, RUN_VERSION = 1 }

---@param model table a model file of any released version; it is changed
---@return table? seen the record of its training cases, which version 2 held inside
function migration.model(model)
  local first = type(model.stages) == "table" and model.stages[1]
  if model.format_version == 1 and type(first) == "table" and first.kind == "extractor" then
    -- Version 1 read only slices, in formats without a spacing.
    model.reading = model.reading or { dimensions = 2, has_spacing = false }
  end
  local seen = model.seen
  model.seen, model.outcome = nil, model.outcome or "classes"
  return seen
end

---@param record table a run.json of any released version; it is changed
function migration.run(record)
  if record.format == "foschia-segmentation" and (tonumber(record.format_version) or 0) <= 2 then
    -- A comparison of segmenters called the pooled Dice `dice`.
    record.renamed_metrics = record.shown and record.format_version == 1
      and { dice = "dice_pooled" }
    record.format, record.format_version, record.outcome = "foschia-run", 1, "masks"
  end
end

return migration
