-- The name=value arguments that every recipe takes without declaring them. Each is declared here
-- alone, for the command line's checks, `foschia help options` and the reference.
local lists = require "foschia.base.lists"

local general = {}

---@type { title: string, rows: string[][] }[] each row an argument as it is typed, and its meaning
local GROUPS = {
  { title = "What to predict", rows = {
    { "class=COLUMN", "The column of classes, if it is not named class." },
    { "classes=OLD:NEW,...", "Renames classes, or merges those that get one name." },
    { "positive=CLASS", "The class that sensitivity, specificity and the AUC are about." },
    { "target=COLUMN", "Predicts this number, and not a class." },
    { "time=COLUMN", "Predicts survival from these follow-up times; it needs event=." },
    { "event=COLUMN", "Says whether the event happened at that time." },
    { "event_is=VALUE,...", "The values of that column that are the event; others are censored." },
  } },
  { title = "Columns of a table", rows = {
    { "id=COLUMN", "Names each case, and joins a clinical table." },
    { "patient=COLUMN", "Names each case's patient, whose cases then stay in one fold." },
    { "patient_names=exact",
      "Takes names as they are. By default P01_pre and p01 are one patient." },
    { "site=COLUMN", "Names each case's hospital or scanner." },
    { "fold=COLUMN", "Gives each case's fold, if the column is not named fold." },
    { "ignore=COLUMN,...", "Leaves these columns out." },
    { "keep_columns=COLUMN,...", "Keeps as features columns that look like an id or the outcome." },
    { "categorical=COLUMN,...",
      "Treats these columns' values as categories, though they be numbers." },
    { "columns=COLUMN,...", "Adds these columns, such as age, to the features of the images." },
    { "missing=WORD,...", "More words that mean no value. A case with no outcome is left out." },
    { "gaps=keep", "Goes on although which values are missing gives the class away." },
    { "sheet=NAME", "The sheet of a workbook to read." },
    { "encoding=NAME", "The table's encoding, such as windows-1252." },
    { "clinical=FILE", "A table of classes, ages and the like, to join to the cases." },
    { "clinical_sheet=NAME", "As sheet=, for the clinical table alone." },
    { "clinical_encoding=NAME", "As encoding=, for the clinical table alone." },
  } },
  { title = "Images and masks", rows = {
    { "image=PATTERN", "Which file of a case is its image, or which column names it." },
    { "mask=PATTERN", "Which file of a case is its mask, or which column names it." },
    { "folders=classes|sites", "Says what the subfolders are, where that is not plain." },
    { "channel=N", "Measures one channel of each image, counted from 1." },
    { "colour=luma", "Measures the brightness of images in colour, which are else refused." },
    { "sequences=NAME:WHERE,...",
      "Measures several images of a case, each by a pattern or a channel." },
    { "label=N,...", "The mask's labels that make the region, or a segment's name." },
    { "regions=NAME:N+N,...", "Measures several regions of a mask, as in whole:1+2+4,core:1+4." },
    { "outlines=MODEL", "Finds the lesions by a saved model's segmenter, or by cheng2015's." },
    { "conflicts=drop|keep", "What to do if joined data sets give one image two classes." },
  } },
  { title = "Testing", rows = {
    { "folds=N|given|site|none",
      "N folds by patient, the data's own, one for each site, or no test." },
    { "repeats=N", "Draws the folds so many times." },
    { "test=DATA", "Also scores the finished model once, on this other cohort." },
    { "test_clinical=FILE", "As clinical=, for that cohort." },
    { "test_sheet=NAME", "As sheet=, for that cohort." },
    { "test_encoding=NAME", "As encoding=, for that cohort." },
    { "reused_ids=true", "Says that test patients who share a name with training are others." },
    { "perturbations=NAME,...",
      "Also tests under these changes, such as rician, or on this file." },
    { "published=FILE", "Ranks others' scores, from a CSV file, beside those of a comparison." },
    { "keep_weights=true", "Saves the trained weights of every fold's network too." },
  } },
  { title = "Answers", rows = {
    { "coverage=SHARE", "Gives sets or intervals that hold the truth so often, such as 0.9." },
    { "answer=always", "Answers even a case that the model would decline." },
    { "per=patient", "Predicts once for each patient, and not for each case." },
    { "adapt=true", "Harmonises a site that training never met, from its own new cases." },
  } },
}

---@type { title: string, entries: foschia.Entry[] }[]
general.groups = lists.map(GROUPS, function(group)
  return { title = group.title,
    entries = lists.map(group.rows, function(row) return { term = row[1], text = row[2] } end) }
end)

---@type string[], table<string, foschia.Entry>
general.names, general.by_name = {}, {}
for _, group in ipairs(general.groups) do
  for _, entry in ipairs(group.entries) do
    local name = entry.term:match "^[%w_]+"
    general.names[#general.names + 1], general.by_name[name] = name, entry
  end
end

---@param listed (string|string[])[]? each the name of one of these, or else a term and its meaning
---@return foschia.Entry[]
function general.entries(listed)
  return lists.map(listed or {}, function(one)
    return general.by_name[one] or { term = one[1], text = one[2] }
  end)
end

return general
