/* Matrices that count groups of pixels by grey level and size: dependences, runs and zones. */
#ifndef RADIOMICS_SIZES_H
#define RADIOMICS_SIZES_H

#include "radiomics.h"

enum {
    RAD_SMALL,
    RAD_LARGE,
    RAD_LOW,
    RAD_HIGH,
    RAD_SMALL_LOW,
    RAD_SMALL_HIGH,
    RAD_LARGE_LOW,
    RAD_LARGE_HIGH,
    RAD_LEVEL_NON_UNIFORMITY,
    RAD_LEVEL_NON_UNIFORMITY_NORMALISED,
    RAD_LEVEL_VARIANCE,
    RAD_SIZE_NON_UNIFORMITY,
    RAD_SIZE_NON_UNIFORMITY_NORMALISED,
    RAD_SIZE_VARIANCE,
    RAD_SIZE_ENTROPY,
    RAD_GROUPS_PER_PIXEL
};

enum { RAD_DENSE_SIZES = 32 };

typedef struct rad_group {
    uint32_t size, level;
} rad_group;

/* Small groups are many, and are counted in a table. Large ones are few, but of any size, and are
 * listed. The large ones must share no pixels. */
typedef struct rad_size_matrix {
    size_t levels;   /* as in rad_grid */
    uint32_t *small; /* [size][level] */
    rad_group *large;
    size_t large_count;
} rad_size_matrix;

/* An empty matrix. Fails only for lack of memory. */
int rad_size_matrix_start(rad_size_matrix *matrix, const rad_case *roi, rad_scratch *scratch);

/* A size of 0 is ignored, which spares the caller a branch. */
FOS_INLINE void rad_count_group(rad_size_matrix *matrix, uint32_t level, uint32_t size)
{
    if (size < RAD_DENSE_SIZES)
        matrix->small[size * matrix->levels + level]++;
    else
        matrix->large[matrix->large_count++] = (rad_group){size, level};
}

/* Adds the measures of a matrix that is not empty to `sums`. Fails only for lack of memory. */
int rad_add_size_measures(const rad_case *roi, rad_size_matrix *matrix, rad_scratch *scratch,
                          double *sums);

#endif
