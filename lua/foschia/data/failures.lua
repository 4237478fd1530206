-- The cases that cannot be used, each with its place and its cause. Many are grouped by cause.
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local places = require "foschia.data.places"
local query = require "foschia.base.query"
local settings = require "foschia.base.settings"

local failures = {}

local MOST_IN_FULL, MOST_CAUSES, MOST_PLACES = 6, 6, 3

---@param text string of a failure or a remark
---@return string cause what is left without its places, its files and its numbers
function failures.cause(text)
  local parts = lists.map(lists.matches(text .. ": ", "(.-): "), function(part)
    local is_place = part:find "^[^ ]*/.*%.%w+$" or part:find "^[^ ]+%.%w+$"
      or part:find "line %d+ %(id " or part:find "row %d+ %(id " or part:find "^case "
    return is_place and "" or part:gsub("%S*/.*/%S*", ""):gsub("%S*/%S*", ""):gsub("%S+%.%a%w*", "")
      :gsub("%f[%S]'.-'%f[^%w']", ""):gsub('".-"', ""):gsub("[-+]?%d[%d.e+-]*", "")
  end)
  return table.concat(parts)
end

---@param items string[] that have one cause
---@return string lines the first few, to follow an indent
function failures.examples(items)
  return lists.excerpt(items, settings.is_verbose and #items or MOST_IN_FULL, "\n  ")
end

---@param found string[] failures, each with its place first
---@return string lines indented. Of many, each cause has one in full, and the places of a few more.
function failures.listed(found)
  if #found <= MOST_IN_FULL or settings.is_verbose then
    return "  " .. table.concat(found, "\n  ")
  end
  local groups = query.grouped_by(lists.map(found, function(text)
    return { text = text, cause = failures.cause(text) }
  end), "cause")
  local lines, left = {}, #found
  for _, position in ipairs(query.order(lists.map(groups, function(group) return #group end),
    -1)) do
    local group = groups[position]
    if #lines == MOST_CAUSES then
      break
    end
    local others = lists.map({ table.unpack(group, 2, math.min(#group, MOST_PLACES + 1)) },
      function(failure) return failure.text:match "^(.-): " or failure.text end)
    local unnamed = #group - 1 - #others
    left, lines[#lines + 1] = left - #group, "  " .. group[1].text .. (others[1]
      and ("\n    Likewise %s%s: %d in all."):format(table.concat(others, ", "),
        unnamed > 0 and (" and %d more"):format(unnamed) or "", #group) or "")
  end
  lines[#lines + 1] = left > 0 and ("  And %d with other causes."):format(left) or nil
  return table.concat(lists.join(lines, { settings.how_to_list_all and "  "
    .. settings.how_to_list_all }), "\n")
end

---A failure with its case's place before it, unless it names that already.
---@param cases foschia.Cases
---@param row integer
---@param failure string
---@return string
function failures.placed(cases, row, failure)
  local place = places.of(cases, row) .. ": "
  local fault = cases.faults and cases.faults[row] or ""
  if fault ~= "" then
    return place .. fault
  end
  local image = cases.images and cases.images[row]
  local is_placed = cases.count == 1
    or type(image) == "string" and place == files.printable(image) .. ": "
  return is_placed and failure or place .. failure
end

---@param cases foschia.Cases
---@param extracted { failures: string[] }
---@param consequence string what became of the run
function failures.refuse(cases, extracted, consequence)
  local found = extracted.failures
  if #found > 0 and cases.count == 1 then
    error(found[1], 0)
  elseif #found > 0 then
    check.fail("%s: %d of %d cases cannot be used, so %s:\n%s\nMend or remove them",
      cases.source, #found, cases.count, consequence, failures.listed(found))
  end
end

---@param cases foschia.Cases
---@return string[] failures of the cases that are known to be bad before any image is read
function failures.known(cases)
  local found = {}
  for row, fault in ipairs(cases.faults or {}) do
    found[#found + 1] = fault ~= "" and failures.placed(cases, row, fault) or nil
  end
  return found
end

---@param cases foschia.Cases
---@param consequence string
function failures.refuse_known(cases, consequence)
  failures.refuse(cases, { failures = failures.known(cases) }, consequence)
end

return failures
