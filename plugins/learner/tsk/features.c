/* Least squares give one wild value a say in every row, and a line runs on for ever. So a slope
 * sees its feature only within a range: a little beyond the training values, less any that lie far
 * outside the bulk. A row whose target lies much further out is not learnt from at all. */
#include "features.h"

#include <math.h>
#include <stdlib.h>

/* The bulk lacks this share of the values at each end. The others are in its widths. */
typedef struct fence {
    double tail, reach, overshoot;
} fence;

static const fence of_feature = {0.01, 0.5, 0.1}, of_target = {0.05, 6, 0}, unfenced = {0, 0, 0};

/* Products of a slope's units stay finite within this and its inverse. */
#define LARGEST_SPREAD 1e120

static int ascending(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static size_t sort_known(const double *values, size_t rows, double *sorted)
{
    size_t known = 0;
    for (size_t r = 0; r < rows; r++)
        if (!isnan(values[r]))
            sorted[known++] = values[r];
    qsort(sorted, known, sizeof *sorted, ascending);
    return known;
}

static double confined(fos_range range, double value)
{
    return value < range.low ? range.low : value > range.high ? range.high : value;
}

static standard standard_of(const double *sorted, size_t known, fence by)
{
    size_t tail = (size_t)ceil(by.tail * (double)(known - 1));
    tail = 2 * tail < known && sorted[tail] < sorted[known - 1 - tail] ? tail : 0;
    double low = sorted[tail], high = sorted[known - 1 - tail], width = high - low;
    if (!(width < LARGEST_SPREAD && width > 1 / LARGEST_SPREAD))
        return (standard){{sorted[0], sorted[known - 1]}, low, 0};
    standard made = {
        .range = {fmax(sorted[0] - by.overshoot * width, low - by.reach * width),
                  fmin(sorted[known - 1] + by.overshoot * width, high + by.reach * width)}};
    double mean = 0, variance = 0;
    for (size_t i = 0; i < known; i++)
        mean += (confined(made.range, sorted[i]) - low) / (double)known;
    made.centre = low + mean;
    for (size_t i = 0; i < known; i++) {
        double offset = confined(made.range, sorted[i]) - made.centre;
        variance += offset * offset / (double)known;
    }
    made.spread = sqrt(variance);
    return made;
}

static void place_marks(const double *sorted, size_t known, feature *of)
{
    for (size_t m = 0; m < MOST_MARKS; m++) {
        double mark = confined(of->scale.range, sorted[m * (known - 1) / (MOST_MARKS - 1)]);
        if (of->mark_count == 0 || mark > of->marks[of->mark_count - 1])
            of->marks[of->mark_count++] = mark;
    }
}

fos_range usual_targets(const fos_table *table, double *scratch)
{
    size_t known = sort_known(table->target, table->rows, scratch);
    return standard_of(scratch, known, of_target).range;
}

survey survey_of(const fos_table *table, fos_arena *arena)
{
    survey made = {.features = FOS_TAKE(arena, feature, table->columns),
                   .ranges = FOS_TAKE(arena, fos_range, table->columns),
                   .tested = FOS_TAKE(arena, uint32_t, table->columns),
                   .sloped = FOS_TAKE(arena, uint32_t, table->columns)};
    double *sorted = FOS_TAKE(arena, double, table->rows);
    if (arena->failed)
        return made;
    for (uint32_t f = 0; f < table->columns; f++) {
        feature *own = &made.features[f];
        own->categories = table->categories[f].count;
        size_t known = table->categories[f].items
                           ? 0
                           : sort_known(fos_table_column(table, f), table->rows, sorted);
        if (known) {
            own->scale = standard_of(sorted, known, of_feature);
            made.ranges[f] = own->scale.range;
            place_marks(sorted, known, own);
        }
        if (own->categories > 1 || own->scale.spread > 0)
            made.tested[made.tested_count++] = f;
        if (own->scale.spread > 0)
            made.sloped[made.sloped_count++] = f;
    }
    made.target = standard_of(sorted, sort_known(table->target, table->rows, sorted), unfenced);
    made.target_axis = fos_axis_of(sorted, table->rows);
    return made;
}

double feature_value(const feature *of, float place)
{
    double at = (double)place * (double)(of->mark_count - 1);
    size_t below = (size_t)at;
    if (below + 1 >= of->mark_count)
        return of->marks[of->mark_count - 1];
    return of->marks[below] + (at - (double)below) * (of->marks[below + 1] - of->marks[below]);
}

void standardise(const standard *by, double usual, const double *values, size_t rows, float *to)
{
    for (size_t r = 0; r < rows && by->spread > 0; r++)
        to[r] = (float)((confined(by->range, isnan(values[r]) ? usual : values[r]) - by->centre) /
                        by->spread);
}
