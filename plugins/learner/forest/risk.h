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

typedef struct risk_grower {
    fos_table table; /* the inputs, with the standardised residuals as their target */
    double *expected;
    double *sums; /* scratch, as is the next */
    uint32_t *leaves;
} risk_grower;

/* `inputs` are those of `training`, which has events. NULL if the arena fails. */
risk_grower *risk_grower_new(const fos_table *training, const fos_table *inputs, fos_arena *arena);

/* Gives each leaf its level, from the rows that were drawn for the tree. */
void risk_label(const risk_grower *self, const bool *event, const uint32_t *draws, tree *grown);

double risk_of_level(unsigned level);

#endif
