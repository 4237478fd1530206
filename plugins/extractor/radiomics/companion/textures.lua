-- The features of texture in plain words, in rows as in intensities.lua.
local lists = require "foschia.base.lists"

local LEVELS, SQUARED, NONE, UP_TO_ONE = "grey levels", "grey levels²", "none", "none, from 0 to 1"
local BINS = " Grey levels number the bins of intensity from 1, so bin_width changes the value."
local SMOOTH = "a smooth texture, in which neighbours are alike"

local PAIRS = {
  { "Contrast", "contrast", "How much neighbouring pixels differ, with large steps counting more.",
    "Σ p(i,j) (i − j)²", SQUARED,
      "sharp changes from pixel to pixel, as in fine texture or noise" },
  { "DifferenceAverage", "diff_avg dissimilarity", "The mean step between neighbouring pixels.",
    "Σ p(i,j) |i − j|", LEVELS, "neighbours differ much" },
  { "DifferenceVariance", "diff_var", "How much the steps between neighbours vary in size.",
    "variance of |i − j|", SQUARED, "both smooth parts and sharp edges" },
  { "DifferenceEntropy", "diff_entr", "How many sizes of step there are between neighbours.",
    "entropy of |i − j|", "bits", "steps of many sizes: a disordered texture" },
  { "Id", "inv_diff", "Inverse difference: how alike neighbours are.", "Σ p(i,j) / (1 + |i − j|)",
    UP_TO_ONE, SMOOTH },
  { "Idm", "inv_diff_mom", "Inverse difference moment: how alike neighbours are.",
    "Σ p(i,j) / (1 + (i − j)²)", UP_TO_ONE, SMOOTH },
  { "Idn", "inv_diff_norm", "Inverse difference, normalised: how alike neighbours are, for the \z
    region's highest grey level G.", "Σ p(i,j) / (1 + |i − j| / G)", UP_TO_ONE, SMOOTH },
  { "Idmn", "inv_diff_mom_norm", "Inverse difference moment, normalised: how alike neighbours \z
    are, for the region's highest grey level G.", "Σ p(i,j) / (1 + (i − j)² / G²)", UP_TO_ONE,
    SMOOTH },
  { "InverseVariance", "inv_var", "How often neighbours differ by only a little. Equal neighbours \z
    do not count.", "Σ p(i,j) / (i − j)², where i ≠ j", UP_TO_ONE, "many steps of one grey level" },
  { "Correlation", "corr", "How well a pixel's grey level predicts its neighbour's, along a line.",
    "covariance of i and j / variance of i", "none, from −1 to 1",
    "large, smooth structures; near 0, it is like noise" },
  { "MCC", nil, "The maximal correlation coefficient: the strongest correlation between \z
    neighbours that any renumbering of the grey levels gives.", nil, UP_TO_ONE,
    "a pixel's level tells much of its neighbour's" },
  { "Imc1", "info_corr1", "The first informational measure of correlation: the share of a pixel's \z
    entropy that its neighbour tells, with a minus sign.", "(H(i,j) − 2 H(i)) / H(i)",
    "none, from −1 to 0", "neighbours tell little of each other: it is near 0" },
  { "Imc2", "info_corr2", "The second informational measure of correlation: how much a pixel \z
    tells of its neighbour.", "√(1 − exp(−2 (2 H(i) − H(i,j))))", UP_TO_ONE,
    "a pixel's level tells much of its neighbour's" },
  { "Autocorrelation", "auto_corr", "The mean product of two neighbours' grey levels.",
    "Σ p(i,j) i j", SQUARED, "neighbours that are both well above the darkest level" },
  { "JointAverage", "joint_avg", "The mean grey level of the pixels that have a neighbour.",
    "Σ p(i,j) i", LEVELS, "most of the region is well above its darkest level" },
  { "SumAverage", "sum_avg", "The mean sum of two neighbours' grey levels, which is twice the \z
    joint average.", "Σ p(i,j) (i + j)", LEVELS,
    "most of the region is well above its darkest level" },
  { "SumSquares", "joint_var", "The variance of the grey levels of the pixels that have a \z
    neighbour.", "variance of i", SQUARED, "uneven brightness" },
  { "SumEntropy", "sum_entr", "How many different brightnesses pairs of neighbours have.",
    "entropy of i + j", "bits", "a varied region" },
  { "JointEntropy", "joint_entr", "How many different pairs of grey levels neighbours have.",
    "−Σ p(i,j) log₂ p(i,j)", "bits", "a disordered texture" },
  { "JointEnergy", "energy", "The chance that two pairs of neighbours have the same levels.",
    "Σ p(i,j)²", UP_TO_ONE, "a few pairs prevail: an even or a regular texture" },
  { "MaximumProbability", "joint_max", "The share of the commonest pair of grey levels.",
    "max p(i,j)", UP_TO_ONE, "one pair prevails, as in a large even patch" },
  { "ClusterTendency", "clust_tend sum_var", "How much pairs of neighbours vary in brightness.",
    "Σ p(i,j) (i + j − mean)²", SQUARED, "both dark and bright patches" },
  { "ClusterShade", "clust_shade", "How lopsided the brightness of pairs of neighbours is.",
    "Σ p(i,j) (i + j − mean)³", "grey levels³",
    "a few bright patches in a darker region; below 0, the reverse" },
  { "ClusterProminence", "clust_prom", "How far the most extreme pairs of neighbours stand out.",
    "Σ p(i,j) (i + j − mean)⁴", "grey levels⁴", "patches that are far darker or brighter" },
}

local NEIGHBOURHOODS = {
  { "Coarseness", "coarseness", "How little each pixel differs from its neighbours' mean. It also \z
    falls as the region grows.", "1 / Σ p(i) s(i)", "1/grey levels",
    "a smooth, coarse texture, or a small region" },
  { "Contrast", "contrast", "The spread of the grey levels, times how much each pixel differs \z
    from its neighbours.", "Σ p(i) p(j) (i − j)² / (G (G − 1)) × Σ s(i) / N", "grey levels³",
    "a wide range of levels that also change quickly" },
  { "Busyness", "busyness", "How quickly the grey level changes, for the range that it spans.",
    "Σ p(i) s(i) / Σ |i p(i) − j p(j)|", NONE, "quick changes from pixel to pixel" },
  { "Complexity", "complexity", "How many different, abrupt changes of grey level there are.",
    "Σ |i − j| (p(i) s(i) + p(j) s(j)) / (p(i) + p(j)) / N", SQUARED,
    "many levels that change quickly" },
  { "Strength", "strength", "How clearly the elements of the texture stand out.",
    "Σ (p(i) + p(j)) (i − j)² / Σ s(i)", LEVELS, "slow changes over a wide range of levels" },
}

---The measures of a matrix that counts groups of pixels by their grey level i and their size j.
---@param of { groups: string, small: string, large: string, size: string, fine: string,
---  coarse: string, percentage: string? } in the family's words
---@param names string[] "Name tag" for each measure in turn, where - stands for none
---@return table[] rows
local function by_size(of, names)
  ---@param which string
  ---@param formula string
  ---@param high string?
  ---@return table
  local function emphasis(which, formula, high)
    return { ("The weight of %s %s."):format(which, of.groups), "Σ p(i,j) " .. formula, NONE,
      high or ("many %s %s"):format(which, of.groups) }
  end
  local measures = {
    emphasis(of.small, "/ j²", of.fine), emphasis(of.large, "j²", of.coarse),
    emphasis("dark", "/ i²", "much of the region is near its darkest level"),
    emphasis("bright", "i²", "much of the region is far above its darkest level"),
    emphasis(of.small .. ", dark", "/ (i² j²)"), emphasis(of.small .. ", bright", "i² / j²"),
    emphasis(of.large .. ", dark", "j² / i²"), emphasis(of.large .. ", bright", "i² j²"),
    { ("How far the %s crowd into a few grey levels. It grows with their \z
      number."):format(of.groups),
      "n Σ p(i)²", "a count", "a large region, or, despite the name, one of few grey levels" },
    { ("The chance that two %s have the same grey level."):format(of.groups), "Σ p(i)²", UP_TO_ONE,
      "few grey levels: despite the name, an even region" },
    { ("How much the %s vary in grey level."):format(of.groups), "variance of i", SQUARED,
      "uneven brightness" },
    { ("How far the %s crowd into one %s. It grows with their number."):format(of.groups, of.size),
      "n Σ p(j)²", "a count", ("a large region, or %s that are alike in %s"):format(of.groups,
        of.size) },
    { ("The chance that two %s have the same %s."):format(of.groups, of.size), "Σ p(j)²", UP_TO_ONE,
      ("despite the name, %s that are alike in %s"):format(of.groups, of.size) },
    { ("How much the %s vary in %s."):format(of.groups, of.size), "variance of j", NONE,
      ("both %s and %s %s"):format(of.small, of.large, of.groups) },
    { ("How varied the %s are in grey level and %s."):format(of.groups, of.size),
      "−Σ p(i,j) log₂ p(i,j)", "bits", "a varied texture" },
    { ("The number of %s for the region's size."):format(of.groups), "n / pixels", UP_TO_ONE,
      of.percentage or of.fine },
    { ("The chance that two %s have the same grey level and %s."):format(of.groups, of.size),
      "Σ p(i,j)²", UP_TO_ONE, "an even texture" },
  }
  return lists.map(names, function(pair, position)
    local name, tag = pair:match "^(%S+) (%S+)$"
    return { name ~= "-" and name or nil, tag ~= "-" and tag or nil,
      table.unpack(measures[position]) }
  end)
end

local FINE, COARSE = "a fine, grainy texture", "a coarse texture, with large even patches"
local ZONE = "A zone is a patch of touching pixels of one grey level."

return {
  { name = "glcm", tag = "cm", rows = PAIRS, about = "In the grey-level co-occurrence matrix \z
      (GLCM), p(i,j) is the share of pairs of neighbouring pixels that have the grey levels i and \z
      j. H is an entropy. By default the value is a mean over the directions." .. BINS },
  { name = "ngtdm", tag = "ngt", rows = NEIGHBOURHOODS, about = "In the neighbourhood grey-tone \z
      difference matrix (NGTDM), a share p(i) of the N pixels has the grey level i, and s(i) adds \z
      up how far those are from their neighbours' mean. G levels are present." .. BINS },
  { name = "glrlm", tag = "rlm", about = "A run is a straight line of pixels of one grey level. \z
      In the run length matrix (GLRLM), a share p(i,j) of the n runs has the level i and the \z
      length j. By default the value is a mean over the directions." .. BINS,
    rows = by_size({ groups = "runs", small = "short", large = "long", size = "length", fine = FINE,
      coarse = COARSE }, { "ShortRunEmphasis sre", "LongRunEmphasis lre",
      "LowGrayLevelRunEmphasis lgre", "HighGrayLevelRunEmphasis hgre",
      "ShortRunLowGrayLevelEmphasis srlge", "ShortRunHighGrayLevelEmphasis srhge",
      "LongRunLowGrayLevelEmphasis lrlge", "LongRunHighGrayLevelEmphasis lrhge",
      "GrayLevelNonUniformity glnu", "GrayLevelNonUniformityNormalized glnu_norm",
      "GrayLevelVariance gl_var", "RunLengthNonUniformity rlnu",
      "RunLengthNonUniformityNormalized rlnu_norm", "RunVariance rl_var", "RunEntropy rl_entr",
      "RunPercentage r_perc" }) },
  { name = "glszm", tag = "szm", about = ZONE .. " In the size zone matrix (GLSZM), a share \z
      p(i,j) of the n zones has the level i and j pixels." .. BINS,
    rows = by_size({ groups = "zones", small = "small", large = "large", size = "size", fine = FINE,
      coarse = COARSE }, { "SmallAreaEmphasis sze", "LargeAreaEmphasis lze",
      "LowGrayLevelZoneEmphasis lgze", "HighGrayLevelZoneEmphasis hgze",
      "SmallAreaLowGrayLevelEmphasis szlge", "SmallAreaHighGrayLevelEmphasis szhge",
      "LargeAreaLowGrayLevelEmphasis lzlge", "LargeAreaHighGrayLevelEmphasis lzhge",
      "GrayLevelNonUniformity glnu", "GrayLevelNonUniformityNormalized glnu_norm",
      "GrayLevelVariance gl_var", "SizeZoneNonUniformity zsnu",
      "SizeZoneNonUniformityNormalized zsnu_norm", "ZoneVariance zs_var", "ZoneEntropy zs_entr",
      "ZonePercentage z_perc" }) },
  { tag = "dzm", about = ZONE .. " In the distance zone matrix (GLDZM), a share p(i,j) of the n \z
      zones has the level i and the depth j, which is 1 at the region's edge." .. BINS,
    rows = by_size({ groups = "zones", small = "shallow", large = "deep", size = "depth",
      fine = "most zones touch the edge", coarse =
        "many zones lie far inside, as in a large region",
      percentage = FINE }, { "- sde", "- lde", "- lgze", "- hgze", "- sdlge", "- sdhge", "- ldlge",
      "- ldhge", "- glnu", "- glnu_norm", "- gl_var", "- zdnu", "- zdnu_norm", "- zd_var",
      "- zd_entr", "- z_perc" }) },
  { name = "gldm", tag = "ngl", about = "A pixel's dependence is 1 plus the number of its \z
      neighbours that have its grey level. In the dependence matrix (GLDM), a share p(i,j) of the \z
      n pixels has the level i and the dependence j." .. BINS,
    rows = by_size({ groups = "pixels", small = "isolated", large = "well-matched",
      size = "dependence", fine = FINE, coarse = COARSE,
      percentage = "nothing: every pixel counts, so it is always 1" }, {
      "SmallDependenceEmphasis lde", "LargeDependenceEmphasis hde", "LowGrayLevelEmphasis lgce",
      "HighGrayLevelEmphasis hgce", "SmallDependenceLowGrayLevelEmphasis ldlge",
      "SmallDependenceHighGrayLevelEmphasis ldhge", "LargeDependenceLowGrayLevelEmphasis hdlge",
      "LargeDependenceHighGrayLevelEmphasis hdhge", "GrayLevelNonUniformity glnu", "- glnu_norm",
      "GrayLevelVariance gl_var", "DependenceNonUniformity dcnu",
      "DependenceNonUniformityNormalized dcnu_norm", "DependenceVariance dc_var",
      "DependenceEntropy dc_entr", "- dc_perc", "- dc_energy" }) },
}
