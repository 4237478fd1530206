local lists = require "foschia.base.lists"
local network = require "foschia.plugins.network"
local plain = require "foschia.base.plain"
local words = require "foschia.base.words"

local OPTIMISERS = {
  adam = network.ADAM .. "{-optimiser}",
  adamw = "AdamW {@Loshchilov I, Hutter F. Decoupled weight decay regularization. "
    .. "ICLR 2019.}{-optimiser} with a weight decay of {weight_decay}",
}

---How the default network is trained. docs/methods/networks.md has the reasons.
local BASELINE = {
  optimiser = "adamw", weight_decay = 0.01, schedule = "one_cycle", rate = 0.002,
  batch = 16, epochs = 20, validation = 0,
  rotation_degrees = 20, shift = 0.08, zoom = 0.2, brightness = 0.2, gamma = 0.35,
  mirror = true,
}

---@type foschia.Companion
return {
  shorthands = { "size" },
  expand = function(params)
    if params.network then
      return not params.size and params or nil,
        "learner.network: with a network of your own, give `size` to that network", "size"
    end
    return plain.merged(BASELINE, { average_mirrored = params.mirror ~= false },
      plain.without(params, "size"),
      { network = network.constructors.resnet18 { size = params.size } })
  end,
  methods = function(params, facts)
    local is_fresh =
      params.weights == "random" or params.weights == "published" and not params.network.hub
    local changes = lists.filter({ "rotations of up to {rotation_degrees}°",
      "shifts of up to {shift} of the side", "a zoom of 1 ± {zoom}", "a gain of 1 ± {brightness}",
      "a gamma of exp(±{gamma})",
    }, function(change) return params[change:match "{(.*)}"] > 0 end)
    changes[#changes + 1] = params.mirror and "mirroring{-mirror}" or nil
    return table.concat {
      "{network} was trained from ", is_fresh and "random weights{-weights}"
        or "{weights=published?its published weights{-weights}|the weights {weights}}",
      " by ", OPTIMISERS[params.optimiser] or "{optimiser}",
      facts.classes > 0 and " on cross-entropy" or " on squared error", ", at a rate ",
      "{schedule=one_cycle?that rose to {rate} and fell again in one cosine cycle{-schedule}",
      "|of {rate}}",
      params.warmup_epochs > 0 and " that rose from 0 over {warmup_epochs} epochs" or "",
      ", in batches of {batch} for at most {epochs} epochs, with ",
      changes[1] and "augmentation by " .. words.listed(changes) or "no augmentation",
      "{validation=0?{-validation}. The last epoch was kept|. A share of {validation} of those ",
      "rows, in whole {units}, was set aside, and the epoch with the least loss on it was kept",
      "{patience=0?|; training stopped after {patience} epochs without a lower one}}",
      "{average_mirrored=true?. Each picture's scores were averaged with its mirror image's",
      "{-average_mirrored}|}",
      params.network.input and network.ON_TABLE or "",
    }
  end,
}
