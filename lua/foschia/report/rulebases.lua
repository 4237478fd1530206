-- The rule bases that a report shows, as their model files hold them.
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"

local rulebases = {}

---@class foschia.ShownRules
---@field subject foschia.Subject
---@field origin string which fit it is, as a phrase
---@field classes string[]
---@field is_transformed boolean whether its features are no longer as they were measured
---@field learner table the model file's last stage

---@param run foschia.RunFolder
---@param fit table
---@return string
local function origin_of(run, fit)
  if run.record.verb == "evaluate" then
    return "as it was saved"
  elseif fit.fold == "all" then
    return "as fitted on all rows"
  end
  local is_personal = fit.fold ~= "1" and run:names():has(fit.fold)
  return ("as chosen in fold %s, trial %d"):format(is_personal and "1" or fit.fold, fit.trial)
end

---Each model's fit on all rows if there is one, else its first: never one picked by a test score.
---@param run foschia.RunFolder
---@return foschia.ShownRules[]
function rulebases.shown(run)
  local shown = {}
  for _, subject in ipairs(run:detailed()) do
    local fit = query.where(subject.fits, "fold", "all")[1]
      or subject.fits[1]
    local state = run:state(fit)
    if state.variables and state.rules then
      local saved = run:model_file(fit) --[[@as table]]
      shown[#shown + 1] = { subject = subject, classes = saved.classes,
        learner = saved.stages[#saved.stages],
        is_transformed = #query.where(saved.stages, "kind", "transformer") > 0,
        origin = origin_of(run, fit) }
    end
  end
  return shown
end

---A section with a table of each rule base.
---@param run foschia.RunFolder
---@param page foschia.Page
---@param note string on how to read them
---@param header string[]
---@param rows_of fun(state: table): table[]
function rulebases.list(run, page, note, header, rows_of)
  for position, shown in ipairs(rulebases.shown(run)) do
    local title = shown.subject.title
    local listed = { name = "rules " .. title, header = header, rows = rows_of(shown.learner.state),
      caption = ("The rules of %s, %s."):format(title, shown.origin) }
    if position == 1 then
      page:section "Rules"
      page:say("%s No rule base here was picked for its test score.", note)
    end
    if position == 1 or not run.datasets[2] then
      page:table(listed)
    else
      page:folded(title, page:captioned(listed))
    end
  end
end

---@param condition string[] a feature and a term
---@return string
function rulebases.condition(condition)
  return ("%s is %s"):format(condition[1], condition[2])
end

---@param conditions string[][] none for a default
---@return string
function rulebases.antecedent(conditions)
  return conditions[1] and table.concat(lists.map(conditions, rulebases.condition), " and ")
    or "otherwise"
end

return rulebases
