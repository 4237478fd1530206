-- What the kernel has to say of cases that it could measure, such as a tint, as a data set's notes.
local failures = require "foschia.data.failures"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local places = require "foschia.data.places"
local progress = require "foschia.base.progress"
local query = require "foschia.base.query"

local remarks = {}

local MOST_LISTED = 50
local MOST_ALIKE = 3 -- remarks that differ only in their numbers, and that each get a note

---@param cases foschia.Cases
---@param row integer
---@return string
local function name_of(cases, row)
  local place = places.of(cases, row)
  if cases.from.columns and not cases.more_images and type(cases.images[row]) == "string" then
    return ("%s on %s"):format(files.printable(cases.images[row]:match "[^/]*$"), place)
  end
  return place
end

---Adds a note unless it is there. A verb has told the earlier notes by now, so it is said too.
---@param cases foschia.Cases
---@param note string
function remarks.tell(cases, note)
  if not (cases.is_probe or lists.positions(cases.notes)[note]) then
    table.insert(cases.notes, note)
    progress.warn("%s", note)
  end
end

---@param alike { text: string, names: string[] }[]
---@return { text: string, names: string[] }
local function merged(alike)
  local names = {}
  for _, remark in ipairs(alike) do
    table.move(remark.names, 1, #remark.names, #names + 1, names)
  end
  return { text = alike[1].text .. " (or the like)", names = names }
end

---Gives each remark one note, which lists its cases.
---@param cases foschia.Cases
---@param of_row string[] the remarks on each case, a line each
function remarks.note(cases, of_row)
  local names_by_remark = {}
  for row, lines in ipairs(of_row) do
    for remark in lines:gmatch "[^\n]+" do
      names_by_remark[remark] = names_by_remark[remark] or {}
      table.insert(names_by_remark[remark], name_of(cases, row))
    end
  end
  local all = lists.map(lists.sorted_keys(names_by_remark), function(remark)
    return { text = remark, cause = failures.cause(remark), names = names_by_remark[remark] }
  end)
  for _, alike in ipairs(query.grouped_by(all, "cause")) do
    for _, remark in ipairs(#alike > MOST_ALIKE and { merged(alike) } or alike) do
      remarks.tell(cases, ("In %s, %s: %s."):format(lists.counted(#remark.names, "case"),
        remark.text, lists.excerpt(remark.names, MOST_LISTED, ", ")))
    end
  end
end

return remarks
