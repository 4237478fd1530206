-- A run's record, tables and model files in today's layout: read from its folder, or still in
-- memory. A file that is absent reads as nothing, so findings hold only what their run has.
local baselines = require "foschia.study.baselines"
local check = require "foschia.base.check"
local csv = require "foschia.base.csv"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local memory = require "foschia.base.memory"
local migration = require "foschia.base.migration"
local models = require "foschia.study.models"
local multiplicity = require "foschia.statistics.multiplicity"
local native = require "foschia.native"
local outcomes = require "foschia.outcome.outcomes"
local privacy = require "foschia.report.privacy"
local query = require "foschia.base.query"
local spelling = require "foschia.data.spelling"
local words = require "foschia.base.words"

local folder = {}

local MAX_JSON_BYTES, LINES_A_BLOCK = 256 << 20, 4096
local MOST_MODELS, MOST_PAIRS = 12, 36 -- in detail; a pair is a model on one of many data sets

---Every other column holds numbers.
local IS_TEXT = lists.positions { "dataset", "model", "fold", "solution", "metric", "first",
  "second", "test", "id", "patient", "site", "class", "feature", "candidate", "parameter", "value",
  "overlay", "grade", "rows", "unit", "hd95_unit", "group" }

---The file without which a run of that verb has nothing to show; for a study, results.csv.
local RESULTS = { audit = "audit.json", segment = "segmentation.csv" }

---An audit predicts nothing, so this stands for its outcome.
local AUDIT = { findings = { "audit" }, report_parts = { "top", "audit" } }

---A model on a data set.
---@class foschia.Subject
---@field dataset string
---@field model string
---@field title string
---@field position integer of the model
---@field fits table[] its entries of the record's `fits`

---@class foschia.RunFolder: foschia.StoredRun
---@field path string? of its folder, if it has one
---@field record table run.json
---@field datasets table[] the record's
---@field outcome foschia.TableOutcome
---@field phrases foschia.Phrases a study's, as are the next two
---@field main string the metric of the test rows that stands for all
---@field main_title string
---@field test foschia.RunFolder? its models on another cohort
---@field private held table<string, table> the files that need not be read
---@field package read table<string, any>
local Folder = {}
Folder.__index = Folder

---@generic T
---@param name string
---@param make fun(): T is called only the first time
---@return T
function Folder:once(name, make)
  self.read[name] = self.read[name] or make()
  return self.read[name]
end

---@param name string
---@return boolean
function Folder:has(name)
  return self.path ~= nil and files.mode(self.path .. "/" .. name) ~= nil
end

---@param name string
---@return string?
function Folder:text(name)
  return self:has(name) and files.read(self.path .. "/" .. name, MAX_JSON_BYTES) or nil
end

---@param name string
---@return table?
function Folder:json(name)
  if self.held[name] then
    return self.held[name]
  elseif not self.read[name] and self:has(name) then
    local decoded, problem = native.json_decode(self:text(name) --[[@as string]])
    if type(decoded) ~= "table" then
      check.fail("%s/%s: %s. The file is damaged; run again", self.path, name, problem)
    end
    ---@cast decoded table
    if decoded.stages then
      migration.model(decoded)
    elseif (tonumber(decoded.format_version) or 0) > migration.RUN_VERSION then
      check.fail("%s/%s has format version %s, and this release reads version %d; upgrade Foschia",
        self.path, name, decoded.format_version, migration.RUN_VERSION)
    end
    self.read[name] = decoded
  end
  return self.read[name]
end

---@param name string without ".csv"
---@return foschia.Sheet? sheet nothing if it has no rows
function Folder:sheet(name)
  local path = ("%s/%s.csv"):format(self.path, name)
  local file <close> = self.path and io.open(path, "rb")
  return file and file:read "l" and file:read(1) and native.read_sheet(path) or nil
end

---The lines of predictions.csv that may be of a chosen solution, which are a quarter of a front's.
---@return foschia.Sheet? sheet nothing if there are none
function Folder:chosen_predictions()
  local path = ("%s/predictions.csv"):format(self.path)
  local file <close> = self.path and io.open(path, "rb")
  if not file then
    return nil
  end
  local blocks, lines, begun, is_first = {}, {}, "", true
  for part in file:lines "L" do
    local line = begun .. part
    begun = line:find('"', 1, true) and select(2, line:gsub('"', "")) % 2 == 1 and line or ""
    if begun == "" and (is_first or line:find("chosen", 1, true)) then
      lines[#lines + 1], is_first = line, false
    end
    if lines[LINES_A_BLOCK] then
      blocks[#blocks + 1], lines = table.concat(lines), {}
    end
  end
  if not (blocks[1] or lines[2]) then
    return nil
  end
  blocks[#blocks + 1] = table.concat(lines) .. begun
  blocks = { table.concat(blocks) }
  memory.tidy(self.datasets[1].rows)
  local sheet = native.parse_sheet(path, table.remove(blocks))
  memory.tidy(self.datasets[1].rows)
  return sheet
end

---A name as it reads back from a CSV file.
---@param name string
---@return string
function folder.key(name)
  return name:match "^%s*(.*%S)" or ""
end

---A row as it would read back from its file, so that a later report rounds as the first did.
---@param row table
---@return table
local function as_read(row)
  local copy = {}
  for title, value in pairs(row) do
    if IS_TEXT[title] then
      value = folder.key(type(value) == "string" and value or csv.cell(value))
    elseif math.type(value) == "float" then
      value = tonumber(csv.cell(value)) or (0 / 0)
    end
    copy[title] = value
  end
  return copy
end

---@private
---@param name string
---@return table[]
function Folder:all_rows(name)
  if self.held[name] then
    return lists.map(self.held[name], as_read)
  end
  local sheet = self:sheet(name)
  if not sheet then
    return {}
  end
  local rows = lists.map(lists.range(sheet:rows()), function() return {} end)
  for column, title in ipairs(sheet:names()) do
    for number, row in ipairs(rows) do
      local text = sheet:cell(number, column)
      row[title] = IS_TEXT[title] and folder.key(csv.unguard(text)) or tonumber(text) or 0 / 0
    end
  end
  return rows
end

---The rows that have the wanted text in some columns. An empty number is NaN. Each set of columns
---gets an index, so a sweep's thousand models do not each scan the file.
---@param name string without ".csv"
---@param wanted table<string, string>?
---@return table[]
function Folder:rows(name, wanted)
  self.read[name] = self.read[name] or self:all_rows(name)
  if not wanted then
    return self.read[name]
  end
  local columns, cells = lists.sorted_keys(wanted), {}
  ---@param row table
  ---@return string
  local function key_of(row)
    for position, column in ipairs(columns) do
      cells[position] = row == wanted and folder.key(row[column]) or row[column] or ""
    end
    return table.concat(cells, "\0")
  end
  local index = name .. " by " .. table.concat(columns, " ")
  self.read[index] = self.read[index]
    or select(2, query.grouped(self.read[name], lists.map(self.read[name], key_of)))
  return self.read[index][key_of(wanted)] or {}
end

---@private
---@return table<string, any>[] parts of cases.csv, each with a list or one value in each column
function Folder:case_columns()
  return self.held.case_columns or self:once("case columns", function()
    local sheet <close>, columns = self:sheet "cases", {}
    for column, title in ipairs(sheet and sheet:names() or {}) do
      ---@cast sheet -nil
      columns[title] = native.pack_list(lists.map(sheet:texts(column, true), function(text)
        return IS_TEXT[title] and csv.unguard(text) or (tonumber(text) or (0 / 0)) + 0.0
      end))
    end
    return { sheet and columns }
  end)
end

---A column of cases.csv, which may have too many rows to read as `rows` does.
---@param title string
---@param dataset string? by default, of all
---@return any[] values packed; "" where the file has no such column
function Folder:case_column(title, dataset)
  local values = self:once("cases' " .. title, function()
    local parts = lists.map(self:case_columns(), function(part)
      local own = part[title] or ""
      local is_one = type(own) == "string" or math.type(own)
      local all = is_one and lists.map(part.id, function() return own end) or own
      return title ~= "id" and type(all[1]) == "string" and lists.map(all, folder.key) or all
    end)
    return native.pack_list(parts[2] and lists.join(table.unpack(parts)) or parts[1] or {})
  end)
  if not (dataset and self.datasets[2]) then
    return values
  end
  local names, key = self:case_column "dataset", folder.key(dataset)
  return native.pack_list(values,
    lists.filter(lists.range(#names), function(row) return names[row] == key end))
end

---As `rows`, for a file of differences, with their p values adjusted.
---@param name string
---@param wanted table<string, string>?
---@return table[]
function Folder:differences(name, wanted)
  self:once(name .. " adjusted", function()
    local planned = self.record.planned
    return multiplicity.adjust(self:rows(name), planned and lists.map(planned, folder.key))
  end)
  return self:rows(name, wanted)
end

---As `rows`, and then the baselines' under their titles.
---@param name "estimates"|"patient_estimates"|"sites"|"unseen"
---@param wanted table<string, string>?
---@return table[]
function Folder:beside_baselines(name, wanted)
  return baselines.beside(self:rows(name, wanted), self:rows("baseline_" .. name, wanted))
end

---The rows that are about each model's chosen solution.
---@param name string
---@param metric string? by default, the main one
---@return table[]
function Folder:scores(name, metric)
  return self:rows(name, { solution = "chosen", metric = metric or self.main })
end

---@return table[] scores that were copied from elsewhere, as rows of estimates.csv
function Folder:published()
  local rows = {}
  for _, other in ipairs(self.record.published and self.record.published.scores or {}) do
    for set, mean in ipairs(other.means) do
      rows[#rows + 1] = { dataset = folder.key(self.datasets[set].name), model = other.name,
        solution = "chosen", metric = self.main, mean = mean }
    end
  end
  return rows
end

---@return integer count of the patients whose cases differ in their outcome
function Folder:mixed_patients()
  local first, is_mixed, count = {}, {}, 0
  local known = lists.join({ self.outcome.column }, self.outcome.further_columns)
  local first_known, further = self:case_column(known[1]), known[2] and self:case_column(known[2])
  for row, patient in ipairs(self:case_column "patient") do
    local key, own = spelling.key(patient), further and first_known[row] .. " " .. further[row]
      or first_known[row]
    first[key] = first[key] or own
    if first[key] ~= own and not is_mixed[key] then
      is_mixed[key], count = true, count + 1
    end
  end
  return count
end

---From a file's column of ids, to the patient on each of its rows.
---@alias foschia.PatientsById fun(written: string[]): fun(row: integer): integer?

---What counts once in an interval. An earlier release did not record its look-alike images.
---@return foschia.PatientsById? patients nothing if they are not known
function Folder:patients_by_id()
  return self:once("patients by id", function()
    local ids, groups = self:case_column "id", self:case_column "group"
    if not ids[1] or groups[1] == "" and self.datasets[1].lookalikes then
      return nil
    end
    local keys = groups[1] ~= "" and groups or lists.map(self:case_column "patient",
      function(patient, row) return patient ~= "" and spelling.key(patient) or row end)
    local numbers = lists.numbered(keys)
    return function(written)
      local rows, row_of = native.find_items(written, ids), nil
      return function(at)
        if rows[at] > 0 then
          return numbers[rows[at]]
        end
        row_of = row_of or lists.positions(lists.map(ids, folder.key))
        return numbers[row_of[folder.key(csv.unguard(written[at]))]]
      end
    end
  end)
end

---@return foschia.Names
function Folder:names()
  return self:once("names", function()
    return privacy.names(self:case_column "id", self:case_column "patient",
      query.column(self:rows "segmentation", "id"),
      query.column(self:rows "segmentation", "patient"))
  end)
end

---@param notes string[]?
---@return string[] notes as a report may show them
function Folder:shown_notes(notes)
  return lists.distinct(lists.map(notes or {}, function(note)
    return privacy.note(note, self:names())
  end))
end

---One person's data is often named after them.
---@param data table an entry of `datasets`
---@return string
function Folder:title_of(data)
  local outlined = query.values(self:rows "segmentation", "patient")
  if data.rows == 1 or data.patient_count == 1 or #outlined == 1 and outlined[1] ~= "" then
    return "one patient's data"
  end
  return data.name
end

---@param fit { fold: string } an entry of the record's `fits`, or a row of a table
---@return boolean is_tested on a fold, and not fitted on all rows
function folder.is_tested(fit)
  return fit.fold ~= "all"
end

---@return string[]
function Folder:models()
  return self:once("models", function()
    return self.record.fits and query.values(self.record.fits, "model")
      or lists.sorted_keys(self.record.models or {})
  end)
end

---@return foschia.Subject[]
function Folder:subjects()
  local position = lists.positions(self:models())
  local all = self.record.fits or {}
  local groups =
    query.grouped(all, lists.map(all, function(fit) return fit.dataset .. "\0" .. fit.model end))
  return lists.map(groups --[[@as table[][] ]], function(fits)
    local dataset, model = fits[1].dataset, fits[1].model
    return { dataset = dataset, model = model, position = position[model], fits = fits,
      title = self.datasets[2] and ("%s on %s"):format(model, dataset) or model }
  end)
end

---Those that are shown in detail. Of too many, a sweep's points come last.
---@return foschia.Subject[]
function Folder:detailed()
  local all, most = self:subjects(), self.datasets[2] and MOST_PAIRS or MOST_MODELS
  local is_swept = lists.positions(query.values(self:rows "sweep", "model"))
  local ordered = #all <= most and all
    or lists.join(lists.filter(all, function(subject) return not is_swept[subject.model] end),
      lists.filter(all, function(subject) return is_swept[subject.model] end))
  return { table.unpack(ordered, 1, most) }
end

---@param fit table an entry of the record's `fits`
---@return table? saved its model file
function Folder:model_file(fit)
  if fit.fold == "all" and self:has "model.json" then
    return self:json "model.json"
  elseif fit.fold == "all" then
    return self:json(("models/%s.json"):format(files.safe_name(fit.model)))
  end
  return self:json(
    models.fold_file(self.datasets[2] and fit.dataset, fit.model, fit.fold, fit.trial))
end

---What a fit's learner learnt.
---@param fit table
---@return table state empty without a model file
function Folder:state(fit)
  local saved = self:model_file(fit)
  return saved and saved.stages[#saved.stages].state or {}
end

---@param name string
---@return foschia.RunFolder?
function Folder:within(name)
  return self:once(name .. "/", function() return folder.open(self.path .. "/" .. name) end)
end

---@param self foschia.RunFolder
---@param record table
---@return foschia.RunFolder self
local function with_record(self, record)
  self.record, self.datasets = record, record.datasets
  self.outcome = record.verb == "audit" and AUDIT or outcomes.of(record)
  if not (self.outcome and self.datasets) then
    check.fail("%s/run.json is of no kind of run that this release knows; upgrade Foschia, or run "
      .. "again", self.path)
  end
  if record.fits then
    self.phrases, self.main = require("foschia.report.phrases." .. record.outcome),
      "test_" .. self.outcome.main
    self.main_title = words.metric(self.outcome.main)
  end
  return self
end

---@param path string
---@return foschia.RunFolder? run nothing unless one has finished there
function folder.open(path)
  local self = setmetatable({ path = path, held = {}, read = {} }, Folder)
  local record = migration.run(self)
  local results = record and RESULTS[record.verb] or "results.csv"
  if not (record and (self.read[results] or self:has(results))) then
    return nil
  end
  self.test = record.test and self:within "test"
  return with_record(self, record)
end

---A run that has just ended, with or without a folder.
---@param path string?
---@param record table
---@param held table<string, table> by name: the rows of each table, or what a JSON file holds
---@param test foschia.RunFolder?
---@return foschia.RunFolder
function folder.of_run(path, record, held, test)
  local self = setmetatable({ path = path, held = held, test = test, read = {} }, Folder)
  return with_record(self, record)
end

return folder
