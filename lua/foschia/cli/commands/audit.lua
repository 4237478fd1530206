local arguments = require "foschia.cli.arguments"
local audit = require "foschia.audit.audit"
local dataset = require "foschia.data.dataset"

---@type foschia.Command
return {
  summary = "Find duplicates, leaks and shortcuts in a set of images.",
  writes_files = true,
  declare = function(parser)
    parser:argument("data", "The images."):argname "DATA"
    parser:argument("words", "How to read them, such as patient=NAME."):argname "name=value"
      :args "*"
  end,
  run = function(given)
    arguments.parse(given.words)
    audit.run(dataset.new(given.data))
  end,
}
