local files = require "foschia.files"
local help = require "foschia.help"
local lists = require "foschia.lists"

---@type foschia.Command
return {
  summary = "Describe a plugin, a kind of plugin or a command.",
  declare = function(parser)
    parser:argument("name", "Such as rcs, set.interval, moea or fit."):argname "NAME":args "?"
  end,
  run = function(given)
    if not given.name or given.parsers[given.name] then
      files.print((given.parsers[given.name] or given.parser):get_help(), "\n")
    else
      files.print(help.about(given.name, lists.sorted_keys(given.parsers)))
    end
  end,
}
