/* The maximal correlation coefficient of mcc.c, for the many small matrices of a map. There it is
 * the eigenvalue of S - u u' that is furthest from 0. Each lane of a vector holds one matrix, on
 * the levels that it has. Householder's reflections make them tridiagonal, and a search narrows
 * down the least x for which x I - T and x I + T are both positive definite. Single precision
 * leaves an error of under 10^-6. */
#include "glcm.h"

#include <string.h>

/* Past MOST_LEVELS, the cube of the size costs more than the sparse iteration. */
enum { WIDTH = 8, MOST_LEVELS = 64, PROBES = 3, ROUNDS = 12 };

static const float ROUNDING = 1e-6F; /* what is less stands for independent levels */

typedef float floats __attribute__((vector_size(WIDTH * sizeof(float))));
typedef int32_t flags __attribute__((vector_size(WIDTH * sizeof(int32_t))));

#define WHERE(condition, values) ((floats)((condition) & (flags)(values)))

struct rad_correlations {
    floats lower[MOST_LEVELS * (MOST_LEVELS + 1) / 2]; /* the triangle, row by row */
    floats marginal[MOST_LEVELS], total;
    double *sums[WIDTH];
    size_t count, size; /* of the matrices, and of the largest */
    uint16_t rank[RAD_MAX_LEVELS + 1];
};

FOS_INLINE floats *row_of(rad_correlations *self, size_t row)
{
    return self->lower + row * (row + 1) / 2;
}

FOS_INLINE void take_roots(floats *values)
{
    float each[WIDTH];
    memcpy(each, values, sizeof each);
#pragma GCC unroll 1 /* which would hide it from the vectoriser */
    for (size_t lane = 0; lane < WIDTH; lane++)
        each[lane] = sqrtf(each[lane]);
    memcpy(values, each, sizeof each);
}

FOS_INLINE void deflate(rad_correlations *self)
{
    floats scale[MOST_LEVELS], principal[MOST_LEVELS], norm = self->total;
    take_roots(&norm);
    norm = WHERE(norm > 0, 1 / norm);
    for (size_t i = 0; i < self->size; i++) {
        floats root = self->marginal[i], *row = row_of(self, i);
        take_roots(&root);
        scale[i] = WHERE(root > 0, 1 / root);
        principal[i] = root * norm;
        for (size_t j = 0; j <= i; j++)
            row[j] = row[j] * scale[i] * scale[j] - principal[i] * principal[j];
    }
}

/* Clears row n before its last two entries, and leaves the square of the one off the diagonal. */
FOS_INLINE void reflect(rad_correlations *self, size_t n, floats *off_squared)
{
    const float negligible = 1e-16F;
    floats *v = row_of(self, n), p[MOST_LEVELS], squares = {0};
    for (size_t j = 0; j < n; j++)
        squares += v[j] * v[j];
    floats length = *off_squared = squares;
    take_roots(&length);
    length -= WHERE(v[n - 1] < 0, 2 * length);
    floats factor = WHERE(squares > negligible, 1 / (squares + v[n - 1] * length)), along = {0};
    v[n - 1] += length;

    for (size_t i = 0; i < n; i++) {
        const floats *row = row_of(self, i);
        floats sum = row[i] * v[i];
        for (size_t j = 0; j < i; j++) {
            sum += row[j] * v[j];
            p[j] += row[j] * v[i];
        }
        p[i] = sum;
    }
    for (size_t i = 0; i < n; i++) {
        p[i] *= factor;
        along += p[i] * v[i];
    }
    along *= factor / 2;
    for (size_t i = 0; i < n; i++) {
        floats *row = row_of(self, i), own = v[i], q = p[i] -= along * own;
        for (size_t j = 0; j <= i; j++)
            row[j] -= own * p[j] + q * v[j];
    }
}

/* Each round tries PROBES points, and keeps the last at which some pivot is not above 0. */
FOS_INLINE void search(rad_correlations *self, const floats *off_squared, floats *found)
{
    floats low = {0};
    float gap = 1;
    for (int round = 0; round < ROUNDS; round++) {
        gap /= PROBES + 1;
        floats x[PROBES], minus[PROBES], plus[PROBES];
        flags is_above[PROBES];
        for (int k = 0; k < PROBES; k++) {
            minus[k] = plus[k] = x[k] = low + (float)(k + 1) * gap;
            is_above[k] = x[k] > 0;
        }
        for (size_t i = 0; i < self->size; i++) {
            floats diagonal = row_of(self, i)[i];
            for (int k = 0; k < PROBES; k++) {
                minus[k] = x[k] - diagonal - off_squared[i] / minus[k];
                plus[k] = x[k] + diagonal - off_squared[i] / plus[k];
                is_above[k] &= (minus[k] > 0) & (plus[k] > 0);
            }
        }
        for (int k = 0; k < PROBES; k++)
            low += WHERE(~is_above[k], (floats){0} + gap);
    }
    *found = low;
}

FOS_VECTORISED static void solve(rad_correlations *self)
{
    floats off_squared[MOST_LEVELS], found;
    deflate(self);
    off_squared[0] = (floats){0};
    for (size_t n = self->size - 1; n > 0; n--)
        reflect(self, n, &off_squared[n]);
    search(self, off_squared, &found);
    for (size_t lane = 0; lane < self->count; lane++)
        *self->sums[lane] += found[lane] > ROUNDING ? found[lane] : 0;
}

static void clear(rad_correlations *self)
{
    self->count = self->size = 0;
    self->total = (floats){0};
}

rad_correlations *rad_start_correlations(rad_scratch *scratch)
{
    rad_correlations *self = RAD_TAKE(scratch, rad_correlations, 1);
    if (self)
        clear(self);
    return self;
}

void rad_finish_correlations(rad_correlations *queue)
{
    if (queue->count)
        solve(queue);
    clear(queue);
}

/* By the iteration, on the levels that it has. */
static int add_large(const rad_cooccurrence *matrix, const uint16_t *rank, const double *marginal,
                     size_t size, rad_scratch *scratch, double *sum)
{
    rad_entry *entries = RAD_TAKE(scratch, rad_entry, matrix->pairs.count);
    if (!entries)
        return -1;
    for (size_t i = 0; i < matrix->pairs.count; i++) {
        rad_entry own = matrix->pairs.entries[i];
        entries[i] = (rad_entry){rank[own.row], rank[own.column], own.count};
    }
    rad_cooccurrence ranked = {size, {entries, matrix->pairs.count}, marginal, matrix->total};
    double correlation;
    if (rad_maximal_correlation(&ranked, scratch, &correlation))
        return -1;
    *sum += correlation;
    return 0;
}

int rad_queue_correlation(rad_correlations *queue, const rad_cooccurrence *matrix, size_t low,
                          size_t end, rad_scratch *scratch, double *sum)
{
    double *marginal = RAD_TAKE(scratch, double, end - low);
    if (!marginal)
        return -1;
    size_t size = 0, lane = queue->count;
    for (size_t level = low; level < end; level++) {
        queue->rank[level] = (uint16_t)size;
        marginal[size] = matrix->marginal[level];
        size += matrix->marginal[level] > 0;
    }
    if (size > MOST_LEVELS)
        return add_large(matrix, queue->rank, marginal, size, scratch, sum);

    if (size > queue->size) {
        floats *first = row_of(queue, queue->size);
        memset(first, 0, (size_t)(row_of(queue, size) - first) * sizeof *first);
        memset(queue->marginal + queue->size, 0, (size - queue->size) * sizeof *first);
        queue->size = size;
    }
    for (size_t i = 0; i < size; i++)
        queue->marginal[i][lane] = (float)marginal[i];
    for (size_t i = 0; i < matrix->pairs.count; i++) {
        rad_entry own = matrix->pairs.entries[i];
        row_of(queue, queue->rank[own.row])[queue->rank[own.column]][lane] =
            (float)rad_symmetric_entry(own);
    }
    queue->total[lane] = (float)matrix->total;
    queue->sums[queue->count++] = sum;
    if (queue->count == WIDTH)
        rad_finish_correlations(queue);
    return 0;
}
