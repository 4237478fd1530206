-- A study's data and its design, in a line each.
local design = require "foschia.report.design"
local lists = require "foschia.base.lists"

local FOLDS = { given = "from the column 'fold'", by_site = "that each leave one site out" }
local GROUPED = { patients = "by patient", cases = "by row",
  ["groups of look-alike images"] = "that keep look-alike images together" }

---@param data table an entry of `datasets`
---@return string
local function split_of(data)
  local split = data.split
  if split.method == "external" then
    return "all tested"
  elseif split.method == "none" then
    return "none held out"
  elseif design.is_hold_out(data) then
    return ("tested on the %d in '%s'"):format(split.tested, split.folds[1])
  end
  return ("%d folds %s%s"):format(#split.folds // split.repeats,
    FOLDS[split.method] or GROUPED[design.units(data)],
    split.repeats > 1 and (", drawn %d times"):format(split.repeats) or "")
end

---@param run foschia.RunFolder
---@param found foschia.Findings
return function(run, found)
  local record = run.record
  found.data = lists.map(run.datasets, function(data)
    local patients = data.patient_count and " of " .. lists.counted(data.patient_count, "patient")
    return { name = data.name, notes = data.notes, has_images = data.has_images,
      text = ("%s%s, %s; %s."):format(
      lists.counted(data.rows, "case"),
      data.patients == "unknown" and ", patients unknown" or patients or "",
      run.phrases.of_data(run, data), split_of(data)) }
  end)
  found.design = ("%s%s."):format(record.verb == "evaluate" and "Nothing was fitted"
    or ("%s, seed %d"):format(
      design.is_untested(run) and "No folds" or lists.counted(record.trials, "trial"), record.seed),
    run.phrases.of_focus(record))
end
