-- A public collection spreads one scan's files over several folders, some in more than one
-- version. Each file's name says whose it is, and that counts over where it lies.
local listing = require "foschia.data.layouts.listing"
local lists = require "foschia.base.lists"
local patterns = require "foschia.data.layouts.patterns"

local collections = {}

---A corrected mask counts over an automatic one, and an image over its copy in old/.
---@param path string
---@return boolean
local function is_second_choice(path)
  return path:lower():find "automated[^/]*$" ~= nil or ("/" .. path):find "/old/[^/]*$" ~= nil
end

---@param edition foschia.Edition
---@param path string
---@return string?
local function scan_of(edition, path)
  local name = patterns.file_name(path)
  for _, pattern in ipairs(edition.scans or {}) do
    local scan = name:lower():match(pattern)
    if scan then
      return name:sub(1, #scan)
    end
  end
  return nil
end

---The user's own folders above a scan, which may be classes or sites.
---@param folder string
---@param scan string
---@return string
local function folders_above(folder, scan)
  return (folder:gsub("([^/]*)/", function(name)
    local is_own = name:find(scan, 1, true) or name == "old" or name:find "^images_"
      or name:find "_segm$" or name == "NIfTI-files"
    return is_own and "" or nil
  end))
end

---@param edition foschia.Edition
---@param slot foschia.Slot keeps the best version of each scan's file
---@param folder_of table<string, string> of each scan so far
local function settle(edition, slot, folder_of)
  local has_first_choice = {}
  for _, match in ipairs(slot.matches) do
    local scan = scan_of(edition, match.path)
    if scan then
      folder_of[scan] = folder_of[scan] or folders_above(match.folder, scan) .. scan .. "/"
      match.folder, match.rest = folder_of[scan], ""
      has_first_choice[match.folder] =
        has_first_choice[match.folder] or not is_second_choice(match.path)
    end
  end
  slot.matches = lists.filter(slot.matches, function(match)
    return not (has_first_choice[match.folder] and is_second_choice(match.path))
  end)
end

---@param images foschia.Slot[] lose the scans that have no mask
---@param mask foschia.Slot
---@return string? note
local function keep_outlined(images, mask)
  local has_mask = lists.positions(lists.map(mask.matches, function(one) return one.folder end))
  local left = {}
  for _, slot in ipairs(images) do
    slot.matches = lists.filter(slot.matches, function(match)
      left[#left + 1] = not has_mask[match.folder] and match.folder:sub(1, -2) or nil
      return has_mask[match.folder] ~= nil
    end)
  end
  left = lists.distinct(left)
  return left[1] and ("Left out %s with no mask: %s. To read every scan, name the folder of the "
    .. "images alone."):format(lists.counted(#left, "scan"), listing.some(left))
end

---@param mask foschia.Slot
---@return string? note
local function tell_mixed_masks(mask)
  local automatic = #lists.filter(mask.matches, function(one) return is_second_choice(one.path) end)
  return automatic > 0 and automatic < #mask.matches and ("The masks are corrected for %s, and "
    .. "automatic for %d: for one kind, say mask='images_segm/*' or mask='automated_segm/*'.")
    :format(lists.counted(#mask.matches - automatic, "scan"), automatic) or nil
end

---Gives each scan one folder, with the best version of each of its files.
---@param edition foschia.Edition?
---@param images foschia.Slot[]
---@param mask foschia.Slot
---@return string[] notes
function collections.gather(edition, images, mask)
  if not (edition and edition.scans) then
    return {}
  end
  local folder_of = {}
  for _, slot in ipairs(lists.join(images, { mask })) do
    settle(edition, slot, folder_of)
  end
  return lists.join({ tell_mixed_masks(mask) },
    edition.lacks_some_masks and mask.matches[1] and { keep_outlined(images, mask) })
end

return collections
