#include "view.h"

#include <foschia/vector.h>

#include <math.h>
#include <stdlib.h>

/* Far outside any term, yet far from overflow. */
#define FARTHEST 1e12

static int compare_doubles(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static int compare_floats(const void *first, const void *second)
{
    float a = *(const float *)first, b = *(const float *)second;
    return (a > b) - (a < b);
}

fos_axis fos_axis_of(double *values, size_t count)
{
    if (count == 0)
        return (fos_axis){0, 1};
    qsort(values, count, sizeof *values, compare_doubles);
    double origin = values[count / 2];
    /* The unit is a typical distance of a distinct value from the origin, so that neither outliers
     * nor a run of zeros set it. Halving first keeps the widest distance finite. */
    size_t distances = 0;
    double previous = origin;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        if (value != previous && value != origin)
            values[distances++] = fabs(value / 2 - origin / 2);
        previous = value;
    }
    qsort(values, distances, sizeof *values, compare_doubles);
    int exponent;
    frexp(distances ? values[(distances - 1) / 2] : 1, &exponent);
    return (fos_axis){origin, ldexp(1, exponent - 1)}; /* a power of two scales exactly */
}

static fos_axis measure_axis(const double *column, size_t rows, double *scratch)
{
    size_t known = 0;
    for (size_t r = 0; r < rows; r++)
        if (!isnan(column[r]))
            scratch[known++] = column[r];
    return fos_axis_of(scratch, known);
}

static float on_axis(const fos_axis *axis, double value)
{
    return (float)fmin(fmax((value - axis->origin) / axis->unit, -FARTHEST), FARTHEST);
}

size_t view_sorted(const fos_view *view, size_t feature, float *values)
{
    const double *column = fos_table_column(view->table, feature);
    size_t known = 0;
    for (size_t r = 0; r < view->table->rows; r++)
        if (!isnan(column[r]))
            values[known++] = on_axis(&view->axes[feature], column[r]);
    qsort(values, known, sizeof *values, compare_floats);
    return known;
}

/* Gives each row its position, and returns the padded length. */
static size_t place_rows(const fos_table *table, size_t segments, size_t *start, size_t *count,
                         size_t *position)
{
    for (size_t r = 0; r < table->rows; r++)
        position[r] = count[table->classes ? table->label[r] : 0]++;
    size_t length = 0;
    for (size_t s = 0; s < segments; s++) {
        start[s] = length;
        length += fos_whole_lanes(count[s]);
    }
    for (size_t r = 0; r < table->rows && table->classes; r++)
        position[r] += start[table->label[r]];
    return length;
}

laid_out lay_out(const fos_logic *logic, const fos_table *table, const fos_axis *axes,
                 const double *class_weights, fos_arena *arena)
{
    size_t missing = 0;
    for (size_t i = 0; i < table->rows * table->columns; i++)
        missing += isnan(table->values[i]) != 0;
    laid_out made = {.segments = table->classes ? table->classes : 1,
                     .missing = FOS_TAKE(arena, size_t, missing),
                     .missing_start = FOS_TAKE(arena, size_t, table->columns + 1)};
    size_t *start = FOS_TAKE(arena, size_t, made.segments);
    size_t *count = FOS_TAKE(arena, size_t, made.segments);
    float *weight = FOS_TAKE(arena, float, table->classes);
    size_t *position = FOS_TAKE(arena, size_t, table->rows);
    double *sorted = FOS_TAKE(arena, double, axes ? 0 : table->rows);
    fos_axis *own_axes = FOS_TAKE(arena, fos_axis, table->columns);
    if (arena->failed)
        return made;
    size_t length = place_rows(table, made.segments, start, count, position);
    float *values = fos_arena_take(arena, table->columns, length * sizeof *values);
    if (!values)
        return made;

    for (size_t c = 0; c < table->classes; c++)
        weight[c] = (float)class_weights[c];
    missing = 0;
    for (size_t f = 0; f < table->columns; f++) {
        const double *column = fos_table_column(table, f);
        own_axes[f] = table->categories[f].items ? (fos_axis){0, 1}
                      : axes                     ? axes[f]
                                                 : measure_axis(column, table->rows, sorted);
        for (size_t r = 0; r < table->rows; r++) {
            if (isnan(column[r]))
                made.missing[missing++] = position[r];
            else
                values[f * length + position[r]] = on_axis(&own_axes[f], column[r]);
        }
        made.missing_start[f + 1] = missing;
    }
    made.view = (fos_view){logic, table, length, start, count, weight, own_axes, values};
    return made;
}
