/* Cox's partial likelihood, with Breslow's rule for tied times (Cox 1972; Breslow 1974). For rows
 * with log relative hazards h and weights w, the loss is minus its logarithm:
 *
 *     L = sum over events i of w_i (log S(t_i) - h_i),  S(t) = sum over t_j >= t of w_j exp(h_j)
 *
 * Three events at different times, with equal hazards, have L = log 3 + log 2 + log 1. */
#ifndef COMMON_COX_H
#define COMMON_COX_H

#include <foschia/base.h>

/* The rows' risk sets. It holds scratch memory, so it serves one thread. */
typedef struct fos_cox {
    size_t rows;
    const bool *event; /* borrowed */
    uint32_t *order;   /* the rows, from the earliest */
    size_t times;      /* the distinct times at which an event happened; they count from 1 */
    uint32_t *last;    /* of each row: the last of those at which it is at risk, or 0 */

    /* What the last `fos_cox_loss` found. Hazards are relative to the highest. */
    double *hazard; /* of each row, times its weight */
    /* Of each time: 1 / S, its events' weight over S, and the sum of that so far */
    double *inverse, *step, *once, *spare;
} fos_cox;

/* `time` and `event` are a table's `target` and `event`. NULL if the arena fails. */
fos_cox *fos_cox_new(const double *time, const bool *event, size_t rows, fos_arena *arena);

/* Returns L, in time linear in the rows. Writes dL/dh to `gradient` and the diagonal of the
 * Hessian, which is at least 0, to `curvature`, where those are not NULL. `weights` is NULL for 1
 * each; a weight of 0 leaves its row out, as an inner fold needs. All are in the rows' own order.
 */
double fos_cox_loss(fos_cox *cox, const double *log_hazard, const double *weights, double *gradient,
                    double *curvature);

/* Writes the Hessian of the last `fos_cox_loss` times a direction: how its gradient would change.
 */
void fos_cox_curve(fos_cox *cox, const float *direction, double *change);

#endif
