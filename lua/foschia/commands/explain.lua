local common = require "foschia.commands.common"
local explain = require "foschia.explain"

---@type foschia.Command
return {
  summary = "Show where a saved network looked, by Grad-CAM.",
  writes_files = true,
  declare = function(parser)
    parser:argument("model", "A model file, or the run folder of a fit."):argname "MODEL"
    parser:argument("words", "DATA, or IMAGE MASK; then layer=NAME to look elsewhere than the "
      .. "last convolution."):argname "DATA":args "+"
  end,
  run = function(given)
    explain(given.model, common.data_of(given.words))
  end,
}
