/* One class's score, read as the probability of that class. NaN is undefined. */
#ifndef LIB_METRICS_PROBABILITIES_H
#define LIB_METRICS_PROBABILITIES_H

#include <foschia/table.h>

typedef struct fos_forecast {
    double score;
    uint32_t group, is_true;
} fos_forecast;

/* Writes one for each covered row, and returns how many. */
FOS_API size_t fos_forecasts(const double *scores, const fos_table *truth, size_t positive,
                             fos_forecast *forecasts);

/* The score above which calling a row positive gives the highest sensitivity plus specificity.
 * Sorts the forecasts. */
FOS_API double fos_youden_threshold(fos_forecast *forecasts, size_t count);

typedef struct fos_slope {
    double value, variance;
    size_t groups;
} fos_slope;

/* Overwrites the forecasts. */
FOS_API fos_slope fos_calibration_slope(fos_forecast *forecasts, size_t count);

#endif
