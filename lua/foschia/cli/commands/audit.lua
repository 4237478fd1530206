local arguments = require "foschia.cli.arguments"
local audit = require "foschia.verbs.audit"
local dataset = require "foschia.data.dataset"
local invocation = require "foschia.cli.invocation"
local overrides = require "foschia.cli.overrides"
local results = require "foschia.cli.results"

---@type foschia.Command
return {
  summary = "Find duplicates, leaks and shortcuts in a set of images.",
  writes_files = true,
  declare = function(parser)
    parser:argument("data", "The images."):argname "DATA"
  end,
  words = "",
  settings = { "patient", "class", "clinical" },
  examples = { "foschia audit scans/" },
  run = function(given)
    local data = overrides.dataset(dataset.new(given.data))
    arguments.refuse_unread()
    local summary, folder, failure, brief =
      results.await(audit.run, { data = data, out = invocation.out(true) }, invocation.current())
    results.show { brief = brief, summary = summary, folder = folder,
      lines = failure and results.LINES // 2 + 5 }
    if failure then
      error(failure, 0)
    end
  end,
}
