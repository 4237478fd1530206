-- Working memory: what is known of each patient, from the slice that shows most of the lesion.
local check = require "foschia.base.check"
local copies = require "foschia.data.copies"
local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local failures = require "foschia.data.failures"
local files = require "foschia.base.files"
local labels = require "foschia.data.labels"
local lists = require "foschia.base.lists"
local pipeline = require "foschia.pipeline.pipeline"
local plain = require "foschia.base.plain"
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
    local size, most = sizes(row), sizes(best)
    if size > most or most ~= most and size == size then
      best = row
    end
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
---@param groups integer[][] each patient's rows
---@param chosen integer[] the row that stands for each
---@return foschia.Column[]
local function columns_of(cases, features, groups, chosen)
  local columns, is_clinical = {}, lists.positions(dataset.clinical_features(cases))
  for _, role in ipairs { { "id", cases.ids }, { "patient", cases.patients },
    { "fold", cases.folds }, { "site", cases.sites }, { "class", cases.classes } } do
    columns[#columns + 1] = role[2] and { name = role[1], values = lists.pick(role[2], chosen) }
  end
  for column, name in ipairs(features:names()) do
    columns[#columns + 1] = { name = name, values = lists.map(chosen, function(row, patient)
      local fact = is_clinical[name] and shared_fact(features, groups[patient], column)
        or memory.fact(features, row, column)
      -- Rounded to the digits of grades.csv, so that the facts shown there are those graded.
      return math.type(fact) and tonumber(("%.15g"):format(fact)) or fact
    end) }
  end
  return columns
end

---@param options foschia.MemoryOptions
---@return string
local function note_of(options)
  local stages = lists.map(options.stages, function(stage)
    return stage.kind .. "." .. stage.plugin
  end)
  return ("Each patient's facts come from %s, on the slice where %s is greatest.")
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
    check.fail("%s has no column 'patient', so its slices cannot be gathered. Name it with "
      .. "patient=NAME", cases.source)
  end
  local names = extraction.columns(options.stages, cases):names()
  local column_of = lists.positions(names)
  local column = column_of[options.largest] or check.refuse("largest",
    "fos.working_memory: there is no feature '%s'%s", options.largest,
    check.suggestion(options.largest, names))
  local extracted = extraction.run(cases, options.stages)
  failures.refuse(cases, extracted, "nothing was graded")

  local patient = labels.number(cases, cases.patients, "patient")
  local rows_of = lists.groups(patient)
  local joined, of_copies = copies.join(cases, patient, extracted.perceptual_hashes)
  local features = extracted.features --[[@as foschia.Table]]
  local chosen = lists.map(rows_of, function(own)
    return largest_of(cases, own, function(row) return features:value(row, column) end)
  end)
  local made = dataset.new(lists.join(columns_of(cases, features, rows_of, chosen),
    of_copies and { { name = "fold_group", values = lists.pick(joined, chosen) } }), {
    name = cases.name,
    keep_columns = names,
    categorical = lists.filter(names, function(name)
      return features:categories(column_of[name])
    end),
  })
  made.held = plain.merged(made.held, {
    title = "the working memory of " .. files.printable(cases.source),
    places = lists.map(chosen, function(row) return "patient " .. cases.patients[row] end),
    why_unlabelled = "its patients have no class. Add a column 'class' to their index, or name "
      .. "the one that holds it with class=NAME",
    notes = lists.join(cases.notes, { note_of(options), of_copies }),
    origin = { rows = cases.count, reading = dataset.reading(cases), colour = cases.reading.colour,
      stages = options.stages, largest = options.largest },
    files = dataset.sheet_paths(cases),
  })
  return made
end

return memory
