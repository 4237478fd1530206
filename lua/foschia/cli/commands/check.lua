local arguments = require "foschia.cli.arguments"
local check = require "foschia.base.check"
local conformance = require "foschia.cli.conformance"

local USUAL_SECONDS = 20

---@type foschia.Command
return {
  summary = "Hold a plugin to the promises of its kind, in TAP.",
  declare = function(parser)
    parser:argument("module", "A .so file, a plugin's Lua file, or the name of a plugin or a kind.")
      :argname "MODULE"
    parser:flag("--strict", "Fail also for an aim that is missed.")
    parser:option("--timeout", "Seconds after which a promise counts as hung; 20 by default.")
      :argname "N":convert(arguments.converter("--timeout", check.integer(1, 86400)))
    parser:option("--sample", "A file for a reader to read; may be repeated.")
      :argname "FILE":count "*"
  end,
  words = "Parameters to check it with; a table is typed as JSON.",
  run = function(given)
    local failures, count = conformance.run(given.module, arguments.typed,
      { seconds = given.timeout or USUAL_SECONDS, strict = given.strict, samples = given.sample })
    if failures > 0 then
      check.fail("%s failed %d of %d checks", given.module, failures, count)
    end
  end,
}
