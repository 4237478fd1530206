/* Whether a case's features go together as they did in training: a shrunk Mahalanobis distance,
 * and the largest residual.
 *
 * Each feature becomes z = asinh((x - median) / spread), with the spread from its 5th and 95th
 * percentiles, so that no long tail rules. A positive feature that leans to the right is first put
 * on a logarithmic scale, as asinh(x / knee). Let C be the mean of z z' over the training rows, P
 * the inverse of C + R I, and g = P z. A case's distance is z' g.
 *
 * That sum dilutes one broken relation among many features. But g_i is in proportion to what a
 * ridge regression on the other features leaves of z_i, and its variance is (P C P)_ii. A residual
 * is |g_i| in those standard deviations.
 *
 * Values M that are missing are left out. With z = 0 there and L L' = P_MM, let u = L \ g_M and
 * w_i = L \ P_Mi. The distance loses u' u and g_i loses w_i' u, which adds at most |w_i| to its
 * standard deviation.
 *
 * The state holds the Cholesky factor of C + R I, which no rounding can make indefinite. */
#include "private.h"

#include <foschia/elementary.h>
#include <foschia/rulebase.h>
#include <foschia/vector.h>

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const double RIDGE = 0.1; /* R */
static const double TAIL = 0.05, TAIL_IN_DEVIATIONS = 1.645;
static const double FACTOR_UNIT = 0.0001;
static const double LEAST_VARIANCE = 0.01; /* of g_i, above what rounding the factor does to it */
static const double FARTHEST = 1e18;       /* whose square is still a float */

enum { TILE = 4 * FOS_LANES, MOST_FEATURES = 1024, LONGEST_WORD = 12 };

typedef struct scale {
    double knee; /* 0 for none */
    double median, spread;
} scale;

/* How far out a limit lies: at a quantile of the held-out values, or further. A few patients show
 * little of the tail, so it is also extended as a log-normal one, from the median to the 90th
 * percentile and on to `reach` times that. */
typedef struct leniency {
    double passed, reach;
} leniency;

/* The residuals find more for each ordinary case that they decline, so they get the larger share.
 */
static const leniency OF_DISTANCE = {0.995, 2}, OF_RESIDUAL = {0.985, 1.8};
static const double LEAST_RESIDUAL_LIMIT = 5; /* which normal features all but never reach */

/* The features, and where a table has them. Matrices are square, row after row. */
typedef struct space {
    size_t count;
    scale *scales;
    const double **values; /* NULL where the table lacks the feature */
    size_t *columns;
    double *factor, *scratch;
    float *precision;
    float *deviations; /* of g */
    float *z, *g;      /* of a tile's rows, feature after feature; g ends as the residuals */
    float distances[TILE], largest[TILE];
    bool has_gaps[TILE];
    /* The features that the last row with gaps lacked, and then the rest. In that order, `scratch`
     * has a row of L or a w for each. */
    size_t *order, missing_count;
    double *solved, *widening;
} space;

static space space_new(size_t most, fos_arena *arena)
{
    return (space){.scales = FOS_TAKE(arena, scale, most),
                   .values = FOS_TAKE(arena, const double *, most),
                   .columns = FOS_TAKE(arena, size_t, most),
                   .factor = FOS_TAKE(arena, double, most *most),
                   .scratch = FOS_TAKE(arena, double, most *most),
                   .precision = FOS_TAKE(arena, float, most *most),
                   .z = FOS_TAKE(arena, float, most *TILE),
                   .g = FOS_TAKE(arena, float, most *TILE),
                   .deviations = FOS_TAKE(arena, float, most),
                   .order = FOS_TAKE(arena, size_t, most),
                   .widening = FOS_TAKE(arena, double, most),
                   .solved = FOS_TAKE(arena, double, most)};
}

/* asinh, to single precision, in a form that vectorises. NaN gives any number. */
FOS_INLINE double soften(double x)
{
    float size = (float)(fabs(x) < FARTHEST ? fabs(x) : FARTHEST);
    return copysign(plain_log(size + sqrtf(size * size + 1)), x);
}

static double straighten(double value, double knee)
{
    return knee > 0 ? soften(value / knee) : value;
}

static bool is_missing(const space *in, size_t feature, size_t row)
{
    return !in->values[feature] || isnan(in->values[feature][row]);
}

FOS_VECTORISED static void standardise(scale by, const double *restrict values, float *restrict z)
{
    double straight[TILE], stretch = 1 / by.spread;
    memcpy(straight, values, sizeof straight);
    if (by.knee > 0)
        for (size_t r = 0; r < TILE; r++)
            straight[r] = soften(values[r] / by.knee);
    for (size_t r = 0; r < TILE; r++)
        z[r] = (float)soften((straight[r] - by.median) * stretch);
}

/* In place, in the lower triangle. */
FOS_VECTORISED static void factorise(double *matrix, size_t size, double *restrict column)
{
    for (size_t j = 0; j < size; j++) {
        double pivot = sqrt(fmax(matrix[j * size + j], DBL_EPSILON));
        for (size_t i = j; i < size; i++)
            column[i] = matrix[i * size + j] = i == j ? pivot : matrix[i * size + j] / pivot;
        for (size_t i = j + 1; i < size; i++)
            for (size_t k = j + 1; k <= i; k++)
                matrix[i * size + k] -= column[i] * column[k];
    }
}

/* The precision is W' W, where W is the inverse of the factor. */
FOS_VECTORISED static void invert_factor(space *in)
{
    size_t size = in->count;
    double *inverse = memset(in->scratch, 0, size * size * sizeof *inverse);
    for (size_t i = 0; i < size; i++) {
        double *restrict row = inverse + i * size;
        row[i] = 1;
        for (size_t j = 0; j < i; j++)
            for (size_t k = 0; k <= j; k++)
                row[k] -= in->factor[i * size + j] * inverse[j * size + k];
        for (size_t k = 0; k <= i; k++)
            row[k] /= in->factor[i * size + i];
    }
    for (size_t i = 0; i < size; i++) {
        double *restrict sums = memset(in->solved, 0, size * sizeof *sums);
        for (size_t j = i; j < size; j++)
            for (size_t k = 0; k <= i; k++)
                sums[k] += inverse[j * size + i] * inverse[j * size + k];
        for (size_t k = 0; k <= i; k++)
            in->precision[i * size + k] = in->precision[k * size + i] = (float)sums[k];
    }
    for (size_t i = 0; i < size; i++) { /* P C P = P - R P P */
        const float *row = in->precision + i * size;
        double variance = row[i];
        for (size_t j = 0; j < size; j++)
            variance -= RIDGE * row[j] * row[j];
        in->deviations[i] = (float)sqrt(fmax(variance, LEAST_VARIANCE));
    }
    in->missing_count = 0;
}

FOS_VECTORISED static void multiply(space *in)
{
    float distances[TILE] = {0};
    for (size_t i = 0; i < in->count; i++) {
        float sums[TILE] = {0};
        for (size_t j = 0; j < in->count; j++)
            for (size_t r = 0; r < TILE; r++)
                sums[r] += in->precision[i * in->count + j] * in->z[j * TILE + r];
        for (size_t r = 0; r < TILE; r++)
            distances[r] += sums[r] * in->z[i * TILE + r];
        memcpy(in->g + i * TILE, sums, sizeof sums);
    }
    memcpy(in->distances, distances, sizeof distances);
}

/* In place: L \ values. Returns the sum of their squares. */
static double solve(const double *lower, size_t size, double *values)
{
    double squares = 0;
    for (size_t i = 0; i < size; i++) {
        for (size_t j = 0; j < i; j++)
            values[i] -= lower[i * size + j] * values[j];
        values[i] /= lower[i * size + i];
        squares += values[i] * values[i];
    }
    return squares;
}

/* Returns how many values the row lacks. Rows often lack the same ones as the last. */
static size_t prepare_for_gaps(space *in, size_t row)
{
    size_t count = 0, *order = in->order;
    bool is_new = false;
    for (size_t f = 0; f < in->count; f++) {
        if (is_missing(in, f, row)) {
            is_new |= order[count] != f;
            order[count++] = f;
        }
    }
    if (!is_new && count == in->missing_count)
        return count;
    for (size_t f = 0, at = count; f < in->count; f++)
        if (!is_missing(in, f, row))
            order[at++] = f;
    for (size_t i = 0; i < in->count; i++)
        for (size_t j = 0; j < count; j++)
            in->scratch[i * count + j] = in->precision[order[i] * in->count + order[j]];
    factorise(in->scratch, count, in->solved);
    for (size_t i = count; i < in->count; i++)
        in->widening[i] =
            1 + sqrt(solve(in->scratch, count, in->scratch + i * count)) / in->deviations[order[i]];
    return in->missing_count = count;
}

/* Takes out what a row's missing values brought in. `lane` is the row's place in the tile. */
static void leave_out_gaps(space *in, size_t row, size_t lane)
{
    size_t count = prepare_for_gaps(in, row);
    float *g = in->g + lane;
    for (size_t i = 0; i < count; i++) {
        in->solved[i] = g[in->order[i] * TILE];
        g[in->order[i] * TILE] = 0;
    }
    in->distances[lane] -= (float)solve(in->scratch, count, in->solved);
    for (size_t i = count; i < in->count; i++) {
        double rest = g[in->order[i] * TILE];
        for (size_t j = 0; j < count; j++)
            rest -= in->scratch[i * count + j] * in->solved[j];
        g[in->order[i] * TILE] = (float)(rest / in->widening[i]);
    }
}

FOS_VECTORISED static void find_residuals(space *in)
{
    float largest[TILE] = {0};
    for (size_t f = 0; f < in->count; f++) {
        float *restrict g = in->g + f * TILE, deviation = in->deviations[f];
        for (size_t r = 0; r < TILE; r++) {
            g[r] = fabsf(g[r]) / deviation;
            largest[r] = fos_max(largest[r], g[r]);
        }
    }
    memcpy(in->largest, largest, sizeof largest);
}

/* Fills a tile with up to TILE of the rows, and returns how many. */
static size_t fill_tile(space *in, const size_t *rows, size_t count)
{
    count = count < TILE ? count : TILE;
    memset(in->has_gaps, 0, sizeof in->has_gaps);
    for (size_t f = 0; f < in->count; f++) {
        double values[TILE];
        for (size_t r = 0; r < TILE; r++)
            values[r] = r < count && in->values[f] ? in->values[f][rows[r]] : NAN;
        float *z = in->z + f * TILE;
        standardise(in->scales[f], values, z);
        for (size_t r = 0; r < TILE; r++) {
            in->has_gaps[r] |= isnan(values[r]) != 0;
            z[r] = isnan(values[r]) ? 0 : z[r];
        }
    }
    return count;
}

/* The same, with their distances and residuals. */
static size_t measure_tile(space *in, const size_t *rows, size_t count)
{
    count = fill_tile(in, rows, count);
    multiply(in);
    for (size_t r = 0; r < count; r++)
        if (in->has_gaps[r])
            leave_out_gaps(in, rows[r], r);
    find_residuals(in);
    return count;
}

/* Adds the tile's z z' to the lower triangle. */
FOS_VECTORISED static void add_products(const space *in, double *restrict sums)
{
    float *lines = in->g; /* the tile, row after row */
    for (size_t f = 0; f < in->count; f++)
        for (size_t r = 0; r < TILE; r++)
            lines[r * in->count + f] = in->z[f * TILE + r];
    for (size_t i = 0; i < in->count; i++) {
        float own[MOST_FEATURES];
        memset(own, 0, (i + 1) * sizeof *own);
        for (const float *line = lines; line < lines + TILE * in->count; line += in->count)
            for (size_t j = 0; j <= i; j++)
                own[j] += line[i] * line[j];
        for (size_t j = 0; j <= i; j++)
            sums[i * in->count + j] += own[j];
    }
}

/* Leaves out a feature that is constant, or mostly missing. */
static void add_feature(space *in, const fos_table *training, size_t column, double *sorted)
{
    const double *values = fos_table_column(training, column);
    size_t known = profile_sort(values, training->rows, sorted);
    if (training->categories[column].items || 2 * known < training->rows)
        return;
    double low = profile_quantile(sorted, known, TAIL), median = sorted[known / 2];
    double high = profile_quantile(sorted, known, 1 - TAIL);
    if (low == high) {
        low = sorted[0];
        high = sorted[known - 1];
    }
    double knee = low > 0 && high - median > median - low && high > 1.001 * low ? low / 2 : 0;
    double spread = (straighten(high, knee) - straighten(low, knee)) / (2 * TAIL_IN_DEVIATIONS);
    if (!isnormal(spread))
        return;
    in->scales[in->count] = (scale){knee, straighten(median, knee), spread};
    in->values[in->count] = values;
    in->columns[in->count++] = column;
}

static size_t rows_of_fold(const fos_table *training, size_t fold, size_t *rows)
{
    size_t count = 0;
    for (size_t r = 0; r < training->rows; r++)
        if (training->group[r] == fold)
            rows[count++] = r;
    return count;
}

/* From the sums of each fold but one, which may be none of them. */
static void factor_without(space *in, const double *sums, size_t folds, size_t fold, size_t rows)
{
    size_t area = in->count * in->count;
    for (size_t i = 0; i < area; i++) {
        double sum = 0;
        for (size_t other = 0; other < folds; other++)
            sum += other == fold ? 0 : sums[other * area + i];
        in->factor[i] = sum / (double)rows + (i % (in->count + 1) == 0 ? RIDGE : 0);
    }
    factorise(in->factor, in->count, in->solved);
}

static double limit_of(const double *sorted, size_t count, leniency by)
{
    double median = fmax(profile_quantile(sorted, count, 0.5), 0.5);
    double step = fmax(profile_quantile(sorted, count, 0.9) / median, 1);
    return fmax(profile_quantile(sorted, count, by.passed), median * pow(step, by.reach));
}

/* Well-behaved features should almost never fail, so this is at least the 99.9th percentile of
 * chi-squared with the same median (Wilson and Hilferty). */
static double distance_limit(const double *sorted, size_t count)
{
    double freedom = fmax(profile_quantile(sorted, count, 0.5), 0.5) + 2.0 / 3;
    double variance = 2 / (9 * freedom);
    return fmax(limit_of(sorted, count, OF_DISTANCE),
                freedom * pow(1 - variance + 3.09 * sqrt(variance), 3));
}

static json_t *save_features(const space *in, const fos_table *training, char *text)
{
    json_t *features = json_array();
    for (size_t i = 0; i < in->count; i++) {
        size_t length = 0;
        for (size_t j = 0; j <= i; j++)
            length += (size_t)snprintf(text + length, LONGEST_WORD, j ? " %ld" : "%ld",
                                       lround(in->factor[i * in->count + j] / FACTOR_UNIT));
        const scale *by = &in->scales[i];
        features = fos_appended(features, json_pack("{ss sf sf sf ss}", "name",
                                                    training->names[in->columns[i]], "knee",
                                                    by->knee, "median", by->median, "spread",
                                                    by->spread, "factor", text));
    }
    return features;
}

static json_t *fit_in(const fos_table *training, fos_arena *arena, fos_error *error)
{
    size_t count = training->rows, folds = profile_folds(training), most = training->columns;
    space in = space_new(most, arena);
    double *sorted = FOS_TAKE(arena, double, count), *distances = FOS_TAKE(arena, double, count);
    double *largest = FOS_TAKE(arena, double, count);
    double *sums = FOS_TAKE(arena, double, folds *most *most);
    size_t *rows = FOS_TAKE(arena, size_t, count);
    char *text = fos_arena_take(arena, most, LONGEST_WORD);
    if (arena->failed)
        return profile_state(NULL, 0, error);
    for (size_t c = 0; c < training->columns; c++)
        add_feature(&in, training, c, sorted);
    for (size_t fold = 0; fold < folds; fold++) {
        for (size_t first = 0, own = rows_of_fold(training, fold, rows); first < own;) {
            first += fill_tile(&in, rows + first, own - first);
            add_products(&in, sums + fold * in.count * in.count);
        }
    }
    for (size_t fold = 0, done = 0; fold < folds; fold++) {
        size_t own = rows_of_fold(training, fold, rows);
        factor_without(&in, sums, folds, fold, count - own);
        invert_factor(&in);
        for (size_t first = 0; first < own; first += TILE) {
            size_t filled = measure_tile(&in, rows + first, own - first);
            for (size_t r = 0; r < filled; r++, done++) {
                distances[done] = in.distances[r];
                largest[done] = in.largest[r];
            }
        }
    }
    factor_without(&in, sums, folds, folds, count);
    double limit = distance_limit(sorted, profile_sort(distances, count, sorted));
    double of_residual = limit_of(sorted, profile_sort(largest, count, sorted), OF_RESIDUAL);
    json_t *state = json_pack("{so sf sf}", "features", save_features(&in, training, text), "limit",
                              limit, "residual_limit", fmax(of_residual, LEAST_RESIDUAL_LIMIT));
    return state ? state : profile_state(NULL, 0, error);
}

static int refuse_wide(size_t features, fos_error *error)
{
    if (features > MOST_FEATURES)
        return fos_fail(error, "%zu features; the limit is %d", features, MOST_FEATURES);
    return 0;
}

static json_t *fit(const fos_table *training, fos_error *error)
{
    fos_arena arena = {0};
    json_t *state = refuse_wide(training->columns, error) ? NULL : fit_in(training, &arena, error);
    fos_arena_free(&arena);
    return state;
}

static bool load_feature(space *in, size_t index, json_t *saved, const fos_table *table)
{
    scale *by = &in->scales[index];
    const char *name, *text;
    if (json_unpack(saved, "{ss sF sF sF ss}", "name", &name, "knee", &by->knee, "median",
                    &by->median, "spread", &by->spread, "factor", &text))
        return false;
    in->values[index] = profile_column(table, name, &in->columns[index]);
    double *row = in->factor + index * in->count;
    for (size_t j = 0; j <= index; j++) {
        char *end;
        row[j] = FACTOR_UNIT * (double)strtol(text, &end, 10);
        text = end;
    }
    return *text == '\0' && row[index] > 0 && by->spread > 0;
}

static int apply_in(const json_t *features, double limit, double residual_limit,
                    const fos_table *table, profile_outlier *outliers, fos_arena *arena,
                    fos_error *error)
{
    space in = space_new(json_array_size(features), arena);
    size_t *rows = FOS_TAKE(arena, size_t, table->rows);
    if (arena->failed)
        return fos_fail_memory(error);
    in.count = json_array_size(features);
    for (size_t f = 0; f < in.count; f++)
        if (!load_feature(&in, f, json_array_get(features, f), table))
            return fos_fail(error, "feature %zu is not whole", f + 1);
    if (table->rows > 0)
        invert_factor(&in);
    for (size_t r = 0; r < table->rows; r++)
        rows[r] = r;
    for (size_t first = 0; first < table->rows; first += TILE) {
        size_t filled = measure_tile(&in, rows + first, table->rows - first);
        for (size_t r = 0; r < filled; r++) {
            bool fails = in.distances[r] > limit || in.largest[r] > residual_limit;
            for (size_t f = 0; fails && f < in.count; f++)
                profile_rank(&outliers[first + r], in.columns[f], in.g[f * TILE + r]);
        }
    }
    return 0;
}

static int apply(const json_t *state, const fos_table *table, profile_outlier *outliers,
                 fos_error *error)
{
    const json_t *features;
    double limit;
    if (profile_open_state(state, &features, &limit, error) ||
        refuse_wide(json_array_size(features), error))
        return -1;
    double residual_limit = json_number_value(json_object_get(state, "residual_limit"));
    if (residual_limit <= 0)
        return fos_fail(error, "it needs a positive \"residual_limit\"");
    fos_arena arena = {0};
    int status = apply_in(features, limit, residual_limit, table, outliers, &arena, error);
    fos_arena_free(&arena);
    return status;
}

const profile_test profile_distance = {fit, apply};
