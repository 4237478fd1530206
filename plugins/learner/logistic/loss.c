/* With logits z_k = w_k . x + b_k, and rows of weight s and class y, the loss is
 *
 *     (sum over rows of s (log sum_k exp z_k - z_y)  +  penalty / 2 sum_k |w_k|^2) / rows,
 *
 * and a row adds s (p_k - [k = y]) x to the gradient of w_k, where p is the softmax of z.
 *
 * Rows are stored in tiles, in single precision. A tile gives its logits and then, while it is
 * still in the cache, its part of the gradient. Sums move to double precision every few tiles. */
#include "loss.h"

#include "lbfgs.h"

#include <foschia/elementary.h>

#define TOLERANCE 1e-6

enum { TILE = 4 * FOS_LANES, TILES_IN_A_SUM = 32 };

typedef struct loss {
    size_t rows, tiles, terms; /* terms: the inputs, and `constant` for the intercept */
    size_t classes, pinned;
    double penalty; /* like the weights, divided by the rows */
    float constant;
    float *values;          /* [tile][term][row] */
    float *weight, *target; /* of each row; padding weighs 0 */
    float *coefficients;    /* the point in hand */
    float *logits;          /* [class][row] of one tile; they turn into residuals */
    float *sums;            /* [coefficient][lane] */
} loss;

FOS_INLINE void find_logits(const float *restrict tile, const float *restrict coefficients,
                            size_t terms, float *restrict logits)
{
    /* Four named sums stay in registers. */
    float a[FOS_LANES] = {0}, b[FOS_LANES] = {0}, c[FOS_LANES] = {0}, d[FOS_LANES] = {0};
    for (size_t term = 0; term < terms; term++) {
        const float(*x)[FOS_LANES] = (const float(*)[FOS_LANES])(tile + term * TILE);
        FOS_EACH_LANE (lane) {
            a[lane] += coefficients[term] * x[0][lane];
            b[lane] += coefficients[term] * x[1][lane];
            c[lane] += coefficients[term] * x[2][lane];
            d[lane] += coefficients[term] * x[3][lane];
        }
    }
    float(*z)[FOS_LANES] = (float(*)[FOS_LANES])logits;
    FOS_EACH_LANE (lane) {
        z[0][lane] = a[lane];
        z[1][lane] = b[lane];
        z[2][lane] = c[lane];
        z[3][lane] = d[lane];
    }
}

/* Turns the logits of FOS_LANES rows into residuals, and adds up their losses. */
FOS_INLINE void find_residuals(float *restrict logits, size_t count, const float *restrict weight,
                               const float *restrict target, double *restrict losses)
{
    float top[FOS_LANES], total[FOS_LANES] = {0}, own[FOS_LANES] = {0};
    memcpy(top, logits, sizeof top);
    for (size_t k = 1; k < count; k++)
        FOS_EACH_LANE (lane)
            top[lane] = fos_max(top[lane], logits[k * TILE + lane]);
    for (size_t k = 0; k < count; k++) {
        float *z = logits + k * TILE, position = (float)k;
        FOS_EACH_LANE (lane) {
            float lag = z[lane] - top[lane];
            own[lane] += target[lane] == position ? lag : 0;
            z[lane] = plain_exp(lag);
            total[lane] += z[lane];
        }
    }
    FOS_EACH_LANE (lane)
        losses[lane] += weight[lane] * (plain_log(total[lane]) - own[lane]);
    for (size_t k = 0; k < count; k++) {
        float *z = logits + k * TILE, position = (float)k;
        FOS_EACH_LANE (lane)
            z[lane] =
                weight[lane] * (z[lane] / total[lane] - (target[lane] == position ? 1.0f : 0));
    }
}

FOS_INLINE void add_gradient(const float *restrict tile, const float *restrict residuals,
                             size_t terms, float *restrict sums)
{
    const float(*r)[FOS_LANES] = (const float(*)[FOS_LANES])residuals;
    for (size_t term = 0; term < terms; term++) {
        const float(*x)[FOS_LANES] = (const float(*)[FOS_LANES])(tile + term * TILE);
        FOS_EACH_LANE (lane)
            sums[term * FOS_LANES + lane] += (r[0][lane] * x[0][lane] + r[1][lane] * x[1][lane]) +
                                             (r[2][lane] * x[2][lane] + r[3][lane] * x[3][lane]);
    }
}

FOS_VECTORISED static void add_tile(const loss *self, size_t index, double *losses)
{
    size_t terms = self->terms, fitted = self->classes - self->pinned;
    const float *tile = self->values + index * terms * TILE;
    float *logits = self->logits + self->pinned * TILE;
    memset(self->logits, 0, TILE * sizeof(float));
    for (size_t k = 0; k < fitted; k++)
        find_logits(tile, self->coefficients + k * terms, terms, logits + k * TILE);
    for (size_t row = 0; row < TILE; row += FOS_LANES)
        find_residuals(self->logits + row, self->classes, self->weight + index * TILE + row,
                       self->target + index * TILE + row, losses);
    for (size_t k = 0; k < fitted; k++)
        add_gradient(tile, logits + k * TILE, terms, self->sums + k * terms * FOS_LANES);
}

FOS_INLINE void add_neighbours(const float *restrict from, float *restrict to, size_t count)
{
    for (size_t first = 0; first < count; first += FOS_LANES)
        FOS_EACH_LANE (lane)
            to[first + lane] = from[2 * (first + lane)] + from[2 * (first + lane) + 1];
}

_Static_assert(FOS_LANES == 16, "collect_sums halves the lanes four times");

FOS_VECTORISED static void collect_sums(float *sums, size_t count, double *gradient)
{
    /* Adding neighbours along the whole array vectorises, unlike a sum of each one's lanes. */
    for (size_t first = 0; first < count; first += FOS_LANES) {
        float *lanes = sums + first * FOS_LANES;
        float halves[FOS_LANES * FOS_LANES / 2], quarters[FOS_LANES * FOS_LANES / 4];
        add_neighbours(lanes, halves, FOS_COUNT(halves));
        add_neighbours(halves, quarters, FOS_COUNT(quarters));
        add_neighbours(quarters, halves, FOS_COUNT(quarters) / 2);
        FOS_EACH_LANE (lane)
            gradient[first + lane] += halves[2 * lane] + halves[2 * lane + 1];
        for (size_t i = 0; i < FOS_LANES; i++)
            memset(lanes + i * FOS_LANES, 0, FOS_LANES * sizeof *lanes);
    }
}

FOS_VECTORISED static double evaluate(void *context, const double *point, double *gradient)
{
    const loss *self = context;
    size_t count = (self->classes - self->pinned) * self->terms;
    double losses[FOS_LANES] = {0}, total = 0;
    for (size_t first = 0; first < count; first += self->terms) {
        size_t intercept = first + self->terms - 1;
        for (size_t i = first; i <= intercept; i++) {
            self->coefficients[i] = (float)point[i];
            gradient[i] = self->penalty * point[i];
        }
        gradient[intercept] = 0;
    }
    for (size_t first = 0; first < count; first += FOS_LANES)
        FOS_EACH_LANE (lane)
            losses[lane] += gradient[first + lane] * point[first + lane] / 2;
    for (size_t tile = 0; tile < self->tiles; tile++) {
        add_tile(self, tile, losses);
        if ((tile + 1) % TILES_IN_A_SUM == 0 || tile + 1 == self->tiles)
            collect_sums(self->sums, count, gradient);
    }
    FOS_EACH_LANE (lane)
        total += losses[lane];
    return total;
}

FOS_VECTORISED static void fill_tiles(const loss *self, const fos_table *inputs,
                                      const standard *scale)
{
    float *to = self->values;
    for (size_t first = 0; first < self->rows; first += TILE) {
        size_t count = self->rows - first < TILE ? self->rows - first : TILE;
        for (size_t i = 0; i < inputs->columns; i++, to += TILE) {
            const double *from = fos_table_column(inputs, i) + first;
            double mean = scale->means[i], deviation = scale->deviations[i];
            for (size_t r = 0; r < count; r++)
                to[r] = (float)standard_score(from[r], mean, deviation);
        }
        for (size_t r = 0; r < TILE; r++)
            *to++ = self->constant;
    }
}

static loss *loss_new(const fos_table *inputs, const standard *scale, const class_list *seen,
                      const double *weights, double penalty, fos_arena *arena)
{
    size_t tiles = (inputs->rows + TILE - 1) / TILE, terms = inputs->columns + 1;
    size_t count = (seen->count - pinned_count(seen)) * terms;
    loss parts = {.rows = inputs->rows,
                  .tiles = tiles,
                  .terms = terms,
                  .classes = seen->count,
                  .pinned = pinned_count(seen),
                  .penalty = penalty / (double)inputs->rows};
    /* In a wide table, the loss curves terms / rows times as much along the data as along a column
     * of ones. Evening that out saves iterations. */
    parts.constant = sqrtf(fos_max(1, (float)terms / (float)inputs->rows));
    parts.values = fos_arena_take(arena, tiles, terms * TILE * sizeof(float));
    parts.weight = fos_arena_take(arena, tiles, TILE * sizeof(float));
    parts.target = fos_arena_take(arena, tiles, TILE * sizeof(float));
    parts.coefficients = FOS_TAKE(arena, float, count);
    parts.logits = fos_arena_take(arena, seen->count, TILE * sizeof(float));
    parts.sums = fos_arena_take(arena, fos_whole_lanes(count), FOS_LANES * sizeof(float));
    loss *self = FOS_TAKE(arena, loss, 1);
    if (arena->failed)
        return NULL;
    *self = parts;
    fill_tiles(self, inputs, scale);
    float position_of[FOS_MAX_CLASSES] = {0};
    for (size_t k = 0; k < seen->count; k++)
        position_of[seen->classes[k]] = (float)k;
    for (size_t r = 0; r < inputs->rows; r++) {
        self->weight[r] = (float)(weights[inputs->label[r]] / (double)inputs->rows);
        self->target[r] = position_of[inputs->label[r]];
    }
    return self;
}

bool loss_minimise(const fos_table *inputs, const standard *scale, const class_list *seen,
                   const double *weights, double penalty, double *point, fos_arena *arena)
{
    loss *self = loss_new(inputs, scale, seen, weights, penalty, arena);
    if (!self)
        return false;
    size_t count = (self->classes - self->pinned) * self->terms;
    objective function = {fos_whole_lanes(count), self, evaluate};
    /* With few rows, recalling many steps costs more than the evaluations that it saves. */
    size_t memory = self->tiles > 2 ? LBFGS_MAX_MEMORY : 6;
    bool converged = lbfgs_minimise(&function, TOLERANCE, memory, point, arena);
    for (size_t intercept = self->terms - 1; intercept < count; intercept += self->terms)
        point[intercept] *= self->constant;
    return converged;
}
