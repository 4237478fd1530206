local recipe = require "foschia.cli.recipe"

---@type foschia.Command
return {
  summary = "Score a saved model on another cohort, with intervals.",
  writes_files = true,
  declare = function(parser)
    parser:argument("model", "A model file, or the run folder of a fit."):argname "MODEL"
    parser:argument("data", "Cases with classes, of patients that the model has not seen.")
      :argname "DATA"
  end,
  words = "Such as coverage=0.9, positive=CLASS, answer=always to decline no "
    .. "case, adapt=true for an unseen site, or how to read the data.",
  run = function(given)
    recipe.evaluate { model = given.model, data = recipe.dataset(given.data) }
  end,
}
