local lists = require "foschia.base.lists"
local run = require "foschia.cli.commands.run"

---@type foschia.Command
return {
  summary = "Cross-validate, then fit on all rows and save model.json.",
  writes_files = true,
  declare = function(parser)
    parser:argument("data", "The cases to learn from."):argname "DATA"
    parser:argument("words", "The arguments of recipes/fit.lua."):argname "name=value":args "*"
  end,
  run = function(given)
    run.run {
      recipe = given.bundled .. "/fit.lua",
      words = lists.join({ "data=" .. given.data }, given.words),
      bundled = given.bundled,
    }
  end,
}
