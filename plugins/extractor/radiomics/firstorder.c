/* First-order statistics of the N intensities x in the region.
 *
 * Moments divide by N, and Kurtosis is 3 for a normal distribution. The percentile q interpolates
 * linearly at rank q (N - 1), so the 10th of {1, 2, 3, 4} is 1.3. Energy is sum (x + shift)^2. The
 * robust deviation keeps P10 <= x <= P90, about the mean of those. Only Entropy and Uniformity use
 * grey levels.
 *
 * The IBSI takes the same statistics twice: of the intensities, with no shift, and of the grey
 * levels. Its kurtosis is 0 for a normal distribution. The histogram's gradient is half the
 * difference between a level's two neighbours, and one-sided at each end. */
#include "statistics.h"
#include "strip.h"

enum {
    P10,
    P90,
    ENERGY,
    ENTROPY,
    INTERQUARTILE_RANGE,
    KURTOSIS,
    MAXIMUM,
    DEVIATION,
    MEAN,
    MEDIAN,
    MINIMUM,
    RANGE,
    ROBUST_DEVIATION,
    ROOT_MEAN_SQUARE,
    SKEWNESS,
    TOTAL_ENERGY,
    UNIFORMITY,
    VARIANCE,
    STANDARD_DEVIATION,
    EXCESS_KURTOSIS,
    MEDIAN_DEVIATION,
    VARIATION,
    DISPERSION,
    MODE,
    STEEPEST_RISE,
    STEEPEST_RISE_LEVEL,
    STEEPEST_FALL,
    STEEPEST_FALL_LEVEL
};

static const rad_feature features[] = {
    {"10Percentile", P10},
    {"90Percentile", P90},
    {"Energy", ENERGY},
    {"Entropy", ENTROPY},
    {"InterquartileRange", INTERQUARTILE_RANGE},
    {"Kurtosis", KURTOSIS},
    {"Maximum", MAXIMUM},
    {"MeanAbsoluteDeviation", DEVIATION},
    {"Mean", MEAN},
    {"Median", MEDIAN},
    {"Minimum", MINIMUM},
    {"Range", RANGE},
    {"RobustMeanAbsoluteDeviation", ROBUST_DEVIATION},
    {"RootMeanSquared", ROOT_MEAN_SQUARE},
    {"Skewness", SKEWNESS},
    {"TotalEnergy", TOTAL_ENERGY},
    {"Uniformity", UNIFORMITY},
    {"Variance", VARIANCE},
    {"StandardDeviation", STANDARD_DEVIATION},
};

static const rad_feature intensity_tags[] = {
    {"mean", MEAN},
    {"var", VARIANCE},
    {"skew", SKEWNESS},
    {"kurt", EXCESS_KURTOSIS},
    {"median", MEDIAN},
    {"min", MINIMUM},
    {"p10", P10},
    {"p90", P90},
    {"max", MAXIMUM},
    {"iqr", INTERQUARTILE_RANGE},
    {"range", RANGE},
    {"mad", DEVIATION},
    {"rmad", ROBUST_DEVIATION},
    {"medad", MEDIAN_DEVIATION},
    {"cov", VARIATION},
    {"qcod", DISPERSION},
    {"energy", ENERGY},
    {"rms", ROOT_MEAN_SQUARE},
};

static const rad_feature level_tags[] = {
    {"mean", MEAN},
    {"var", VARIANCE},
    {"skew", SKEWNESS},
    {"kurt", EXCESS_KURTOSIS},
    {"median", MEDIAN},
    {"min", MINIMUM},
    {"p10", P10},
    {"p90", P90},
    {"max", MAXIMUM},
    {"mode", MODE},
    {"iqr", INTERQUARTILE_RANGE},
    {"range", RANGE},
    {"mad", DEVIATION},
    {"rmad", ROBUST_DEVIATION},
    {"medad", MEDIAN_DEVIATION},
    {"cov", VARIATION},
    {"qcod", DISPERSION},
    {"entropy", ENTROPY},
    {"uniformity", UNIFORMITY},
    {"max_grad", STEEPEST_RISE},
    {"max_grad_g", STEEPEST_RISE_LEVEL},
    {"min_grad", STEEPEST_FALL},
    {"min_grad_g", STEEPEST_FALL_LEVEL},
};

static const rad_label labels[] = {
    [P10] = {.text = "brightness of the darker parts of {region} (10th percentile)"},
    [P90] = {.text = "brightness of the brighter parts of {region} (90th percentile)"},
    [ENERGY] = {.text = "squared brightness of {region}, summed over its pixels"},
    [ENTROPY] = {.text = "variety of the grey levels in {region}"},
    [INTERQUARTILE_RANGE] = {.text = "spread of the middle half of the brightness in {region}"},
    [KURTOSIS] = {.text = "weight of extremely dark or bright pixels in {region}"},
    [MAXIMUM] = {.text = "brightness of the brightest pixel in {region}"},
    [DEVIATION] = {.text = "mean distance of the brightness in {region} from its mean"},
    [MEAN] = {.text = "mean brightness of {region}"},
    [MEDIAN] = {.text = "median brightness of {region}"},
    [MINIMUM] = {.text = "brightness of the darkest pixel in {region}"},
    [RANGE] = {.text = "span from the darkest to the brightest pixel in {region}"},
    [ROBUST_DEVIATION] = {.text = "unevenness of the brightness in {region}, without its extremes"},
    [ROOT_MEAN_SQUARE] = {.text = "overall brightness of {region} (root mean square)"},
    [SKEWNESS] = {.text = "lean of the brightness in {region} towards a bright tail"},
    [TOTAL_ENERGY] = {.text = "squared brightness of {region}, summed over its area or volume"},
    [UNIFORMITY] = {.text = "uniformity of the grey levels in {region}"},
    [VARIANCE] = {.text = "unevenness of the brightness in {region} (variance)"},
    [STANDARD_DEVIATION] = {.text =
                                "unevenness of the brightness in {region} (standard deviation)"},
    [EXCESS_KURTOSIS] =
        {.text = "weight of extremely dark or bright pixels in {region}, beyond a bell curve's"},
    [MEDIAN_DEVIATION] = {.text = "mean distance of the brightness in {region} from its median"},
    [VARIATION] = {.text = "unevenness of the brightness in {region}, relative to its mean"},
    [DISPERSION] =
        {.text = "spread of the middle half of the brightness in {region}, relative to its level"},
    [MODE] = {.text = "commonest brightness in {region}"},
    [STEEPEST_RISE] = {.text = "steepest rise in the histogram of {region}"},
    [STEEPEST_RISE_LEVEL] =
        {.text = "brightness at which the histogram of {region} rises most steeply"},
    [STEEPEST_FALL] = {.text = "slope of the histogram of {region} where it falls most steeply"},
    [STEEPEST_FALL_LEVEL] =
        {.text = "brightness at which the histogram of {region} falls most steeply"},
};

static double quotient(double numerator, double denominator)
{
    return denominator != 0 ? numerator / denominator : NAN;
}

static int measure_percentiles(const rad_intensities *values, rad_scratch *scratch,
                               double *measures)
{
    static const double fractions[] = {0.1, 0.25, 0.5, 0.75, 0.9};
    double around[2 * FOS_COUNT(fractions)], p[FOS_COUNT(fractions)];
    size_t ranks[FOS_COUNT(around)], last = values->count - 1;
    for (size_t i = 0; i < FOS_COUNT(ranks); i++)
        ranks[i] = rad_least((size_t)(fractions[i / 2] * (double)last) + i % 2, last);
    if (rad_find_ranks(values, ranks, FOS_COUNT(ranks), scratch, around))
        return -1;
    for (size_t i = 0; i < FOS_COUNT(p); i++) {
        double rank = fractions[i] * (double)last, below = around[2 * i];
        p[i] = below + (around[2 * i + 1] - below) * (rank - floor(rank));
    }
    measures[P10] = p[0];
    measures[MEDIAN] = p[2];
    measures[P90] = p[4];
    measures[INTERQUARTILE_RANGE] = p[3] - p[1];
    measures[DISPERSION] = quotient(p[3] - p[1], p[3] + p[1]);
    return 0;
}

static int summarise(const rad_case *roi, const rad_intensities *values, rad_scratch *scratch,
                     double *measures)
{
    if (measure_percentiles(values, scratch, measures))
        return -1;
    double least = values->least, most = values->most, mean, robust_mean;
    measures[MINIMUM] = least;
    measures[MAXIMUM] = most;
    measures[RANGE] = most - least;

    rad_moments all = rad_central_moments(values, least, most, &mean);
    measures[MEAN] = mean;
    measures[DEVIATION] = all.absolute;
    measures[VARIANCE] = all.second;
    measures[STANDARD_DEVIATION] = sqrt(all.second);
    measures[VARIATION] = quotient(sqrt(all.second), mean);
    if (all.second > 0) {
        measures[SKEWNESS] = all.third / (all.second * sqrt(all.second));
        measures[KURTOSIS] = all.fourth / (all.second * all.second);
        measures[EXCESS_KURTOSIS] = measures[KURTOSIS] - 3;
    }
    measures[ROBUST_DEVIATION] =
        rad_central_moments(values, measures[P10], measures[P90], &robust_mean).absolute;
    if (rad_wants(roi, MEDIAN_DEVIATION))
        measures[MEDIAN_DEVIATION] =
            rad_moments_about(values, measures[MEDIAN], least, most).absolute;

    const double *spacing = roi->volume.spacing;
    double shifted = mean + (rad_is_ibsi(roi) ? 0 : roi->binning.shift);
    double mean_square = shifted * shifted + all.second;
    measures[ROOT_MEAN_SQUARE] = sqrt(mean_square);
    measures[ENERGY] = mean_square * (double)values->count;
    measures[TOTAL_ENERGY] = measures[ENERGY] * spacing[0] * spacing[1] * spacing[2];
    return 0;
}

static int measure_intensities(const rad_case *roi, rad_scratch *scratch, double *measures)
{
    return summarise(roi, &roi->intensities, scratch, measures);
}

static void measure_spread_of_levels(const rad_case *roi, double *measures)
{
    rad_distribution levels = rad_describe(roi, roi->grid.histogram, roi->grid.low, roi->grid.end);
    measures[ENTROPY] = levels.entropy;
    measures[UNIFORMITY] = levels.uniformity;
}

static int measure_first_order(const rad_case *roi, rad_scratch *scratch, double *measures)
{
    measure_spread_of_levels(roi, measures);
    return measure_intensities(roi, scratch, measures);
}

/* A window's intensities in order, each with the plane that it lies in. */
typedef struct ranked {
    double *value;
    uint32_t *plane;
    size_t count;
} ranked;

static ranked take_ranked(size_t count, rad_scratch *scratch)
{
    return (ranked){RAD_TAKE(scratch, double, count + 1), RAD_TAKE(scratch, uint32_t, count + 1),
                    0};
}

static void drop_plane(ranked *all, size_t plane)
{
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++) {
        all->value[kept] = all->value[i];
        all->plane[kept] = all->plane[i];
        kept += all->plane[i] != plane;
    }
    all->count = kept;
}

/* Sorts the plane's few into `fresh`, and merges them in from the top. */
static void add_plane(ranked *all, const rad_strip *strip, size_t plane, double *fresh)
{
    size_t count = 0, old = all->count;
    for (size_t p = strip->first[plane]; p < strip->first[plane + 1]; p++) {
        size_t at = count++;
        for (; at > 0 && fresh[at - 1] > strip->intensity[p]; at--)
            fresh[at] = fresh[at - 1];
        fresh[at] = strip->intensity[p];
    }
    all->count += count;
    while (count > 0) {
        bool is_old = old > 0 && all->value[old - 1] > fresh[count - 1];
        size_t to = old + count - 1;
        all->plane[to] = is_old ? all->plane[old - 1] : (uint32_t)plane;
        all->value[to] = is_old ? all->value[--old] : fresh[--count];
    }
}

static int slide(rad_case *window, const rad_strip *strip, rad_scratch *scratch)
{
    ranked all = take_ranked(rad_product(strip->box), scratch);
    double *fresh = RAD_TAKE(scratch, double, strip->plane_cells);
    double *histogram = RAD_ZEROS(scratch, double, window->grid.levels);
    if (scratch->failed)
        return -1;
    window->grid.histogram = histogram;
    for (size_t w = 0, plane = 0; w < strip->windows; w++) {
        for (; plane < w + strip->box[0]; plane++)
            add_plane(&all, strip, plane, fresh);
        rad_slide_histogram(strip, w, histogram);
        double *sums = rad_look(window, strip, w);
        window->intensities =
            (rad_intensities){all.value, all.count, all.value[0], all.value[all.count - 1], true};
        if (measure_first_order(window, scratch, sums))
            return -1;
        drop_plane(&all, w);
    }
    return 0;
}

/* Of equal peaks, the one nearest the mean, and then the lower. */
static double mode_of(const rad_grid *grid, double mean)
{
    uint32_t mode = 1;
    for (uint32_t level = 2; level < grid->levels; level++) {
        double lead = grid->histogram[level] - grid->histogram[mode];
        if (lead > 0 || (lead == 0 && fabs(level - mean) < fabs(mode - mean)))
            mode = level;
    }
    return mode;
}

static void measure_gradients(const rad_grid *grid, double *measures)
{
    for (uint32_t level = 1; level < grid->levels; level++) {
        uint32_t below = level - (level > 1), above = level + (level + 1 < grid->levels);
        double gradient =
            above > below ? (grid->histogram[above] - grid->histogram[below]) / (above - below) : 0;
        if (level == 1 || gradient > measures[STEEPEST_RISE]) {
            measures[STEEPEST_RISE] = gradient;
            measures[STEEPEST_RISE_LEVEL] = level;
        }
        if (level == 1 || gradient < measures[STEEPEST_FALL]) {
            measures[STEEPEST_FALL] = gradient;
            measures[STEEPEST_FALL_LEVEL] = level;
        }
    }
}

static int measure_levels(const rad_case *roi, rad_scratch *scratch, double *measures)
{
    double *levels = RAD_TAKE(scratch, double, roi->outline.pixels), *next = levels;
    if (!levels)
        return -1;
    for (uint32_t level = 1; level < roi->grid.levels; level++)
        for (size_t left = (size_t)roi->grid.histogram[level]; left > 0; left--)
            *next++ = level;
    rad_intensities values = rad_survey(levels, roi->outline.pixels);
    if (summarise(roi, &values, scratch, measures))
        return -1;
    measure_spread_of_levels(roi, measures);
    measures[MODE] = mode_of(&roi->grid, measures[MEAN]);
    measure_gradients(&roi->grid, measures);
    return 0;
}

const rad_family rad_firstorder = {.names[RAD_PYRADIOMICS] = RAD_NAMING("firstorder", features, 1),
                                   .labels = labels,
                                   .needs = RAD_LEVELS,
                                   .measure = measure_first_order,
                                   .is_local = true,
                                   .slide = slide};

const rad_family rad_statistics = {.names[RAD_IBSI] = RAD_NAMING("stat", intensity_tags, 0),
                                   .labels = labels,
                                   .needs = RAD_INTENSITIES,
                                   .measure = measure_intensities,
                                   .is_local = true};

const rad_family rad_histogram = {.names[RAD_IBSI] = RAD_NAMING("ih", level_tags, 0),
                                  .labels = labels,
                                  .needs = RAD_LEVELS,
                                  .measure = measure_levels,
                                  .is_local = true};
