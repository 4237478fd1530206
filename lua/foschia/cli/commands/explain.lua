---@type foschia.Command
return {
  summary = "Say why each case got its class: the deciding rules, or where a network looked.",
  writes_files = true,
  declare = function(parser)
    parser:argument("model", "A model file, or the run folder of a fit."):argname "MODEL"
    parser:argument("words", "DATA, or IMAGE MASK; then for a network, layer=NAME to look "
      .. "elsewhere than the last convolution."):argname "DATA":args "+"
  end,
  run = function(given)
    local data = require("foschia.cli.commands.common").data_of(given.words)
    require("foschia.explain.explain").show { model = given.model, data = data }
  end,
}
