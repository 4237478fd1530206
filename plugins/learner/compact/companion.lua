---@type foschia.Companion
return {
  methods = function(params, facts)
    return "at most {rules} fuzzy rules, with at most {conditions} conditions in all"
      .. (facts.classes > params.rules
        and " (both raised in proportion where there were more classes than rules)" or "")
      .. ", were searched together with their terms, with {sets} and {inference}. The search, "
      .. "{search}, minimised a squared hinge loss plus a price for each condition, and the rule "
      .. "base with the least of that was chosen. For the search alone, fewer than {sample} rows "
      .. "were filled up with synthetic hybrids of two rows of one class, and more were sampled "
      .. "down{units=patients?; a row counted as one over the square root of its patient's rows}"
  end,
}
