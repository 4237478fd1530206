/* A quadratic under the elastic net's penalty, l1 |b| + l2 b^2 / 2 for each coefficient b. */
#ifndef LASSO_QUADRATIC_H
#define LASSO_QUADRATIC_H

#include <foschia/base.h>

#include <math.h>

typedef struct lasso_penalty {
    double l1, l2;
} lasso_penalty;

typedef struct lasso_quadratic {
    size_t count, capacity;
    size_t intercepts; /* the first coefficients, which have no penalty */
    double *hessian;   /* positive definite; each line is `capacity` long */
    double *point;
    double *gradient; /* at the point, without the penalty's */
    /* Scratch: `capacity` squared, and then `capacity` each. */
    double *factor, *step;
    size_t *support;
} lasso_quadratic;

static inline lasso_penalty lasso_penalty_on(const lasso_quadratic *self, size_t coefficient,
                                             lasso_penalty penalty)
{
    return coefficient < self->intercepts ? (lasso_penalty){0, 0} : penalty;
}

/* How far the point is from a minimum: the steepest slope downhill along any coefficient. */
double lasso_quadratic_slope(const lasso_quadratic *self, lasso_penalty penalty);

/* Moves the point downhill, and its gradient with it, until that slope is within `tolerance` or
 * it has tried for long. Returns roughly how many multiplications that took. */
double lasso_quadratic_minimise(const lasso_quadratic *self, lasso_penalty penalty,
                                double tolerance);

/* Turns the upper triangle of a positive semidefinite matrix into U, where U'U is the matrix. A
 * line that depends on those above it becomes zeros. */
void lasso_factorise(double *matrix, size_t size);

#endif
