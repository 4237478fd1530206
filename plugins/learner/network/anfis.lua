local network = require "foschia.plugins.network"
local plain = require "foschia.base.plain"
local plugins = require "foschia.plugins.plugins"

---@type foschia.Companion
return {
  expand = function(params)
    local own = { rules = params.rules, length = params.length, order = params.order,
      footprint = params.footprint }
    -- The learner's own schema then refuses a bad value, under the learner's name.
    local is_valid, layer = pcall(plugins.configure, "layer", "fuzzy_rules", own)
    return plain.merged(params, { network = network.constructors.new { name = "anfis",
      input = "table", is_valid and layer or plugins.configure("layer", "fuzzy_rules") } })
  end,
  methods = function(params)
    return plugins.find("layer", "fuzzy_rules").methods .. " were fitted to standardised "
      .. "features. They started from the leaves of a tree, and were trained by "
      .. (params.optimiser == "adam" and network.ADAM .. "{-optimiser}" or "{optimiser}")
      .. " for {epochs} epochs in batches of {batch}, "
      .. "at a rate {schedule=one_cycle?that rose to {rate} and fell "
      .. "again in one cosine cycle{-schedule}|of {rate}}, with a weight decay of {penalty} over "
      .. "the number of rows" .. network.ON_TABLE
  end,
}
