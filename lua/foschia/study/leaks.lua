-- Refuses features that give the class away, before anything is fitted on them.
local aliases = require "foschia.study.aliases"
local dataset = require "foschia.data.dataset"
local gaps = require "foschia.study.gaps"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local restatements = require "foschia.study.restatements"

local leaks = {}

---One table of a study, counted against the classes.
---@class foschia.Tallied
---@field prepared foschia.Prepared
---@field features foschia.Table those that a fit may read, and that the user has not vouched for
---@field names string[]
---@field tallies foschia.ColumnTally[]
---@field gaps_of_row integer[]
---@field weight number patients over rows

---@param prepared foschia.Prepared
---@param data foschia.Dataset
---@return table<string, integer> names in lower case
local function kept_columns(prepared, data)
  local kept = lists.join(data.keep_columns)
  for _, sheet in ipairs(dataset.sheets(prepared.cases)) do -- a fusion's sources have their own
    for column, name in ipairs(sheet.names) do
      kept[#kept + 1] = sheet.kept[column] and name or nil
    end
  end
  return lists.positions(lists.map(kept, string.lower))
end

---@param prepared foschia.Prepared with its groups, its tables and their needs
---@param data foschia.Dataset
---@param candidates foschia.Candidate[] of each table
function leaks.refuse(prepared, data, candidates)
  local is_kept, last = kept_columns(prepared, data), {}
  local weight = #lists.distinct(prepared.group) / #prepared.label
  for position, whole in ipairs(prepared.tables) do
    local names = lists.filter(prepared.needs[position], function(name)
      return not is_kept[name:lower()]
    end)
    local listed = table.concat(names, "\n")
    if names[1] and last[whole] ~= listed then
      local part <close> = #names < #whole:names() and whole:take(nil, names) or nil
      local features = part or whole
      local tallies, gaps_of_row = native.tally_columns(features, prepared.label, #prepared.classes)
      ---@type foschia.Tallied
      local tallied = { prepared = prepared, features = features, names = features:names(),
        tallies = tallies, gaps_of_row = gaps_of_row, weight = weight }
      aliases.refuse(prepared, features)
      restatements.refuse(tallied)
      if data.gaps ~= "keep" then
        gaps.refuse(tallied, candidates[position].stages.extractors)
      end
      last[whole] = listed
    end
  end
end

return leaks
