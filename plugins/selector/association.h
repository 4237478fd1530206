/* How features go with the outcome, and with each other. A missing value counts as the mean. A
 * categorical feature is an input for each category, and counts by the strongest of them. */
#ifndef SELECTOR_ASSOCIATION_H
#define SELECTOR_ASSOCIATION_H

#include "common/design.h"
#include "common/inputs.h"

enum { PEARSON, SPEARMAN };
extern const char *const correlation_methods[];

/* Correlations that differ by less than this differ by rounding alone. */
#define CORRELATION_NOISE 1e-6

typedef struct association {
    fos_inputs inputs;
    fos_design design; /* so a correlation is a product of two columns, over the rows */
    /* Of each feature: the share of its variance that the outcome explains, or -1 for a constant.
     * For survival, the outcome is the martingale residuals of a model without features. */
    double *relevance;
} association;

/* All of it is in `arena`. SPEARMAN puts ranks in place of the features, and of a target. */
int association_of(const fos_table *training, int method, association *made, fos_arena *arena,
                   fos_error *error);

#endif
