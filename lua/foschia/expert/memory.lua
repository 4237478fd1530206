-- Working memory: what is known of each patient, from the plane that shows most of the lesion.
local check = require "foschia.check"
local csv = require "foschia.csv"
local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local files = require "foschia.files"
local labels = require "foschia.data.labels"
local lists = require "foschia.lists"
local native = require "foschia.native"
local patients = require "foschia.patients"
local progress = require "foschia.progress"
local spelling = require "foschia.data.spelling"

local memory = {}

local STAGES = { filter = true, segmenter = true, extractor = true }

---@type foschia.Rule
local STAGE_LIST = {
  domain = "a list of filters, a segmenter and extractors",
  accepts = function(value)
    return type(value) == "table" and #value > 0 and #value == #lists.filter(value, function(stage)
      return type(stage) == "table" and STAGES[stage.kind]
    end)
  end,
}

---The files behind the data sets that were returned, which go when the process ends.
local scratch = setmetatable({}, {
  __gc = function(paths) lists.map(paths, os.remove) end,
})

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

---@class foschia.MemoryOptions
---@field data foschia.Dataset images, with patients
---@field stages foschia.Spec[] filters, a segmenter and extractors
---@field largest string the feature that picks each patient's plane

---@param options foschia.MemoryOptions
---@return foschia.Dataset table with a row for each patient
function memory.new(options)
  options = check.options("fos.working_memory", options, {
    data = check.required(check.made_by "dataset"),
    stages = check.required(STAGE_LIST),
    largest = check.required(check.text),
  })
  local cases = dataset.open(options.data)
  for _, note in ipairs(cases.notes) do
    progress.say("%s", note)
  end
  if not dataset.has_images(cases) then
    check.fail("%s: there is no column 'image' to measure", cases.source)
  elseif not cases.patients then
    check.fail("%s has no column 'patient', so its planes cannot be gathered. Name it with "
      .. "patient=NAME", cases.source)
  end
  local names = extraction.columns(options.stages, cases):names()
  local column = lists.positions(names)[options.largest] or check.refuse("largest",
    "fos.working_memory: there is no feature '%s'; did you mean '%s'?", options.largest,
    native.nearest(options.largest, names))
  local extracted = extraction.run(cases, options.stages)
  extraction.refuse_failures(cases, extracted, "nothing was graded")

  local roles = lists.filter({ { "id", cases.ids }, { "patient", cases.patients },
    { "fold", cases.folds }, { "site", cases.sites }, { "class", cases.classes } },
    function(role) return role[2] end)
  local lines = { csv.row(lists.join(lists.map(roles, function(role) return role[1] end), names)) }
  for _, rows in ipairs(patients.gather((labels.number(cases, cases.patients, "patient")))) do
    local row =
      largest_of(cases, rows, function(at) return extracted.features:value(at, column) end)
    lines[#lines + 1] = csv.row(lists.join(lists.map(roles, function(role) return role[2][row] end),
      lists.map(names, function(_, at) return memory.fact(extracted.features, row, at) end)))
  end
  scratch[#scratch + 1] = os.tmpname()
  files.write(scratch[#scratch], table.concat(lines, "\n") .. "\n")
  return { kind = "dataset", name = cases.name, path = scratch[#scratch], keep_columns = names }
end

return memory
