-- The companion of extractor.outline: what its features mean.
local lists = require "foschia.base.lists"

local SHARE = "a share, from 0 to 1"

local ROWS = {
  { "image_width", "The image's width.", "pixels", "a wide image" },
  { "image_height", "The image's height.", "pixels", "a tall image" },
  { "head_area", "The head's area over the image's.", SHARE, "a head that fills the frame" },
  { "head_width", "The head's width over the image's.", SHARE, "a head that fills the frame" },
  { "head_height", "The head's height over the image's.", SHARE, "a head that fills the frame" },
  { "head_height_to_width", "The height of the head's box over its width.", "none",
    "a tall, narrow head" },
  { "head_eccentricity", "The eccentricity of the ellipse that has the head's moments.",
    "none; 0 for a disc", "a long head" },
  { "head_box_fill", "The head's area over that of its box.", SHARE, "a squarish outline" },
  { "head_centre_x", "The distance of the head's centre from the left edge, over the image's \z
    width.", SHARE, "a head to the right of the frame" },
  { "head_centre_y", "The distance of the head's centre from the top edge, over the image's \z
    height.", SHARE, "a head low in the frame" },
  { "outline_cut_by_frame", "The share of directions in which the head ends at the frame.", SHARE,
    "the frame cuts off much of the head" },
  { "skull_stripped", "Whether the image seems stripped of its skull: no dark layer follows the \z
    outline, and the air is erased.", "1 or 0", "it seems stripped" },
}
for _, side in ipairs { "left", "right", "top", "bottom" } do
  ROWS[#ROWS + 1] = { "margin_" .. side, ("The gap from the head to the image's %s edge, as a \z
    share of the image."):format(side), SHARE, "much empty room there" }
end

---@type foschia.Companion
return {
  glossary = function()
    return { families = { { names = { "framing" },
      about = "These features never see the lesion. They tell how a scan was planned and framed, \z
        so a model that does well on them has found a shortcut. Keep them out of real models.",
      features = lists.map(ROWS, function(row)
        return { names = { row[1] }, what = row[2], unit = row[3], high = row[4] }
      end) } } }
  end,
}
