-- The subcommands: thin Lua over the calls that recipes use.
local arguments = require "foschia.arguments"
local audit = require "foschia.audit"
local check = require "foschia.check"
local csv = require "foschia.csv"
local dataset = require "foschia.data.dataset"
local explain = require "foschia.explain"
local extraction = require "foschia.data.extraction"
local files = require "foschia.files"
local lists = require "foschia.lists"
local native = require "foschia.native"
local plugins = require "foschia.plugins"
local predictions = require "foschia.predictions"
local progress = require "foschia.progress"
local settings = require "foschia.settings"
local verbs = require "foschia.verbs"

local commands = {}

local MAX_RECIPE_BYTES = 16 << 20
local LINES_A_WRITE = 256

---@param path string a file, or the name of a bundled recipe
---@param bundled string the folder of those
function commands.run(path, bundled)
  if not files.mode(path) and files.mode(("%s/%s.lua"):format(bundled, path)) then
    path = ("%s/%s.lua"):format(bundled, path)
  end
  settings.recipe = { path = path, hash = native.hash(files.read(path, MAX_RECIPE_BYTES)) }
  -- A misspelt variable would be nil, and nil silently stands for a parameter's default.
  local globals = setmetatable({}, {
    __index = function(_, name)
      return _G[name] or check.refuse(nil, "'%s' is not defined", name)
    end,
  })
  local recipe, problem = loadfile(path, "t", globals)
  if not recipe then
    error(problem, 0)
  end
  recipe()
  arguments.refuse_unread()
end

---Splits DATA, or IMAGE MASK, from the name=value arguments that follow.
---@param words string[]
---@return foschia.Dataset
local function data_of(words)
  local has_mask = words[2] and (files.mode(words[2]) or not words[2]:find "^[%a_][%w_]*=")
  arguments.parse { table.unpack(words, has_mask and 3 or 2) }
  return has_mask and dataset.one_case(words[1], words[2]) or dataset.new(words[1])
end

---@param count integer
---@param line_of fun(row: integer): string?
local function print_rows(count, line_of)
  for first = 1, count, LINES_A_WRITE do
    local lines = {}
    for row = first, math.min(count, first + LINES_A_WRITE - 1) do
      local line = line_of(row)
      lines[#lines + 1] = line and line .. "\n"
    end
    files.print(table.concat(lines))
  end
end

---A plugin whose parameters are the command's name=value arguments.
---@param kind string
---@param name string
---@return foschia.Spec
local function configured_by_arguments(kind, name)
  local params, schema = {}, (plugins.find(kind, name) or { params = {} }).params
  arguments.refuse_others(lists.map(schema, function(param) return param.name end))
  for _, param in ipairs(schema) do
    local text = arguments.take(param.name)
    if text then
      params[param.name] = param.is_list and arguments.list(text) or arguments.literal(text)
    end
  end
  return plugins.configure(kind, name, params)
end

---@param words string[]
function commands.extract(words)
  local data = data_of(words)
  local extractor = configured_by_arguments("extractor", "radiomics")
  local cases = verbs.open_images(data)
  dataset.refuse_unnamed_patients(cases) -- or the table would lose its patients
  local extracted = extraction.run(cases, { extractor })

  local header, carried = {}, {}
  for _, column in ipairs {
    { "id", not data.image and cases.ids },
    { "patient", cases.patients },
    { "fold", cases.folds },
    { "class", cases.classes },
  } do
    if column[2] then
      header[#header + 1], carried[#carried + 1] = column[1], column[2]
    end
  end
  if #extracted.failures < cases.count then
    files.print(csv.row(lists.join(header, extracted.features:names())), "\n")
  end
  print_rows(cases.count, function(row)
    local cells = lists.map(carried, function(column) return csv.cell(column[row]) end)
    cells[#cells + 1] = extracted.features:format_row(row)
    return not extracted.failed[row] and table.concat(cells, ",") or nil
  end)
  extraction.refuse_failures(cases, extracted, "the output lacks them")
end

---@param path string
---@param words string[]
function commands.predict(path, words)
  local scores, cases, classes = verbs.score(path, data_of(words))
  local format, uncovered = predictions.formatter(classes), 0
  files.print(csv.row(lists.join({ "id" }, predictions.header(classes))), "\n")
  print_rows(cases.count, function(row)
    uncovered = uncovered + (scores:row(row) == 0 and 1 or 0)
    return csv.cell(cases.ids[row]) .. "," .. format(scores, row)
  end)
  if uncovered > 0 then
    progress.say("%d of %d cases fire no rule, and are marked %s.", uncovered, cases.count,
      predictions.UNCOVERED)
  end
end

---@param path string
---@param words string[]
function commands.explain(path, words)
  explain(path, data_of(words))
end

---@param path string
---@param words string[]
function commands.audit(path, words)
  arguments.parse(words)
  audit.run(dataset.new(path))
end

return commands
