/* The partitions from which a rule learner starts. */
#ifndef COMMON_PARTITIONS_H
#define COMMON_PARTITIONS_H

#include <foschia/rules.h>

typedef enum spacing { SPACING_UNIFORM, SPACING_QUANTILES } spacing;

/* The choices of a parameter, in the order of the enumeration. */
extern const char *const spacing_names[];

/* The cores of every feature, `layout.terms` apart, and then their genes. A learner copies them
 * into its genome to tune them. */
size_t partition_floats(const fos_view *view);

/* Writes the untuned cores and genes to `floats`, and returns partitions that point into them.
 * Terms never coincide: a feature with few distinct values gets fewer terms. NULL when the arena
 * fails. */
fos_partition *partitions_start(const fos_evaluator *evaluator, spacing how, float *floats,
                                fos_arena *arena);

/* Points the partitions into another copy of the floats. */
void partitions_point(const fos_view *view, const float *floats, fos_partition *partitions);

/* Keeps one of each run of equal values, and returns how many are left. */
size_t remove_repeats(float *sorted, size_t count);

#endif
