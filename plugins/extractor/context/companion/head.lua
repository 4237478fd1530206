-- The companion of extractor.head: what its prefix means.
---@type foschia.Companion
return {
  glossary = function()
    return { families = {}, unwrap = function(name)
      return name:match "^head_(.+)$", "The region is the whole head, and not a lesion."
    end }
  end,
}
