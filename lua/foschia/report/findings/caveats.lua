-- A run's title, and what a reader must know before any number.
local design = require "foschia.report.design"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local words = require "foschia.base.words"

local MOST_NAMED = 8
local FEWEST_PATIENTS = 30 -- for more than a pilot

---What a run without a recipe is called; any other is a study.
local TITLES = { evaluate = "evaluation", segment = "segmentation" }

---What unknown patients do to a run. An audit has a finding of its own on them.
local AT_RISK = { evaluate = "intervals are", segment = "intervals are",
  fit = "test scores are too high and the intervals",
  compare = "test scores are too high and the intervals" }

---@param run foschia.RunFolder
---@return string
local function title_of(run)
  local record = run.record
  local names = lists.map(run.datasets, function(data) return run:title_of(data) end)
  local name = TITLES[record.verb] or "study"
  if record.recipe and record.verb ~= "evaluate" then
    name = files.stem(record.recipe.path)
  end
  return ("%s on %s"):format(name,
    names[3] and words.counted(#names, "data set") or words.listed(names))
end

---@param all table[] entries of `datasets`
---@param is_concerned fun(data: table): boolean
---@return string? sentence with a space before it; empty if all are concerned, and nil if none is
local function concerned(all, is_concerned)
  local names = query.column(lists.filter(all, is_concerned), "name")
  if #names == #all then
    return ""
  end
  return names[1] and (" This concerns %s."):format(lists.excerpt(names, MOST_NAMED, ", "))
end

---@param run foschia.RunFolder
---@return string? clause on what goes wrong if cases share a patient; nil if nothing does
local function risk_of_unknown(run)
  if not design.is_untested(run) then
    return AT_RISK[run.record.verb] and ("the %s too narrow"):format(AT_RISK[run.record.verb])
  end
  local has_inner_folds = run.record.coverage or run:rows "tuning"[1]
  local risks = lists.join(
    has_inner_folds and run.datasets[1].patients == "unknown"
      and { "the inner folds flatter the model" },
    run.test and run.test.datasets[1].patients == "unknown" and { risk_of_unknown(run.test) })
  return risks[1] and words.listed(risks)
end

---@param data table an entry of `datasets`
---@return integer
local function patients_of(data)
  return data.patient_count or data.rows
end

---@param all table[] entries of `datasets`
---@return string sentences
local function about_smallest(all)
  local smallest = all[query.order(lists.map(all, patients_of), 1)[1]]
  local count = patients_of(smallest)
  local reach = 50 * 1.96 / math.sqrt(count + 1.96 ^ 2) -- of Wilson's interval for a half
  return ("With %s, any percentage is uncertain by up to %.0f points either way, and "
    .. "chance alone can give a good score or a plausible rule. Treat this as a pilot.")
    :format(words.counted(count, smallest.patient_count and "patient" or "case"), reach)
end

---@param run foschia.RunFolder
---@param found foschia.Findings
return function(run, found)
  ---@param kind "alarm"|"caution"|"note"
  ---@param title string
  ---@param text string
  ---@param banner string?
  local function add(kind, title, text, banner)
    table.insert(found.caveats, { kind = kind, title = title, text = text, banner = banner })
  end
  local record, all = run.record, lists.join(run.datasets, run.test and run.test.datasets)
  found.title = title_of(run)
  for _, data in ipairs(all) do
    if data.split and data.split.leaks > 0 then
      add("alarm", "The split leaks, as the recipe allows.",
        ("%s has %s on both sides of its split, so every test score is too high."):format(data.name,
          words.counted(data.split.leaks, data.patients == "known" and "patient" or "image")),
        ("THE SPLIT OF %s LEAKS, as the recipe allows:"):format(data.name))
    end
  end
  local synthetic = concerned(all, function(data) return data.synthetic end)
  if synthetic then
    add("caution", "Synthetic data.", "These results say nothing about real patients." .. synthetic,
      "SYNTHETIC DATA.")
  end
  local small = record.fits
    and concerned(all, function(data) return patients_of(data) < FEWEST_PATIENTS end)
  if small then
    add("alarm", "Too few patients to show much.", about_smallest(all) .. small,
      "TOO FEW PATIENTS TO SHOW MUCH.")
  end
  local unknown = concerned(all, function(data) return data.patients == "unknown" end)
  local risk = unknown and risk_of_unknown(run)
  if risk then
    add("caution", "Patients unknown.", ("If several cases are of one patient, %s. "
      .. "A column 'patient' prevents that.%s"):format(risk, unknown))
  end
  if run:rows "unseen"[1] then
    add("caution", "The segmenter has seen some of these images.", "That flatters the scores over "
      .. "all cases. Quote the score on the cases that are new to it.")
  end
  if run:rows "sweep"[1] then
    add("caution", "A sweep.", "The best of its test scores is too high, because the test rows "
      .. "picked it. Only fos.tune, which chooses on training rows, gives a fair score.")
  end
  if record.published then
    add("caution", "Published scores.", "Some ranked scores were copied from elsewhere. They come "
      .. "from other folds and preprocessing, so their comparison is rough.")
  end
  if record.note then
    add("note", "Note.", record.note)
  end
end
