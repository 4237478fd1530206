-- What describes a segmentation: segmentation.csv, estimates.csv, summary.txt and run.json.
local csv_file = require "foschia.base.csv_file"
local estimates = require "foschia.statistics.estimates"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local sample = require "foschia.statistics.sample"
local spelling = require "foschia.data.spelling"

local record = {}

local VERSION = 2
local MAX_RECORD_BYTES = 16 << 20

---@param rows foschia.Segmented[]
---@param has_truth boolean
---@return string[]
local function header_of(rows, has_truth)
  local is_renamed = lists.filter(rows, function(row)
    return row.overlay ~= ("overlays/%s.png"):format(row.id)
  end)[1]
  return lists.join({ "id", "patient", "area" }, has_truth and { "dice" },
    is_renamed and { "mask", "overlay" })
end

---@class foschia.DiceEstimate
---@field mean number
---@field low number? only where the patients are known, and are several
---@field high number?
---@field count integer

---What the metric `dice` averages: each patient's mean over their cases that have a lesion. So a
---patient counts once, however many slices show it.
---@param rows foschia.Segmented[]
---@return number[] means
---@return boolean all_known whether each case has a patient
function record.dice_by_patient(rows)
  local groups, of_patient, all_known = {}, {}, true
  for position, row in ipairs(rows) do
    local key = row.patient and spelling.key(row.patient) or position
    if (row.true_area or 0) > 0 then
      if not of_patient[key] then
        of_patient[key] = {}
        groups[#groups + 1] = of_patient[key]
      end
      table.insert(of_patient[key], row.dice)
      all_known = all_known and row.patient ~= nil
    end
  end
  return lists.map(groups, sample.mean), all_known
end

---@param rows foschia.Segmented[]
---@return foschia.DiceEstimate?
local function estimate_dice(rows)
  local means, all_known = record.dice_by_patient(rows)
  local interval = all_known and means[2] and estimates.of_sample(means) or nil
  return means[1] and {
    mean = sample.mean(means),
    low = interval and math.max(interval.low, 0),
    high = interval and math.min(interval.high, 1),
    count = #means,
  }
end

---@param dice foschia.DiceEstimate
---@return string
local function dice_line(dice)
  return ("Mean Dice where there is a lesion: %.3f%s."):format(dice.mean, dice.low
    and (" (95%% interval %.3f to %.3f, over %d patients)"):format(dice.low, dice.high, dice.count)
    or "")
end

---@param rows foschia.Segmented[]
---@return integer
local function count_outlined(rows)
  return #lists.filter(rows, function(row) return row.area > 0 end)
end

---@param cases foschia.Cases
---@param rows foschia.Segmented[]
---@param hinted integer
---@param dice foschia.DiceEstimate?
---@return string
local function summary_of(cases, rows, hinted, dice)
  local clear = lists.filter(rows, function(row) return row.true_area == 0 end)
  return table.concat(lists.join(
    cases.cohort and { "These results are on synthetic data." },
    { ("%s: %d of %s outlined; %s."):format(cases.name, count_outlined(rows),
      lists.counted(#rows, "case"),
      hinted == 0 and "no seed or box was used" or hinted .. " had a seed or a box") },
    dice and { dice_line(dice) },
    clear[1] and { ("Outlined where the true mask is empty: %d of %d.")
      :format(count_outlined(clear), #clear) },
    { "For research, not for diagnosis.", "" }), "\n")
end

---@param folder string
---@param cases foschia.Cases
---@param stages foschia.Spec[]
---@param rows foschia.Segmented[]
---@param hinted integer how many had a seed or a box
---@return string summary
function record.write(folder, cases, stages, rows, hinted)
  local dice = estimate_dice(rows)
  local summary = summary_of(cases, rows, hinted, dice)
  if dice then
    csv_file.write(folder .. "/estimates.csv", estimates.HEADERS.estimates,
      { { cases.name, "segmenter", "chosen", "dice", dice.mean, dice.low or "", dice.high or "" } })
  end
  csv_file.write(folder .. "/segmentation.csv",
    header_of(rows, (cases.masks or cases.cohort) ~= nil), rows)
  files.write(folder .. "/summary.txt", summary)
  files.write(folder .. "/run.json", native.json_encode({
    format = "foschia-segmentation",
    format_version = VERSION,
    foschia = native.version,
    datasets = { {
      name = cases.name,
      rows = cases.count,
      hinted = hinted,
      channel = cases.channel,
      synthetic = cases.cohort ~= nil,
      patients = cases.patients and "known" or "unknown",
    } },
    models = { segmenter = { stages = stages } },
  }, true) .. "\n")
  return summary
end

---Names every segmenter of a comparison in the record of the one whose masks are kept.
---@param folder string
---@param segmenters table<string, foschia.Spec>
---@param shown string
---@param planned string[]?
function record.name_segmenters(folder, segmenters, shown, planned)
  local path = folder .. "/run.json"
  local written = assert(native.json_decode(files.read(path, MAX_RECORD_BYTES)))
  written.models, written.shown, written.planned = {}, shown, planned
  for name, segmenter in pairs(segmenters) do
    written.models[name] = { stages = { segmenter } }
  end
  files.write(path, native.json_encode(written, true) .. "\n")
end

return record
