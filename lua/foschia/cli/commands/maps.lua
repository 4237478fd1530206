local arguments = require "foschia.cli.arguments"
local common = require "foschia.cli.commands.common"
local images = require "foschia.verbs.images"
local invocation = require "foschia.cli.invocation"
local lists = require "foschia.base.lists"
local maps = require "foschia.verbs.maps"
local progress = require "foschia.base.progress"

---@param words any[] the command's
---@return foschia.MapsOptions
local function options_of(words)
  local data = common.data_of(words)
  local outlines = arguments.take "outlines"
  local extractor =
    common.configured_by_arguments("extractor", images.USUAL_EXTRACTOR, { "outlines" })
  arguments.refuse_unread()
  return { data = data, extractor = extractor, outlines = outlines }
end

---@type foschia.Command
return {
  options_of = options_of,
  summary = "Map each feature in a window around every voxel of a region.",
  writes_files = true,
  declare = function(parser)
    parser:argument("words", "The images, or IMAGE MASK for one; then any of these, or whatever "
      .. "`foschia extract` takes."):argname "DATA":args "+"
  end,
  settings = { { "radius=N", "The window's reach to each side, in voxels." },
    { "features=NAME,...", "Maps only these features or families." } },
  examples = { "foschia maps scan.nii.gz mask.nii.gz features=glcm_Contrast --out maps" },
  run = function(given)
    local options = options_of(given.words)
    common.state_settings(options.extractor)
    options.out = invocation.out(true)
    local cases, folder = maps.make(options, invocation.current())
    local count = lists.sum(lists.map(cases, function(case) return #case.names end))
    progress.say("Wrote %s to %s. Open %s%s to see them over the image.",
      lists.counted(count, "map"), folder, options.data.image_file and "" or "a case's ",
      maps.PICTURE)
  end,
}
