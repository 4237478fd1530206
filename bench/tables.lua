-- The processor time that reading a table takes, for bench/tables.py: the least of several rounds.
local dataset = require "foschia.data.dataset"
local fos = require "foschia"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local args = fos.args { data = "", rounds = 7 }

---@param work fun()
---@return number seconds
local function least_time(work)
  local least = math.huge
  for _ = 1, args.rounds do
    collectgarbage()
    local started = os.clock()
    work()
    least = math.min(least, os.clock() - started)
  end
  return least
end

-- As pandas does: every column as numbers if it can be, and otherwise as texts.
local parsing = least_time(function()
  local sheet <close> = native.read_sheet(args.data)
  local numbers <close> = native.new_table(sheet:rows(), sheet:names())
  for column in pairs(numbers:read_numbers(sheet, lists.range(#sheet:names()))) do
    sheet:texts(column)
  end
end)

-- As a study does, with ids, roles and the search for identifiers.
local opening = least_time(function() dataset.features(dataset.open(dataset.new(args.data))) end)

print(parsing, opening)
