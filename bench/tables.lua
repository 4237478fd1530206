-- The processor time that a table takes, for bench/tables.py: the median of several rounds.
local csv = require "foschia.base.csv"
local dataset = require "foschia.data.dataset"
local fos = require "foschia"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local args = fos.args { data = "", copy = "", rounds = 7 }

---@param work fun()
---@return number seconds
local function median_time(work)
  local times = {}
  for round = 1, args.rounds do
    collectgarbage()
    local started = os.clock()
    work()
    times[round] = os.clock() - started
  end
  table.sort(times)
  return times[(#times + 1) // 2]
end

---As the peers do: every column as numbers if it can be, and otherwise as texts.
---@return foschia.Table numbers
---@return table<integer, string[]> texts
local function parse()
  local sheet <close>, texts = native.read_sheet(args.data), {}
  local numbers = native.new_table(sheet:rows(), sheet:names())
  for column in pairs(numbers:read_numbers(sheet, lists.range(#sheet:names()))) do
    texts[column] = sheet:texts(column)
  end
  return numbers, texts
end

local parsing = median_time(function() local _ <close> = parse() end)

-- As a study does, with ids, roles and the search for identifiers.
local opening = median_time(function()
  local cases = dataset.open(dataset.new(args.data))
  local _ <close> = dataset.features(cases)
  assert(cases.from.columns):drop_cells()
end)

-- As predictions are written: with every digit.
local numbers, texts = parse()
local columns = lists.map(numbers:names(), function(_, column)
  return { values = texts[column] or numbers:column(column), is_exact = true }
end)
local writing = args.copy == "" and 0 or median_time(function()
  local file <close> = assert(io.open(args.copy, "wb"))
  file:write(csv.row(numbers:names()), "\n")
  assert(csv.lines(columns, numbers:rows())(file))
end)

print(parsing, opening, writing)
