-- What `foschia fit` would fit, for the estimators and for comparisons.
local arguments = require "foschia.cli.arguments"
local check = require "foschia.base.check"
local columns = require "foschia.data.columns"
local dataset = require "foschia.data.dataset"
local lists = require "foschia.base.lists"
local models = require "foschia.python.models"
local native = require "foschia.native"
local outcomes = require "foschia.outcome.outcomes"
local overrides = require "foschia.cli.overrides"
local progress = require "foschia.base.progress"
local recipe = require "foschia.cli.recipe"
local requests = require "foschia.python.requests"
local studies = require "foschia.verbs.studies"

local fitting = {}

---Runs the command's recipe on the present arguments, up to its verb.
---@param data foschia.Dataset
---@return foschia.FitOptions
local function options_of_recipe(data)
  local listener, options = progress.listener, nil
  local fos = setmetatable({ dataset = function() return data end,
    fit = function(given) options = given end }, { __index = require "foschia" })
  progress.listen(listener)
  assert(loadfile(native.places.recipes .. "/fit.lua", "t",
    setmetatable({ require = function() return fos end }, { __index = _G })))()
  return options --[[@as foschia.FitOptions]]
end

---@param data foschia.Dataset in memory
---@return string[] names of its columns that have a role, unless it lists images
local function set_aside(data)
  local sheet = columns.read(data)
  return sheet.role.image and {}
    or lists.pick(sheet.names, lists.others(sheet.others, #sheet.names))
end

---Fits on all rows, and writes nothing.
---@param request foschia.Request whose `model` may be a pipeline
---@param title string what messages call the data
---@return { model: table, front: table[], notes: string[], aside: string[] }
function fitting.fit(request, title)
  local data = recipe.dataset(requests.begin(request).data, { name = title })
  local options = overrides.study(request.model and { data = data, model = request.model }
    or options_of_recipe(data))
  arguments.refuse_unread()
  options.out, options.keep_front = false, true
  local result = studies.fit(options)
  local model = result.model --[[@as foschia.KeptModel]]
  return { model = models.pack(model), front = model.front, notes = result.notes,
    aside = set_aside(data) }
end

---Cross-validates a pipeline as the command does its own.
---@param request foschia.Request
---@param trials integer?
function fitting.study(request, trials)
  local data = recipe.dataset(requests.begin(request).data)
  recipe.fit { data = data, model = request.model, trials = trials }
end

---@param request foschia.Request
---@param named table<string, { model: table?, words: foschia.Word[]? }> a pipeline, or arguments
---@param options table others of fos.compare
function fitting.compare(request, named, options)
  local data = recipe.dataset(requests.begin(request).data)
  options.models = {}
  for _, name in ipairs(lists.sorted_keys(named)) do
    options.models[name] = named[name].model
    if not named[name].model then
      arguments.parse(requests.words(named[name].words))
      local own = options_of_recipe(data)
      arguments.refuse_unread()
      if own.outlines or own.trials ~= 1 then
        check.fail("the model '%s': outlines= and trials= are for the whole comparison", name)
      end
      options.models[name] = own.model { outcome = outcomes.asked_by(data),
        has_images = dataset.lists_images(data), is_unmarked = false }
    end
  end
  options.data = recipe.dataset(requests.begin(request).data)
  recipe.compare(options)
end

return fitting
