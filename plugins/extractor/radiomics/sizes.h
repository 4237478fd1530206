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

/* The rows of a family's labels, from the measure `first` on. */
/* clang-format off */
#define RAD_SIZE_LABELS(first, groups, small, large, size)                                         \
    [(first) + RAD_SMALL].text = "weight of " small " " groups " in {region}",                     \
    [(first) + RAD_LARGE].text = "weight of " large " " groups " in {region}",                     \
    [(first) + RAD_LOW].text = "weight of dark " groups " in {region}",                            \
    [(first) + RAD_HIGH].text = "weight of bright " groups " in {region}",                         \
    [(first) + RAD_SMALL_LOW].text = "weight of " small ", dark " groups " in {region}",           \
    [(first) + RAD_SMALL_HIGH].text = "weight of " small ", bright " groups " in {region}",        \
    [(first) + RAD_LARGE_LOW].text = "weight of " large ", dark " groups " in {region}",           \
    [(first) + RAD_LARGE_HIGH].text = "weight of " large ", bright " groups " in {region}",        \
    [(first) + RAD_LEVEL_NON_UNIFORMITY].text =                                                    \
        "number of " groups " in {region} that are alike in brightness",                           \
    [(first) + RAD_LEVEL_NON_UNIFORMITY_NORMALISED].text =                                         \
        "likeness in brightness of the " groups " in {region}",                                    \
    [(first) + RAD_LEVEL_VARIANCE].text = "spread in brightness of the " groups " in {region}",    \
    [(first) + RAD_SIZE_NON_UNIFORMITY].text =                                                     \
        "number of " groups " in {region} that are alike in " size,                                \
    [(first) + RAD_SIZE_NON_UNIFORMITY_NORMALISED].text =                                          \
        "likeness in " size " of the " groups " in {region}",                                      \
    [(first) + RAD_SIZE_VARIANCE].text = "spread in " size " of the " groups " in {region}",       \
    [(first) + RAD_SIZE_ENTROPY].text =                                                            \
        "variety in " size " and brightness of the " groups " in {region}",                        \
    [(first) + RAD_GROUPS_PER_PIXEL].text = "number of " groups " in {region} for its size",       \
    [(first) + RAD_GROUPS_PER_SIZE].text = "number of " groups " in {region} for its size",        \
    [(first) + RAD_SIZE_ENERGY].text =                                                             \
        "likeness in " size " and brightness of the " groups " in {region}"
/* clang-format on */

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

/* Finishes, and describes. The groups stay as they are, and `scratch` as it was. */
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
