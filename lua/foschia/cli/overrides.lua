-- The command line's name=value arguments, laid over what a recipe or a command says. An argument
-- that nothing here takes is refused before the work starts.
local arguments = require "foschia.cli.arguments"
local check = require "foschia.base.check"
local data_options = require "foschia.data.options"
local dataset = require "foschia.data.dataset"
local files = require "foschia.base.files"
local invocation = require "foschia.cli.invocation"
local lists = require "foschia.base.lists"
local options = require "foschia.verbs.options"
local plain = require "foschia.base.plain"
local plugins = require "foschia.plugins.plugins"
local query = require "foschia.base.query"
local split = require "foschia.data.split"

local overrides = { OF_PREDICT = { "adapt", "answer", "coverage", "intervals", "per", "weights" } }

---A verb's options that are no text.
local LITERAL = lists.positions { "adapt", "coverage", "intervals", "keep_weights", "reused_ids" }

---A recipe may have an argument of its own under one of these names.
local YIELDING = lists.positions { "adapt", "answer", "channel", "clinical", "clinical_encoding",
  "clinical_sheet", "columns", "coverage", "encoding", "event", "event_is", "folders", "gaps",
  "image", "intervals", "label", "layer", "mask", "missing", "per", "regions", "reused_ids",
  "sequences", "sheet", "time", "weights" }

---@param into table
---@param names string[]
---@param validators table<string, foschia.Validator>
local function take(into, names, validators)
  for _, name in ipairs(names) do
    local text = (YIELDING[name] and arguments.take_undeclared or arguments.take)(name)
    if text then
      if LITERAL[name] or type(text) ~= "string" then
        into[name] = arguments.literal(text)
      else
        into[name] = data_options.parse(name, text)
      end
      if not validators[name].accepts(into[name]) then
        check.fail('%s= must be %s, not "%s"', name, validators[name].domain, text)
      end
    end
  end
end

---These are about a fusion as a whole, and not about each of its sources.
local OF_THE_WHOLE = lists.positions { "classes", "clinical" }

---@param data foschia.Dataset is changed
---@param except string[]? options that would have no effect
---@return foschia.Dataset data
function overrides.dataset(data, except)
  local is_left = lists.positions(except or {})
  take(data, { "clinical" }, data_options.validators) -- first, as its sheet has options too
  take(data, lists.filter(dataset.options_of(data), function(name) return not is_left[name] end),
    data_options.validators)
  for position, source in ipairs(data.sources or {}) do
    source = plain.without(source, arguments.typed.classes and "classes")
    take(source, lists.filter(dataset.options_of(source), function(name)
      return not OF_THE_WHOLE[name]
    end), data_options.validators)
    data.sources[position] = source
  end
  return data
end

---@param given any a verb's options, which the verb itself checks
---@param names string[] of verbs/options.lua
---@return any copy
function overrides.options(given, names)
  if type(given) ~= "table" then
    return given
  end
  local made = plain.without(given)
  take(made, names, options.validators)
  return made
end

---@param own any the recipe's
---@return any
local function split_of(own)
  local folds, is_split = arguments.take "folds", check.made_by("split").accepts(own)
  if own and not is_split then
    return own
  elseif folds == "given" then
    return is_split and own.method == "given" and own or split.given()
  elseif folds == "site" then
    return split.by_site()
  elseif folds == "none" then
    return split.none()
  elseif folds and not tonumber(folds) then
    check.fail('folds= must be a number, given, site or none, not "%s"', folds)
  end
  local repeats = arguments.take "repeats"
  if not (folds or repeats) then
    return own
  end
  ---@type table<string, any>
  local wanted = { folds = (own or {}).folds, repeats = (own or {}).repeats }
  for name, text in pairs { folds = folds, repeats = repeats } do
    wanted[name] = arguments.literal(text)
  end
  return split.by_patient(wanted)
end

---The command line says how to read both cohorts, but this one is not split.
---@param path string
---@return foschia.Dataset
local function test_cohort(path)
  local test = overrides.dataset(dataset.new(path))
  test.fold, test.clinical = nil, arguments.take_undeclared "test_clinical" or test.clinical
  test.is_test_cohort, test.shares_sheet = true, true
  for _, name in ipairs(data_options.of_tables) do
    -- A folder of images has no table but the clinical one.
    local option = (test.path or test.sources) and name or "clinical_" .. name
    test[option] = arguments.take_undeclared("test_" .. name) or test[option]
  end
  -- Those were said of the training data. As the model's, they are checked against this cohort.
  test.label, test.regions = nil, nil
  return test
end

---@param given any the options of a verb that may hold rows out
---@return any copy
function overrides.split(given)
  return type(given) == "table" and plain.merged(given, { split = split_of(given.split) }) or given
end

---@param text string a cohort's path, or a plugin's name with any values after colons
---@return foschia.GivenPerturbation
local function perturbation_of(text)
  if type(text) ~= "string" then
    return text
  elseif files.mode(text) and not plugins.find("perturbation", text) then
    return overrides.dataset(dataset.new(text))
  end
  local parts, params = lists.matches(text, "[^:]+"), {}
  local plugin = plugins.find("perturbation", parts[1]) or check.fail("perturbations=: '%s' is "
    .. "neither a file nor one of %s", text,
    table.concat(query.column(plugins.named "perturbation", "name"), ", "))
  for position = 2, #parts do
    local param = plugin.params[position - 1] or check.fail("perturbations=: %s takes at most %s",
      plugin.name, lists.counted(#plugin.params, "value"))
    params[param.name] = arguments.literal(parts[position])
  end
  return plugins.configure("perturbation", plugin.name, params)
end

---@param given any the options of a verb that cross-validates
---@return any copy
function overrides.study(given)
  local made = overrides.options(given,
    { "adapt", "answer", "coverage", "intervals", "keep_weights", "positive", "reused_ids" })
  if type(made) == "table" then
    local test, listed = arguments.take_undeclared "test", arguments.take_undeclared "perturbations"
    if listed then
      made.perturbations = listed == "" and {}
        or lists.map(type(listed) == "table" and listed or lists.parse(listed), perturbation_of)
    end
    made.outlines = arguments.take_undeclared "outlines" or made.outlines
    made.test = test and test_cohort(test) or made.test
    if test and type(made.data) == "table" then
      made.data.shares_sheet = true
    end
    made.split, made.seed = split_of(made.split), invocation.seed or made.seed
  end
  return made
end

return overrides
