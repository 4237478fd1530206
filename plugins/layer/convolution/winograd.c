/* Winograd's F(4 x 4, 3 x 3), for a stride of 1 and channels in multiples of FOS_LANES: 36
 * multiplications for 16 outputs, where a direct sum takes 144. In one dimension, 6 inputs d and
 * 3 weights g give 4 outputs
 *
 *     y = A' [(G g) * (B' d)],     and so     dL/dg = G' [(A dL/dy) * (B' d)].
 *
 * A and G evaluate a polynomial at the points 0, +-P, +-Q and infinity. B' holds the numerators of
 * Lagrange's basis for them, and G also divides by its denominators. Two dimensions apply each
 * matrix to the columns and then to the rows.
 *
 * The usual P = 1 and Q = 2 give entries from 1/24 to 8, which magnify rounding. Points that are
 * nearly each other's reciprocals keep them near 1, and these two make A and B exact in binary. */
#include "lanes.h"

enum { TAPS = 3, SIDE = 4, SPAN = 6 };
enum { TILES_AHEAD = 2, ROWS_AHEAD = 8 }; /* how early memory is fetched */

#define P 0.625f
#define Q 1.5f
#define PP (P * P)
#define QQ (Q * Q)
#define WEIGHT_0 (1 / (PP * QQ))
#define WEIGHT_P (1 / (2 * PP * (PP - QQ)))
#define WEIGHT_Q (1 / (2 * QQ * (QQ - PP)))

/* Each reads a line of vectors, and writes another whose vectors lie `step` apart. */
typedef void transform(const lanes *in, lanes *out, size_t step);

FOS_INLINE void times_b_transposed(const lanes *d, lanes *out, size_t step)
{
    lanes even_p = d[4] - QQ * d[2], odd_p = d[3] - QQ * d[1];
    lanes even_q = d[4] - PP * d[2], odd_q = d[3] - PP * d[1];
    out[0] = d[4] - (PP + QQ) * d[2] + PP * QQ * d[0];
    out[step] = even_p + P * odd_p;
    out[2 * step] = even_p - P * odd_p;
    out[3 * step] = even_q + Q * odd_q;
    out[4 * step] = even_q - Q * odd_q;
    out[5 * step] = d[5] - (PP + QQ) * d[3] + PP * QQ * d[1];
}

FOS_INLINE void times_g(const lanes *g, lanes *out, size_t step)
{
    lanes even_p = WEIGHT_P * g[0] + WEIGHT_P * PP * g[2];
    lanes even_q = WEIGHT_Q * g[0] + WEIGHT_Q * QQ * g[2];
    out[0] = WEIGHT_0 * g[0];
    out[step] = even_p + WEIGHT_P * P * g[1];
    out[2 * step] = even_p - WEIGHT_P * P * g[1];
    out[3 * step] = even_q + WEIGHT_Q * Q * g[1];
    out[4 * step] = even_q - WEIGHT_Q * Q * g[1];
    out[5 * step] = g[2];
}

FOS_INLINE void times_g_transposed(const lanes *u, lanes *out, size_t step)
{
    lanes even_p = u[1] + u[2], odd_p = u[1] - u[2], even_q = u[3] + u[4], odd_q = u[3] - u[4];
    out[0] = WEIGHT_0 * u[0] + WEIGHT_P * even_p + WEIGHT_Q * even_q;
    out[step] = WEIGHT_P * P * odd_p + WEIGHT_Q * Q * odd_q;
    out[2 * step] = u[5] + WEIGHT_P * PP * even_p + WEIGHT_Q * QQ * even_q;
}

FOS_INLINE void times_a(const lanes *y, lanes *out, size_t step)
{
    lanes even_p = y[0] + PP * y[2], odd_p = y[1] + PP * y[3];
    lanes even_q = y[0] + QQ * y[2], odd_q = y[1] + QQ * y[3];
    out[0] = y[0];
    out[step] = even_p + P * odd_p;
    out[2 * step] = even_p - P * odd_p;
    out[3 * step] = even_q + Q * odd_q;
    out[4 * step] = even_q - Q * odd_q;
    out[5 * step] = y[3];
}

FOS_INLINE void times_a_transposed(const lanes *m, lanes *out, size_t step)
{
    lanes even_p = m[1] + m[2], odd_p = m[1] - m[2], even_q = m[3] + m[4], odd_q = m[3] - m[4];
    out[0] = m[0] + even_p + even_q;
    out[step] = P * odd_p + Q * odd_q;
    out[2 * step] = even_p * PP + even_q * QQ;
    out[3 * step] = m[5] + P * PP * odd_p + Q * QQ * odd_q;
}

/* The first half of a transform in two dimensions: the rows of a square of `size`, whose vectors
 * lie at these steps, become the columns of `half`. Only the given rows and columns are read, and
 * the rest count as 0. */
FOS_INLINE void transform_rows(transform *apply, size_t size, const float *from, size_t row_step,
                               size_t column_step, range rows, range columns, lanes half[][SPAN])
{
    UNROLLED_FOR (i, size) {
        lanes line[SPAN];
        UNROLLED_FOR (j, size) {
            size_t row = i - rows.first, column = j - columns.first;
            bool inside = row < rows.count && column < columns.count;
            line[j] = inside ? load(from + row * row_step + column * column_step) : (lanes){0};
        }
        apply(line, (lanes *)half + i, SPAN);
    }
}

FOS_INLINE void transform_all_rows(transform *apply, size_t size, const float *from, size_t step,
                                   lanes half[][SPAN])
{
    range all = {0, size};
    transform_rows(apply, size, from, size * step, step, all, all, half);
}

/* The second half, for a transform that ends at the 36 points. */
FOS_INLINE void transform_to_points(transform *apply, lanes half[][SPAN], float *to, size_t step)
{
    UNROLLED_FOR (j, SPAN) {
        lanes column[SPAN];
        apply(half[j], column, 1);
        UNROLLED_FOR (i, SPAN)
            store(to + (i * SPAN + j) * step, column[i]);
    }
}

/* Of the SPAN positions from `start` on, those that lie from 0 to length - 1. */
FOS_INLINE range overlap(ptrdiff_t start, size_t length)
{
    ptrdiff_t first = start < 0 ? -start : 0, end = (ptrdiff_t)length - start;
    end = end < SPAN ? end : SPAN;
    return first < end ? (range){(size_t)first, (size_t)(end - first)} : (range){0, 0};
}

/* Fetches a cache line of each cell in a block that lies `ahead` floats on. The processor does not
 * foresee a walk that hops between so many places. */
FOS_INLINE void fetch_square(const float *from, size_t ahead, size_t down, size_t across,
                             size_t row_step, size_t pixel_step)
{
    UNROLLED_FOR (i, down)
        UNROLLED_FOR (j, across)
            fetch(address_of(from, ahead + i * row_step + j * pixel_step));
}

FOS_INLINE void lower_tile(const float *from, size_t row_step, size_t pixel_step, range down,
                           range across, size_t channels, matrices v)
{
    for (size_t c = 0; c < channels; c += WIDTH) {
        if (c % FOS_LANES == 0)
            fetch_square(from + c, pixel_step * SIDE * TILES_AHEAD, SPAN, SIDE, row_step,
                         pixel_step);
        lanes half[SPAN][SPAN];
        transform_rows(times_b_transposed, SPAN, from + c, row_step, pixel_step, down, across,
                       half);
        transform_to_points(times_b_transposed, half, v.values + c, v.point_step);
    }
}

static void lower_input(const correlation *job, range rows, range depth, matrices v)
{
    size_t pixel_step = job->input.channels, row_step = job->input.width * pixel_step;
    place at = place_of(job, rows.first, SIDE);
    for (size_t row = 0; row < rows.count; row++, at = next_place(job, at, SIDE)) {
        ptrdiff_t y = (ptrdiff_t)at.y - job->top, x = (ptrdiff_t)at.x - job->left;
        range down = overlap(y, job->input.height), across = overlap(x, job->input.width);
        const float *from = job->x + depth.first;
        if (down.count && across.count)
            from += (at.image * job->input.height + (size_t)y + down.first) * row_step +
                    ((size_t)x + across.first) * pixel_step;
        const range all = {0, SPAN};
        if (down.count == SPAN && across.count == SPAN)
            lower_tile(from, row_step, pixel_step, all, all, depth.count, from_row(v, row));
        else
            lower_tile(from, row_step, pixel_step, down, across, depth.count, from_row(v, row));
    }
}

static void lower_weights(const correlation *job, range depth, range panel, matrices u)
{
    const float *packed = job->packed + panel.first * patch_length(job) + depth.first * PANEL;
    size_t tap_step = job->input.channels * PANEL;
    for (size_t row = 0; row < depth.count; row++)
        for (size_t k = row * PANEL; k < row * PANEL + panel.count; k += WIDTH) {
            lanes half[SPAN][SPAN];
            transform_all_rows(times_g, TAPS, packed + k, tap_step, half);
            transform_to_points(times_g, half, u.values + k, u.point_step);
        }
}

/* NaN if either is. */
FOS_INLINE lanes greater(lanes a, lanes b)
{
    lane_mask keeps_a = (a > b) | (a != a); /* NOLINT(misc-redundant-expression) */
    return (lanes)(((lane_mask)a & keeps_a) | ((lane_mask)b & ~keeps_a));
}

/* For the vector of channels from `channel`, in a tile with `down` x `across` pixels. */
FOS_INLINE void raise_tile(const correlation *job, place at, size_t down, size_t across,
                           size_t channel, const float *from, size_t point_step)
{
    lanes half[SPAN][SPAN];
    transform_all_rows(times_a_transposed, SPAN, from, point_step, half);
    finish how = finish_for(job, channel, WIDTH);
    bool halves = job->epilogue.effects & FOS_EFFECT_HALVE;
    size_t offset = output_offset(job, at);
    size_t halved = at.image * (job->image_step / 4) + at.y / 2 * (job->row_step / 2) +
                    at.x / 2 * job->pixel_step;
    size_t ahead = offset + job->pixel_step * SIDE * TILES_AHEAD;
    if (channel % FOS_LANES == 0 && !halves)
        fetch_square(job->y + channel, ahead, SIDE, SIDE, job->row_step, job->pixel_step);
    if (channel % FOS_LANES == 0 && how.addend)
        fetch_square(how.addend, ahead, SIDE, SIDE, job->row_step, job->pixel_step);
    lanes columns[SIDE][SIDE] = {0};
    UNROLLED_FOR (j, SIDE) {
        times_a_transposed(half[j], columns[j], 1);
        UNROLLED_FOR (i, SIDE) {
            if (i >= down || j >= across)
                continue;
            size_t pixel = offset + i * job->row_step + j * job->pixel_step;
            columns[j][i] = finished(&how, columns[j][i], pixel);
            if (!halves)
                store(job->y + pixel + channel, columns[j][i]);
            else if (i % 2 && j % 2)
                store(job->y + halved + i / 2 * (job->row_step / 2) + j / 2 * job->pixel_step +
                          channel,
                      greater(greater(columns[j - 1][i - 1], columns[j][i - 1]),
                              greater(columns[j - 1][i], columns[j][i])));
        }
    }
}

static void raise_output(const correlation *shared, range rows, range panel, matrices m)
{
    const correlation copy = *shared, *job = &copy; /* which no store can alias */
    place at = place_of(job, rows.first, SIDE);
    for (size_t row = 0; row < rows.count; row++, at = next_place(job, at, SIDE))
        for (size_t k = 0; k < panel.count; k += WIDTH)
            raise_tile(job, at, job->output.height - at.y, job->output.width - at.x,
                       panel.first + k, m.values + row * PANEL + k, m.point_step);
}

static void lower_gradient(const correlation *job, const float *gradient, range rows, range panel,
                           matrices z, float *sums)
{
    size_t row_step = job->row_step, pixel_step = job->pixel_step;
    memset(sums, 0, PANEL * sizeof *sums);
    place at = place_of(job, rows.first, SIDE);
    for (size_t row = 0; row < rows.count; row++, at = next_place(job, at, SIDE)) {
        range down = {0, smaller(SIDE, job->output.height - at.y)};
        range across = {0, smaller(SIDE, job->output.width - at.x)};
        const float *from = gradient + output_offset(job, at) + panel.first;
        for (size_t k = 0; k < panel.count; k += WIDTH) {
            lanes half[SPAN][SPAN], sum = {0};
            for (size_t i = 0; i < down.count; i++)
                for (size_t j = 0; j < across.count; j++)
                    sum += load(from + i * row_step + j * pixel_step + k);
            store(sums + k, load(sums + k) + sum);
            transform_rows(times_a, SIDE, from + k, row_step, pixel_step, down, across, half);
            transform_to_points(times_a, half, z.values + row * PANEL + k, z.point_step);
        }
    }
}

static void raise_gradient(range depth, range panel, matrices products, bool adds, matrices taps)
{
    for (size_t row = 0; row < depth.count; row++)
        for (size_t k = 0; k < panel.count; k += WIDTH) {
            lanes half[SPAN][SPAN], column[TAPS];
            transform_all_rows(times_g_transposed, SPAN, products.values + row * PANEL + k,
                               products.point_step, half);
            float *first_tap = from_row(taps, depth.first + row).values + k;
            fetch_square(first_tap, ROWS_AHEAD * taps.row_step, TAPS, TAPS, TAPS * taps.point_step,
                         taps.point_step);
            UNROLLED_FOR (j, TAPS) {
                times_g_transposed(half[j], column, 1);
                UNROLLED_FOR (i, TAPS) {
                    float *to = first_tap + (i * TAPS + j) * taps.point_step;
                    store(to, adds ? load(to) + column[i] : column[i]);
                }
            }
        }
}

const form KERNELS(winograd) = {
    .points = (size_t)SPAN * SPAN,
    .side = SIDE,
    .multiply = KERNELS(multiply),
    .transpose = KERNELS(transpose),
    .lower_input = lower_input,
    .lower_weights = lower_weights,
    .raise_output = raise_output,
    .lower_gradient = lower_gradient,
    .raise_gradient = raise_gradient,
};
