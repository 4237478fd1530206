-- The cases that cannot be used, each with its place and its cause.
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local places = require "foschia.data.places"

local failures = {}

---When every one of so many cases fails the cause is one, such as a wrong folder.
local MANY, SHOWN_OF_ONE_CAUSE = 20, 5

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
    local has_one_cause = #found == cases.count and cases.count > MANY
    local shown = lists.excerpt(found, has_one_cause and SHOWN_OF_ONE_CAUSE or #found, "\n  ")
    check.fail("%s: %d of %d cases cannot be used, so %s:\n  %s\nMend or remove them",
      cases.source, #found, cases.count, consequence, shown)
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
