-- The rule bases that a report shows, as their model files hold them.
local lists = require "foschia.base.lists"

local rulebases = {}

---@class foschia.ShownRules
---@field subject foschia.Subject
---@field origin string which fit it is, as a phrase
---@field classes string[]
---@field is_transformed boolean whether its features are no longer as they were measured
---@field learner table the model file's last stage

---Each model's fit on all rows if there is one, else its first: never one picked by a test score.
---@param run foschia.RunFolder
---@return foschia.ShownRules[]
function rulebases.shown(run)
  local shown = {}
  for _, subject in ipairs(run:detailed()) do
    local fit = lists.filter(subject.fits, function(one) return one.fold == "all" end)[1]
      or subject.fits[1]
    local state = run:state(fit)
    if state.variables and state.rules then
      local saved = run:model_file(fit) --[[@as table]]
      shown[#shown + 1] = { subject = subject, classes = saved.classes,
        learner = saved.stages[#saved.stages],
        is_transformed = #lists.filter(saved.stages, function(stage)
          return stage.kind == "transformer"
        end) > 0,
        origin = run.record.verb == "evaluate" and "as it was saved"
          or fit.fold == "all" and "as fitted on all rows"
          or ("as chosen in fold %s, trial %d"):format(
            fit.fold ~= "1" and run:names():has(fit.fold) and "1" or fit.fold, fit.trial) }
    end
  end
  return shown
end

---@param condition string[] a feature and a term
---@return string
function rulebases.condition(condition)
  return ("%s is %s"):format(condition[1], condition[2])
end

return rulebases
