local arguments = require "foschia.cli.arguments"
local common = require "foschia.cli.commands.common"
local lists = require "foschia.base.lists"
local outlining = require "foschia.data.outlining"
local plugins = require "foschia.plugins.plugins"
local recipe = require "foschia.cli.recipe"

---@type foschia.Command
return {
  summary = "Outline lesions: unaided, from seed points or boxes, or by a saved model.",
  writes_files = true,
  declare = function(parser)
    parser:argument("words", "DATA, or IMAGE and its true MASK; then name=value, such as "
      .. "channel=2, model=MODEL, or any parameter of `foschia help fuzzy` or of its "
      .. "clusterer."):argname "DATA":args "+"
  end,
  run = function(given)
    local data = common.data_of(given.words)
    local filters, model = arguments.take "filters", arguments.take "model"
    recipe.segment {
      data = data,
      model = model,
      segmenter = not model and common.configured_by_arguments("segmenter",
        outlining.USUAL_SEGMENTER, { "filters", "model" }) or nil,
      filters = filters and lists.map(lists.parse(filters), function(name)
        return plugins.configure("filter", name)
      end),
      out = true,
    }
  end,
}
