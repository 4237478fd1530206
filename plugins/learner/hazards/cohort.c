#include "cohort.h"

#include "common/exponential.h"
#include "common/order.h"

#include <foschia/vector.h>

#include <math.h>

/* A fit learns from no more rows, as the learner's `methods` say. */
enum { MOST_ROWS = 50000 };

/* The outer marks stop short of the extremes, so that a wild value has no leverage. */
static const double percentiles[MOST_MARKS] = {0.02, 0.15, 0.33, 0.5, 0.67, 0.85, 0.98};

static fos_table *sample_of(const fos_table *training, fos_random *random, fos_arena *arena,
                            fos_error *error)
{
    size_t *rows = FOS_TAKE(arena, size_t, training->rows);
    if (!rows) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    for (size_t r = 0; r < training->rows; r++) {
        size_t other = training->rows > AMPLE_ROWS ? fos_random_below(random, r + 1) : r;
        rows[r] = rows[other];
        rows[other] = r;
    }
    return fos_table_take(training, rows, training->rows < MOST_ROWS ? training->rows : MOST_ROWS,
                          NULL, 0, error);
}

/* A patient has one fate, however many slices show them. */
static void weigh(const cohort *self, uint32_t *order, uint32_t *scratch)
{
    const fos_table *table = self->table;
    for (size_t r = 0; r < table->rows; r++)
        self->weights[r] = table->group[r];
    fos_order_column(self->weights, order, table->rows, scratch);
    for (size_t first = 0, next = 0; first < table->rows; first = next) {
        while (next < table->rows && table->group[order[next]] == table->group[order[first]])
            next++;
        for (size_t i = first; i < next; i++) {
            self->weights[order[i]] = 1 / (double)(next - first);
            self->first[order[i]] = order[first];
        }
    }
}

static marks marks_of(const double *values, const uint32_t *order, size_t rows)
{
    marks made = {0};
    while (rows && isnan(values[order[rows - 1]]))
        rows--;
    for (size_t m = 0; rows && m < MOST_MARKS; m++) {
        double mark = values[order[(size_t)(percentiles[m] * (double)(rows - 1) + 0.5)]];
        if (made.count == 0 || mark > made.at[made.count - 1])
            made.at[made.count++] = mark;
    }
    /* A flag that few rows have is still a feature. */
    if (made.count == 1 && values[order[0]] < values[order[rows - 1]])
        return (marks){2, {values[order[0]], values[order[rows - 1]]}};
    return made;
}

int cohort_of(const fos_table *training, fos_random *random, cohort *made, fos_arena *arena,
              fos_error *error)
{
    const fos_table *table = made->table = sample_of(training, random, arena, error);
    if (!table)
        return -1;
    made->weights = FOS_TAKE(arena, double, table->rows);
    made->first = FOS_TAKE(arena, uint32_t, table->rows);
    made->marks = FOS_TAKE(arena, marks, table->columns);
    uint32_t *order = FOS_TAKE(arena, uint32_t, 2 * table->rows);
    if (arena->failed)
        return fos_fail_memory(error);
    weigh(made, order, order + table->rows);
    size_t rows = table->rows;
    for (size_t f = 0; f < table->columns; f++) {
        if (table->categories[f].items)
            continue;
        fos_order_column(fos_table_column(table, f), order, rows, order + rows);
        made->marks[f] = marks_of(fos_table_column(table, f), order, rows);
    }
    return 0;
}

/* Halves keep the width finite. */
FOS_VECTORISED static void rise(double from, double to, const double *restrict values, size_t rows,
                                float *restrict memberships)
{
    double low = from / 2, width = to / 2 - low;
    for (size_t r = 0; r < rows; r++) {
        double place = (values[r] / 2 - low) / width;
        place = isnan(place) ? 0.5 : place;
        memberships[r] = (float)fos_lesser(fos_greater(place, 0), 1);
    }
}

void ramp_fill(const cohort *of, ramp which, size_t rows, float *memberships)
{
    const double *values = fos_table_column(of->table, which.feature);
    if (which.from == which.to) {
        for (size_t r = 0; r < rows; r++)
            memberships[r] = isnan(values[r]) ? 0.5F : (float)(values[r] == which.from);
        return;
    }
    const double *at = of->marks[which.feature].at;
    rise(at[which.from], at[which.to], values, rows, memberships);
}

/* The weighted mean of a column, or of its squares. */
FOS_INLINE double mean_of(const double *restrict weights, const float *restrict column, size_t rows,
                          bool squares)
{
    double totals[FOS_LANES] = {0}, sums[FOS_LANES] = {0}, total = 0, sum = 0;
    size_t whole = rows / FOS_LANES * FOS_LANES;
    for (size_t r = 0; r < whole; r += FOS_LANES)
        FOS_EACH_LANE (l) {
            totals[l] += weights[r + l];
            sums[l] += weights[r + l] * column[r + l] * (squares ? column[r + l] : 1);
        }
    for (size_t r = whole; r < rows; r++) {
        total += weights[r];
        sum += weights[r] * column[r] * (squares ? column[r] : 1);
    }
    for (size_t l = 0; l < FOS_LANES; l++) {
        total += totals[l];
        sum += sums[l];
    }
    return sum / total;
}

FOS_VECTORISED static double take_mean(const double *weights, size_t rows, float *column)
{
    float mean = (float)mean_of(weights, column, rows, false);
    for (size_t r = 0; r < rows; r++)
        column[r] -= mean;
    return mean_of(weights, column, rows, true);
}

/* A function with clones is exported unless it is static. */
double centre(const cohort *of, size_t rows, float *column)
{
    return take_mean(of->weights, rows, column);
}
