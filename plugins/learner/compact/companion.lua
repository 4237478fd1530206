---@type foschia.Companion
return {
  methods = function(params, facts)
    if not params.signature then
      return nil -- the run is of an earlier release, which had another loss
    end
    local rules = params.rules > 0 and params.rules or 12 + 2 * facts.classes
    local conditions = params.conditions > 0 and "{conditions}" or 24 + 2 * facts.classes
    return ("at most %s fuzzy rules, with at most %s conditions in all"):format(
        params.rules > 0 and "{rules}" or rules, conditions)
      .. (facts.classes > rules and " (raised where there were more classes than rules)" or "")
      .. ", were searched together with their terms, with {sets} and {inference}. The search, "
      .. "{search}, minimised the log loss of a softmax of the votes plus a price for each "
      .. "condition, on at most {sample} rows"
      .. "{units=patients?; a row counted as one over the square root of its patient's rows}"
      .. (facts.classes == 2 and params.signature > 0
        and ". Where votes added up, at most {signature} rules of one condition were also "
        .. "fitted by forward stagewise regression and calibrated on inner folds, and were kept if "
        .. "they promised less loss on new cases" or "")
  end,
}
