/* What a forest needs to predict survival. Its trees are grown on the martingale residuals, whose
 * sum in a node is the numerator of the log-rank test (LeBlanc and Crowley 1992). A leaf holds
 *
 *     log((events + 1) / (expected events + 1)),
 *
 * rounded to one of RISK_LEVELS, which stands where a class would. */
#ifndef FOREST_RISK_H
#define FOREST_RISK_H

#include "tree.h"

enum { RISK_LEVELS = 256 };

/* So the levels reach a risk of 4 either way. */
#define LEVELS_A_UNIT 32.0

typedef struct risk_grower {
    fos_table table; /* the inputs, with the standardised residuals as their target */
    double *expected;
} risk_grower;

/* `inputs` are those of `training`, which has events. NULL if the arena fails. */
risk_grower *risk_grower_new(const fos_table *training, const fos_table *inputs, fos_arena *arena);

/* Gives each leaf its level, from the rows that were drawn for the tree. */
void risk_label(const risk_grower *self, const bool *event, const uint32_t *draws,
                fos_cart_tree grown);

static inline double risk_of_level(unsigned level)
{
    return (level - RISK_LEVELS / 2.0) / LEVELS_A_UNIT;
}

#endif
