/* The co-occurrence matrix of one direction. */
#ifndef RADIOMICS_GLCM_H
#define RADIOMICS_GLCM_H

#include "radiomics.h"

/* Pairs of neighbours that have these two levels, in either order. */
typedef struct rad_pairs {
    uint16_t low, high;
    uint32_t count;
} rad_pairs;

/* Symmetric and sparse: each pair adds 1 at (low, high) and 1 at (high, low). */
typedef struct rad_cooccurrence {
    size_t levels; /* as in rad_grid */
    const rad_pairs *pairs;
    size_t kinds;             /* the length of `pairs` */
    const uint32_t *marginal; /* the sum of each row */
    uint32_t total;           /* twice the number of pairs */
} rad_cooccurrence;

FOS_INLINE uint32_t rad_matrix_entry(rad_pairs pairs)
{
    return pairs.count << (pairs.low == pairs.high);
}

/* Of a matrix that is not empty. Fails only for lack of memory. */
int rad_maximal_correlation(const rad_cooccurrence *matrix, rad_scratch *scratch, double *result);

#endif
