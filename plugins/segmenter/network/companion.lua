local network = require "foschia.plugins.network"

---@type foschia.Companion
return {
  expand = function(params)
    params.network = params.network or network.constructors.unet()
    return params
  end,
}
