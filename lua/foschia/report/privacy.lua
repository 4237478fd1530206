-- A report is passed around, so it identifies nobody. The run's other files keep the names.
local lists = require "foschia.base.lists"

local privacy = {}

---A note lists cases, patients and files after its first colon. These openings list something else.
local IS_IMPERSONAL = lists.positions { "Classes", "OVERLAP NOT CHECKED",
  "Checked against the training cases, with no match" }
local IMAGE_ENDINGS = lists.positions { "png", "jpg", "jpeg", "tif", "tiff", "nii", "gz", "nrrd",
  "nhdr", "mha", "mhd", "hdr", "img", "dcm", "mat" }
local WITHHELD = "A note that names cases is in summary.txt."

---@param text string which may hold several names, with a NUL after each
---@return string text in lower case, with one space between its words
local function in_words(text)
  return (text:lower():gsub("[^%w\128-\255\0]+", " "):gsub(" ?\0 ?", "\0"):gsub("^ ", ""))
end

---The ids and patients of a run, in one text, since there may be millions.
---@class foschia.Names
---@field package known string each in words, between NULs
local Names = {}
Names.__index = Names

---A number cannot be told from a count, so here it is no name.
---@param text string
---@return boolean
function Names:occur_in(text)
  local words = lists.matches(in_words(text), "[^ ]+")
  for first = 1, #words do
    for last = first, #words do
      local phrase = table.concat(words, " ", first, last)
      if phrase:find "[^%d ]" and self:has(phrase) then
        return true
      elseif not self.known:find("\0" .. phrase .. " ", 1, true) then
        break
      end
    end
  end
  return false
end

---@param text string
---@return boolean
function Names:has(text)
  return self.known:find("\0" .. in_words(text .. "\0"), 1, true) ~= nil
end

---@param ... string[] lists of names
---@return foschia.Names
function privacy.names(...)
  return setmetatable({ known = "\0" .. table.concat(lists.map({ ... }, function(names)
    return names[1] and in_words(table.concat(names, "\0") .. "\0") or ""
  end)) }, Names)
end

---@param text string
---@return boolean
local function names_an_image(text)
  for ending in text:lower():gmatch "[^%s.]%.(%a+)" do
    if IMAGE_ENDINGS[ending] then
      return true
    end
  end
  return false
end

---A note without what it lists, and without the folders of any file that it mentions.
---@param note string
---@param names foschia.Names
---@return string
function privacy.note(note, names)
  local opening = note:match "^(.-):%s" or note:match "^([^\n]*)\n."
  if IS_IMPERSONAL[opening] then
    return note
  end
  -- A path may hold spaces, so all from its first word to its last slash goes.
  local shown = (opening or note):gsub("%S*/.*/", ""):gsub("%S*/", "")
  if names:occur_in(shown) or names_an_image(shown) then
    return WITHHELD
  end
  if opening then
    return shown:match "^[^\n]*":gsub("%.$", "") .. "; see summary.txt."
  end
  return shown
end

return privacy
