local invocation = require "foschia.cli.invocation"
local report = require "foschia.report.report"
local runs = require "foschia.run.run"
local terminal = require "foschia.cli.terminal"

---@type foschia.Command
return {
  summary = "Make a run folder's report.html, figures and tables again.",
  writes_files = true,
  declare = function(parser)
    parser:argument("folder", "The folder of a finished run."):argname "DIR"
  end,
  run = function(given)
    runs.check(invocation.folder)
    terminal.print(report.write(given.folder, invocation.folder), "\n")
  end,
}
