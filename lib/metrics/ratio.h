/* Ratios and means that are NaN where they are undefined. */
#ifndef LIB_METRICS_RATIO_H
#define LIB_METRICS_RATIO_H

#include <math.h>

static inline double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

/* Of the values that are defined. */
typedef struct mean {
    double sum, count;
} mean;

static inline void mean_include(mean *of, double value)
{
    if (!isnan(value))
        *of = (mean){of->sum + value, of->count + 1};
}

static inline double mean_value(mean of)
{
    return ratio(of.sum, of.count);
}

#endif
