-- Working memory: what is known of each patient, from the slice that shows most of the lesion.
local check = require "foschia.base.check"
local copies = require "foschia.data.copies"
local csv_file = require "foschia.base.csv_file"
local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local failures = require "foschia.data.failures"
local files = require "foschia.base.files"
local labels = require "foschia.data.labels"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local patients = require "foschia.outcome.patients"
local pipeline = require "foschia.pipeline.pipeline"
local spelling = require "foschia.data.spelling"

local memory = {}

---@type foschia.Validator
local STAGE_LIST = {
  domain = "a list of filters, a segmenter and extractors",
  accepts = function(value) return type(value) == "table" and #value > 0 end,
}

---@param features foschia.Table
---@param row integer
---@param column integer
---@return string|number
function memory.fact(features, row, column)
  local value, categories = features:value(row, column), features:categories(column)
  return value == value and categories and categories[value + 1] or value
end

---@param cases foschia.Cases
---@param rows integer[] of one patient
---@param sizes fun(row: integer): number
---@return integer
local function largest_of(cases, rows, sizes)
  local best = rows[1]
  for _, row in ipairs(rows) do
    if cases.classes and spelling.key(cases.classes[row]) ~= spelling.key(cases.classes[best]) then
      check.fail("%s: patient %s has the classes '%s' and '%s'. Give each patient one",
        cases.source, cases.patients[row], cases.classes[best], cases.classes[row])
    end
    best = (sizes(row) > sizes(best) or sizes(best) ~= sizes(best) and sizes(row) == sizes(row))
      and row or best
  end
  return best
end

---An index may give a patient's age on one row alone.
---@param features foschia.Table
---@param rows integer[] of one patient
---@param column integer
---@return string|number? fact that all the rows which have one agree on
local function shared_fact(features, rows, column)
  local facts = lists.map(rows, function(row) return memory.fact(features, row, column) end)
  local known = lists.distinct(lists.filter(facts, function(fact) return fact == fact end))
  return not known[2] and known[1] or nil
end

---@param cases foschia.Cases
---@param features foschia.Table
---@param largest integer the column that picks each patient's slice
---@param groups integer[][] each patient's rows
---@return string text
---@return string[] places
local function table_of(cases, features, largest, groups)
  local names, is_clinical = features:names(), lists.positions(dataset.clinical_features(cases))
  local roles = lists.filter({ { "id", cases.ids }, { "patient", cases.patients },
    { "fold", cases.folds }, { "site", cases.sites }, { "class", cases.classes } },
    function(role) return role[2] end)
  local places = {}
  local rows = lists.map(groups, function(own)
    local row = largest_of(cases, own, function(at) return features:value(at, largest) end)
    places[#places + 1] = "patient " .. cases.patients[row]
    return lists.join(lists.map(roles, function(role) return role[2][row] end),
      lists.map(names, function(name, column)
        return is_clinical[name] and shared_fact(features, own, column)
          or memory.fact(features, row, column)
      end))
  end)
  local header = lists.join(lists.map(roles, function(role) return role[1] end), names)
  return csv_file.text(header, rows), places
end

---@param options foschia.MemoryOptions
---@return string
local function note_of(options)
  local stages = lists.map(options.stages, function(stage)
    return stage.kind .. "." .. stage.plugin
  end)
  return ("Each patient's facts come from %s, on the plane where %s is greatest.")
    :format(table.concat(stages, ", then "), options.largest)
end

---@class foschia.MemoryOptions
---@field data foschia.Dataset images, with patients
---@field stages foschia.Spec[] filters, a segmenter and extractors
---@field largest string the feature that picks each patient's slice

---@param options foschia.MemoryOptions
---@return foschia.Dataset table with a row for each patient
function memory.new(options)
  options = check.options("fos.working_memory", options, {
    data = check.required(check.made_by "dataset"),
    stages = check.required(STAGE_LIST),
    largest = check.required(check.text),
  })
  options.stages = pipeline.on_images("fos.working_memory", options.stages).stages
  local cases = dataset.open(options.data)
  if not dataset.has_images(cases) then
    check.fail("%s: there is no column 'image' to measure", cases.source)
  elseif not cases.patients then
    check.fail("%s has no column 'patient', so its planes cannot be gathered. Name it with "
      .. "patient=NAME", cases.source)
  end
  local names = extraction.columns(options.stages, cases):names()
  local column_of = lists.positions(names)
  local column = column_of[options.largest] or check.refuse("largest",
    "fos.working_memory: there is no feature '%s'; did you mean '%s'?", options.largest,
    native.nearest(options.largest, names))
  local extracted = extraction.run(cases, options.stages)
  failures.refuse(cases, extracted, "nothing was graded")

  local patient = labels.number(cases, cases.patients, "patient")
  local rows_of = patients.gather(patient)
  local joined, of_copies = copies.join(cases, patient, extracted.perceptual_hashes)
  local text, places = table_of(cases, extracted.features, column, rows_of)
  return {
    kind = "dataset",
    name = cases.name,
    keep_columns = names,
    categorical = lists.filter(names, function(name)
      return extracted.features:categories(column_of[name])
    end),
    derived = {
      title = "the working memory of " .. files.printable(cases.source),
      text = text,
      places = places,
      notes = lists.join(cases.notes, { note_of(options), of_copies }),
      groups = of_copies and lists.map(rows_of, function(own) return joined[own[1]] end),
      origin = { rows = cases.count, reading = dataset.reading(cases), colour = cases.colour,
        stages = options.stages, largest = options.largest },
      sheets = dataset.sheet_paths(cases),
    },
  }
end

return memory
