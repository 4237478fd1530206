local arguments = require "foschia.cli.arguments"
local check = require "foschia.base.check"
local common = require "foschia.cli.commands.common"
local lists = require "foschia.base.lists"
local plugins = require "foschia.plugins.plugins"
local recipe = require "foschia.cli.recipe"

---@type foschia.Command
return {
  summary = "Outline lesions: unaided, or from seed points or boxes.",
  writes_files = true,
  declare = function(parser)
    parser:argument("words", "DATA, or IMAGE and its true MASK; then name=value, such as "
      .. "channel=2, or any parameter of `foschia help fuzzy` or of its clusterer.")
      :argname "DATA":args "+"
  end,
  run = function(given)
    local data = common.data_of(given.words)
    local filters = arguments.take "filters"
    if data.sequences and data.sequences[2] then
      check.fail "a lesion is outlined on one sequence. Name only that one, such as FLAIR"
    end
    recipe.segment {
      data = data,
      segmenter = common.configured_by_arguments("segmenter", "fuzzy", { "filters" }),
      filters = filters and lists.map(lists.parse(filters), function(name)
        return plugins.configure("filter", name)
      end),
      out = true,
    }
  end,
}
