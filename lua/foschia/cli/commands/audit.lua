local arguments = require "foschia.cli.arguments"
local audit = require "foschia.verbs.audit"
local dataset = require "foschia.data.dataset"
local invocation = require "foschia.cli.invocation"
local overrides = require "foschia.cli.overrides"
local terminal = require "foschia.cli.terminal"

---@type foschia.Command
return {
  summary = "Find duplicates, leaks and shortcuts in a set of images.",
  writes_files = true,
  declare = function(parser)
    parser:argument("data", "The images."):argname "DATA"
  end,
  words = "How to read them, such as patient=NAME.",
  run = function(given)
    local data = overrides.dataset(dataset.new(given.data))
    arguments.refuse_unread()
    local summary, folder, failure =
      audit.run({ data = data, out = invocation.out(true) }, invocation.current())
    terminal.print(summary)
    terminal.say("\nThe results are in " .. folder)
    if failure then
      error(failure, 0)
    end
  end,
}
