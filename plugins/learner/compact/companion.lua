---@type foschia.Companion
return {
  methods = function(params, facts)
    if not params.signature then
      return nil -- the run is of an earlier release, which had another loss
    end
    local rules = params.rules > 0 and params.rules or 12 + 2 * facts.classes
    local conditions = params.conditions > 0 and "{conditions}" or 24 + 2 * facts.classes
    local votes_add_up =
      params.inference.plugin == "weighted_vote" and params.inference.params.weights == "tuned"
    return ("at most %s fuzzy rules, with at most %s conditions in all"):format(
        params.rules > 0 and "{rules}" or rules, conditions)
      .. (facts.classes > rules and " (raised where there were more classes than rules)" or "")
      .. ", were searched together with their terms, with {sets} and {inference}. The search, "
      .. "{search}, minimised the log loss of a softmax of the votes plus a price for each "
      .. "condition{sample<rows?, on at most {sample} of the rows|{-sample}}"
      .. "{repeated=false?|. {units=groups of look-alike images?Look-alike images may be of one "
      .. "patient, so a group of n|Cases of one patient are alike, so a patient with n cases} gave "
      .. "each the weight 1/√n}"
      .. (facts.classes == 2 and params.signature > 0 and votes_add_up
        and ". As a rival, at most {signature} rules of one condition were also "
        .. "fitted by forward stagewise regression and calibrated on inner folds, and were kept if "
        .. "they promised less loss on new cases" or "")
  end,
}
