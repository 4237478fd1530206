-- Turns the text of the class, patient and fold columns into numbers that a study can use.
local check = require "foschia.base.check"
local identifiers = require "foschia.data.identifiers"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local places = require "foschia.data.places"
local remarks = require "foschia.data.remarks"
local shell = require "foschia.base.shell"
local spelling = require "foschia.data.spelling"

local labels = {}

---So many numbers may be a measurement, and not the codes of classes. If they are whole and can be
---learnt, that is said only from the second count on.
local MANY_NUMBERS, MANY_CLASSES = 12, 30

---@param cases foschia.Cases
---@param cells string[]
---@param role string
---@return integer[] numbers each row's position in `names`
---@return string[] names in natural order, each as it is first spelt
function labels.number(cases, cells, role)
  local gaps = places.of_empty(cases, cells)
  if gaps then
    check.fail("%s: the %s is missing on %s. Fill it in, or remove the row%s", cases.source, role,
      gaps, role == "class" and ", or say missing=NA to leave such cases out" or "")
  end
  return spelling.number(cells)
end

---@param cases foschia.Cases
local function require_classes(cases)
  if cases.target then
    check.fail("%s: %s=%s asks for %s, and this needs classes. Name their column with class= "
      .. "instead", cases.source, cases.event and "time" or "target", cases.target,
      cases.event and "survival" or "a number")
  elseif cases.classes then
    return
  end
  for _, source in ipairs(cases.from.sources or {}) do
    require_classes(source)
  end
  if cases.from.doubts.why_unlabelled then
    check.fail("%s: %s", cases.source, cases.from.doubts.why_unlabelled)
  elseif not cases.from.columns then
    check.fail("%s: one image is not enough to learn from. Name a folder of class folders, or an "
      .. "index", cases.source)
  end
  check.fail("%s: there is no column 'class'. Name the one that holds it, as in class=%s, or "
    .. "a number to predict, with target=, or survival, with time= and event=", cases.source,
    identifiers.likeliest_class(cases.from.columns.names))
end

---Numbers the classes as a model does. The cases need not have them all.
---@param cases foschia.Cases
---@param classes string[] the model's
---@return integer[]
function labels.among(cases, classes)
  local position = lists.positions(lists.map(classes, spelling.key))
  -- Folders that are named as the model's classes are those.
  local folders = not cases.classes and cases.from.doubts.class_folders
  if folders and position[spelling.key(folders[1])] then
    cases.classes = folders
  end
  require_classes(cases)
  local numbers, names = labels.number(cases, cases.classes, "class")
  return lists.pick(lists.map(names, function(name, number)
    return position[spelling.key(name)] or check.fail("%s: %s: the model does not know the class "
      .. "'%s'; its classes are %s. Rename it, as in classes=%s:%s, or remove its cases",
      cases.source, places.of(cases, lists.positions(numbers)[number]), name,
      lists.excerpt(classes, 20, ", "), name, native.nearest(name, classes))
  end), numbers)
end

---@param cases foschia.Cases
---@param classes string[]
---@return string? sentence if they seem to be the values of a number
function labels.advice(cases, classes)
  local sheet = lists.find(lists.join({ cases.from.clinical }, { cases.from.columns }),
    function(one) return one.role.class end)
  if not sheet or #classes < MANY_NUMBERS
    or lists.find(classes, function(name) return not tonumber((name:gsub(",", "."))) end) then
    return nil
  end
  local name = sheet.names[sheet.role.class]
  return shell.format("The column '%s' holds %d different numbers. To predict it as a number, say "
    .. "target=%s", name, #classes, name)
end

---@param cases foschia.Cases
---@return integer[] labels
---@return string[] classes
function labels.classes(cases)
  require_classes(cases)
  local numbers, classes = labels.number(cases, cases.classes, "class")
  for row, text in ipairs(cases.classes) do
    local usual = classes[numbers[row]]
    -- "a" and "A" may be two classes, so neither merging nor keeping them is safe.
    if text ~= usual and not text:find "^[%d.,]+$" then
      check.fail("%s: %s: the class '%s' is spelt '%s' elsewhere. Use one spelling, or names that "
        .. "differ by more than letter case", cases.source, places.of(cases, row), text, usual)
    end
  end
  local advice = labels.advice(cases, classes)
  local has_fractions = advice and lists.find(classes, function(name)
    return not math.tointeger(tonumber((name:gsub(",", "."))))
  end)
  if advice and (has_fractions or #classes > native.max_classes or 2 * #classes > #numbers) then
    check.fail("%s: these seem to be no classes. %s", cases.source, advice)
  elseif advice and #classes >= MANY_CLASSES then
    remarks.tell(cases, advice .. ".")
  end
  if #classes < 2 then
    check.fail("%s: every row has the class '%s'; at least two classes are needed", cases.source,
      classes[1])
  elseif #classes > native.max_classes then
    check.fail("%s: there are %d classes, and the limit is %d. Is it the right column?",
      cases.source, #classes, native.max_classes)
  end
  return numbers, classes
end

---@param count integer of rows, which start in a set each
---@return fun(first: integer, second: integer) join
---@return fun(): integer[] numbers of each row's set, in order of appearance; to be called last
local function disjoint_sets(count)
  local parent = lists.range(count) -- never a later row
  ---@param row integer
  ---@return integer
  local function root(row)
    while parent[row] ~= row do
      parent[row] = parent[parent[row]]
      row = parent[row]
    end
    return row
  end
  return function(first, second)
    if first ~= second then
      first, second = root(first), root(second)
      parent[math.max(first, second)] = math.min(first, second)
    end
  end, function()
    local sets = 0
    for row, above in ipairs(parent) do
      sets = sets + (above == row and 1 or 0)
      parent[row] = above == row and sets or parent[above]
    end
    return parent
  end
end

---Numbers the rows that must stay together, in order of appearance: those of one patient, and
---those that share a value in any of `links`.
---@param cases foschia.Cases
---@param ... any[]|false|nil links
---@return integer[]
function labels.groups(cases, ...)
  local links, given = { cases.kin }, table.pack(...)
  for position = 1, given.n do
    links[#links + 1] = given[position] or nil
  end
  local join, numbers = disjoint_sets(#cases.ids)
  if cases.patients then
    links[#links + 1] = labels.number(cases, cases.patients, "patient")
  elseif cases.images or not cases.from.columns or cases.from.columns.role.id then
    -- Rows that share an id are of one case, or the ids are really the patients'.
    for row, first in ipairs(lists.firsts(cases.ids)) do
      if first ~= row and cases.ids[row] ~= "" then
        join(first, row)
      end
    end
  end
  for _, values in ipairs(links) do
    for row, first in ipairs(lists.firsts(values)) do
      join(first, row)
    end
  end
  return native.pack_list(numbers())
end

---Numbers the sets of rows that a chain of pairs connects, in order of appearance.
---@param cases foschia.Cases
---@param joined { first: integer, second: integer }[]
---@return integer[]
function labels.connect(cases, joined)
  local join, numbers = disjoint_sets(#cases.ids)
  for _, pair in ipairs(joined) do
    join(pair.first, pair.second)
  end
  return numbers()
end

return labels
