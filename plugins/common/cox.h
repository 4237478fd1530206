/* Cox's partial likelihood, with Breslow's rule for tied times (Cox 1972; Breslow 1974). For rows
 * with log relative hazards h and weights w, the loss is minus its logarithm:
 *
 *     L = sum over events i of w_i (log S(t_i) - h_i),  S(t) = sum over t_j >= t of w_j exp(h_j)
 *
 * Three events at different times, with equal hazards, have L = log 3 + log 2 + log 1.
 *
 * The rows are first lined up in an order that suits vector code. All that the loss reads and
 * writes is in that order, and is padded with zeros to whole lanes. */
#ifndef COMMON_COX_H
#define COMMON_COX_H

#include <foschia/base.h>

typedef struct fos_lineup {
    size_t rows;
    uint32_t *row_at;  /* the row that has each place */
    uint32_t *by_time; /* the places, from the earliest */
    float *event;      /* at each place: 1 or 0 */
    bool *opens_time;  /* at each place: it is the first of its time in `by_time` */
} fos_lineup;

/* `time` and `event` are a table's `target` and `event`. Check the arena for failure. */
fos_lineup fos_lineup_of(const double *time, const bool *event, size_t rows, fos_arena *arena);

/* The risk sets of lined-up rows, under fixed weights. */
typedef struct fos_cox {
    size_t length;
    const double *weights; /* borrowed, as is the next */
    const float *event;
    double *events; /* the weight of each time's events, at the place that opens it */
} fos_cox;

/* A weight of 0 leaves its row out, as an inner fold needs. Check the arena for failure. */
fos_cox fos_cox_new(const fos_lineup *rows, const double *weights, fos_arena *arena);

/* What a loss leaves behind, of each place. Any number of losses may take turns to use one. */
typedef struct fos_hazards {
    double *own;     /* relative to the highest, and times the weight */
    double *inverse; /* 1 / S */
    double *so_far;  /* the sum of d / S over the times up to its own, with d their events */
} fos_hazards;

/* Check the arena for failure. */
fos_hazards fos_hazards_new(size_t rows, fos_arena *arena);

/* Returns L, in time linear in the rows. Writes dL/dh to `gradient` unless that is NULL, in which
 * case the hazards serve nothing below. */
double fos_cox_loss(const fos_cox *cox, const double *log_hazard, const fos_hazards *found,
                    double *gradient);

/* Writes the diagonal of the Hessian, which is at least 0. */
void fos_cox_curvature(const fos_cox *cox, const fos_hazards *at, double *curvature);

/* Writes the Hessian times a direction: how the gradient would change. */
void fos_cox_curve(const fos_cox *cox, const fos_hazards *at, const float *direction,
                   double *change);

/* Martingale residuals at equal risks, in the rows' own order: each one's events less those
 * expected of it. NULL if the arena fails. */
double *fos_cox_residuals(const double *time, const bool *event, size_t rows, fos_arena *arena);

#endif
