-- Which cases are consecutive slices.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local places = require "foschia.data.places"
local progress = require "foschia.base.progress"
local spelling = require "foschia.data.spelling"

---@param cases foschia.Cases
---@param row integer
---@return number?
local function slice_of(cases, row)
  local text = cases.slices and cases.slices[row] or ""
  if text == "" or not cases.patients or cases.patients[row] == "" then
    return nil
  end
  return tonumber((text:gsub(",", "."))) or tonumber(text:match "^%a[%a_ ]*%-?(%d+)$" or "")
    or check.fail("%s: %s: the slice is \"%s\", which does not order the slices. Number them",
      cases.source, places.of(cases, row), text)
end

---Rows of one patient, ordered by slice. Any other row stands alone, and so do those of a patient
---who has a slice twice, since they cannot be one series.
---@param cases foschia.Cases
---@return integer[][] series in the order of their first rows
return function(cases)
  local slices, keys = {}, {}
  for row = 1, cases.count do
    slices[row], keys[row] = slice_of(cases, row), tostring(row)
    if slices[row] then
      keys[row] = ("%d %s"):format(cases.origins and cases.origins[row].source or 0,
        spelling.key(cases.patients[row]))
    end
  end
  local series, repeating = {}, {}
  for _, rows in ipairs(lists.groups(keys)) do
    if rows[2] and #lists.distinct(lists.pick(slices, rows)) < #rows then
      repeating[#repeating + 1] = cases.patients[rows[1]]
      for _, row in ipairs(rows) do
        series[#series + 1] = { row }
      end
    else
      table.sort(rows, function(a, b) return slices[a] < slices[b] end)
      series[#series + 1] = rows
    end
  end
  if repeating[1] then
    progress.warn("%s: these patients have a slice twice, so each of their slices stands alone: %s",
      cases.source, lists.excerpt(repeating, 10, ", "))
  end
  return series
end
