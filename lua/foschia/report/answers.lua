-- What plugins told a report: their sentences, their features' units and their terms' curves. A run
-- folder keeps those in plugins.json, so its report is the same where a plugin is missing or newer.
local native = require "foschia.native"

local answers = { FILE = "plugins.json" }

local VERSION = 1

---@param run foschia.RunFolder
---@return table<string, any> answers by the hash of their question
local function known(run)
  return run:once("answers", function()
    local text = run:text(answers.FILE)
    local kept = text and native.json_decode(text)
    return type(kept) == "table" and kept.format_version == VERSION and kept.answers or {}
  end)
end

---@generic T
---@param run foschia.RunFolder
---@param question table plain data that holds all on which the answer depends
---@param ask fun(): T? gives nothing if a plugin is missing
---@return T? answer
function answers.to(run, question, ask)
  local key, all = native.hash(native.json_encode(question)), known(run)
  if all[key] == nil then
    all[key] = ask()
  end
  return all[key]
end

---@param run foschia.RunFolder
---@return string? content of the file, if there is anything to keep
function answers.text(run)
  return next(known(run)) and native.json_encode { format = "foschia-plugin-answers",
    format_version = VERSION, answers = known(run) }
end

return answers
