local files = require "foschia.base.files"
local settings = require "foschia.base.settings"

---@type foschia.Command
return {
  summary = "Make a run folder's report.html, figures and tables again.",
  writes_files = true,
  declare = function(parser)
    parser:argument("folder", "The folder of a finished run."):argname "DIR"
  end,
  run = function(given)
    require("foschia.run.run_folder").check()
    files.print(require("foschia.report.report").write(given.folder, settings.out), "\n")
  end,
}
