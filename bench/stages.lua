-- Fits one selector or learner to the numbers that bench/stages.py wrote, and prints JSON: the
-- least processor seconds that this took, and the features chosen or the model's state.
local fos = require "foschia"
local lists = require "foschia.base.lists"
local native = require "foschia.native"

local args = fos.args { job = "" }
local file <close> = assert(io.open(args.job, "rb"))
local job = assert(native.json_decode(file:read "l"))

---@return number[]
local function read_column()
  local bytes = file:read(8 * job.rows)
  return lists.map(lists.range(job.rows), function(row)
    return (string.unpack("d", bytes, 8 * row - 7))
  end)
end

local training = native.new_table(job.rows, lists.map(lists.range(job.columns), tostring))
for column = 1, job.columns do
  training:set_numbers(column, read_column())
end
local outcome, events = read_column(), read_column()
local classes = job.classes and lists.map(lists.range(job.classes), tostring)
if classes then
  training:label(classes, lists.map(outcome, math.tointeger), lists.range(job.rows))
else
  training:set_groups(lists.range(job.rows))
  training:set_target("y", outcome,
    job.is_survival and lists.map(events, function(event) return event > 0 end) or nil)
end

local spec, least, result = fos[job.kind][job.plugin](job.params), math.huge, {}
for _ = 1, job.tries do
  local started = os.clock()
  result = (job.kind == "selector" and native.select or native.fit)(spec, training, 1)
  least = math.min(least, os.clock() - started)
end
local model = job.kind == "learner" and result[1] --[[@as foschia.Model]]
print(native.json_encode { seconds = least, result = model and model:save(classes) or result })
