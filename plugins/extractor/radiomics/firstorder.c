/* First-order statistics of the N intensities x in the region.
 *
 * Moments divide by N, and Kurtosis is 3 for a normal distribution. The percentile q interpolates
 * linearly at rank q (N - 1), so the 10th of {1, 2, 3, 4} is 1.3. Energy is sum (x + shift)^2. The
 * robust deviation keeps P10 <= x <= P90, about the mean of those. Only Entropy and Uniformity use
 * grey levels. */
#include "statistics.h"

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
    VARIANCE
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
};

/* Closes in on the stored values at two consecutive ranks by bisecting their range. A few vector
 * passes cost less than a sort, whatever the pixel type. */
static double percentile(const rad_case *roi, double fraction)
{
    const rad_intensities *map = &roi->intensities;
    double rank = fraction * (double)(roi->pixels - 1);
    size_t up_to_rank = (size_t)rank + 1;
    float low = map->least, high = map->most;
    while (low < high) {
        float middle = (float)(((double)low + high) / 2);
        rad_split split = rad_split_at(map->stored, roi->pixels, middle < high ? middle : low);
        if (split.count < up_to_rank) {
            low = split.above;
        } else if (split.count > up_to_rank) {
            high = split.below;
        } else {
            low = split.below;
            high = split.above;
            break;
        }
    }
    double below = rad_intensity(map, low), above = rad_intensity(map, high);
    return below + (above - below) * (rank - floor(rank));
}

/* Of the intensities from `low` to `high`. Summing from `low` keeps the mean of equal values
 * exact, and so their variance 0. */
static rad_moments central_moments(const rad_case *roi, double low, double high, double *mean)
{
    *mean = low + rad_moments_about(roi, low, low, high).first;
    return rad_moments_about(roi, *mean, low, high);
}

static int measure(const rad_case *roi, rad_scratch *scratch, double *measures)
{
    (void)scratch;
    measures[MINIMUM] = rad_intensity(&roi->intensities, roi->intensities.least);
    measures[MAXIMUM] = rad_intensity(&roi->intensities, roi->intensities.most);
    measures[RANGE] = measures[MAXIMUM] - measures[MINIMUM];
    measures[P10] = percentile(roi, 0.1);
    measures[MEDIAN] = percentile(roi, 0.5);
    measures[P90] = percentile(roi, 0.9);
    measures[INTERQUARTILE_RANGE] = percentile(roi, 0.75) - percentile(roi, 0.25);

    double mean, robust_mean;
    rad_moments all = central_moments(roi, measures[MINIMUM], measures[MAXIMUM], &mean);
    measures[MEAN] = mean;
    measures[DEVIATION] = all.absolute;
    measures[VARIANCE] = all.second;
    if (all.second > 0) {
        measures[SKEWNESS] = all.third / (all.second * sqrt(all.second));
        measures[KURTOSIS] = all.fourth / (all.second * all.second);
    }
    measures[ROBUST_DEVIATION] =
        central_moments(roi, measures[P10], measures[P90], &robust_mean).absolute;

    double shifted = mean + roi->settings->shift, mean_square = shifted * shifted + all.second;
    measures[ROOT_MEAN_SQUARE] = sqrt(mean_square);
    measures[ENERGY] = mean_square * (double)roi->pixels;
    measures[TOTAL_ENERGY] = measures[ENERGY] * roi->outline.spacing[0] * roi->outline.spacing[1];

    rad_distribution levels = rad_describe(roi, roi->grid.histogram, roi->grid.levels);
    measures[ENTROPY] = levels.entropy;
    measures[UNIFORMITY] = levels.uniformity;
    return 0;
}

const rad_family rad_firstorder = {
    .name = "firstorder", RAD_FEATURES(features), .needs = RAD_LEVELS, .measure = measure};
