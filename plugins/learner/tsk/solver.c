/* With its firings fixed, a type-1 rule base is linear in its consequents:
 *
 *     output = sum over rules of share * (constant + sum of slope * feature).
 *
 * So ridge regression gives them all at once, and backward elimination then drops the slopes that
 * are not worth their price. For type-2 rules the shares are those of the firings' midpoints, which
 * is exact for the Nie-Tan reducer. What another reducer then misses is fitted in turn. The score
 * always comes from the true reducer:
 *
 *     ln(mean squared error, with the penalties) + price / (rows - parameters). */
#include "solver.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The ridge, over the error's variance: one over the variance that a coefficient is expected to
 * have, in standard units. */
#define SLOPE_RIDGE 10
#define CONSTANT_RIDGE 0.5
/* The same for how far a rule is from the mean of the rows that it covers, if it covers any. */
#define ANCHOR_RIDGE 10
#define LEAST_MASS 1e-6
/* Prices, on the scale where Akaike's criterion asks 2 for a parameter. The choice of one feature
 * among p costs 2 ln p more (Foster and George 1994). The ridge has shrunk the slopes already, so
 * they are cheap, and choose freely among a few features. */
#define RULE_PRICE 4
#define CONDITION_PRICE 2
#define CORE_PRICE 4
#define SLOPE_PRICE 1.5
#define FEW_FEATURES 6.0
/* An error below this share of the target's variance is not worth pursuing in single precision. */
#define LEAST_ERROR 1e-6
/* A reducer whose squared error is within this share of the linear one needs no correction. */
#define CLOSE_ENOUGH 2e-3

enum { MOST_COLUMNS = MOST_RULES + MOST_SLOPES + SPARE_SLOPES };

static int ascending(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

/* Slices of one patient are alike, so n of them count as the square root of n. Their perturbed
 * copies add nothing, unless the sample holds only those. */
static double count_patients(const fos_table *table, uint64_t *keys)
{
    for (size_t r = 0; r < table->rows; r++)
        keys[r] = 2 * (uint64_t)table->group[r] + !table->is_copy[r];
    qsort(keys, table->rows, sizeof *keys, ascending);
    double count = 0;
    for (size_t first = 0, next = 0; first < table->rows; first = next) {
        uint64_t slices = 0;
        while (next < table->rows && keys[next] / 2 == keys[first] / 2)
            slices += keys[next++] % 2;
        count += sqrt(fmax((double)slices, 1));
    }
    return count;
}

solver *solver_new(fos_evaluator *evaluator, const survey *known, limits most, double parsimony,
                   fos_arena *arena)
{
    const fos_view *view = fos_evaluator_view(evaluator);
    const fos_table *table = view->table;
    size_t size = view->length * sizeof(float);
    size_t count_made = most.output_terms + most.slopes + SPARE_SLOPES;
    solver *self = FOS_TAKE(arena, solver, 1);
    uint64_t *keys = FOS_TAKE(arena, uint64_t, table->rows);
    if (arena->failed)
        return NULL;
    self->evaluator = evaluator;
    self->view = view;
    self->known = known;
    self->most = most;
    self->parsimony = parsimony;
    self->patients = count_patients(table, keys);
    self->corrections = 1;
    self->inputs = fos_arena_take(arena, table->columns, size);
    self->target = fos_arena_take(arena, 1, size);
    self->design = fos_arena_take(arena, count_made, size);
    self->processor = fos_processor_new(view->logic, view->length, most.rules, arena);
    self->fitted = squares_new(most.rules + count_made, arena);
    self->last.partitions = FOS_TAKE(arena, fos_partition, table->columns);
    for (size_t s = 0; s < REMEMBERED; s++) {
        self->solutions[s].shares = fos_arena_take(arena, most.rules, size);
        self->solutions[s].residual = fos_arena_take(arena, 1, size);
    }
    if (arena->failed)
        return NULL;
    for (size_t f = 0; f < table->columns; f++)
        standardise(&known->features[f].scale, view->axes[f].origin, fos_table_column(table, f),
                    table->rows, self->inputs + f * view->length);
    standardise(&known->target, 0, table->target, table->rows, self->target);
    return self;
}

FOS_VECTORISED static void share_out(const fos_set_layout *layout, const fos_conclusion *rules,
                                     size_t count, size_t length, float *restrict shares)
{
    for (size_t i = 0; i < length; i += FOS_LANES) {
        float total[FOS_LANES] = {0};
        for (size_t r = 0; r < count; r++) {
            float *share = shares + r * length + i, weight = rules[r].weight;
            fos_means_of_planes(rules[r].firing, i, length, layout->planes, layout->plane_weight,
                                share);
            FOS_EACH_LANE (l)
                total[l] += share[l] *= weight;
        }
        FOS_EACH_LANE (l)
            total[l] = 1 / (total[l] > 0 ? total[l] : 1);
        for (size_t r = 0; r < count; r++)
            FOS_EACH_LANE (l) { /* products of tiny shares would be denormal, and slow */
                float share = shares[r * length + i + l] * total[l];
                shares[r * length + i + l] = share > 0x1p-30F ? share : 0;
            }
    }
}

typedef enum operation { SUM, DIFFERENCE, PRODUCT } operation;

/* `to` may be `first`. */
FOS_VECTORISED static float *combined(operation how, const float *first, const float *second,
                                      size_t length, float *to)
{
    for (size_t i = 0; i < fos_whole_lanes(length); i++)
        to[i] = how == SUM          ? first[i] + second[i]
                : how == DIFFERENCE ? first[i] - second[i]
                                    : first[i] * second[i];
    return to;
}

float *multiplied(const float *first, const float *second, size_t length, float *to)
{
    return combined(PRODUCT, first, second, length, to);
}

/* One solve. The columns are the constants', the slopes' and the target. */
typedef struct work {
    const genome *of;
    size_t constants, count;
    const float *columns[MOST_COLUMNS + 4];
    fos_conclusion rules[MOST_RULES];
    float slopes[MOST_COLUMNS]; /* those that the rules point to, with their inputs */
    const float *inputs[MOST_COLUMNS];
} work;

static void design(solver *self, const float *shares, work *on)
{
    const genome *of = on->of;
    size_t length = self->view->length, terms = self->most.output_terms;
    on->constants = terms ? terms : of->rule_count;
    on->count = on->constants + of->slope_count;
    memset(self->design, 0, terms * length * sizeof *self->design);
    for (size_t c = 0; c < on->constants; c++)
        on->columns[c] = (terms ? self->design : shares) + c * length;
    for (size_t r = 0; terms && r < of->rule_count; r++) {
        float *column = self->design + of->rules[r].term * length;
        combined(SUM, column, shares + r * length, length, column);
    }
    for (size_t s = 0; s < of->slope_count; s++)
        on->columns[on->constants + s] = multiplied(shares + of->slopes[s].rule * length,
                                                    self->inputs + of->slopes[s].feature * length,
                                                    length, self->design + (terms + s) * length);
    on->columns[on->count] = self->target;
    for (size_t c = 0; c < on->count; c++)
        self->fitted.ridge[c] =
            (of->noise + LEAST_ERROR) * (c < on->constants ? CONSTANT_RIDGE : SLOPE_RIDGE);
}

/* The shares of a row sum to 1, so a column's products with the constants' sum to its own sum. */
static double sum_of(const squares *fitted, const work *on, size_t column)
{
    double sum = 0;
    for (size_t c = 0; c < on->constants; c++)
        sum += squares_product(fitted, c, column);
    return sum;
}

/* Rules that overlap could cancel each other, so that neither is true by itself. Each is therefore
 * asked to give the mean target of the rows that it covers, at those rows' centre. */
static void anchor(squares *fitted, const work *on)
{
    for (size_t c = 0; c < on->constants; c++) {
        double mass = sum_of(fitted, on, c);
        if (mass < LEAST_MASS)
            continue;
        double *row = squares_anchor(fitted);
        row[c] = sqrt((double)on->of->noise * ANCHOR_RIDGE);
        row[on->count] = row[c] * squares_product(fitted, c, on->count) / mass;
        for (size_t s = 0; s < on->of->slope_count; s++)
            if (on->of->slopes[s].rule == c)
                row[on->constants + s] = row[c] * sum_of(fitted, on, on->constants + s) / mass;
    }
}

static double price_of_choice(double among)
{
    return 2 * log(fmax(among, 1));
}

static double price_of_slope(const solver *self)
{
    return SLOPE_PRICE + price_of_choice((double)self->known->sloped_count / FEW_FEATURES);
}

/* The rows that are left to judge the fit by. A fit that leaves next to none is exact by force, so
 * then every parameter costs more than any error. */
static double freedom(const solver *self, const genome *of, size_t slopes)
{
    double left = self->patients - (double)(of->rule_count + genome_cores(of) + slopes);
    return left >= 2 ? left : 1 / (-log(LEAST_ERROR) * (3 - left));
}

static void eliminate(solver *self, const work *on)
{
    squares *fitted = &self->fitted;
    double floor = LEAST_ERROR * (double)self->view->table->rows;
    for (;;) {
        size_t weakest = 0, kept = 0;
        double least = INFINITY;
        for (size_t c = on->constants; c < on->count; c++) {
            double worth = fitted->is_in[c] ? squares_worth(fitted, c) : INFINITY;
            kept += fitted->is_in[c];
            weakest = worth < least ? c : weakest;
            least = fmin(least, worth);
        }
        double price = self->parsimony * price_of_slope(self) / freedom(self, on->of, kept);
        if (weakest == 0 ||
            (kept <= self->most.slopes && least > (squares_loss(fitted) + floor) * expm1(price)))
            return;
        squares_drop(fitted, weakest);
    }
}

/* Runs the rules, leaves the residual, and returns the sum of its squares. */
static double run(solver *self, work *on, const double *coefficients, float *residual)
{
    const genome *of = on->of;
    size_t length = self->view->length, placed = 0;
    float *slopes = on->slopes;
    const float **inputs = on->inputs;
    for (size_t r = 0; r < of->rule_count; r++) {
        fos_conclusion *rule = &on->rules[r];
        rule->ends[0] = (float)coefficients[self->most.output_terms ? of->rules[r].term : r];
        rule->slopes = slopes + placed;
        rule->inputs = inputs + placed;
        for (size_t s = 0; s < of->slope_count; s++)
            if (of->slopes[s].rule == r && self->fitted.is_in[on->constants + s]) {
                slopes[placed] = (float)coefficients[on->constants + s];
                inputs[placed++] = self->inputs + of->slopes[s].feature * length;
            }
        rule->slope_count = (size_t)(slopes + placed - rule->slopes);
    }
    /* The terms' centroids are equally wide, so their cores give the same crisp output. */
    fos_reduced reduced = fos_processor_run(self->processor, on->rules, of->rule_count, false);
    combined(DIFFERENCE, self->target, reduced.output, length, residual);
    return dot_product(residual, residual, length);
}

/* Returns the loss, which includes the penalty. */
static double find_coefficients(solver *self, work *on, float *residual, double *coefficients)
{
    squares *fitted = &self->fitted;
    for (size_t c = 0; c < on->count; c++)
        coefficients[c] = squares_coefficient(fitted, c);
    double loss = run(self, on, coefficients, residual) + squares_penalty(fitted, coefficients);
    if (fabs(loss - squares_loss(fitted)) <= CLOSE_ENOUGH * loss)
        return loss;
    for (size_t round = 0; round < self->corrections; round++) {
        double corrected[MOST_COLUMNS] = {0};
        memcpy(corrected, coefficients, on->count * sizeof *corrected);
        squares_correct(fitted, on->columns, residual, self->view->length, corrected);
        double next = run(self, on, corrected, residual) + squares_penalty(fitted, corrected);
        if (!(next < loss))
            break;
        memcpy(coefficients, corrected, on->count * sizeof *corrected);
        loss = next;
    }
    return loss;
}

static double price_of(const solver *self, const genome *of, size_t slopes)
{
    double of_condition = CONDITION_PRICE + price_of_choice((double)self->known->tested_count);
    double price = RULE_PRICE * (double)(of->rule_count - 1) +
                   of_condition * (double)genome_conditions(of) +
                   CORE_PRICE * (double)genome_cores(of) + price_of_slope(self) * (double)slopes;
    return self->parsimony * price / freedom(self, of, slopes);
}

static void solve(solver *self, const genome *of, solution *to)
{
    size_t length = self->view->length;
    work on = {.of = of};
    genome_decode(of, self->known, self->view, &self->last);
    for (size_t r = 0; r < of->rule_count; r++) {
        on.rules[r].firing = fos_evaluator_firing(self->evaluator, &self->last.rules[r]);
        on.rules[r].weight = self->last.rules[r].gene;
    }
    share_out(&self->view->logic->layout, on.rules, of->rule_count, length, to->shares);
    design(self, to->shares, &on);
    squares_start(&self->fitted, on.columns, on.count, length);
    anchor(&self->fitted, &on);
    squares_fit(&self->fitted);
    eliminate(self, &on);

    double coefficients[MOST_COLUMNS] = {0}, rows = (double)self->view->table->rows;
    double loss = find_coefficients(self, &on, to->residual, coefficients);
    memcpy(to->constants, coefficients, on.constants * sizeof *coefficients);
    to->slope_count = 0;
    for (size_t s = 0; s < of->slope_count; s++)
        if (self->fitted.is_in[on.constants + s]) {
            to->kept[to->slope_count] = of->slopes[s];
            to->slopes[to->slope_count++] = coefficients[on.constants + s];
        }
    to->squared_error = loss / rows;
    to->objective = log(to->squared_error + LEAST_ERROR) + price_of(self, of, to->slope_count);
}

const solution *solver_solve(solver *self, const genome *of)
{
    solution *found = NULL, *oldest = self->solutions;
    for (solution *at = self->solutions; at < self->solutions + REMEMBERED; at++) {
        /* NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-*): equal bits are meant */
        found = at->age && memcmp(&at->of, of, sizeof *of) == 0 ? at : found;
        oldest = at->age < oldest->age ? at : oldest;
    }
    if (!found) {
        found = oldest;
        found->of = *of;
        solve(self, of, found);
    }
    found->age = ++self->clock;
    return found;
}
