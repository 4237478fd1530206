/* Risk sets are nested, so one pass from the latest time gives every S, and one from the earliest
 * gives the derivatives. With e = w exp(h), and d events at each time up to a row's own:
 *
 *     dL/dh = e sum(d / S) - w event        d2L/dh2 = e sum(d / S) - e^2 sum(d / S^2)
 *
 * The rows are sorted by time and cut into a run for each lane, so a running sum is one vector
 * addition for each FOS_LANES rows. A lane starts from the totals of the runs before it. Tied
 * events all count at the first of their rows, whose risk set holds the others. */
#include "cox.h"

#include "exponential.h"
#include "order.h"

#include <float.h>
#include <math.h>

fos_lineup fos_lineup_of(const double *time, const bool *event, size_t rows, fos_arena *arena)
{
    fos_lineup made = {rows, FOS_TAKE(arena, uint32_t, rows), FOS_TAKE(arena, uint32_t, rows),
                       FOS_TAKE(arena, float, fos_whole_lanes(rows)), FOS_TAKE(arena, bool, rows)};
    if (arena->failed)
        return made;
    fos_order_column(time, made.by_time, rows, made.row_at);
    double previous = NAN;
    for (uint32_t lane = 0, *next = made.by_time; lane < FOS_LANES; lane++)
        for (uint32_t place = lane; place < rows; place += FOS_LANES) {
            uint32_t row = made.row_at[place] = *next;
            *next++ = place;
            made.event[place] = event[row];
            made.opens_time[place] = time[row] != previous;
            previous = time[row];
        }
    return made;
}

fos_cox fos_cox_new(const fos_lineup *rows, const double *weights, fos_arena *arena)
{
    size_t length = fos_whole_lanes(rows->rows);
    fos_cox made = {length, weights, rows->event, FOS_TAKE(arena, double, length)};
    for (size_t i = 0, opener = 0; i < rows->rows && !arena->failed; i++) {
        size_t place = rows->by_time[i];
        opener = rows->opens_time[place] ? place : opener;
        made.events[opener] += weights[place] * rows->event[place];
    }
    return made;
}

fos_hazards fos_hazards_new(size_t rows, fos_arena *arena)
{
    size_t length = fos_whole_lanes(rows);
    return (fos_hazards){FOS_TAKE(arena, double, length), FOS_TAKE(arena, double, length),
                         FOS_TAKE(arena, double, length)};
}

/* Each of these two turns the lanes' totals into their starts, and returns the sum of all. */
FOS_INLINE double start_from_earlier(double *lanes)
{
    double sum = 0;
    for (size_t l = 0; l < FOS_LANES; l++) {
        double own = lanes[l];
        lanes[l] = sum;
        sum += own;
    }
    return sum;
}

FOS_INLINE void start_from_later(double *lanes)
{
    double sum = 0;
    for (size_t l = FOS_LANES; l-- > 0;) {
        double own = lanes[l];
        lanes[l] = sum;
        sum += own;
    }
}

FOS_INLINE double highest_of(const fos_cox *cox, const double *restrict log_hazard)
{
    const double *restrict weights = cox->weights;
    double lanes[FOS_LANES], highest = -INFINITY;
    FOS_EACH_LANE (l)
        lanes[l] = -INFINITY;
    for (size_t i = 0; i < cox->length; i += FOS_LANES)
        FOS_EACH_LANE (l) {
            double raised = fos_greater(lanes[l], log_hazard[i + l]);
            lanes[l] = weights[i + l] > 0 ? raised : lanes[l];
        }
    for (size_t l = 0; l < FOS_LANES; l++)
        highest = fos_greater(highest, lanes[l]);
    return isinf(highest) ? 0 : highest;
}

FOS_VECTORISED static double find_loss(const fos_cox *cox, const double *restrict log_hazard,
                                       double *restrict own, double *restrict inverse,
                                       double *restrict so_far, double *restrict gradient)
{
    const double *restrict weights = cox->weights, *restrict events = cox->events;
    const float *restrict event = cox->event;
    size_t length = cox->length;
    double highest = highest_of(cox, log_hazard);
    double at_risk[FOS_LANES] = {0}, losses[FOS_LANES] = {0}, steps[FOS_LANES] = {0};
    for (size_t i = 0; i < length; i += FOS_LANES)
        FOS_EACH_LANE (l) {
            double relative = log_hazard[i + l] - highest;
            at_risk[l] += own[i + l] = weights[i + l] * fos_exp(fos_lesser(relative, 0));
            losses[l] -= weights[i + l] * event[i + l] * relative;
        }
    start_from_later(at_risk);
    for (size_t i = length; i > 0; i -= FOS_LANES)
        FOS_EACH_LANE (l) {
            size_t place = i - FOS_LANES + l;
            double sum = fos_greater(at_risk[l] += own[place], DBL_MIN);
            losses[l] += events[place] * fos_log(sum);
            steps[l] += events[place] * (inverse[place] = 1 / sum);
        }
    start_from_earlier(steps);
    for (size_t i = 0; gradient && i < length; i += FOS_LANES)
        FOS_EACH_LANE (l) {
            so_far[i + l] = steps[l] += events[i + l] * inverse[i + l];
            gradient[i + l] = own[i + l] * steps[l] - weights[i + l] * event[i + l];
        }
    return start_from_earlier(losses);
}

FOS_VECTORISED static void find_curvature(const fos_cox *cox, const fos_hazards *at,
                                          double *restrict curvature)
{
    const double *events = cox->events, *own = at->own, *inverse = at->inverse;
    double twice[FOS_LANES] = {0};
    for (size_t i = 0; i < cox->length; i += FOS_LANES)
        FOS_EACH_LANE (l)
            curvature[i + l] = twice[l] += events[i + l] * inverse[i + l] * inverse[i + l];
    start_from_earlier(twice);
    for (size_t i = 0; i < cox->length; i += FOS_LANES)
        FOS_EACH_LANE (l) {
            double rest = at->so_far[i + l] - own[i + l] * (twice[l] + curvature[i + l]);
            curvature[i + l] = fos_greater(own[i + l] * rest, 0);
        }
}

/* With m the mean of x over a risk set, weighted by e, a row's change is e sum(d (x - m) / S). */
FOS_VECTORISED static void find_change(const fos_cox *cox, const fos_hazards *at,
                                       const float *restrict x, double *restrict change)
{
    const double *events = cox->events, *own = at->own, *inverse = at->inverse;
    double sums[FOS_LANES] = {0}, means[FOS_LANES] = {0};
    for (size_t i = 0; i < cox->length; i += FOS_LANES)
        FOS_EACH_LANE (l)
            sums[l] += own[i + l] * x[i + l];
    start_from_later(sums);
    for (size_t i = cox->length; i > 0; i -= FOS_LANES)
        FOS_EACH_LANE (l) {
            size_t place = i - FOS_LANES + l;
            sums[l] += own[place] * x[place];
            means[l] += change[place] = events[place] * inverse[place] * (sums[l] * inverse[place]);
        }
    start_from_earlier(means);
    for (size_t i = 0; i < cox->length; i += FOS_LANES)
        FOS_EACH_LANE (l) {
            means[l] += change[i + l];
            change[i + l] = own[i + l] * (x[i + l] * at->so_far[i + l] - means[l]);
        }
}

/* A function with clones is exported unless it is static. */
double fos_cox_loss(const fos_cox *cox, const double *log_hazard, const fos_hazards *found,
                    double *gradient)
{
    return find_loss(cox, log_hazard, found->own, found->inverse, found->so_far, gradient);
}

void fos_cox_curvature(const fos_cox *cox, const fos_hazards *at, double *curvature)
{
    find_curvature(cox, at, curvature);
}

void fos_cox_curve(const fos_cox *cox, const fos_hazards *at, const float *direction,
                   double *change)
{
    find_change(cox, at, direction, change);
}

/* Equal risks need no exponential: S is the number of rows at risk. */
double *fos_cox_residuals(const double *time, const bool *event, size_t rows, fos_arena *arena)
{
    double *residuals = FOS_TAKE(arena, double, rows), expected = 0;
    uint32_t *order = FOS_TAKE(arena, uint32_t, 2 * rows);
    if (arena->failed)
        return NULL;
    fos_order_column(time, order, rows, order + rows);
    for (size_t start = 0, end = 0; start < rows; start = end) {
        double events = 0;
        for (; end < rows && time[order[end]] == time[order[start]]; end++)
            events += event[order[end]];
        expected += events * (1 / (double)(rows - start));
        for (size_t i = start; i < end; i++)
            residuals[order[i]] = event[order[i]] - expected;
    }
    return residuals;
}
