local recipe = require "foschia.cli.recipe"

---@type foschia.Command
return {
  summary = "Score a saved model on another cohort, with intervals.",
  writes_files = true,
  declare = function(parser)
    parser:argument("model", "A model file, or the run folder of a fit."):argname "MODEL"
    parser:argument("data", "Cases with their outcomes, of patients that the model has not seen.")
      :argname "DATA"
  end,
  words = "",
  settings = { "positive", "coverage", "answer", "adapt", "reused_ids", "clinical" },
  examples = { "foschia evaluate my-run/ other-hospital.csv" },
  run = function(given)
    recipe.evaluate { model = given.model, data = recipe.dataset(given.data) }
  end,
}
