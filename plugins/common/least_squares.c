#include "least_squares.h"

#include <foschia/vector.h>

#include <math.h>
#include <string.h>

/* Products are summed in single precision, so each column's own is raised by this share to keep the
 * matrix positive. A correction undoes the bias. */
#define ROUNDING 2e-6

/* Columns are multiplied in square blocks, whose sums stay in registers. */
enum { BLOCK = 4, DOUBLE_LANES = FOS_LANES / 2 };

static size_t round_up(size_t count, size_t step)
{
    return (count + step - 1) / step * step;
}

squares squares_new(size_t most, fos_arena *arena)
{
    size_t side = round_up(most + 1, DOUBLE_LANES);
    return (squares){.matrix = fos_arena_take(arena, side, side * sizeof(double)),
                     .anchors = fos_arena_take(arena, side, side * sizeof(double)),
                     .pivot = FOS_TAKE(arena, double, side),
                     .ridge = FOS_TAKE(arena, double, side),
                     .is_in = FOS_TAKE(arena, bool, side)};
}

/* Clang unrolls such loops over lanes, and then packs the wrong numbers together. GCC keeps a
 * vector type in memory where registers are narrower. So each gets the form that it does well with.
 */
FOS_INLINE void add_products(const float *first, const float *second, float *sums)
{
#if defined(__clang__)
    typedef float lanes
        __attribute__((vector_size(FOS_LANES * sizeof(float)), aligned(4), may_alias));
    *(lanes *)sums += *(const lanes *)first * *(const lanes *)second;
#else
    FOS_EACH_LANE (l)
        sums[l] += first[l] * second[l];
#endif
}

FOS_VECTORISED static float sum_of_products(const float *first, const float *second, size_t length)
{
    float lanes[FOS_LANES] = {0};
    for (size_t i = 0; i < length; i += FOS_LANES)
        add_products(first + i, second + i, lanes);
    return fos_lanes_sum(lanes);
}

double dot_product(const float *first, const float *second, size_t length)
{
    return sum_of_products(first, second, length);
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `index` is declared */
#define EACH_OF_BLOCK(index) _Pragma("GCC unroll 4") for (size_t index = 0; index < BLOCK; index++)

FOS_VECTORISED static void multiply_block(const float *const *first, const float *const *second,
                                          size_t length, float products[BLOCK][BLOCK])
{
    float sums[BLOCK][BLOCK][FOS_LANES] = {{{0}}};
    for (size_t i = 0; i < length; i += FOS_LANES)
        EACH_OF_BLOCK (a)
            EACH_OF_BLOCK (b)
                add_products(first[a] + i, second[b] + i, sums[a][b]);
    EACH_OF_BLOCK (a)
        EACH_OF_BLOCK (b)
            products[a][b] = fos_lanes_sum(sums[a][b]);
}

void dot_products(const float *const *first, size_t first_count, const float *const *second,
                  size_t second_count, size_t length, double *const *products)
{
    for (size_t i = 0; i < first_count; i += BLOCK)
        for (size_t j = 0; j < second_count; j += BLOCK) {
            const float *some[BLOCK], *others[BLOCK];
            for (size_t a = 0; a < BLOCK; a++) {
                some[a] = first[i + a < first_count ? i + a : i];
                others[a] = second[j + a < second_count ? j + a : j];
            }
            float found[BLOCK][BLOCK];
            multiply_block(some, others, length, found);
            for (size_t a = 0; a < BLOCK && i + a < first_count; a++)
                for (size_t b = 0; b < BLOCK && j + b < second_count; b++)
                    products[j + b][i + a] = found[a][b];
        }
}

static void multiply(squares *self, const float **columns, size_t length)
{
    size_t side = round_up(self->count + 1, BLOCK), stride = self->stride;
    for (size_t c = self->count + 1; c < side; c++)
        columns[c] = columns[0];
    memset(self->matrix, 0, side * stride * sizeof *self->matrix);
    for (size_t i = 0; i < side; i += BLOCK)
        for (size_t j = i; j < side; j += BLOCK) {
            float products[BLOCK][BLOCK];
            multiply_block(columns + i, columns + j, length, products);
            for (size_t a = 0; a < BLOCK; a++)
                for (size_t b = 0; b < BLOCK; b++)
                    self->matrix[(i + a) * stride + j + b] =
                        self->matrix[(j + b) * stride + i + a] = products[a][b];
        }
}

/* Brings a column in, or takes it out. The matrix stays symmetrical. */
FOS_VECTORISED static void sweep(squares *self, size_t column)
{
    size_t stride = self->stride / DOUBLE_LANES * DOUBLE_LANES;
    double *restrict pivot =
        memcpy(self->pivot, self->matrix + column * stride, stride * sizeof(double));
    double inverse = 1 / pivot[column], sign = self->is_in[column] ? -1 : 1;
    for (size_t i = 0; i <= self->count; i++) {
        double *restrict row = self->matrix + i * stride, factor = pivot[i] * inverse;
        for (size_t j = 0; j < stride; j++)
            row[j] -= factor * pivot[j];
        row[column] = sign * factor;
    }
    double *own = self->matrix + column * stride;
    for (size_t j = 0; j < stride; j++)
        own[j] = sign * (pivot[j] * inverse);
    own[column] = -inverse;
    self->is_in[column] = !self->is_in[column];
}

static double *entry(const squares *self, size_t row, size_t column)
{
    return &self->matrix[row * self->stride + column];
}

void squares_start(squares *self, const float **columns, size_t count, size_t length)
{
    self->count = count;
    self->stride = round_up(count + 1, DOUBLE_LANES);
    self->anchor_count = 0;
    multiply(self, columns, length);
}

double squares_product(const squares *self, size_t first, size_t second)
{
    return *entry(self, first, second);
}

static double *anchor_at(const squares *self, size_t index)
{
    return self->anchors + index * self->stride;
}

double *squares_anchor(squares *self)
{
    return memset(anchor_at(self, self->anchor_count++), 0, self->stride * sizeof(double));
}

static double anchor_miss(const squares *self, size_t index, const double *coefficients)
{
    const double *anchor = anchor_at(self, index);
    double miss = anchor[self->count];
    for (size_t c = 0; c < self->count; c++)
        miss -= anchor[c] * coefficients[c];
    return miss;
}

double squares_penalty(const squares *self, const double *coefficients)
{
    double penalty = 0;
    for (size_t c = 0; c < self->count; c++)
        penalty += self->ridge[c] * coefficients[c] * coefficients[c];
    for (size_t a = 0; a < self->anchor_count; a++) {
        double miss = anchor_miss(self, a, coefficients);
        penalty += miss * miss;
    }
    return penalty;
}

void squares_fit(squares *self)
{
    size_t count = self->count;
    for (size_t a = 0; a < self->anchor_count; a++) {
        const double *anchor = anchor_at(self, a);
        for (size_t i = 0; i <= count; i++)
            for (size_t j = 0; anchor[i] != 0 && j <= count; j++)
                *entry(self, i, j) += anchor[i] * anchor[j];
    }
    for (size_t c = 0; c < count; c++) {
        *entry(self, c, c) += self->ridge[c] + ROUNDING * *entry(self, c, c);
        self->is_in[c] = false;
    }
    for (size_t c = 0; c < count; c++)
        if (*entry(self, c, c) > self->ridge[c] / 2) /* or else rounding has won */
            sweep(self, c);
}

double squares_coefficient(const squares *self, size_t column)
{
    return self->is_in[column] ? *entry(self, column, self->count) : 0;
}

double squares_loss(const squares *self)
{
    return fmax(*entry(self, self->count, self->count), 0);
}

double squares_worth(const squares *self, size_t column)
{
    double coefficient = squares_coefficient(self, column);
    return coefficient * coefficient / -*entry(self, column, column);
}

void squares_drop(squares *self, size_t column)
{
    sweep(self, column);
}

/* Between the columns that are in, the swept matrix is minus the inverse of their products. */
double squares_gain(const squares *self, const double *products, double square)
{
    double product = products[self->count];
    for (size_t c = 0; c < self->count; c++) {
        if (!self->is_in[c])
            continue;
        const double *row = entry(self, c, 0);
        double earlier = 0;
        for (size_t other = 0; other < c; other++)
            earlier += self->is_in[other] ? row[other] * products[other] : 0;
        product -= row[self->count] * products[c];
        square += products[c] * (2 * earlier + row[c] * products[c]);
    }
    return square > 0 ? product * product / square : 0;
}

void squares_correct(squares *self, const float *const *columns, const float *residual,
                     size_t length, double *coefficients)
{
    double *gradient = self->pivot;
    for (size_t c = 0; c < self->count; c++)
        gradient[c] = self->is_in[c] ? dot_product(columns[c], residual, length) -
                                           self->ridge[c] * coefficients[c]
                                     : 0;
    for (size_t a = 0; a < self->anchor_count; a++) {
        double miss = anchor_miss(self, a, coefficients);
        for (size_t c = 0; c < self->count; c++)
            gradient[c] += self->is_in[c] ? anchor_at(self, a)[c] * miss : 0;
    }
    for (size_t c = 0; c < self->count; c++)
        for (size_t other = 0; self->is_in[c] && other < self->count; other++)
            coefficients[c] -= *entry(self, c, other) * gradient[other];
}
