/* The mean loss of some rows, by the values that the linear functions take on them: half the
 * squared error, the cross-entropy, or minus the logarithm of Cox's partial likelihood. */
#ifndef LASSO_LOSS_H
#define LASSO_LOSS_H

#include "sample.h"

#include "common/cox.h"

/* A vector has a number for each row of the design, padding included. */
typedef struct lasso_loss {
    const lasso_sample *sample;
    double total;   /* the weight of the rows that count */
    double *weight; /* of each row: its share of that; 0 if it is held out */
    /* Classes have a vector of probabilities for each function. The pinned ones are from the point
     * at which the curvature is taken. */
    double *shares, *pinned_shares;
    fos_cox cox;
    fos_hazards pinned_hazards;
} lasso_loss;

/* Of the rows outside one fold; a number past the last leaves none out. Check the arena. */
lasso_loss lasso_loss_of(const lasso_sample *sample, uint32_t held_out, fos_arena *arena);

/* `linear` and `slopes` have a vector for each function. It writes the derivatives to the second.
 */
double lasso_loss_at(const lasso_loss *loss, const double *linear, double *slopes);

/* Takes the curvature at `linear`, the last point evaluated, until this is called again. */
void lasso_loss_pin(const lasso_loss *loss, const double *linear);

/* Writes how the derivatives of function `to` change as function `from` moves along a column. */
void lasso_loss_curve(const lasso_loss *loss, const float *column, size_t from, size_t to,
                      double *change);

#endif
