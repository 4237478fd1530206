local lists = require "foschia.base.lists"
local words = require "foschia.base.words"

local OPTIMISERS = {
  adam = "Adam{-optimiser}",
  adamw = "AdamW{-optimiser} with a weight decay of {weight_decay}",
}

---@type foschia.Companion
return {
  methods = function(params)
    local is_fresh =
      params.weights == "random" or params.weights == "published" and not params.network.hub
    local changes = lists.filter({ "rotations of up to {rotation_degrees}°",
      "shifts of up to {shift} of the side", "a zoom of 1 ± {zoom}", "a gain of 1 ± {brightness}",
    }, function(change) return params[change:match "{(.*)}"] > 0 end)
    changes[#changes + 1] = params.mirror and "mirroring{-mirror}" or nil
    return table.concat {
      "{network} was trained from ", is_fresh and "random weights{-weights}"
        or "{weights=published?its published weights{-weights}|the weights {weights}}",
      " by ", OPTIMISERS[params.optimiser] or "{optimiser}", " on cross-entropy, at a rate ",
      "{schedule=one_cycle?that rose to {rate} and fell again in one cosine cycle{-schedule}",
      "|of {rate}}",
      params.warmup_epochs > 0 and " that rose from 0 over {warmup_epochs} epochs" or "",
      ", in batches of {batch} for at most {epochs} epochs, with ",
      changes[1] and "augmentation by " .. words.listed(changes) or "no augmentation",
      "{validation=0?{-validation}. The last epoch was kept|. A share of {validation} of those ",
      "rows, in whole {units}, was set aside, and the epoch with the least loss on it was kept",
      "{patience=0?|; training stopped after {patience} epochs without a lower one}}",
    }
  end,
}
