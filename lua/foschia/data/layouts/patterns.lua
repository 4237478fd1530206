-- Finds a case's files by their names. A match leaves two clues to whose file it is: the folder
-- above what matched, and the rest of its name.
local listing = require "foschia.data.layouts.listing"
local lists = require "foschia.base.lists"

local patterns = {}

---@class foschia.Clues
---@field folder string "", or a path that ends with a slash
---@field rest string

---@alias foschia.Matcher fun(path: string): foschia.Clues?

local MASK_WORDS = lists.positions { "mask", "masks", "seg", "segm", "segs", "segmentation",
  "segmentations", "label", "labels", "labelmap", "labelstr", "labelsts", "roi", "rois",
  "voi", "gtv" }
local IMAGE_WORDS = lists.positions { "image", "images", "imagestr", "imagests", "img", "imgs",
  "volume", "volumes", "scan", "scans", "dicom", "nifti", "anat", "structural", "rawdata" }
local LESION_WORDS = lists.positions { "tumor", "tumour", "lesion", "truth", "gt", "annotation" }
local SEQUENCES = { t1 = "t1", t1w = "t1", t1n = "t1", t1c = "t1ce", t1ce = "t1ce", t1gd = "t1ce",
  t2 = "t2", t2w = "t2", t2f = "flair", flair = "flair", adc = "adc", dwi = "dwi" }

---@param text string
---@return string
local function trimmed(text)
  return (text:gsub("^[%s_.%-]+", ""):gsub("[%s_.%-]+$", ""))
end

---@param name string
---@return string
local function without_extension(name)
  return listing.extension(name) and name:gsub("%.[gG][zZ]$", ""):gsub("%.%w+$", "") or name
end

---@param path string
---@return string
function patterns.file_name(path)
  return path:match "^.*/(.*)" or path -- anchored, or each start would be tried in turn
end

---@param path string
---@return string
function patterns.stem(path)
  return without_extension(patterns.file_name(path))
end

---@param name string
---@param words table<string, integer>
---@return string rest
---@return boolean had_any
local function without_words(name, words)
  local had_any = false
  local rest = name:gsub("[%s_.%-]*(%a+)", function(word)
    had_any = had_any or words[word:lower()] ~= nil
    return words[word:lower()] and "" or nil
  end)
  return trimmed(rest), had_any
end

---A path's folder, less those that only say what kind of file they hold, and its name. BIDS keeps
---masks in a second tree, below "derivatives/NAME".
---@param path string
---@return string folder
---@return string name without its extension
---@return boolean is_in_masks
local function parts_of(path)
  local is_in_masks = false
  local folder = (path:match "^.*/" or ""):gsub("([^/]*)/", function(name)
    local rest, says_masks = without_words(name, MASK_WORDS)
    local is_a_kind = without_words(rest, IMAGE_WORDS) == ""
    is_in_masks = is_in_masks or is_a_kind and says_masks
    return is_a_kind and "" or nil
  end):gsub("%f[%w]derivatives/.-%f[%w]sub%-", "sub-")
  return folder, patterns.stem(path), is_in_masks
end

---A mask of the whole brain, as skull stripping leaves, is neither the lesion's nor an image.
---@param path string
---@return boolean
function patterns.outlines_the_brain(path)
  local name = patterns.stem(path):lower()
  return MASK_WORDS[name:match "%f[%a]parenchyma[%s_.%-]*(%a+)"
    or name:match ".*%f[%a]brain[%s_.%-]*(%a+)" or name:match "%f[%a]bet_(%a+)"] ~= nil
end

---A file that says it is a mask, by a word in its name or by its folder.
---@type foschia.Matcher
function patterns.any_mask(path)
  local folder, name, is_in_masks = parts_of(path)
  local rest, says_so = without_words(name, MASK_WORDS)
  return (says_so or is_in_masks) and { folder = folder, rest = (without_words(rest, IMAGE_WORDS)) }
    or nil
end

---@type foschia.Matcher
function patterns.any_image(path)
  local folder, name = parts_of(path)
  return { folder = folder, rest = (without_words(name, IMAGE_WORDS)) }
end

---The last word of a file's name, such as "flair".
---@param path string
---@return string
function patterns.last_word(path)
  return patterns.stem(path):lower():match "%f[%w](%w+)%W*$" or ""
end

---A file that is named after what it outlines. An image may be too, so this is a second choice.
---@type foschia.Matcher
function patterns.any_lesion(path)
  local folder, name = parts_of(path)
  return LESION_WORDS[patterns.last_word(path)]
    and { folder = folder, rest = (without_words(name, LESION_WORDS)) }
end

---What a file's name or folder calls its sequence; "" if it only says what kind of file it is.
---@param path string
---@return string word
---@return string? kind if the word is a usual one; the same for "t1" and "t1w"
function patterns.sequence_word(path)
  local word, folder = patterns.last_word(path), parts_of(path):lower():match "([^/]*)/$"
  word = not SEQUENCES[word] and SEQUENCES[folder] and folder or word
  return (IMAGE_WORDS[word] or LESION_WORDS[word]) and "" or word, SEQUENCES[word]
end

---"t1ce" for "t1gd".
---@param word string in lower case
---@return string?
function patterns.usual_sequence(word)
  return SEQUENCES[word]
end

---"P01" for "P01_nifti".
---@param name string
---@return string
function patterns.without_kind(name)
  return (without_words(name, IMAGE_WORDS))
end

---@param path string
---@return boolean
function patterns.names_a_table(path)
  local name = path:lower():gsub("%.gz$", "")
  return (name:find "%.[ct]sv$" or name:find "%.xls[xm]$") ~= nil
end

---A name that ends with the word, or a folder that is named so.
---@param word string in lower case
---@return foschia.Matcher
local function ending_with(word)
  return function(path)
    local folder, name = parts_of(path)
    if name:lower():sub(-#word) == word and not name:sub(1, -#word - 1):find "%w$" then
      return { folder = folder, rest = (without_words(name:sub(1, -#word - 1), IMAGE_WORDS)) }
    end
    local above, last = folder:match "^(.-)([^/]*)/$"
    return last and last:lower() == word
      and { folder = above, rest = (without_words(name, IMAGE_WORDS)) } or nil
  end
end

---Where the first `*` of a pattern lies in a text that it matches. Each `*` takes as little as it
---can, and only the latest is ever retried, so the time is at most the product of the lengths.
---@param pattern string
---@param text string
---@return integer? first
---@return integer? last
local function wildcard(pattern, text)
  local at, used, star, taken = 1, 1, nil, 0
  local first_star = pattern:find "%*"
  local last = first_star and first_star - 1
  while used <= #text or pattern:sub(at, at) == "*" do
    local wanted = pattern:sub(at, at)
    if wanted == "*" then
      star, taken, at = at, used, at + 1
    elseif wanted == "?" or wanted == text:sub(used, used) then
      at, used = at + 1, used + 1
    elseif star then
      at, used, last = star + 1, taken + 1, star == first_star and taken or last
      taken = used
    else
      return nil
    end
  end
  if at <= #pattern then
    return nil
  end
  return first_star or 1, last or 0
end

---@param pattern string in lower case
---@return foschia.Matcher
local function globbing(pattern)
  local wanted = lists.matches(pattern, "[^/]+")
  return function(path)
    local steps, rest = lists.matches(path, "[^/]+"), nil
    local above = #steps - #wanted
    for position, own in ipairs(wanted) do
      local step = steps[above + position]
      local first, last = wildcard(own, step and step:lower() or "")
      if not (step and first) then
        return nil
      end
      rest = rest or own:find "%*" and step:sub(first, last) or nil
    end
    local folder = parts_of(table.concat(steps, "/", 1, above) .. (above > 0 and "/" or ""))
    return { folder = folder,
      rest = (without_words(without_extension(rest or ""), IMAGE_WORDS)) }
  end
end

---@param pattern string a word, or the end of a path with `*` and `?` in it; in any letter case
---@return foschia.Matcher
function patterns.matcher(pattern)
  pattern = pattern:lower():gsub("\\", "/")
  return (pattern:find "[*?/.]" and globbing or ending_with)(pattern)
end

return patterns
