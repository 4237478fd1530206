/* A co-occurrence matrix. */
#ifndef RADIOMICS_GLCM_H
#define RADIOMICS_GLCM_H

#include "radiomics.h"

/* Symmetric and sparse: each pair of neighbours adds 1 at (i, j) and 1 at (j, i). */
typedef struct rad_cooccurrence {
    size_t levels;          /* as in rad_grid */
    rad_matrix pairs;       /* the higher level is the row, and the lower the column */
    const double *marginal; /* the sum of each row */
    double total;           /* twice the number of pairs */
} rad_cooccurrence;

FOS_INLINE double rad_symmetric_entry(rad_entry pairs)
{
    static const double TIMES[] = {1, 2}; /* a branch here could not be predicted */
    return TIMES[pairs.row == pairs.column] * pairs.count;
}

/* Of a matrix that is not empty. Fails only for lack of memory. */
int rad_maximal_correlation(const rad_cooccurrence *matrix, rad_scratch *scratch, double *result);

/* The same for the small matrices of windows, which are solved several at a time. */
typedef struct rad_correlations rad_correlations;

/* NULL for lack of memory. */
rad_correlations *rad_start_correlations(rad_scratch *scratch);

/* Has added the coefficient to `*sum` by the end of the next rad_finish_correlations. The levels
 * are from `low` up to, but without, `end`. Fails only for lack of memory. */
int rad_queue_correlation(rad_correlations *queue, const rad_cooccurrence *matrix, size_t low,
                          size_t end, rad_scratch *scratch, double *sum);
void rad_finish_correlations(rad_correlations *queue);

#endif
