-- The companion of extractor.context: what its features mean.
local lists = require "foschia.base.lists"

local BRAIN, SHARE, NONE = "times the brain's brightness", "a share, from 0 to 1", "none"
local LENGTHS = " An image without a spacing is scaled so that its head is 160 mm wide. In a \z
  volume, read a ball and a volume for a disc and an area."
local BRIGHTNESS = " Brightness is 0 for the darkest air, and 1 for the brain: the median of the \z
  head from 18 mm below the skin, without the lesion."
local BY_BRIGHTNESS = " Tissues are named by their brightness in T1 with contrast alone."

---@param name string
---@param about string
---@param rows string[][] each a feature's name, what it measures, its unit and what high means
---@return foschia.FeatureFamily
local function family(name, about, rows)
  return { names = { name }, about = about, features = lists.map(rows, function(row)
    return { names = { row[1] }, what = row[2], unit = row[3], high = row[4] }
  end) }
end

---@param name string
---@param where string
---@return string[][] rows
local function ring(name, where)
  local zone = ("the ring %s outside the margin"):format(where)
  return {
    { name .. "_brightness", ("The median brightness of %s."):format(zone), BRAIN,
      "bright tissue there; below 1, oedema, fluid or bone" },
    { name .. "_variation", ("The interquartile range of the brightness in %s."):format(zone),
      BRAIN, "several kinds of tissue there" },
    { name .. "_roughness", ("The median gradient of the brightness in %s."):format(zone),
      "the brain's brightness per mm", "many edges there, as at the skull base" },
  }
end

local PLACE = {
  { "depth_below_scalp", "The distance from the lesion's centre to the nearest skin.", "mm",
    "a deep lesion" },
  { "least_depth_below_scalp", "The distance from the lesion's shallowest point to the skin.", "mm",
    "no part of the lesion is near the surface" },
  { "relative_depth", "The least depth below the skin, over the head's radius.", NONE,
    "a deep lesion; it is high at the sella in every plane" },
  { "distance_from_head_centre", "The distance from the lesion's centre to the head's, over the \z
    head's radius.", NONE, "a lesion at the periphery" },
  { "distance_from_midline", "The distance from the lesion's centre to the vertical through the \z
    head's centre. In a sagittal slice that runs from front to back, and in a volume from left to \z
    right.", "mm", "a lesion far to one side" },
  { "height_in_head", "The height of the lesion's centre: 0 at the head's lower edge in the \z
    image, and 1 at its upper edge. In a volume it runs from foot to head.", "none, from 0 to 1",
    "a lesion near the top of the image" },
  { "share_of_head", "The lesion's area over the head's.", SHARE, "a large lesion" },
}

local SHAPE = {
  { "diameter", "The diameter of a disc of the lesion's area.", "mm", "a large lesion" },
  { "compactness", "The mean distance of the lesion's points from its margin, over that of a disc \z
    of the same area.", "none; near 1 for a disc", "a round lesion; low, a lobed or a thin one" },
  { "elongation", "The lesion's longest axis over its shortest.", "none, from 1 up",
    "a long, narrow lesion" },
}

local LESION = {
  { "lesion_brightness", "The lesion's median brightness.", BRAIN, "a bright lesion" },
  { "enhancement", "The lower quartile of the lesion's brightness.", BRAIN,
    "most of the lesion enhances" },
  { "solid_enhancement", "The lesion's median brightness less 1, over its standard deviation.",
    NONE, "a lesion that is both bright and even" },
  { "enhancing_share", "The share of the lesion that is at least 1.25 times as bright as the \z
    brain.", SHARE, "most of the lesion takes up contrast" },
  { "necrotic_share", "The share of the lesion that is darker than 0.6 of its own 90th percentile.",
    SHARE, "large dark parts, as necrosis or cysts are" },
  { "lesion_variation", "The standard deviation of the lesion's brightness, over its mean.", NONE,
    "an uneven lesion" },
  { "lesion_roughness", "The mean gradient of the brightness in the core, which is more than 2 mm \z
    inside the margin, over the lesion's median.", "1/mm", "a mottled core" },
}

local RIM = {
  { "rim_brightness", "The rim's median brightness.", BRAIN, "an enhancing rim" },
  { "rim_variation", "The standard deviation of the rim's brightness, over its mean.", NONE,
    "an uneven rim" },
  { "core_to_rim_brightness", "The core's median brightness over the rim's.", NONE,
    "a core as bright as the rim; low, ring enhancement" },
}

local MARGIN = {
  { "cleft_brightness", "The mean brightness of the walks' clefts.", BRAIN,
    "no dark layer around the lesion" },
  { "lesion_to_cleft_brightness", "The lower quartile of the lesion's brightness, over the median \z
    cleft's.", NONE, "a bright lesion within a dark layer, as an extra-axial one is" },
  { "rim_to_cleft_brightness", "The median, over the walks, of the brightness just inside the \z
    margin over that of the walk's cleft.", NONE, "a bright rim beside a dark layer" },
  { "margin_sharpness", "The mean along the margin of (in − out) / (in + out), where those are \z
    the brightness 2 mm to either side.", "none, from −1 to 1",
    "a bright lesion with a sharp edge; it is negative for a dark lesion" },
  { "sharp_margin_share", "The share of the margin where (in − out) / (in + out), 2 mm to either \z
    side, is 0.1 or more.", SHARE, "a bright lesion that is well defined all round" },
  { "brain_contact", "The share of the walks that neither fall below 0.7 nor reach 1.5 after \z
    their first millimetre.", SHARE, "a lesion that lies within the brain" },
  { "bone_or_fluid_contact", "The share of the walks that fall below 0.7.", SHARE,
    "a lesion that lies against bone, air or fluid" },
  { "vessel_or_fat_contact", "The share of the walks that reach 1.5 after their first millimetre.",
    SHARE, "a lesion that lies against vessels, dura or fat" },
}

local SURROUNDINGS = lists.join(ring("adjacent", "up to 3 mm"), ring("nearby", "3 to 8 mm"),
  ring("distant", "8 to 16 mm"), {
  { "rim_to_surroundings_brightness", "The median brightness up to 2 mm inside the margin, over \z
    that up to 3 mm outside it.", NONE, "a rim that stands out" },
  { "share_brighter_than_surroundings", "The share of the lesion that is at least 1.2 times as \z
    bright as the median within 8 mm of it.", SHARE, "most of the lesion stands out as bright" },
  { "oedema_share", "The share of the ring up to 3 mm outside the margin whose brightness is from \z
    0.65 to 0.92. It counts whatever is as dark as oedema, and is no segmentation of it.", SHARE,
    "much slightly dark tissue around the lesion" },
  { "enhancement_beyond_margin", "The share of the ring 1 to 8 mm outside the margin that reaches \z
    both 1.25 and 0.85 of the lesion's median.", SHARE,
    "enhancement that goes on past the outline, as a dural tail does" },
  { "bone_or_air_nearby", "The share of the ring up to 16 mm outside the margin that is darker \z
    than 0.5.", SHARE, "a lesion near the skull or a sinus" },
})

---@type foschia.Companion
return {
  glossary = function()
    return { families = {
      family("place", "Where the lesion lies. The head is the convex outline of the tissue, and \z
        its radius is that of a disc of the same area." .. LENGTHS, PLACE),
      family("form", "The lesion's size and shape." .. LENGTHS, SHAPE),
      family("lesion", "How the lesion enhances." .. BRIGHTNESS, LESION),
      family("rim", "The rim is the lesion up to 2 mm inside its margin, and the core is the rest."
        .. BRIGHTNESS, RIM),
      family("margin", "A walk goes 8 mm outwards from each point of the margin, and its darkest \z
        point is its cleft." .. BRIGHTNESS .. BY_BRIGHTNESS, MARGIN),
      family("surroundings", "What lies around the lesion, within the head." .. BRIGHTNESS
        .. BY_BRIGHTNESS, SURROUNDINGS),
    } }
  end,
}
