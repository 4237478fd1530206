/* Risk sets are nested, so one pass from the latest time gives every S, and one from the earliest
 * gives the derivatives. With e = w exp(h), and d events at each time up to a row's own:
 *
 *     dL/dh = e sum(d / S) - w event        d2L/dh2 = e sum(d / S) - e^2 sum(d / S^2)
 *
 * Each row knows its last risk set, so no pass sorts the rows or has a branch to mispredict. */
#include "cox.h"

#include "exponential.h"
#include "order.h"

#include <float.h>
#include <math.h>

fos_cox *fos_cox_new(const double *time, const bool *event, size_t rows, fos_arena *arena)
{
    fos_cox *cox = FOS_TAKE(arena, fos_cox, 1);
    uint32_t *order = FOS_TAKE(arena, uint32_t, rows);
    fos_cox made = {.rows = rows,
                    .event = event,
                    .order = order,
                    .last = FOS_TAKE(arena, uint32_t, rows),
                    .hazard = FOS_TAKE(arena, double, rows)};
    double **of_times[] = {&made.inverse, &made.step, &made.once, &made.spare};
    for (size_t i = 0; i < FOS_COUNT(of_times); i++)
        *of_times[i] = FOS_TAKE(arena, double, rows + 1);
    if (arena->failed)
        return NULL;
    fos_order_column(time, order, rows, made.last);
    for (size_t start = 0, end = 0; start < rows; start = end) {
        bool has_event = false;
        for (; end < rows && time[order[end]] == time[order[start]]; end++)
            has_event |= event[order[end]];
        made.times += has_event;
        for (size_t i = start; i < end; i++)
            made.last[order[i]] = (uint32_t)made.times;
    }
    *cox = made;
    return cox;
}

FOS_VECTORISED static void exponentiate(const double *restrict log_hazard, double highest,
                                        size_t rows, double *restrict hazard)
{
    for (size_t r = 0; r < rows; r++)
        hazard[r] = fos_exp(fos_lesser(log_hazard[r] - highest, 0));
}

static void add_later_times(const fos_cox *cox, double *sums)
{
    double sum = 0;
    for (size_t k = cox->times; k > 0; k--)
        sums[k] = sum += sums[k];
}

/* Turns each S into 1 / S and each d into d / S, and writes d log S. */
FOS_VECTORISED static void divide(double *restrict at_risk, double *restrict events, size_t count,
                                  double *restrict losses)
{
    for (size_t k = 0; k < count; k++) {
        double sum = fos_greater(at_risk[k], DBL_MIN);
        losses[k] = events[k] * fos_log(sum);
        at_risk[k] = 1 / sum;
        events[k] *= at_risk[k];
    }
}

static void find_curvature(const fos_cox *cox, double *curvature)
{
    double *twice = cox->spare, sum = twice[0] = 0;
    for (size_t k = 1; k <= cox->times; k++)
        twice[k] = sum += cox->step[k] * cox->inverse[k];
    for (size_t r = 0; r < cox->rows; r++) {
        double e = cox->hazard[r];
        curvature[r] = fos_greater(e * (cox->once[cox->last[r]] - e * twice[cox->last[r]]), 0);
    }
}

double fos_cox_loss(fos_cox *cox, const double *log_hazard, const double *weights, double *gradient,
                    double *curvature)
{
    double highest = -INFINITY, loss = 0, once = 0;
    for (size_t r = 0; r < cox->rows; r++)
        if (log_hazard[r] > highest && (!weights || weights[r] > 0))
            highest = log_hazard[r];
    highest = isinf(highest) ? 0 : highest;
    exponentiate(log_hazard, highest, cox->rows, cox->hazard);
    memset(cox->inverse, 0, (cox->times + 1) * sizeof(double));
    memset(cox->step, 0, (cox->times + 1) * sizeof(double));
    for (size_t r = 0; r < cox->rows; r++) {
        double weight = weights ? weights[r] : 1, events = weight * cox->event[r];
        cox->inverse[cox->last[r]] += cox->hazard[r] *= weight;
        cox->step[cox->last[r]] += events;
        loss += events * (highest - log_hazard[r]);
    }
    add_later_times(cox, cox->inverse);
    divide(cox->inverse + 1, cox->step + 1, cox->times, cox->spare + 1);
    for (size_t k = 1; k <= cox->times; k++) {
        loss += cox->spare[k];
        cox->once[k] = once += cox->step[k];
    }
    for (size_t r = 0; gradient && r < cox->rows; r++)
        gradient[r] =
            cox->hazard[r] * cox->once[cox->last[r]] - cox->event[r] * (weights ? weights[r] : 1);
    if (curvature)
        find_curvature(cox, curvature);
    return loss;
}

/* With m the mean of x over a risk set, weighted by e, a row's change is e sum(d (x - m) / S). */
void fos_cox_curve(fos_cox *cox, const float *direction, double *change)
{
    double *sums = memset(cox->spare, 0, (cox->times + 1) * sizeof(double));
    for (size_t r = 0; r < cox->rows; r++)
        sums[cox->last[r]] += cox->hazard[r] * direction[r];
    add_later_times(cox, sums);
    double means = sums[0] = 0;
    for (size_t k = 1; k <= cox->times; k++)
        sums[k] = means += cox->step[k] * (sums[k] * cox->inverse[k]);
    for (size_t r = 0; r < cox->rows; r++)
        change[r] = cox->hazard[r] * (direction[r] * cox->once[cox->last[r]] - sums[cox->last[r]]);
}
