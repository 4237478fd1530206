/* Standard scores, with a missing value taken as the mean. */
#ifndef COMMON_STANDARD_H
#define COMMON_STANDARD_H

#include <foschia/table.h>

#include <math.h>

/* Bounds standard scores and coefficients, so that sums of their products stay finite. */
#define FARTHEST 1e100

/* Of each input. A constant one has a deviation of 0, and always scores 0. */
typedef struct standard {
    double *means, *deviations;
} standard;

void standard_fit(const standard *scale, const fos_table *inputs);
void standard_fit_column(const double *values, size_t rows, double *mean, double *deviation);

static inline double standard_score(double value, double mean, double deviation)
{
    /* The difference of two halves cannot overflow. */
    double score = deviation > 0 ? (value / 2 - mean / 2) / deviation * 2 : 0;
    score = isnan(score) ? 0 : score;
    score = score > FARTHEST ? FARTHEST : score;
    return score < -FARTHEST ? -FARTHEST : score;
}

#endif
