/* Summaries of values and of histograms. */
#ifndef RADIOMICS_STATISTICS_H
#define RADIOMICS_STATISTICS_H

#include "radiomics.h"

/* Means of the powers of d = x - centre. */
typedef struct rad_moments {
    double absolute, first, second, third, fourth;
} rad_moments;

/* Of the intensities from `low` to `high`; NaN if there are none. */
rad_moments rad_moments_about(const rad_case *roi, double centre, double low, double high);

/* The stored values on each side of a pivot. */
typedef struct rad_split {
    size_t count;       /* at or below the pivot */
    float below, above; /* the greatest of those, and the least of the rest */
} rad_split;

/* An empty side wraps around: a pivot of infinity has the least of all values above it. */
rad_split rad_split_at(const float *stored, size_t count, float pivot);

/* Of the distribution in which each index has the weight counts[index]. */
typedef struct rad_distribution {
    double mean, variance, third, fourth; /* central moments */
    double entropy;                       /* in bits */
    double uniformity;                    /* sum p^2 */
} rad_distribution;

rad_distribution rad_describe(const rad_case *roi, const uint32_t *counts, size_t length);

#endif
