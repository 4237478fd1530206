/* Whether a case leaves the ranges that its features had in training. Its overshoot is the sum,
 * over the features, of how far it lies outside [low, high], in widths of that range. A value of 14
 * overshoots [2, 10] by 0.5. This finds what a joint distance dilutes: another unit in one column,
 * or a moderate shift in many. */
#include "private.h"

#include <foschia/rulebase.h>

#include <float.h>
#include <math.h>

/* The share of the rows that each end of a range leaves out, so that one wild value cannot set it.
 */
static const double TRIMMED = 0.002;
enum { MOST_TRIMMED = 16 };
/* The limit lets this share of held-out rows pass, and is at least LEAST_LIMIT. */
static const double PASSED = 0.995, LEAST_LIMIT = 0.5;

typedef struct range {
    double low, high;
} range;

static double overshoot(range within, double value)
{
    double beyond = fmax(within.low - value, value - within.high);
    return beyond > 0 && within.high > within.low ? beyond / (within.high - within.low) : 0;
}

/* The value with `rank` others beyond it: above it for a `sign` of 1, and below it for -1. */
static double ranked(const double *values, size_t count, size_t rank, double sign)
{
    double extremes[MOST_TRIMMED + 1];
    for (size_t at = 0; at <= rank; at++)
        extremes[at] = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        size_t at = rank;
        if (sign * values[i] <= extremes[at])
            continue;
        for (; at > 0 && extremes[at - 1] < sign * values[i]; at--)
            extremes[at] = extremes[at - 1];
        extremes[at] = sign * values[i];
    }
    return sign * extremes[rank];
}

/* Of a column's known values outside one fold, which may be none of them. */
static range range_without(const fos_table *training, const double *values, size_t fold,
                           double *known)
{
    size_t count = 0;
    for (size_t r = 0; r < training->rows; r++)
        if (training->group[r] != fold && !isnan(values[r]))
            known[count++] = values[r];
    if (count == 0)
        return (range){0, 0};
    size_t trimmed = (size_t)fmin(TRIMMED * (double)count, MOST_TRIMMED);
    range inner = {ranked(known, count, trimmed, -1), ranked(known, count, trimmed, 1)};
    if (inner.low < inner.high)
        return inner;
    return (range){ranked(known, count, 0, -1), ranked(known, count, 0, 1)};
}

/* Outwards, to about a tenth of the width, since an exact end is one patient's own value. */
static range rounded(range exact)
{
    double step = pow(10, floor(log10(exact.high - exact.low) - 0.5));
    range wider = {floor(exact.low / step) * step, ceil(exact.high / step) * step};
    return isfinite(wider.high - wider.low) && wider.high > wider.low ? wider : exact;
}

/* Adds each row's overshoot of the other folds' range. */
static void add_held_out(const fos_table *training, const double *values, double *scratch,
                         double *overshoots)
{
    for (size_t fold = 0, folds = profile_folds(training); fold < folds; fold++) {
        range others = range_without(training, values, fold, scratch);
        for (size_t r = 0; r < training->rows; r++)
            overshoots[r] += training->group[r] == fold ? overshoot(others, values[r]) : 0;
    }
}

static json_t *fit(const fos_table *training, fos_error *error)
{
    size_t rows = training->rows;
    fos_arena arena = {0};
    double *scratch = FOS_TAKE(&arena, double, rows), *overshoots = FOS_TAKE(&arena, double, rows);
    json_t *features = arena.failed ? NULL : json_array();
    for (size_t c = 0; features && c < training->columns; c++) {
        const double *values = fos_table_column(training, c);
        range all = range_without(training, values, SIZE_MAX, scratch);
        if (training->categories[c].items || all.high == all.low || isinf(all.high - all.low))
            continue;
        add_held_out(training, values, scratch, overshoots);
        all = rounded(all);
        features = fos_appended(features, json_pack("{ss sf sf}", "name", training->names[c], "low",
                                                    all.low, "high", all.high));
    }
    double limit = LEAST_LIMIT;
    if (features)
        limit =
            fmax(limit, profile_quantile(scratch, profile_sort(overshoots, rows, scratch), PASSED));
    fos_arena_free(&arena);
    return profile_state(features, fmin(limit, DBL_MAX), error);
}

static int apply(const json_t *state, const fos_table *table, profile_outlier *outliers,
                 fos_error *error)
{
    const json_t *features;
    double limit;
    if (profile_open_state(state, &features, &limit, error))
        return -1;
    fos_arena arena = {0};
    double *overshoots = FOS_TAKE(&arena, double, table->rows);
    int status = overshoots ? 0 : fos_fail_memory(error);
    for (size_t f = 0; f < json_array_size(features) && status == 0; f++) {
        const char *name;
        range within;
        size_t column;
        if (json_unpack(json_array_get(features, f), "{ss sF sF}", "name", &name, "low",
                        &within.low, "high", &within.high)) {
            status = fos_fail(error, "feature %zu lacks its \"name\", \"low\" or \"high\"", f + 1);
            break;
        }
        const double *values = profile_column(table, name, &column);
        for (size_t r = 0; values && r < table->rows; r++) {
            if (values[r] < within.low || values[r] > within.high) {
                overshoots[r] += overshoot(within, values[r]);
                profile_rank(&outliers[r], column, overshoot(within, values[r]));
            }
        }
    }
    for (size_t r = 0; r < table->rows && status == 0; r++)
        if (overshoots[r] <= limit)
            outliers[r].count = 0;
    fos_arena_free(&arena);
    return status;
}

const profile_test profile_ranges = {fit, apply};
