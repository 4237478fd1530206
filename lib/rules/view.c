#include "view.h"

#include <foschia/vector.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Far outside any term, yet far from overflow. */
#define FARTHEST 1e12

enum { DIGITS = sizeof(double), RADIX = 256 };

/* Spoils the values, which ascend. */
static fos_axis axis_of_sorted(double *values, size_t count)
{
    if (count == 0)
        return (fos_axis){0, 1};
    double origin = values[count / 2];
    /* The unit is a typical distance of a distinct value from the origin, so that neither outliers
     * nor a run of zeros set it. Halving first keeps the widest distance finite. */
    size_t distances = 0, below = 0;
    double previous = origin;
    for (size_t i = 0; i < count; i++) {
        double value = values[i];
        if (value != previous && value != origin) {
            values[distances++] = fabs(value / 2 - origin / 2);
            below += value < origin;
        }
        previous = value;
    }
    /* The distances rise outwards from the origin, so merging the two sides finds their median. */
    double median = 1;
    for (size_t above = below; 2 * (above - below) < distances;)
        median = above == distances || (below > 0 && values[below - 1] < values[above])
                     ? values[--below]
                     : values[above++];
    int exponent;
    frexp(median, &exponent);
    return (fos_axis){origin, ldexp(1, exponent - 1)}; /* a power of two scales exactly */
}

fos_axis fos_axis_of(double *values, size_t count)
{
    if (count > 0)
        qsort(values, count, sizeof *values, compare_doubles);
    return axis_of_sorted(values, count);
}

/* Adding 0 makes the two zeros one. */
static size_t digit_of(double value, size_t place)
{
    uint64_t bits;
    memcpy(&bits, &(double){value + 0.0}, sizeof bits);
    return (bits ^ (-(bits >> 63) | UINT64_C(1) << 63)) >> 8 * place & (RADIX - 1);
}

/* Leaves a column's known values at the start of `scratch`, which has room for twice its rows, and
 * returns how many they are. A radix sort, since qsort took a fifth of a short search. */
static size_t sort_known(const double *column, size_t rows, double *scratch)
{
    size_t known = 0, tally[DIGITS][RADIX] = {{0}};
    for (size_t r = 0; r < rows; r++)
        if (!isnan(column[r])) {
            scratch[known++] = column[r];
            for (size_t place = 0; place < DIGITS; place++)
                tally[place][digit_of(column[r], place)]++;
        }
    for (size_t place = 0; place < DIGITS; place++) {
        const double *from = scratch + place % 2 * rows;
        double *next[RADIX], *to = scratch + (place + 1) % 2 * rows;
        for (size_t digit = 0; digit < RADIX; to += tally[place][digit++])
            next[digit] = to;
        for (size_t i = 0; i < known; i++)
            *next[digit_of(from[i], place)]++ = from[i];
    }
    return known;
}

float view_place(fos_axis axis, double value)
{
    double place = (value - axis.origin) / axis.unit;
    place = place > -FARTHEST ? place : -FARTHEST;
    return (float)(place < FARTHEST ? place : FARTHEST);
}

float view_width(const laid_out *rows, size_t feature, double width)
{
    return view_place((fos_axis){0, rows->view.axes[feature].unit}, width);
}

size_t view_sorted(const laid_out *rows, size_t feature, float *values)
{
    const fos_table *table = rows->view.table;
    size_t known = sort_known(fos_table_column(table, feature), table->rows, rows->scratch);
    for (size_t i = 0; i < known; i++)
        values[i] = view_place(rows->view.axes[feature], rows->scratch[i]);
    return known;
}

size_t view_missing_from(const laid_out *rows, size_t feature, size_t position)
{
    size_t low = rows->missing_start[feature], high = rows->missing_start[feature + 1];
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (rows->missing[middle] < position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static int compare_positions(const void *first, const void *second)
{
    size_t a = *(const size_t *)first, b = *(const size_t *)second;
    return (a > b) - (a < b);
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
    double *sorted = made.scratch = FOS_TAKE(arena, double, axes ? 0 : 2 * table->rows);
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
        fos_axis axis = own_axes[f] =
            table->categories[f].items ? (fos_axis){0, 1}
            : axes                     ? axes[f]
                   : axis_of_sorted(sorted, sort_known(column, table->rows, sorted));
        for (size_t r = 0; r < table->rows; r++) {
            if (isnan(column[r]))
                made.missing[missing++] = position[r];
            else
                values[f * length + position[r]] = view_place(axis, column[r]);
        }
        made.missing_start[f + 1] = missing;
        if (table->classes)
            qsort(made.missing + made.missing_start[f], missing - made.missing_start[f],
                  sizeof *made.missing, compare_positions);
    }
    made.view = (fos_view){logic, table, length, start, count, weight, own_axes, values};
    return made;
}
