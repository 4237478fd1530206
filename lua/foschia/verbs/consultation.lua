-- Grades cases by a knowledge base as it is written: nothing is fitted, and no class is read.
local check = require "foschia.base.check"
local dataset = require "foschia.data.dataset"
local engine = require "foschia.expert.engine"
local lists = require "foschia.base.lists"
local memory = require "foschia.expert.memory"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local query = require "foschia.base.query"
local reasons_of = require "foschia.explain.reasons"
local runs = require "foschia.run.run"
local words = require "foschia.explain.words"

local consultation = {}

local CAUTION = "By written rules that nothing here has validated. For research, not for diagnosis."

---@param base foschia.Knowledge
---@return string[] names of the variables that the rules use
---@return string[] categorical those of them that are
local function inputs_of(base)
  local names = {}
  for _, rule in ipairs(base.rules) do
    names = lists.distinct(lists.join(names, query.column(rule.premises, "variable")))
  end
  return names, lists.filter(names, function(name) return base.variables[name][1] end)
end

---@param base foschia.Knowledge
---@param facts table<string, any>
---@return foschia.Table
local function table_of_facts(base, facts)
  local validators = {}
  for name, terms in pairs(base.variables) do
    validators[name] = terms[1] and check.one_of(terms) or { domain = "a finite number",
      accepts = function(value) return math.type(value) and math.abs(value) ~= math.huge end }
  end
  check.options("fos.consult: facts", facts, validators)
  local names = inputs_of(base)
  local features = native.new_table(1, names)
  for column, name in ipairs(names) do
    local terms = base.variables[name]
    if terms[1] then
      features:set_categories(column, terms, { lists.positions(terms)[facts[name]] or #terms + 1 })
    else
      features:set_numbers(column, { facts[name] or (0 / 0) })
    end
  end
  return features
end

---@param base foschia.Knowledge
---@param data foschia.Dataset
---@return foschia.Table
---@return foschia.Cases
local function table_of_data(base, data)
  local cases = dataset.open(data)
  if dataset.has_images(cases) then
    check.refuse("data", "fos.consult: %s lists images; fos.working_memory turns them into facts",
      cases.source)
  end
  return dataset.features_named(cases, inputs_of(base)), cases
end

---@param run foschia.Run
---@param grades string[]
---@param features foschia.Table
---@param cases { patients: string[]?, classes: string[]? }
---@param found foschia.Reasons[]
local function write(run, grades, features, cases, found)
  local header = lists.join({ "id", "patient", "class", "grade" }, features:names())
  for _, grade in ipairs(grades) do
    header = lists.join(header, { "low_" .. grade, "high_" .. grade })
  end
  local rows = lists.map(found, function(reasons, row)
    local cells = lists.join({ reasons.id, cases.patients and cases.patients[row] or "",
      cases.classes and cases.classes[row] or "", reasons.predicted },
      lists.map(features:names(), function(_, at) return memory.fact(features, row, at) end))
    for _, grade in ipairs(grades) do
      local score = query.where(reasons.classes, "class", grade)[1]
      cells = lists.join(cells, { ("%.6g"):format(score.lower), ("%.6g"):format(score.upper) })
    end
    local fired = lists.filter(reasons.rules, function(rule) return rule.firing.upper > 0 end)
    cells[#cells + 1] =
      table.concat(lists.map(fired, function(rule) return "R" .. rule.number end), " ")
    return cells
  end)
  local paragraphs = lists.map(found, function(reasons, row)
    return words.of_case(reasons, cases.patients and cases.patients[row])
  end)
  run:write_table("grades", lists.join(header, { "rules_fired" }), rows)
  run:write("reasons.txt", CAUTION .. "\n\n" .. table.concat(paragraphs, "\n"))
end

---@class foschia.ConsultOptions: foschia.ExpertOptions
---@field facts table<string, number|string>? of one case; what is left out is unknown
---@field data foschia.Dataset? or else a table of them
---@field out string? a folder for grades.csv and reasons.txt

---@param options foschia.ConsultOptions
---@return foschia.Reasons[]
function consultation.consult(options)
  options = check.options("fos.consult", options, plain.merged(engine.OPTIONS,
    { facts = check.table, data = check.made_by "dataset", out = check.text }))
  if (options.facts == nil) == (options.data == nil) then
    check.refuse(nil, "fos.consult takes either the facts of one case, or data")
  end
  local base = options.knowledge
  local model =
    engine.model { knowledge = base, sets = options.sets, inference = options.inference }
  local features, cases
  if options.facts then
    features, cases = table_of_facts(base, options.facts), { ids = { "1" } }
  else
    features, cases = table_of_data(base, options.data)
  end
  local found = lists.map(cases.ids, reasons_of(model, base.grades, features))
  if options.out then
    write(runs.reopen(options.out), base.grades, features, cases, found)
  end
  return found
end

return consultation
