/* Coordinate descent finds which coefficients are 0, but among correlated features it then crawls.
 * So every few sweeps the others are solved for exactly, with their signs held. */
#include "quadratic.h"

#include <foschia/vector.h>

#define DEPENDENT 1e-13 /* of a diagonal: what rounding leaves of it */

enum { MOST_PERIODS = 20, MOST_DROPS = 8 };

FOS_INLINE void add_multiple(double *restrict to, double factor, const double *restrict from,
                             size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] += factor * from[i];
}

FOS_VECTORISED static void factorise(double *matrix, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        double *line = matrix + i * size, diagonal = line[i];
        for (size_t k = 0; k < i; k++)
            add_multiple(line + i, -matrix[k * size + i], matrix + k * size + i, size - i);
        double scale = line[i] > DEPENDENT * diagonal ? 1 / sqrt(line[i]) : 0;
        for (size_t j = i; j < size; j++)
            line[j] *= scale;
    }
}

void lasso_factorise(double *matrix, size_t size)
{
    factorise(matrix, size);
}

/* Solves U'U x = b in place. */
FOS_INLINE void solve(const double *factor, size_t size, double *x)
{
    for (size_t i = 0; i < size; i++) {
        const double *line = factor + i * size;
        x[i] = line[i] > 0 ? x[i] / line[i] : 0;
        add_multiple(x + i + 1, -x[i], line + i + 1, size - i - 1);
    }
    for (size_t i = size; i-- > 0;) {
        x[i] = factor[i * size + i] > 0 ? x[i] / factor[i * size + i] : 0;
        for (size_t k = 0; k < i; k++)
            x[k] -= factor[k * size + i] * x[i];
    }
}

/* The slope by one coefficient, with the penalty's. At 0 the L1 term takes what it can of it. */
FOS_INLINE double slope_of(const lasso_quadratic *self, size_t i, lasso_penalty penalty)
{
    lasso_penalty own = lasso_penalty_on(self, i, penalty);
    double value = self->point[i], gradient = self->gradient[i];
    if (value != 0)
        return gradient + own.l2 * value + copysign(own.l1, value);
    return fabs(gradient) > own.l1 ? gradient - copysign(own.l1, gradient) : 0;
}

double lasso_quadratic_slope(const lasso_quadratic *self, lasso_penalty penalty)
{
    double steepest = 0;
    for (size_t i = 0; i < self->count; i++) {
        double slope = fabs(slope_of(self, i, penalty));
        steepest = slope > steepest ? slope : steepest;
    }
    return steepest;
}

FOS_INLINE void move(const lasso_quadratic *self, size_t i, double value)
{
    if (value != self->point[i])
        add_multiple(self->gradient, value - self->point[i], self->hessian + i * self->capacity,
                     self->count);
    self->point[i] = value;
}

FOS_VECTORISED static void sweep(const lasso_quadratic *self, lasso_penalty penalty)
{
    for (size_t i = 0; i < self->count; i++) {
        lasso_penalty own = lasso_penalty_on(self, i, penalty);
        double curvature = self->hessian[i * self->capacity + i];
        double pull = curvature * self->point[i] - self->gradient[i], excess = fabs(pull) - own.l1;
        move(self, i, excess > 0 ? copysign(excess, pull) / (curvature + own.l2) : 0);
    }
}

/* Goes towards the minimum over the coefficients that are not 0. Returns false if one of them
 * reached 0 on the way, and so stopped it. */
FOS_VECTORISED static bool leap(const lasso_quadratic *self, lasso_penalty penalty)
{
    size_t size = 0, *support = self->support;
    for (size_t i = 0; i < self->count; i++)
        if (i < self->intercepts || self->point[i] != 0)
            support[size++] = i;
    for (size_t i = 0; i < size; i++) {
        for (size_t j = i; j < size; j++)
            self->factor[i * size + j] = self->hessian[support[i] * self->capacity + support[j]];
        self->factor[i * size + i] += lasso_penalty_on(self, i, penalty).l2;
        self->step[i] = -slope_of(self, support[i], penalty);
    }
    factorise(self->factor, size);
    solve(self->factor, size, self->step);
    double length = 1;
    size_t stopper = size;
    for (size_t i = self->intercepts; i < size; i++) {
        double value = self->point[support[i]];
        if (value * (value + length * self->step[i]) < 0) {
            length = -value / self->step[i];
            stopper = i;
        }
    }
    for (size_t i = 0; i < size; i++)
        move(self, support[i], i == stopper ? 0 : self->point[support[i]] + length * self->step[i]);
    return stopper == size;
}

double lasso_quadratic_minimise(const lasso_quadratic *self, lasso_penalty penalty,
                                double tolerance)
{
    size_t period = 2 + self->count / 8, leaps = 0, sweeps = 1; /* a leap costs about a period */
    for (; sweeps <= MOST_PERIODS * period; sweeps++) {
        sweep(self, penalty);
        if (lasso_quadratic_slope(self, penalty) <= tolerance)
            break;
        for (size_t drops = 0; sweeps % period == 0 && drops < MOST_DROPS; drops++) {
            leaps++;
            if (leap(self, penalty))
                break;
        }
    }
    return (double)(sweeps + leaps * period) * (double)(self->count * self->count);
}
