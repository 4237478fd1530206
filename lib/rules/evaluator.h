/* The evaluator's insides, which decisions and finished rule bases share. */
#ifndef LIB_RULES_EVALUATOR_H
#define LIB_RULES_EVALUATOR_H

#include "pool.h"
#include "view.h"

/* A rule that is being fired, with its sums over the rows of a class so far. */
typedef struct stale_rule {
    const fos_rule *rule;
    float *firing;
    float lanes[FOS_MAX_PLANES][FOS_LANES];
} stale_rule;

struct fos_evaluator {
    laid_out rows;
    size_t floats;        /* of all the planes of a condition or a rule */
    double *input_widths; /* of each feature, in its own unit; they start at 0, for singletons */
    pool memberships, firings;
    size_t block;   /* the rows that are fired at a time, or 0 for all */
    pool in_blocks; /* memberships of a block */
    stale_rule *stale;
    fos_fired *fired;
    uint64_t *keys; /* of the fired rules */
    float *scores, *best;
    uint32_t *winner; /* of each row; the number of classes where it is uncovered */
    fos_arena arena;
};

/* For a finished rule base, on its axes. An unlabelled table keeps its order. */
fos_evaluator *evaluator_on_axes(const fos_logic *logic, const fos_table *table,
                                 const fos_axis *axes, const json_t *class_weights,
                                 size_t max_rules, fos_error *error);

/* Writes the width of each column's inputs, in its own unit. */
int measure_inputs(const fos_logic *logic, const fos_table *training, double *widths,
                   fos_error *error);

#endif
