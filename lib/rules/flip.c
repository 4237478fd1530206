/* The smallest change that gives a case another class.
 *
 * A change of a number costs its size over the span of its variable's points, and a change of
 * category costs 1. Each variable is tried alone, at round values: at least ten between any two of
 * its points, and then a hundred times finer next to the best. If no variable suffices, pairs are
 * tried on a coarser grid, and each of the best pair is then brought as near as it can be. A value
 * that is missing is left so. Changes that cannot beat the best so far are not tried. */
#include "rulebase.h"
#include "view.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_KNOTS = FOS_MAX_CATEGORIES * FOS_MAX_POINTS + 2,
    FINER = 100,
    PAIR_SIDE = 12,
};

typedef struct search {
    const rulebase *base;
    fos_table *start; /* the case alone */
    size_t winner;
    double *spans, *first, *second; /* the last two hold what is tried, row by row */
    size_t *zeros;
    fos_error *error;
} search;

static double cost_of(const search *self, fos_change change)
{
    double from = self->start->values[change.variable];
    return self->base->variables[change.variable].crisp
               ? change.value != from
               : fabs(change.value - from) / self->spans[change.variable];
}

/* A variable's categories, or its distinct points with one more beyond each end. */
static size_t knots_of(const search *self, size_t index, double knots[MOST_KNOTS])
{
    const variable *of = &self->base->variables[index];
    size_t count = 1, kept = 1;
    if (of->crisp) {
        for (count = 0; count < of->count; count++)
            knots[count] = (double)count;
        return count;
    }
    for (size_t t = 0; t < of->count; t++)
        for (size_t p = 0; p < self->base->logic.layout.points; p++)
            if (isfinite(of->terms[t].points[p]))
                knots[count++] = of->terms[t].points[p];
    qsort(knots + 1, count - 1, sizeof *knots, compare_doubles);
    for (size_t i = 1; i < count; i++)
        if (kept == 1 || knots[i] != knots[kept - 1])
            knots[kept++] = knots[i];
    if (kept == 1)
        return 0;
    self->spans[index] = kept > 2 ? knots[kept - 1] - knots[1] : self->base->axes[index].unit;
    knots[0] = knots[1] - self->spans[index];
    knots[kept] = knots[kept - 1] + self->spans[index];
    return kept + 1;
}

/* Tries `count` rows, in which the variables of `changes` take the values in `first` and `second`.
 * Keeps the cheapest flip if it beats `best`. */
static int try_rows(const search *self, const fos_change changes[2], size_t changed, size_t count,
                    fos_flip *best)
{
    if (count == 0)
        return 0;
    size_t classes = self->base->model.classes;
    const double *values[] = {self->first, self->second};
    fos_table *rows = fos_table_take(self->start, self->zeros, count, NULL, 0, self->error);
    if (!rows)
        return -1;
    for (size_t i = 0; i < changed; i++)
        memcpy(fos_table_column(rows, changes[i].variable), values[i], count * sizeof(double));
    double *scores = fos_arena_take(&rows->arena, count, classes * sizeof *scores);
    int status = scores ? rulebase_score(self->base, rows, scores, self->error)
                        : fos_fail_memory(self->error);
    for (size_t r = 0; r < count && status == 0; r++) {
        fos_flip found = {.count = changed, .winner = fos_winner(scores + r * classes, classes)};
        for (size_t i = 0; i < changed; i++) {
            found.changes[i] = (fos_change){changes[i].variable, values[i][r]};
            found.cost += cost_of(self, found.changes[i]);
        }
        if (found.winner != self->winner && found.winner < classes && found.cost < best->cost)
            *best = found;
    }
    fos_table_free(rows);
    return status;
}

/* Appends the multiples of a power of ten from `low` to `high`: between 10 and 100 of them, times
 * `fineness`. */
static size_t add_round_values(double low, double high, double fineness, double *values)
{
    double digits = floor(log10((high - low) / fineness)) - 1, scale = pow(10, fabs(digits));
    double first = ceil(digits < 0 ? low * scale : low / scale);
    size_t count = 0;
    for (; isfinite(scale) && (double)count <= 100 * fineness; count++) {
        double whole = first + (double)count;
        values[count] = digits < 0 ? whole / scale : whole * scale;
        if (!(values[count] <= high))
            break;
    }
    return count;
}

/* Moves the first of the changes, and holds the second where it is. */
static int try_line(const search *self, const fos_change changes[2], size_t changed, size_t count,
                    fos_flip *best)
{
    for (size_t r = 0; r < count && changed == 2; r++)
        self->second[r] = changes[1].value;
    return try_rows(self, changes, changed, count, best);
}

/* Drops the values that lie beyond the first on each side to cost as much as the best: refining a
 * flip comes no nearer than the value before it. Returns how many are left. */
static size_t drop_hopeless(const search *self, size_t index, size_t count, double best)
{
    double from = self->start->values[index], *values = self->first;
    double below = INFINITY, above = INFINITY;
    for (size_t r = 0; r < count; r++) {
        double cost = cost_of(self, (fos_change){index, values[r]});
        double *side = values[r] < from ? &below : &above;
        *side = cost >= best && cost < *side ? cost : *side;
    }
    double most = isinf(below) ? above : isinf(above) || below > above ? below : above;
    size_t kept = 0;
    for (size_t r = 0; r < count; r++) {
        values[kept] = values[r];
        kept += cost_of(self, (fos_change){index, values[r]}) <= most;
    }
    return kept;
}

static int scan(const search *self, const fos_change changes[2], size_t changed, fos_flip *best)
{
    size_t index = changes[0].variable;
    double knots[MOST_KNOTS], from = self->start->values[index];
    size_t known = isnan(from) ? 0 : knots_of(self, index, knots), count = 0;
    if (self->base->variables[index].crisp) {
        memcpy(self->first, knots, known * sizeof *knots);
        return try_line(self, changes, changed, known, best);
    }
    for (size_t k = 1; k < known; k++)
        count += add_round_values(knots[k - 1], knots[k], 1, self->first + count);
    count = drop_hopeless(self, index, count, best->cost);
    fos_flip coarse = {.cost = INFINITY};
    if (try_line(self, changes, changed, count, &coarse))
        return -1;
    if (coarse.count == 0)
        return 0;
    double flips = coarse.changes[0].value, holds = from;
    for (size_t r = 0; r < count; r++)
        if ((self->first[r] - holds) * (flips - self->first[r]) > 0)
            holds = self->first[r];
    self->first[0] = flips;
    count = 1 + add_round_values(fmin(holds, flips), fmax(holds, flips), 10, self->first + 1);
    return try_line(self, changes, changed, count, best);
}

static int scan_pair(const search *self, size_t first, size_t second, fos_flip *best)
{
    double knots[2][MOST_KNOTS];
    if (isnan(self->start->values[first]) || isnan(self->start->values[second]))
        return 0;
    size_t known[] = {knots_of(self, first, knots[0]), knots_of(self, second, knots[1])}, count = 0;
    size_t steps[] = {known[0] / PAIR_SIDE + 1, known[1] / PAIR_SIDE + 1};
    for (size_t i = 0; i < known[0]; i += steps[0])
        for (size_t j = 0; j < known[1]; j += steps[1]) {
            self->first[count] = knots[0][i];
            self->second[count] = knots[1][j];
            count += cost_of(self, (fos_change){first, knots[0][i]}) +
                         cost_of(self, (fos_change){second, knots[1][j]}) <
                     best->cost;
        }
    return try_rows(self, (fos_change[]){{first, 0}, {second, 0}}, 2, count, best);
}

static int find(search *self, fos_flip *best)
{
    size_t variables = self->base->model.size.features;
    for (size_t v = 0; v < variables; v++)
        if (scan(self, (fos_change[]){{v, 0}, {0}}, 1, best))
            return -1;
    if (best->count)
        return 0;
    for (size_t v = 0; v < variables; v++)
        for (size_t other = v + 1; other < variables; other++)
            if (scan_pair(self, v, other, best))
                return -1;
    fos_flip coarse = *best;
    for (size_t i = 0; i < coarse.count; i++) {
        size_t held = best->changes[0].variable == coarse.changes[i].variable;
        if (scan(self, (fos_change[]){coarse.changes[i], best->changes[held]}, 2, best))
            return -1;
    }
    return 0;
}

int fos_rulebase_flip(const fos_model *model, const fos_table *table, size_t row, size_t winner,
                      fos_flip *flip, fos_error *error)
{
    const rulebase *base = (const rulebase *)model;
    size_t tries = 10 * FINER + 2;
    for (size_t v = 0; v < model->size.features; v++) {
        size_t own = (base->variables[v].count * base->logic.layout.points + 1) * (FINER + 1);
        tries = own > tries ? own : tries;
    }
    *flip = (fos_flip){.cost = INFINITY};
    fos_table *start = rulebase_take(base, table, &row, 1, error);
    if (!start)
        return -1;
    search self = {.base = base,
                   .start = start,
                   .winner = winner,
                   .spans = FOS_TAKE(&start->arena, double, model->size.features),
                   .first = FOS_TAKE(&start->arena, double, tries),
                   .second = FOS_TAKE(&start->arena, double, tries),
                   .zeros = FOS_TAKE(&start->arena, size_t, tries),
                   .error = error};
    int status = start->arena.failed ? fos_fail_memory(error) : find(&self, flip);
    fos_table_free(start);
    return status;
}
