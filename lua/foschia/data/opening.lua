-- Opens a data set into cases, whichever kind it is.
local batch = require "foschia.data.batch"
local check = require "foschia.base.check"
local class_names = require "foschia.data.class_names"
local clinical = require "foschia.data.clinical"
local columns = require "foschia.data.columns"
local failures = require "foschia.data.failures"
local files = require "foschia.base.files"
local fusion = require "foschia.data.fusion"
local index = require "foschia.data.index"
local index_reader = require "foschia.data.index_reader"
local keel = require "foschia.data.keel"
local layouts = require "foschia.data.layouts.layouts"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local options = require "foschia.data.options"
local patient_names = require "foschia.data.patient_names"
local reading = require "foschia.data.reading"
local releases = require "foschia.data.releases"
local tables = require "foschia.data.tables"
local usable = require "foschia.data.usable"

local opening = {}

---What a data set has for each case. data/rows.lua keeps these in step.
---@class foschia.CaseColumns
---@field ids string[]
---@field classes string[]? or the targets or times as written; "" where one is missing, as below
---@field events string[]?
---@field patients string[]?
---@field folds string[]?
---@field sites string[]?
---@field slices string[]?
---@field parts string[]? the folder of each, such as "Testing": a split only if it is asked for
---@field kin integer[]? shared by rows that are known to be of one patient, where `patients` is not
---@field images string[]? with several sequences, the first one's
---@field more_images string[][]? each case's further sequences
---@field masks string[]? "" where there is none
---@field mask_choices foschia.MaskChoice[]? the part of its mask that each row of a batch asks for
---@field faults string[]? why a case cannot be read, if that is known already; else ""
---@field places string[]? what messages call each case, where that is not its line or its image
---@field origins { source: integer, row: integer }[]? of each row of a fusion
---@field kept integer[]? the row that each had at first, once some were left out

---The rows of a data set. Its features come later, from a sheet or by extraction.
---@class foschia.Cases: foschia.CaseColumns
---@field name string
---@field source string what messages call it
---@field count integer
---@field target string? the column of the number to predict, or of the survival time
---@field event { name: string, values: string[]? }? its column, and what the user says is the event
---@field notes string[] what was left out or changed, which the user must be told
---@field joined { note: string, spellings: table<string, string[]> }? names taken for one patient's
---@field reading foschia.Reading
---@field first_image { dimensions: 2|3, has_depth: boolean? }? once one has been read
---@field has_spacing boolean? once a model's features have been extracted
---@field named foschia.Table? the columns that are named as features, once they are read
---@field perturbation foschia.Spec? of each case as it is loaded
---@field perturbation_seed integer?
---@field from foschia.Provenance
---@field is_probe boolean? a few cases that are only tried, so nothing is said of them as a whole

---Where the rows came from. Subsets of the cases share it.
---@class foschia.Provenance
---@field columns foschia.Columns?
---@field clinical foschia.Columns?
---@field cohort foschia.Spec?
---@field sources foschia.Cases[]? of a fusion
---@field derived_from table? how a recipe made this table
---@field doubts foschia.Doubts

---@class foschia.Purpose
---@field reading table? a model's, which then decides how the cases are read
---@field labelled boolean? the cases need their classes
---@field is_by_case boolean? nothing depends on which cases are of one patient
---@field is_scored boolean? by a fitted model, which must own up to the rows that it cannot answer

---A synthetic cohort, or a single case.
---@param from foschia.Dataset
---@param how foschia.Reading
---@return foschia.Index
local function bare_index(from, how)
  local filed = reading.filed_sequences(how)
  if filed[2] or filed[1] and from.cohort then
    check.fail("%s has one image for a case, and the sequences %s are needed. Name a patient's "
      .. "folder, or an index with a column for each", from.image_file or from.name,
      table.concat(lists.map(filed, function(sequence) return sequence.name end), ", "))
  elseif not from.cohort then
    return layouts.of_one_case(from.image_file --[[@as string]], from.mask_file, filed[1])
  end
  local classes, patients = native.cohort_cases(from.cohort)
  return { source = from.name, notes = {}, doubts = {}, columns = {
    id = lists.join(native.row_numbers(#classes)), class = classes,
    patient = lists.map(patients, function(number) return ("P%03d"):format(number) end) } }
end

---@param from foschia.Dataset
---@param fitted table? a model's reading
---@param is_joined boolean a column that an option names may be in a clinical table instead
---@return foschia.Index
---@return foschia.Dataset from with the options that its index states
---@return foschia.Reading
local function index_of(from, fitted, is_joined)
  if from.folder then
    local members = tables.members(from)
    if members[2] or not members[1].partitions then
      check.fail("%s has no index.csv, and only a comparison takes a folder of tables. Name one "
        .. "file, or a folder with the partitions of one", from.folder)
    end
    from = members[1]
  end
  if (from.path or from.held) and not from.partitions then
    return index_reader.read(from, fitted, is_joined)
  end
  local how = reading.resolve(from, fitted)
  local folder = from.image_folder or from.release and releases.locate(from.release)
  if folder then
    return layouts.guess(folder, from, how, fitted ~= nil), from, how
  elseif from.partitions then
    return keel.index(from, how, is_joined), from, how
  end
  return bare_index(from, how), from, how
end

---A column that an option names must be in one sheet or another.
---@param from foschia.Dataset
---@param sheets foschia.Columns[]
---@param last foschia.Columns
local function require_named_columns(from, sheets, last)
  for _, option in ipairs(options.of_columns) do
    local is_list = options.validators[option] == check.names
    local names = is_list and from[option] or { from[option] }
    for _, name in ipairs(option ~= "columns" and not options.OF_VALUES[option] and names or {}) do
      if not lists.find(sheets, function(sheet) return sheet:find(name) end) then
        last:require(name, "for " .. option .. "=")
      end
    end
  end
end

---The CSV files that the cases come from.
---@param cases foschia.Cases
---@return foschia.Columns[]
function opening.sheets(cases)
  return lists.join({ cases.from.columns }, { cases.from.clinical },
    table.unpack(lists.map(cases.from.sources or {}, opening.sheets)))
end

---@param cases foschia.Cases
---@param from foschia.Dataset
---@param purpose foschia.Purpose
local function join_clinical(cases, from, purpose)
  local own = options.clinical_table(from)
  own.is_site_a_feature = from.is_site_a_feature
  for _, option in ipairs(options.of_columns) do
    own[option] = from[option]
  end
  local sheet = columns.read(own, true)
  require_named_columns(from, lists.join(opening.sheets(cases), { sheet }), sheet)
  clinical.join(cases, sheet, from, purpose.labelled)
end

---@param from foschia.Dataset
---@param labelled boolean?
local function refuse_mixed_outcomes(from, labelled)
  local other = from.class and "class" or from.classes and "classes"
  if from.time and (other or from.target) then
    check.fail("time=%s asks for survival, so %s= has no effect; remove one", from.time,
      other or "target")
  elseif from.target and other then
    check.fail("target=%s asks for a number, so %s= has no effect; remove one", from.target, other)
  elseif labelled and from.time and not from.event then
    check.fail("time=%s needs event=, the column that says whether the event happened at that "
      .. "time. If it happened to everyone, say target=%s", from.time, from.time)
  elseif labelled and not from.time and (from.event or from.event_is) then
    check.fail("event%s= needs time=, the column of the time to the event or to the end of "
      .. "follow-up", from.event and "" or "_is")
  elseif from.time and from.time:lower() == (from.event or ""):lower() then
    check.fail("time= and event= both name '%s', and each needs a column of its own", from.time)
  end
end

---@param from foschia.Dataset
---@param purpose foschia.Purpose
---@param is_joined boolean
---@return foschia.Cases
---@return foschia.Dataset from with the options that its index states
local function open(from, purpose, is_joined)
  is_joined = is_joined or from.clinical ~= nil
  refuse_mixed_outcomes(from, purpose.labelled)
  local cases
  if from.sources then
    cases = fusion.join(from.name, lists.map(from.sources, function(source)
      local own = open(source, purpose, is_joined)
      return own.images and own
        or check.fail("%s lists no image files, so it cannot be fused", own.source)
    end))
  else
    local found, completed, how = index_of(from, purpose.reading, is_joined)
    cases, from = index.open(found, completed, how), completed
    if cases.from.columns and cases.masks then
      batch.read(cases, how)
    end
  end
  local first = from.sources and from.sources[1] or {}
  local event = from.event or first.event
  cases.target = from.target or from.time or first.target or first.time
  cases.event = event and { name = event, values = from.event_is or first.event_is }
  if from.clinical then
    join_clinical(cases, from, purpose)
  end
  if cases.from.columns and not cases.images then
    usable.drop_totals(cases)
  end
  if from.sources then
    class_names.unify(cases, from.classes)
  elseif from.classes then
    class_names.rename(cases, from.classes)
  end
  if purpose.labelled then
    usable.refuse_unknown_classes(cases, from)
    usable.keep_labelled(cases, from)
    if cases.from.columns and not (cases.images or purpose.is_scored) then
      usable.keep_measured(cases)
    end
  end
  cases.reading.colour = from.colour or cases.reading.colour
  return cases, from
end

---A fusion still has its duplicates; a study merges them.
---@param from foschia.Dataset
---@param purpose foschia.Purpose?
---@return foschia.Cases
function opening.open(from, purpose)
  local cases
  cases, from = open(from, purpose or {}, false)
  for _, option in ipairs(not (cases.images or cases.from.cohort) and options.of_pixels or {}) do
    if from[option] then
      check.fail("%s is a feature table, so %s= has no effect; remove it%s", cases.source, option,
        option == "label" and ", or name the column that holds the class with class=" or "")
    end
  end
  for _, sheet in ipairs(opening.sheets(cases)) do
    if sheet.site_of_tumour and not (from.site or columns.names_site_as_feature(from)) then
      table.insert(cases.notes, ("The column 'site' of %s is taken for the tumour's site. If it is "
        .. "the hospital, say site=site."):format(files.printable(sheet.path)))
    end
  end
  if from.patient_names ~= "exact" and not (purpose and purpose.is_by_case) then
    patient_names.join(cases)
  end
  if purpose and purpose.labelled then
    failures.refuse_known(cases, "nothing was done")
  end
  return cases
end

return opening
