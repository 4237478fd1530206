/* Summaries of values and of histograms. */
#ifndef RADIOMICS_STATISTICS_H
#define RADIOMICS_STATISTICS_H

#include "radiomics.h"

enum { RAD_MAX_RANKS = 10 };

/* Finds the ends of at least one value. Both are NaN unless every value is finite. */
rad_intensities rad_survey(const double *values, size_t count);

/* The same for a region after resampling or filtering, and refuses what is not finite. */
int rad_survey_region(const double *values, size_t count, rad_intensities *found, fos_error *error);

/* Means of the powers of d = x - centre. */
typedef struct rad_moments {
    double absolute, first, second, third, fourth;
} rad_moments;

/* Of the values from `low` to `high`; NaN if there are none. */
rad_moments rad_moments_about(const rad_intensities *values, double centre, double low,
                              double high);

/* The same about their mean. */
rad_moments rad_central_moments(const rad_intensities *values, double low, double high,
                                double *mean);

/* The values that a sort would put at up to RAD_MAX_RANKS places, counted from 0. Fails only for
 * lack of memory. */
int rad_find_ranks(const rad_intensities *values, const size_t *ranks, size_t count,
                   rad_scratch *scratch, double *found);

/* Of the distribution in which each index has the weight counts[index]. */
typedef struct rad_distribution {
    double mean, variance, third, fourth; /* central moments */
    double entropy;                       /* in bits */
    double uniformity;                    /* sum p^2 */
} rad_distribution;

/* Reads the counts from `first` up to, but without, `end`. Inline, so that each caller pays only
 * for what it uses. */
FOS_INLINE rad_distribution rad_describe(const rad_case *roi, const double *counts, size_t first,
                                         size_t end)
{
    double n = 0, moment = 0, squares = 0, index = (double)first;
    for (size_t i = first; i < end; i++) {
        n += counts[i];
        moment += counts[i] * index++;
        squares += counts[i] * counts[i];
    }
    double mean = moment / n, second = 0, third = 0, fourth = 0, logs = 0;
    bool has_logs = rad_has_logs(roi, n);
    index = (double)first;
    for (size_t i = first; i < end; i++) {
        double d = index++ - mean, weighted = counts[i] * d * d;
        second += weighted;
        third += weighted * d;
        fourth += weighted * d * d;
        logs += counts[i] * rad_known_log2(roi, counts[i], has_logs);
    }
    return (rad_distribution){.mean = mean,
                              .variance = second / n,
                              .third = third / n,
                              .fourth = fourth / n,
                              .entropy = rad_entropy(roi, n, logs),
                              .uniformity = squares / (n * n)};
}

#endif
