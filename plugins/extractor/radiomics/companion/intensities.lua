-- The features of intensity in plain words. A row gives PyRadiomics' name and the IBSI's tag,
-- either of which may be absent, and then what is measured, its formula, its unit and what high
-- means.
local lists = require "foschia.base.lists"

local SAME, SQUARED, LEVELS, NONE = "intensity", "intensity²", "grey levels", "none"

local STATISTICS = {
  { "Mean", "mean", "The mean intensity.", "Σ x / N", SAME, "a bright region" },
  { "Median", "median", "The intensity that half of the pixels lie below.", nil, SAME,
    "a bright region, whatever its few extreme pixels" },
  { "Minimum", "min", "The intensity of the darkest pixel.", nil, SAME,
    "no dark part at all; one pixel decides it, so it is sensitive to the outline" },
  { "Maximum", "max", "The intensity of the brightest pixel.", nil, SAME,
    "at least one very bright pixel; it is sensitive to noise" },
  { "10Percentile", "p10", "The intensity that a tenth of the pixels lie below.", nil, SAME,
    "even the darker parts are bright" },
  { "90Percentile", "p90", "The intensity that a tenth of the pixels lie above.", nil, SAME,
    "the brighter parts are very bright" },
  { "Range", "range", "The span from the darkest pixel to the brightest.", "max x − min x", SAME,
    "both very dark and very bright pixels" },
  { "InterquartileRange", "iqr", "The span of the middle half of the intensities.", "P75 − P25",
    SAME, "uneven brightness" },
  { "Variance", "var", "How widely the intensities spread.", "Σ (x − mean)² / N", SQUARED,
    "uneven brightness" },
  { "StandardDeviation", nil, "How widely the intensities spread.", "√(Σ (x − mean)² / N)", SAME,
    "uneven brightness" },
  { "MeanAbsoluteDeviation", "mad", "The mean distance of an intensity from the mean.",
    "Σ |x − mean| / N", SAME, "uneven brightness" },
  { "RobustMeanAbsoluteDeviation", "rmad", "The mean distance of an intensity from the mean, \z
    among those from the 10th percentile to the 90th alone.", nil, SAME,
    "uneven brightness, apart from extreme pixels" },
  { nil, "medad", "The mean distance of an intensity from the median.", "Σ |x − median| / N", SAME,
    "uneven brightness" },
  { nil, "cov", "The coefficient of variation: the spread for the brightness.",
    "standard deviation / mean", NONE, "uneven brightness, if the mean is well above 0" },
  { nil, "qcod", "The quartile coefficient of dispersion.", "(P75 − P25) / (P75 + P25)", NONE,
    "uneven brightness, if the intensities are positive" },
  { "Skewness", "skew", "How lopsided the histogram is. It is 0 for a symmetric one.",
    "mean of (x − mean)³ / variance^1.5", NONE,
    "a tail of bright pixels; below 0, a tail of dark ones" },
  { "Kurtosis", nil, "How heavy the histogram's tails are. It is 3 for a normal distribution.",
    "mean of (x − mean)⁴ / variance²", NONE, "a few pixels that are far from the rest" },
  { nil, "kurt", "How heavy the histogram's tails are. It is 0 for a normal distribution.",
    "mean of (x − mean)⁴ / variance² − 3", NONE, "a few pixels that are far from the rest" },
}

local SHIFT = " The parameter shift is 0 under the IBSI's convention."
local OF_VALUES = {
  { "Energy", "energy", "The sum of the squared intensities, which grows with the region's size."
    .. SHIFT, "Σ (x + shift)²", SQUARED, "a large or a bright region" },
  { "TotalEnergy", nil, "The energy, scaled by the size of a pixel.",
    "pixel's volume × Σ (x + shift)²", "intensity² × mm³, or mm² in 2D",
    "a large or a bright region" },
  { "RootMeanSquared", "rms", "The usual size of an intensity." .. SHIFT, "√(Σ (x + shift)² / N)",
    SAME, "a bright region" },
}

local OF_LEVELS = {
  { "Entropy", "entropy", "How many grey levels are in real use.", "−Σ p(i) log₂ p(i)", "bits",
    "many grey levels, in like shares: a varied region" },
  { "Uniformity", "uniformity", "The chance that two pixels have the same grey level.", "Σ p(i)²",
    "none, from 0 to 1", "few grey levels: an even region" },
  { nil, "mode", "The commonest grey level; of several, the one nearest the mean.", nil, LEVELS,
    "the commonest tissue is bright" },
  { nil, "max_grad", "The histogram's steepest rise from level to level.", nil, "pixels a level",
    "a sharp peak, or a large region" },
  { nil, "max_grad_g", "The grey level at which the histogram rises most steeply.", nil, LEVELS,
    "the main peak starts among the bright levels" },
  { nil, "min_grad", "The histogram's steepest fall from level to level, as a negative slope.", nil,
    "pixels a level", "no sharp fall: it is near 0" },
  { nil, "min_grad_g", "The grey level at which the histogram falls most steeply.", nil, LEVELS,
    "the main peak ends among the bright levels" },
}

local IN_LEVELS = { [SAME] = LEVELS, [SQUARED] = "grey levels²" }

---The IBSI takes the statistics again, of the grey levels.
local BINNED = lists.map(STATISTICS, function(row)
  return { nil, row[2], row[3], row[4], IN_LEVELS[row[5]] or row[5], row[6] }
end)

---@param rows table[]
---@return table[] rows under PyRadiomics' names alone
local function untagged(rows)
  return lists.map(rows, function(row) return { row[1], nil, table.unpack(row, 3, 6) } end)
end

local SHARE = "a share of the region, from 0 to 1"

return {
  { name = "firstorder", tag = "stat",
    rows = lists.join(STATISTICS, OF_VALUES, untagged(OF_LEVELS)),
    about = "First-order features describe the region's N intensities x, wherever they lie; p(i) \z
      is the share at grey level i. By default the image is first z-scored and multiplied by 100, \z
      so an intensity of 100 is one standard deviation above the image's mean." },
  { tag = "ih", rows = lists.join(BINNED, OF_LEVELS),
    about = "The IBSI's histogram features. Each intensity x is first replaced by the number of \z
      its bin, its grey level; p(i) is the share of the N pixels at level i." },
  { tag = "loc", about = "The IBSI's local intensity features. The ball may reach outside the \z
      region; in 2D it is a disc.", rows = {
    { nil, "peak_loc", "The mean intensity of a ball of 1 cm³ around the brightest voxel.", nil,
      SAME, "the brightest voxel lies in a bright patch" },
    { nil, "peak_glob", "The mean intensity of the brightest ball of 1 cm³ whose centre is in the \z
      region.", nil, SAME, "a bright patch somewhere" },
  } },
  { tag = "ivh", about = "The IBSI's intensity-volume histogram gives the share of the region \z
      that reaches each intensity. Intensities that are not whole numbers are first put in 1,000 \z
      bins, unless ivh_bin_width or ivh_bin_count says otherwise.", rows = {
    { nil, "v10", "The share of the region that is at least 10% of the way up the range of \z
      intensities.", nil, SHARE, "few pixels at the darkest end" },
    { nil, "v90", "The share of the region that is at least 90% of the way up the range of \z
      intensities.", nil, SHARE, "many pixels at the brightest end" },
    { nil, "i10", "The least intensity that at most 10% of the region reaches.", nil,
      "intensity, or its bin", "the brighter parts are very bright" },
    { nil, "i90", "The least intensity that at most 90% of the region reaches.", nil,
      "intensity, or its bin", "even the darker parts are bright" },
    { nil, "diff_v10_v90", "The share of the region in the middle 80% of the range.", "v10 − v90",
      SHARE, "few pixels at either end" },
    { nil, "diff_i10_i90", "The span of the middle 80% of the intensities.", "i10 − i90",
      "intensity, or its bins", "uneven brightness" },
  } },
}
