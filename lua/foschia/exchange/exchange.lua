-- Rule bases to and from the files of other fuzzy tools. Each format only reads and writes a
-- foschia.System; what that means to Foschia is worked out once, for all of them.
local exporting = require "foschia.exchange.exporting"
local importing = require "foschia.exchange.importing"
local lists = require "foschia.base.lists"
local names = require "foschia.exchange.names"

local exchange = {}

local HEADING = "A fuzzy rule base from Foschia. For research, not for diagnosis."
-- No format has probabilities, so only Foschia reads this comment.
local SHARPNESS = "foschia: the scores are the softmax of the votes times "

---@param name string one of `formats.names`
---@return foschia.Format
local function format_of(name)
  return (require("foschia.exchange." .. name))
end

---@param text string
---@param format string
---@return foschia.Imported
function exchange.read(text, format)
  text = text:gsub("^\u{FEFF}", ""):gsub("\r\n?", "\n")
  local read = format_of(format).read(text)
  read.sharpness = tonumber(text:match(SHARPNESS .. "([%d.e+-]+)"))
  return importing.model(read, names.decoder(text))
end

---@param rule_base foschia.Exported
---@param name string of a format
---@return string text
---@return string[] notes on where another program may answer otherwise
function exchange.write(rule_base, name)
  local format = format_of(name)
  local described, notes = exporting.system(rule_base, format)
  local heading = { HEADING,
    described.sharpness and ("%s%.9g"):format(SHARPNESS, described.sharpness) }
  local comments = lists.map(lists.join(heading, names.encode(described, format.has_one_scope)),
    function(line) return format.comment:format(line) end)
  return table.concat(format.write(described, comments, notes), "\n") .. "\n", notes
end

return exchange
