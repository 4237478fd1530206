-- Rules for survival, in words.
local hazards = require "foschia.explain.hazards"
local lists = require "foschia.base.lists"
local rulebases = require "foschia.report.rulebases"
local tables = require "foschia.report.tables"

local NOTE = "Each rule multiplies the hazard by its ratio, raised to the power of its firing. \z
  The ratios are drawn towards 1, and the features were chosen on the same rows, so they describe \z
  the model and are no estimates of a cause."

---@param state table
---@return table[]
local function rows_of(state)
  return lists.map(state.rules, function(rule, number)
    return { "R" .. number, rule["if"] and rulebases.antecedent(rule["if"]) or "always",
      tables.number(hazards.ratio(rule), "%.3g"), tables.percent(rule.share) }
  end)
end

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  rulebases.list(run, page, NOTE, { "Rule", "If", "Hazard ratio", "Mean firing" }, rows_of)
end
