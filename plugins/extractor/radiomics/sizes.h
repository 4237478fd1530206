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
    RAD_GROUPS_PER_PIXEL,
    RAD_GROUPS_PER_SIZE,
    RAD_SIZE_ENERGY,
    RAD_SIZE_MEASURES
};

enum { RAD_SMALL_SIZES = 32 };

typedef struct rad_group {
    uint32_t size, level;
} rad_group;

/* Small groups are many, and are counted in a table. Large ones are few, but of any size, and are
 * listed. The large ones must share no pixels. */
typedef struct rad_groups {
    size_t levels;   /* as in rad_grid */
    size_t sizes;    /* below this, a group is small */
    uint32_t *small; /* [size][level] */
    rad_group *large;
    size_t large_count;
} rad_groups;

/* Each of these fails only for lack of memory. */

int rad_groups_start(rad_groups *groups, const rad_case *roi, size_t sizes, rad_scratch *scratch);

/* Sizes are the rows, and levels the columns. */
int rad_groups_finish(rad_groups *groups, const rad_case *roi, rad_scratch *scratch,
                      rad_matrix *matrix);

/* A family's `describe`. */
int rad_describe_sizes(const rad_case *roi, rad_matrix matrix, rad_scratch *scratch, double *sums);

/* Finishes, and describes. */
int rad_measure_groups(rad_groups *groups, const rad_case *roi, rad_scratch *scratch, double *sums);

/* A size of 0 is ignored, which spares the caller a branch. */
FOS_INLINE void rad_count_group(rad_groups *groups, uint32_t level, uint32_t size)
{
    if (size < groups->sizes)
        groups->small[size * groups->levels + level]++;
    else
        groups->large[groups->large_count++] = (rad_group){size, level};
}

#endif
