-- Features of one case. `case.values` lists the intensities inside the mask; `case.pixel(x, y)` and
-- `case.inside(x, y)` reach the whole image. Leave a feature out where it is undefined.
return {
  -- Its words in a report. Cite a paper as {@Author A. Title. Journal 2020;1:2.}
  methods = "the mean and the deviation of the lesion's intensities",
  features = { "PLUGIN_NAME_mean", "PLUGIN_NAME_deviation" },
  -- What `foschia explain` calls each feature, and where it is measured. For a zone other than
  -- "{region}", call `case.mark(FEATURE, x, y)` on its pixels in `extract`.
  captions = {
    PLUGIN_NAME_mean = { label = "mean brightness of {region}", zone = "{region}" },
    PLUGIN_NAME_deviation = { label = "unevenness of {region}", zone = "{region}" },
  },
  extract = function(case)
    local sum, squares = 0, 0
    for _, value in ipairs(case.values) do
      sum = sum + value
    end
    local mean = sum / #case.values
    for _, value in ipairs(case.values) do
      squares = squares + (value - mean) ^ 2
    end
    return { PLUGIN_NAME_mean = mean, PLUGIN_NAME_deviation = math.sqrt(squares / #case.values) }
  end,
}
