/* The training rows, as the LASSO's solver reads them. */
#ifndef LASSO_SAMPLE_H
#define LASSO_SAMPLE_H

#include "common/class_list.h"
#include "common/cox.h"
#include "common/design.h"
#include "common/folds.h"

#include <foschia/learner.h>

typedef struct lasso_sample {
    fos_outcome outcome;
    fos_design design; /* the inputs, then the intercept's column */
    size_t inputs, functions;
    double length;       /* no column is longer */
    double *weight;      /* of each row; padding has 0 */
    double *target;      /* of each row: its class's function, or -1; or a standard score */
    fos_lineup lineup;   /* for survival, whose rows are in this order */
    fos_hazards hazards; /* scratch, for survival */
    uint32_t folds;
    uint32_t *fold;                        /* of each row; `folds` if it is never held out */
    double fold_weight[FOS_MAX_FOLDS + 1]; /* of the training rows in each */
    double target_mean, target_deviation;  /* 0 and 1, but for a number */
} lasso_sample;

/* Fills `scale` too. `class_weights` has one for each of the table's classes. With no `folds`,
 * `random` is not used. Check the arena for failure. */
lasso_sample lasso_sample_of(const fos_table *inputs, const double *class_weights, uint32_t folds,
                             const standard *scale, fos_random *random, fos_arena *arena);

/* Zeroes each input whose scores repeat an earlier one's, or mirror them. The LASSO could share a
 * coefficient among such copies in any way, and a reader wants one. Check the arena for failure. */
void lasso_sample_drop_copies(lasso_sample *sample, fos_arena *arena);

/* Least squares needs only the inner products of each fold's columns. Where that saves time, this
 * puts a few rows that have the same products in the fold's place. Check the arena for failure. */
void lasso_sample_condense(lasso_sample *sample, fos_arena *arena);

#endif
