-- Refuses features that give the class away, before anything is fitted on them.
local aliases = require "foschia.outcome.classes.aliases"
local dataset = require "foschia.data.dataset"
local gaps = require "foschia.outcome.classes.gaps"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local restatements = require "foschia.outcome.classes.restatements"

local leaks = {}

---@class foschia.LeakSubject: foschia.Sample
---@field cases foschia.Cases
---@field data foschia.Dataset
---@field framing foschia.Table? the features of the framing control
---@field is_of_events boolean? the classes stand for the events of survival

---@class foschia.LeakTable
---@field features foschia.Table
---@field needs string[] those that a fit may read
---@field stages foschia.Spec[] that extracted them

---One table of a study, counted against the classes.
---@class foschia.Tallied
---@field subject foschia.LeakSubject
---@field features foschia.Table those that a fit may read, and that the user has not vouched for
---@field names string[]
---@field tallies foschia.ColumnTally[]
---@field gaps_of_row integer[]
---@field weight number patients over rows

---@param subject foschia.LeakSubject
---@param tables foschia.LeakTable[]
function leaks.refuse(subject, tables)
  local is_kept, last, truth = dataset.kept_columns(subject.data, subject.cases), {}, subject.truth
  local weight = #lists.distinct(subject.group) / #subject.group
  for _, one in ipairs(tables) do
    local whole, names = one.features, lists.filter(one.needs, function(name)
      return not is_kept[name:lower()]
    end)
    local listed = table.concat(names, "\n")
    if names[1] and last[whole] ~= listed then
      local part <close> = #names < #whole:names() and whole:take(nil, names) or nil
      local features = part or whole
      local tallies, gaps_of_row = native.tally_columns(features, truth.label, #truth.classes)
      ---@type foschia.Tallied
      local tallied = { subject = subject, features = features, names = features:names(),
        tallies = tallies, gaps_of_row = gaps_of_row, weight = weight }
      aliases.refuse(subject, features)
      restatements.refuse(tallied)
      if subject.data.gaps ~= "keep" then
        gaps.refuse(tallied, one.stages)
        gaps.refuse_stripping(subject, one.stages, weight)
      end
      last[whole] = listed
    end
  end
end

return leaks
