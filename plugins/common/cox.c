/* Risk sets are nested, so one pass from the latest time gives every S, and one from the earliest
 * gives the derivatives. With e = w exp(h), and d events at each time up to a row's own:
 *
 *     dL/dh = e sum(d / S) - w event        d2L/dh2 = e sum(d / S) - e^2 sum(d / S^2) */
#include "cox.h"

#include "exponential.h"
#include "order.h"

#include <math.h>

fos_cox *fos_cox_new(const double *time, const bool *event, size_t rows, fos_arena *arena)
{
    fos_cox *cox = FOS_TAKE(arena, fos_cox, 1);
    fos_cox made = {.rows = rows,
                    .event = event,
                    .order = FOS_TAKE(arena, uint32_t, rows),
                    .first = FOS_TAKE(arena, uint32_t, rows + 1),
                    .hazard = FOS_TAKE(arena, double, rows),
                    .at_risk = FOS_TAKE(arena, double, rows),
                    .events = FOS_TAKE(arena, double, rows)};
    if (arena->failed)
        return NULL;
    fos_order_column(time, made.order, rows, made.first);
    for (size_t start = 0, end = 0; start < rows; start = end) {
        bool has_event = false;
        for (; end < rows && time[made.order[end]] == time[made.order[start]]; end++)
            has_event |= event[made.order[end]];
        if (has_event)
            made.first[made.times++] = (uint32_t)start;
    }
    made.first[made.times] = (uint32_t)rows;
    *cox = made;
    return cox;
}

FOS_VECTORISED static void exponentiate(const double *restrict log_hazard, double highest,
                                        size_t rows, double *restrict hazard)
{
    for (size_t r = 0; r < rows; r++)
        hazard[r] = fos_exp(fos_lesser(log_hazard[r] - highest, 0));
}

static void differentiate(const fos_cox *cox, const double *weights, double *gradient,
                          double *curvature)
{
    double once = 0, twice = 0;
    for (size_t k = 0, i = 0; k <= cox->times; k++) {
        for (; i < cox->first[k]; i++) {
            uint32_t r = cox->order[i];
            double e = cox->hazard[r];
            if (gradient)
                gradient[r] = e * once - cox->event[r] * (weights ? weights[r] : 1);
            if (curvature)
                curvature[r] = fos_greater(e * (once - e * twice), 0);
        }
        if (k < cox->times && cox->events[k] > 0) {
            double step = cox->events[k] / cox->at_risk[k];
            once += step;
            twice += step / cox->at_risk[k];
        }
    }
}

double fos_cox_loss(fos_cox *cox, const double *log_hazard, const double *weights, double *gradient,
                    double *curvature)
{
    double highest = -INFINITY;
    for (size_t r = 0; r < cox->rows; r++)
        if (!weights || weights[r] > 0)
            highest = fos_greater(highest, log_hazard[r]);
    exponentiate(log_hazard, highest, cox->rows, cox->hazard);
    for (size_t r = 0; weights && r < cox->rows; r++)
        cox->hazard[r] *= weights[r];

    double loss = 0, at_risk = 0;
    for (size_t k = cox->times; k-- > 0;) {
        double events = 0;
        for (size_t i = cox->first[k]; i < cox->first[k + 1]; i++) {
            uint32_t r = cox->order[i];
            double weight = cox->event[r] * (weights ? weights[r] : 1);
            at_risk += cox->hazard[r];
            events += weight;
            loss += weight > 0 ? weight * (highest - log_hazard[r]) : 0;
        }
        cox->at_risk[k] = at_risk;
        cox->events[k] = events;
        loss += events > 0 ? events * fos_log(at_risk) : 0;
    }
    if (gradient || curvature)
        differentiate(cox, weights, gradient, curvature);
    return loss;
}
