-- The companion of extractor.grading: what its features mean.
local SHARE = "a share, from 0 to 1"

local SIGNS = {
  { names = { "enhancement" }, what = "The share of the lesion that brightens by more than 0.25 \z
    with contrast.", unit = SHARE, high = "most of the lesion takes up contrast" },
  { names = { "cysts" }, what = "The share of the lesion that does not enhance, and is darker \z
    than 0.6 with contrast.", unit = SHARE, high = "large cysts, or necrosis" },
  { names = { "ring" }, what = "The enhancing share of the lesion's pixels within two of a cyst. \z
    It is 0 without cysts.", unit = SHARE, high = "cysts with enhancing walls" },
  { names = { "mass_effect" }, what = "The lesion's area over the brain's. It stands in for a \z
    shift of the midline.", unit = SHARE, high = "a large lesion" },
}

---@type foschia.Companion
return {
  glossary = function()
    return { families = { { names = { "signs" }, features = SIGNS,
      about = "Signs of a glioma's grade, from FLAIR and from T1 before and after contrast. Each \z
        T1 is divided by its median over the brain outside the lesion. The thresholds are \z
        parameters, and have not been validated." } } }
  end,
}
