local arguments = require "foschia.cli.arguments"
local recipe = require "foschia.cli.recipe"

---@type foschia.Command
return {
  summary = "Score a saved model on another cohort, with intervals.",
  writes_files = true,
  declare = function(parser)
    parser:argument("model", "A model file, or the run folder of a fit."):argname "MODEL"
    parser:argument("data", "Cases with classes, of patients that the model has not seen.")
      :argname "DATA"
    parser:argument("words", "Such as coverage=0.9, positive=CLASS, answer=always to decline no "
      .. "case, adapt=true for an unseen site, or how to read the data."):argname "name=value"
      :args "*"
  end,
  run = function(given)
    arguments.parse(given.words)
    recipe.evaluate { model = given.model, data = recipe.dataset(given.data) }
  end,
}
