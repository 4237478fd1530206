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
    parser:argument("words", "The images, or IMAGE and its true MASK; then any of these, or any "
      .. "parameter of `foschia help fuzzy` or of its clusterer."):argname "DATA":args "+"
  end,
  settings = { "channel", { "model=MODEL", "Uses the segmenter of a saved model." },
    { "segmenter=NAME", "Another segmenter; network learns from the data's masks." },
    { "filters=NAME,...", "Filters each image first; see `foschia help filter`." } },
  examples = { "foschia segment flair/ --out outlines" },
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
