-- A run folder, read: its record, its tables and its model files. A file that is absent reads as
-- nothing, so a report shows only what its run has.
local baselines = require "foschia.study.baselines"
local check = require "foschia.base.check"
local csv = require "foschia.base.csv"
local files = require "foschia.base.files"
local headline = require "foschia.study.headline"
local lists = require "foschia.base.lists"
local metrics = require "foschia.outcome.classes.metrics"
local migration = require "foschia.base.migration"
local multiplicity = require "foschia.statistics.multiplicity"
local native = require "foschia.native"
local privacy = require "foschia.report.privacy"

local folder = {}

local MAX_JSON_BYTES = 256 << 20
local MOST_MODELS, MOST_PAIRS = 12, 36 -- in detail; a pair is a model on one of many data sets

---Every other column holds numbers.
local IS_TEXT = lists.positions { "dataset", "model", "fold", "solution", "metric", "first",
  "second", "test", "id", "patient", "site", "class", "feature", "candidate", "parameter", "value",
  "overlay", "grade" }

---A model on a data set.
---@class foschia.Subject
---@field dataset string
---@field model string
---@field title string
---@field position integer of the model
---@field fits table[] its entries of the record's `fits`

---@class foschia.RunFolder
---@field path string
---@field record table run.json; empty without one
---@field datasets table[] the record's
---@field private read table<string, any>
local Folder = {}
Folder.__index = Folder

---@param name string
---@return boolean
function Folder:has(name)
  return files.mode(self.path .. "/" .. name) ~= nil
end

---@param name string
---@return string?
function Folder:text(name)
  return self:has(name) and files.read(self.path .. "/" .. name, MAX_JSON_BYTES) or nil
end

---@param name string
---@return table?
function Folder:json(name)
  if not self.read[name] and self:has(name) then
    local decoded, problem = native.json_decode(self:text(name) --[[@as string]])
    if type(decoded) ~= "table" then
      check.fail("%s/%s: %s. The file is damaged; run again", self.path, name, problem)
    end
    ---@cast decoded table
    migration.run(decoded)
    local newest = migration.RUN_VERSION
    if not decoded.stages and (tonumber(decoded.format_version) or 0) > newest then
      check.fail("%s/%s has format version %s, and this release reads version %d; upgrade Foschia",
        self.path, name, decoded.format_version, newest)
    end
    self.read[name] = decoded
  end
  return self.read[name]
end

---@param name string without ".csv"
---@return foschia.Sheet? sheet nothing if it has no rows
function Folder:sheet(name)
  local path = ("%s/%s.csv"):format(self.path, name)
  local file <close> = io.open(path, "rb")
  return file and file:read "l" and file:read(1) and native.read_sheet(path) or nil
end

---A name as it reads back from a CSV file.
---@param name string
---@return string
function folder.key(name)
  return name:match "^%s*(.*%S)" or ""
end

---@private
---@param name string
---@return table[]
function Folder:all_rows(name)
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
  for _, row in ipairs(self.record.renamed_metrics and rows or {}) do
    row.metric = self.record.renamed_metrics[row.metric] or row.metric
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
  local columns = lists.sorted_keys(wanted)
  ---@param row table
  ---@return string
  local function key_of(row)
    return table.concat(lists.map(columns, function(at) return folder.key(row[at] or "") end), "\0")
  end
  local index = name .. " by " .. table.concat(columns, " ")
  self.read[index] = self.read[index] or select(2, folder.grouped(self.read[name], key_of))
  return self.read[index][key_of(wanted)] or {}
end

---As `rows`, for a file of differences, with their p values adjusted.
---@param name string
---@param wanted table<string, string>?
---@return table[]
function Folder:differences(name, wanted)
  local all = self:rows(name)
  if all[1] and not all[1].p_holm then
    multiplicity.adjust(all, self.record.planned and lists.map(self.record.planned, folder.key))
  end
  return self:rows(name, wanted)
end

---As `rows`, and then the baselines' under their titles.
---@param name "estimates"|"patient_estimates"|"sites"
---@param wanted table<string, string>?
---@return table[]
function Folder:beside_baselines(name, wanted)
  return baselines.beside(self:rows(name, wanted), self:rows("baseline_" .. name, wanted))
end

---Of a run on one data set.
---@return foschia.Headline
function Folder:headline()
  self.read.headline = self.read.headline or headline.new(
    lists.map(self:rows "cases", function(row) return row.class end),
    { estimates = self:rows "estimates", baseline_estimates = self:rows "baseline_estimates",
      baseline_comparison = self:rows "baseline_comparison" })
  return self.read.headline
end

---Those of a run's one data set that have cases. An evaluation's record lists the model's.
---@return string[]
function Folder:classes()
  local known = self.datasets[1].classes or {}
  local has_cases = lists.positions(folder.values(self:rows "cases", "class"))
  return lists.filter(known, function(name)
    return not self:has "cases.csv" or has_cases[folder.key(name)]
  end)
end

---@return string[] names of the data sets that have one
function Folder:with_rare_class()
  self.read.with_rare_class = self.read.with_rare_class
    or lists.filter(folder.values(self.datasets, "name"), function(name)
      local cases = self:rows("cases", { dataset = name })
      return metrics.has_rare_class(
        metrics.count_classes(lists.map(cases, function(row) return row.class end)))
    end)
  return self.read.with_rare_class
end

---@return foschia.Names
function Folder:names()
  self.read.names = self.read.names
    or privacy.names(lists.join(self:rows "cases", self:rows "segmentation"))
  return self.read.names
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
  local outlined = folder.values(self:rows "segmentation", "patient")
  if data.rows == 1 or data.patient_count == 1 or #outlined == 1 and outlined[1] ~= "" then
    return "one patient's data"
  end
  return data.name
end

---A column's different values, in order of first appearance.
---@param rows table[]
---@param column string
---@return any[]
function folder.values(rows, column)
  return lists.distinct(lists.map(rows, function(row) return row[column] end))
end

---@param rows table[]
---@param key_of fun(row: table): any
---@return table[][] groups in order of first appearance
---@return table<any, table[]> by_key
function folder.grouped(rows, key_of)
  local groups, by_key = {}, {}
  for _, row in ipairs(rows) do
    local key = key_of(row)
    if not by_key[key] then
      by_key[key] = {}
      groups[#groups + 1] = by_key[key]
    end
    table.insert(by_key[key], row)
  end
  return groups, by_key
end

---@return string[]
function Folder:models()
  self.read.models = self.read.models
    or self.record.fits and folder.values(self.record.fits, "model")
    or lists.sorted_keys(self.record.models or {})
  return self.read.models
end

---@return foschia.Subject[]
function Folder:subjects()
  local position = lists.positions(self:models())
  local groups = folder.grouped(self.record.fits or {},
    function(fit) return fit.dataset .. "\0" .. fit.model end)
  return lists.map(groups, function(fits)
    local dataset, model = fits[1].dataset, fits[1].model
    return { dataset = dataset, model = model, position = position[model], fits = fits,
      title = self.datasets[2] and ("%s on %s"):format(model, dataset) or model }
  end)
end

---Those that are shown in detail. Of too many, a sweep's points come last.
---@return foschia.Subject[]
function Folder:detailed()
  local all, most = self:subjects(), self.datasets[2] and MOST_PAIRS or MOST_MODELS
  local is_swept = lists.positions(folder.values(self:rows "sweep", "model"))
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
  end
  return self:json(("models/%s%s.fold-%s.trial-%d.json"):format(
    self.datasets[2] and files.safe_name(fit.dataset) .. "." or "", files.safe_name(fit.model),
    files.safe_name(fit.fold), fit.trial))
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
  return self:has(name) and folder.open(self.path .. "/" .. name) or nil
end

---@param path string
---@return foschia.RunFolder
function folder.open(path)
  local self = setmetatable({ path = path, read = {} }, Folder)
  self.record = self:json "run.json" or {}
  self.datasets = self.record.datasets or {}
  return self
end

return folder
