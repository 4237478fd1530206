/* Gradient boosting of Cox's likelihood over ramps. Plain boosting moves only the best column,
 * which among many weak or correlated ones is mostly luck. Here a step moves every column, by
 *
 *     prior * z * exp(SHARPNESS * z^2 / 2),
 *
 * where z is its score statistic. That is the posterior mean of a model with one effect (Wang et
 * al. 2020). So a clear effect gets the step to itself, as under the LASSO, and doubtful ones share
 * it, as under a ridge.
 *
 * One path is boosted for each of several folds of the patients. They stop together, and are
 * averaged. Too few steps spoil a ranking more than too many. So they stop at the last step whose
 * held-out likelihood (Verweij and van Houwelingen 1993) cannot be told from the highest, unless no
 * step has raised it at all. */
#include "ensemble.h"

#include "common/cox.h"
#include "common/exponential.h"
#include "common/least_squares.h"

#include <foschia/caller.h>

#include <math.h>
#include <string.h>

#define SHARPNESS 1.0
/* The priors, beside that of a ramp over a feature's whole range. */
#define PRIOR_OF_PART 0.15
#define PRIOR_OF_PAIR 0.02
/* A step changes the risks by so much, in their deviation, and by a share of what they have. */
#define LEAST_STEP 0.02
#define GROWTH 0.04
/* A column with less of a step than this, beside the best, is left out of it. */
#define NEGLIGIBLE 1e-3
/* In held-out log-likelihood. Half of chi-squared's 95th percentile is 1.92. */
#define TOLERANCE 2
#define LEAST_GAIN 0.01
#define LEAST_VARIANCE 1e-9

enum {
    FEWEST_FOLDS = 3,
    MOST_FOLDS = 10,
    MOST_STEPS = 400,
    PATIENCE = 30,
    BLOCK = 8192,
    AT_ONCE = 4
};
/* The first columns that lead a step are also tried in pairs. */
enum { MOST_LEADERS = 6, MOST_PAIRS = MOST_LEADERS * (MOST_LEADERS - 1) / 2 };

/* Standardised. */
typedef struct column {
    const float *values;
    uint32_t features[2];
    double prior;
} column;

typedef struct path {
    double *weights; /* 0 where a row is held out */
    double *risks;   /* of all the rows */
    fos_cox cox;
    double *gradient, *curvature;
    double *effects; /* of each column */
    size_t leader_count, pair_count;
    column leaders[MOST_LEADERS], pairs[MOST_PAIRS];
    float *pair_values;
    /* Of the step in hand */
    float *residual, *direction;
    double *shares;     /* of each column */
    const column *best; /* NULL if the path stands still */
} path;

/* Its rows are in the lineup's order. */
typedef struct booster {
    const cohort *on;
    fos_lineup lineup;
    cohort lined; /* only its weights are in that order */
    size_t rows, length, count, folds;
    column *columns;
    const float **values; /* of each of those */
    fos_cox all;
    double *summed_risks;
    path paths[MOST_FOLDS];
    fos_hazards hazards; /* scratch */
} booster;

static bool standardise(const booster *self, float *values)
{
    double variance = centre(&self->lined, self->rows, values);
    for (size_t r = 0; variance > LEAST_VARIANCE && r < self->rows; r++)
        values[r] *= (float)(1 / sqrt(variance));
    return variance > LEAST_VARIANCE;
}

/* Writes a feature's ramps, with the one over its whole range first, and returns how many. */
static size_t ramps_of(const cohort *on, uint32_t feature, ramp *ramps)
{
    uint16_t categories = (uint16_t)on->table->categories[feature].count;
    size_t count = 0;
    for (uint16_t c = categories == 2; c < categories; c++)
        ramps[count++] = (ramp){feature, c, c};
    uint16_t marked = on->marks[feature].count, last = marked - 1;
    if (marked > 1)
        ramps[count++] = (ramp){feature, 0, last};
    if (marked > 2) {
        ramps[count++] = (ramp){feature, 0, marked / 2};
        ramps[count++] = (ramp){feature, marked / 2, last};
    }
    return count;
}

static void add_columns(booster *self, fos_arena *arena)
{
    const fos_table *table = self->on->table;
    ramp ramps[FOS_MAX_CATEGORIES];
    size_t most = 0;
    for (uint32_t f = 0; f < table->columns; f++)
        most += ramps_of(self->on, f, ramps);
    self->columns = FOS_TAKE(arena, column, most);
    self->values = fos_arena_take(arena, most, sizeof *self->values);
    float *values = fos_arena_take(arena, most, self->length * sizeof *values);
    float *memberships = FOS_TAKE(arena, float, self->rows);
    for (uint32_t f = 0; f < table->columns && !arena->failed; f++)
        for (size_t i = 0, count = ramps_of(self->on, f, ramps); i < count; i++) {
            ramp_fill(self->on, ramps[i], self->rows, memberships);
            for (size_t place = 0; place < self->rows; place++)
                values[place] = memberships[self->lineup.row_at[place]];
            if (!standardise(self, values))
                continue;
            bool is_part = i > 0 && !table->categories[f].items;
            self->values[self->count] = values;
            self->columns[self->count++] = (column){values, {f, f}, is_part ? PRIOR_OF_PART : 1};
            values += self->length;
        }
}

/* Deals the patients out in order of time, those with an event first, so the folds are alike. */
static void add_paths(booster *self, fos_arena *arena)
{
    const cohort *on = self->on;
    uint32_t *fold_of = FOS_TAKE(arena, uint32_t, self->rows), patients = 0;
    for (int event = 1; fold_of && event >= 0; event--)
        for (size_t i = 0; i < self->rows; i++) {
            uint32_t r = self->lineup.row_at[self->lineup.by_time[i]];
            if (on->first[r] == r && on->table->event[r] == event)
                fold_of[r] = patients++;
        }
    /* The more patients, the less a path loses by those that it holds out. */
    size_t most = patients > 4 * AMPLE_ROWS ? FEWEST_FOLDS
                  : patients > AMPLE_ROWS   ? MOST_FOLDS / 2
                                            : MOST_FOLDS;
    self->folds = patients < most ? patients : most;
    for (size_t k = 0; k < self->folds; k++) {
        path *own = &self->paths[k];
        own->weights = FOS_TAKE(arena, double, self->length);
        own->risks = FOS_TAKE(arena, double, self->length);
        own->gradient = FOS_TAKE(arena, double, self->length);
        own->curvature = FOS_TAKE(arena, double, self->length);
        own->effects = FOS_TAKE(arena, double, self->count + MOST_PAIRS);
        own->shares = FOS_TAKE(arena, double, self->count + MOST_PAIRS);
        own->residual = FOS_TAKE(arena, float, self->length);
        own->direction = FOS_TAKE(arena, float, self->length);
        own->pair_values = FOS_TAKE(arena, float, MOST_PAIRS * self->length);
        if (arena->failed)
            return;
        for (size_t place = 0; place < self->rows; place++) {
            uint32_t r = self->lineup.row_at[place];
            own->weights[place] = fold_of[on->first[r]] % self->folds == k ? 0 : on->weights[r];
        }
        own->cox = fos_cox_new(&self->lineup, own->weights, arena);
    }
}

static const column *column_at(const booster *self, const path *own, size_t index)
{
    return index < self->count ? &self->columns[index] : &own->pairs[index - self->count];
}

/* The product of two centred columns holds only what neither says alone. */
static void add_leader(const booster *self, path *own, const column *leader)
{
    uint32_t feature = leader->features[0];
    for (size_t l = 0; l < own->leader_count; l++)
        if (own->leaders[l].features[0] == feature)
            return;
    if (own->leader_count == MOST_LEADERS || leader->features[1] != feature)
        return;
    for (const column *other = own->leaders; other < own->leaders + own->leader_count; other++) {
        float *values = own->pair_values + own->pair_count * self->length;
        for (size_t r = 0; r < self->rows; r++)
            values[r] = leader->values[r] * other->values[r];
        if (standardise(self, values))
            own->pairs[own->pair_count++] =
                (column){values, {feature, other->features[0]}, PRIOR_OF_PAIR};
    }
    own->leaders[own->leader_count++] = *leader;
}

/* Turns each column's product with the residuals into its share of the next step, beside the best
 * column's. */
static void share_out(const booster *self, path *own)
{
    size_t count = self->count + own->pair_count, best = 0;
    double *shares = own->shares, highest = 0, information = 0;
    for (size_t r = 0; r < self->rows; r++)
        information += own->curvature[r];
    own->best = NULL;
    if (!(information > LEAST_VARIANCE))
        return;
    for (size_t c = 0; c < count; c++) {
        shares[c] /= sqrt(information);
        highest = fos_greater(highest, shares[c] * shares[c]);
    }
    for (size_t c = 0; c < count; c++) {
        shares[c] *= column_at(self, own, c)->prior *
                     fos_exp(SHARPNESS * (shares[c] * shares[c] - highest) / 2);
        best = fabs(shares[c]) > fabs(shares[best]) ? c : best;
    }
    double most = fabs(shares[best]);
    if (most == 0)
        return;
    for (size_t c = 0; c < count; c++)
        shares[c] = fabs(shares[c]) < NEGLIGIBLE * most ? 0 : shares[c] / most;
    own->best = column_at(self, own, best);
    memset(own->direction, 0, self->length * sizeof *own->direction);
}

/* Adds its shares of AT_ONCE columns from `c` on to a block of the path's direction. */
FOS_VECTORISED static void add_columns_to(const booster *self, const path *own, size_t c,
                                          size_t first)
{
    size_t count = own->best ? self->count + own->pair_count : 0;
    size_t length = self->length - first < BLOCK ? self->length - first : BLOCK;
    const float *x[AT_ONCE];
    float by[AT_ONCE], *restrict to = own->direction + first;
    for (size_t i = 0; i < AT_ONCE; i++) {
        by[i] = c + i < count ? (float)own->shares[c + i] : 0;
        x[i] = (by[i] != 0 ? column_at(self, own, c + i)->values : own->residual) + first;
    }
    if (by[0] == 0 && by[1] == 0 && by[2] == 0 && by[3] == 0)
        return;
    for (size_t r = 0; r < fos_whole_lanes(length); r++)
        to[r] = to[r] + by[0] * x[0][r] + by[1] * x[1][r] + by[2] * x[2][r] + by[3] * x[3][r];
}

/* No more than half of Newton's step. */
FOS_VECTORISED static double length_of_step(const booster *self, const path *own)
{
    enum { SLOPE, BEND, CHANGE, SIZE, TOTAL, SUMS };
    double lanes[SUMS][FOS_LANES] = {{0}}, sums[SUMS] = {0};
    for (size_t r = 0; r < self->length; r += FOS_LANES)
        FOS_EACH_LANE (l) {
            double along = own->direction[r + l], weight = own->weights[r + l];
            lanes[SLOPE][l] -= own->gradient[r + l] * along;
            lanes[BEND][l] += own->curvature[r + l] * along * along;
            lanes[CHANGE][l] += weight * along * along;
            lanes[SIZE][l] += weight * own->risks[r + l] * own->risks[r + l];
            lanes[TOTAL][l] += weight;
        }
    for (size_t s = 0; s < SUMS; s++)
        for (size_t l = 0; l < FOS_LANES; l++)
            sums[s] += lanes[s][l];
    if (!(sums[SLOPE] > 0 && sums[BEND] > 0))
        return 0;
    double size = sqrt(sums[SIZE] / sums[TOTAL]), change = sqrt(sums[CHANGE] / sums[TOTAL]);
    return fmin((LEAST_STEP + GROWTH * size) / change, sums[SLOPE] / sums[BEND] / 2);
}

FOS_VECTORISED static void advance(const booster *self, path *own)
{
    double length = length_of_step(self, own);
    for (size_t r = 0; r < self->rows; r++)
        own->risks[r] += length * own->direction[r];
    for (size_t c = 0; c < self->count + own->pair_count; c++)
        own->effects[c] += length * own->shares[c];
    add_leader(self, own, own->best);
}

static void score_columns(booster *self)
{
    const float *residuals[MOST_FOLDS];
    double *products[MOST_FOLDS];
    for (size_t k = 0; k < self->folds; k++) {
        path *own = &self->paths[k];
        residuals[k] = own->residual;
        products[k] = own->shares;
        for (size_t p = 0; p < own->pair_count; p++)
            own->shares[self->count + p] =
                dot_product(own->pairs[p].values, own->residual, self->length);
    }
    dot_products(self->values, self->count, residuals, self->folds, self->length, products);
}

/* The paths go side by side, so that a large table's columns are fetched from memory only once. */
static void step(booster *self)
{
    path *paths = self->paths, *end = paths + self->folds;
    score_columns(self);
    for (path *own = paths; own < end; own++)
        share_out(self, own);
    for (size_t first = 0; first < self->length; first += BLOCK)
        for (size_t c = 0; c < self->count + MOST_PAIRS; c += AT_ONCE)
            for (path *own = paths; own < end; own++)
                add_columns_to(self, own, c, first);
    for (path *own = paths; own < end; own++)
        if (own->best)
            advance(self, own);
}

/* Returns what its held-out rows add to the loss. */
static double differentiate(const booster *self, const path *own)
{
    double loss = fos_cox_loss(&self->all, own->risks, &self->hazards, NULL) -
                  fos_cox_loss(&own->cox, own->risks, &self->hazards, own->gradient);
    fos_cox_curvature(&own->cox, &self->hazards, own->curvature);
    for (size_t r = 0; r < self->rows; r++)
        own->residual[r] = (float)-own->gradient[r];
    return loss;
}

static void average(const booster *self, const ensemble *into)
{
    memset(self->summed_risks, 0, self->rows * sizeof *self->summed_risks);
    memset(into->importance, 0, self->on->table->columns * sizeof *into->importance);
    for (const path *own = self->paths; own < self->paths + self->folds; own++) {
        for (size_t r = 0; r < self->rows; r++)
            self->summed_risks[r] += own->risks[r];
        for (size_t c = 0; c < self->count + own->pair_count; c++)
            for (size_t side = 0; side < 2; side++)
                into->importance[column_at(self, own, c)->features[side]] += fabs(own->effects[c]);
    }
}

static void boost(booster *self, const ensemble *into)
{
    double least = INFINITY;
    for (size_t steps = 0, best = 0; steps < MOST_STEPS && steps <= best + PATIENCE; steps++) {
        double loss = 0;
        for (size_t k = 0; k < self->folds; k++)
            loss += differentiate(self, &self->paths[k]);
        if (loss < least - LEAST_GAIN) {
            least = loss;
            best = steps;
        }
        if (loss > least + 2 * TOLERANCE || fos_is_interrupted())
            return;
        if (best > 0 && loss < least + TOLERANCE)
            average(self, into);
        step(self);
    }
}

static void line_up(booster *self, fos_arena *arena)
{
    const fos_table *table = self->on->table;
    self->lineup = fos_lineup_of(table->target, table->event, self->rows, arena);
    self->lined.weights = FOS_TAKE(arena, double, self->length);
    if (arena->failed)
        return;
    for (size_t place = 0; place < self->rows; place++)
        self->lined.weights[place] = self->on->weights[self->lineup.row_at[place]];
    self->all = fos_cox_new(&self->lineup, self->lined.weights, arena);
}

int ensemble_fit(const cohort *on, ensemble *made, fos_arena *arena, fos_error *error)
{
    const fos_table *table = on->table;
    booster self = {.on = on, .rows = table->rows, .length = fos_whole_lanes(table->rows)};
    self.hazards = fos_hazards_new(self.rows, arena);
    self.summed_risks = FOS_TAKE(arena, double, self.rows);
    line_up(&self, arena);
    add_columns(&self, arena);
    if (!arena->failed)
        add_paths(&self, arena);
    *made = (ensemble){FOS_TAKE(arena, double, self.rows), FOS_TAKE(arena, double, table->columns)};
    if (arena->failed)
        return fos_fail_memory(error);

    if (self.count)
        boost(&self, made);
    for (size_t place = 0; place < self.rows; place++)
        made->risks[self.lineup.row_at[place]] = self.summed_risks[place] / (double)self.folds;
    return fos_check_interrupt(error);
}
