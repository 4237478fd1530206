-- A report is passed around, so it identifies nobody. The run's other files keep the names.
local lists = require "foschia.base.lists"

local privacy = {}

---A note lists cases, patients and files after its first colon. These openings list something else.
local IS_IMPERSONAL = lists.positions { "Classes", "OVERLAP NOT CHECKED",
  "Checked against the training cases, with no match" }
local IMAGE_ENDINGS = lists.positions { "png", "jpg", "jpeg", "tif", "tiff", "nii", "gz", "nrrd",
  "nhdr", "mha", "mhd", "hdr", "img", "dcm", "mat" }
local WITHHELD = "A note that names cases is in summary.txt."

---@param text string
---@return string[]
local function words_of(text)
  local found = {}
  for word in text:lower():gmatch "[%w\128-\255]+" do
    found[#found + 1] = word
  end
  return found
end

---The ids and patients of a run, each as its words with spaces between.
---@class foschia.Names
---@field package known table<string, true>
---@field package most_words integer
local Names = {}
Names.__index = Names

---A number cannot be told from a count, so here it is no name.
---@param text string
---@return boolean
function Names:occur_in(text)
  local words = words_of(text)
  for first = 1, #words do
    for last = first, math.min(#words, first + self.most_words - 1) do
      local phrase = table.concat(words, " ", first, last)
      if self.known[phrase] and phrase:find "[^%d ]" then
        return true
      end
    end
  end
  return false
end

---@param text string
---@return boolean
function Names:has(text)
  return self.known[table.concat(words_of(text), " ")] == true
end

---@param rows table[] with `id`, and perhaps `patient`
---@return foschia.Names
function privacy.names(rows)
  local self = setmetatable({ known = {}, most_words = 0 }, Names)
  for _, row in ipairs(rows) do
    for _, name in ipairs { row.id or "", row.patient } do
      local words = words_of(name)
      self.known[table.concat(words, " ")] = true
      self.most_words = math.max(self.most_words, #words)
    end
  end
  return self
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
