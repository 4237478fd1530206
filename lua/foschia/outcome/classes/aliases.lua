-- Refuses a categorical feature that names the patients, such as a surname or a second id. A model
-- would hold those names in the clear, and without a column 'patient' it would also learn each
-- patient's class from their other rows.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"

local aliases = {}

local LEAST_OWN = 5 -- categories of one patient each
-- Fewer categories than this may well be a true feature that decides the class.
local LEAST_CATEGORIES, LEAST_REPEATS = 20, 20
local LEAST_PURE = 0.9 -- the share of them that stay within one class

---@param features foschia.Table
---@param column integer
---@param owner integer[] of each row
---@return integer categories those that occur
---@return integer exclusive those whose rows all have one owner
---@return integer rows that have a category
local function count_categories(features, column, owner)
  local owner_of, categories, shared, rows = {}, 0, 0, 0
  for row, own in ipairs(owner) do
    local code = features:value(row, column)
    if code >= 0 then -- a missing one is NaN
      rows = rows + 1
      if owner_of[code] == nil then
        owner_of[code], categories = own, categories + 1
      elseif owner_of[code] and owner_of[code] ~= own then
        owner_of[code], shared = false, shared + 1
      end
    end
  end
  return categories, categories - shared, rows
end

---Where patients are known, most of them have a category of their own. Elsewhere, there are far
---more categories than classes, they repeat, and each stays within one class.
---@param subject foschia.LeakSubject
---@param features foschia.Table
---@param column integer
---@return boolean
local function names_patients(subject, features, column)
  if subject.patient then
    local _, own = count_categories(features, column, subject.patient)
    return own >= LEAST_OWN and 2 * own > #lists.distinct(subject.patient)
  end
  local categories, pure, rows = count_categories(features, column, subject.truth.label)
  return categories >= math.max(LEAST_CATEGORIES, 2 * #subject.truth.classes)
    and rows >= categories + LEAST_REPEATS and pure >= LEAST_PURE * categories
end

---@param subject foschia.LeakSubject
---@param features foschia.Table
function aliases.refuse(subject, features)
  for column, name in ipairs(features:names()) do
    if features:categories(column) and names_patients(subject, features, column) then
      check.fail("%s: the column '%s' seems to name the patients, so it must not become a "
        .. "feature. Give it that role (patient=%s), leave it out (ignore=%s, or take it from "
        .. "columns=), or say that it is a feature (keep_columns=%s)", subject.cases.source,
        name, name, name, name)
    end
  end
end

return aliases
