-- What a reader must know before any number.
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local words = require "foschia.base.words"

---The first release kept a recipe's note only in summary.txt, as the end of its first paragraph.
---@param run foschia.RunFolder
---@return string?
local function note_of(run)
  if run.record.note or run.record.verb then
    return run.record.note
  end
  local rest = ((run:text "summary.txt" or ""):match "^(.-\n)\n" or "")
    :match "\n%d+ trials?, seed %d+[^\n]*\n(.*)" or ""
  return rest:gsub("^Patients unknown:[^\n]*\n[^\n]*\n", ""):match "%S.*%S"
end

---@param datasets table[]
---@param all table[]
---@return string
local function which(datasets, all)
  local names = lists.map(datasets, function(data) return data.name end)
  return #datasets < #all and (" This concerns %s."):format(lists.excerpt(names, 8, ", ")) or ""
end

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  local test = run.record.test and run:within "test"
  local all = lists.join(run.datasets, test and test.datasets)
  local names = lists.map(run.datasets, function(data) return run:title_of(data) end)
  page.title = ("%s on %s"):format(run.record.verb == "evaluate" and "evaluation"
    or run.record.recipe and files.stem(run.record.recipe.path) or run:has "results.csv" and "study"
    or "segmentation", names[3] and words.counted(#names, "data set")
    or names[1] and words.listed(names) or "images")
  for _, data in ipairs(all) do
    local leaks = data.split and data.split.leaks or 0
    if leaks > 0 then
      page:caveat("alarm", "The split leaks, as the recipe allows.",
        ("%s has %s on both sides of its split, so every test score is too high."):format(data.name,
          words.counted(leaks, data.patients == "known" and "patient" or "image")))
    end
  end
  local synthetic = lists.filter(all, function(data) return data.synthetic end)
  if synthetic[1] then
    page:caveat("caution", "Synthetic data.",
      "These results say nothing about real patients." .. which(synthetic, all))
  end
  if lists.filter(all[1] and all[1].notes or {}, function(note)
    return note:find "SYNTHETIC DATA"
  end)[1] and not synthetic[1] then
    page:caveat("caution", "A synthetic model.", "It was fitted on synthetic data.")
  end
  local unknown = lists.filter(all, function(data) return data.patients == "unknown" end)
  if unknown[1] then
    page:caveat("caution", "Patients unknown.", ("If several cases are of one patient, the %s too "
      .. "narrow. A column 'patient' prevents that.%s"):format(run:has "results.csv"
      and "test scores are too high and the intervals" or "intervals are", which(unknown, all)))
  end
  for _, text in ipairs(lists.join(run:shown_notes(run.record.overlap),
    test and test:shown_notes(test.record.overlap))) do
    if not text:find "with no match" then -- the methods tell what was checked and found new
      page:caveat("caution", "Are the test patients new?", text)
    end
  end
  if run:has "sweep.csv" then
    page:caveat("caution", "A sweep.", "The best of its test scores is too high, because the test "
      .. "rows picked it. Only tuning within the folds gives a fair score.")
  end
  if run.record.published then
    page:caveat("caution", "Published scores.", "Some ranked scores were copied from elsewhere. "
      .. "They come from other folds and preprocessing, so their comparison is rough.")
  end
  local detailed, subjects = #run:detailed(), #run:subjects()
  if detailed < subjects then
    page:caveat("note", "Not all in detail.", ("Of %d %s, %d have their rules, figures and methods "
      .. "here; the run folder has them all."):format(subjects,
      run.datasets[2] and "pairs of a model and a data set" or "models", detailed))
  end
  local note = note_of(run)
  if note then
    page:caveat("note", "Note.", note)
  end
end
