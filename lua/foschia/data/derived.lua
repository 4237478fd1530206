-- A feature table that a recipe made from another data set. It is held as text and has no file, so
-- the same facts are the same data set in every run, and no copy of them is left behind.
local columns = require "foschia.data.columns"
local files = require "foschia.base.files"
local index = require "foschia.data.index"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local scratch = require "foschia.base.scratch"

local derived = {}

---@class foschia.Derived
---@field title string what messages call it
---@field text string as a CSV file
---@field places string[] what they call each row
---@field groups integer[]? shared by the rows that must stay in one fold
---@field notes string[] how it was made
---@field origin table the same for run.json
---@field sheets string[] the files that its rows come from

---@param from foschia.Dataset with `derived`
---@param how foschia.Reading
---@return foschia.Cases
function derived.open(from, how)
  ---@type foschia.Derived
  local made = from.derived
  local folder <close> = scratch.folder "table"
  local path = folder.path .. "/table.csv"
  files.write(path, made.text)
  local titled = setmetatable({ path = made.title }, { __index = from })
  local cases = index.open(from, columns.of(native.read_sheet(path), titled), how)
  cases.places, cases.notes, cases.parts_of_sheet = made.places, lists.join(made.notes), made.sheets
  cases.kin = made.groups and lists.pick(lists.positions(made.groups), made.groups)
  cases.derived_from = made.origin
  cases.why_unlabelled = not cases.classes and "its patients have no class. Add a column 'class' "
    .. "to their index, or name the one that holds it with class=NAME" or nil
  return cases
end

return derived
