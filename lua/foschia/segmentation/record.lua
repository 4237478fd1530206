-- The files that describe a segmentation: segmentation.csv, summary.txt and run.json.
local csv = require "foschia.csv"
local estimates = require "foschia.statistics.estimates"
local files = require "foschia.files"
local lists = require "foschia.lists"
local native = require "foschia.native"
local sample = require "foschia.statistics.sample"
local spelling = require "foschia.data.spelling"

local record = {}

---@param rows foschia.Segmented[]
---@param has_truth boolean
---@return string
local function table_of(rows, has_truth)
  local is_renamed = lists.filter(rows, function(row)
    return row.overlay ~= ("overlays/%s.png"):format(row.id)
  end)[1]
  local header = lists.join({ "id", "patient", "area" }, has_truth and { "dice" },
    is_renamed and { "mask", "overlay" })
  local lines = lists.map(rows, function(row)
    return csv.row(lists.map(header, function(column) return row[column] or "" end))
  end)
  return table.concat(lists.join({ csv.row(header) }, lines), "\n") .. "\n"
end

---A patient counts once, however many planes show the lesion.
---@param rows foschia.Segmented[] with a true lesion
---@return string
local function dice_line(rows)
  local groups, of_patient = {}, {}
  for position, row in ipairs(rows) do
    local key = row.patient and spelling.key(row.patient) or position
    if not of_patient[key] then
      of_patient[key] = {}
      groups[#groups + 1] = of_patient[key]
    end
    table.insert(of_patient[key], row.dice)
  end
  local means = lists.map(groups, sample.mean)
  local line = ("Mean Dice where there is a lesion: %.3f"):format(sample.mean(means))
  if rows[1].patient and means[2] then
    local estimate = estimates.of_sample(means)
    return ("%s (95%% interval %.3f to %.3f, over %d patients)."):format(line,
      math.max(estimate.low, 0), math.min(estimate.high, 1), #means)
  end
  return ("%s (%s)."):format(line, lists.counted(#rows, "case"))
end

---@param rows foschia.Segmented[]
---@return integer
local function count_outlined(rows)
  return #lists.filter(rows, function(row) return row.area > 0 end)
end

---@param cases foschia.Cases
---@param rows foschia.Segmented[]
---@param hinted integer
---@return string
local function summary_of(cases, rows, hinted)
  local marked = lists.filter(rows, function(row) return (row.true_area or 0) > 0 end)
  local clear = lists.filter(rows, function(row) return row.true_area == 0 end)
  return table.concat(lists.join(
    cases.cohort and { "These results are on synthetic data." },
    { ("%s: %d of %s outlined; %s."):format(cases.name, count_outlined(rows),
      lists.counted(#rows, "case"),
      hinted == 0 and "no seed or box was used" or hinted .. " had a seed or a box") },
    marked[1] and { dice_line(marked) },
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
  local summary = summary_of(cases, rows, hinted)
  files.write(folder .. "/segmentation.csv", table_of(rows, (cases.masks or cases.cohort) ~= nil))
  files.write(folder .. "/summary.txt", summary)
  files.write(folder .. "/run.json", native.json_encode({
    format = "foschia-segmentation",
    format_version = 1,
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

return record
