/* A form whose rows are square tiles of the output, made from an algorithm for one dimension by
 * applying each of its matrices to the columns and then to the rows. The includer defines:
 *
 *     FORM                 the form's name
 *     TAPS, SPAN, SIDE     how many weights and inputs give how many outputs
 *     STEP                 the inputs from one tile to the next
 *     POINTS               how many multiplications that takes
 *     weight_at            a row of G for a node, which gives each of the first PAIRED points
 *     tap_at               the one weight that each later point takes
 *     times_b_transposed, times_a_transposed
 *     times_a, times_g_transposed, unless it defines NEVER_LEARNS */
#include "few.h"

enum { BAND = 18 * PANEL / WIDTH };       /* vectors; a band's lines fit the first cache */
enum { TILES_AHEAD = 2, ROWS_AHEAD = 8 }; /* how early memory is fetched */

/* Each reads a line of vectors, and writes another whose vectors lie `step` apart. */
typedef void transform(const lanes *in, lanes *out, size_t step);

/* The first half of a transform from the points, which lie `step` apart: each of their columns
 * gives one of `half`. */
FOS_INLINE void transform_columns(transform *apply, const float *from, size_t step,
                                  lanes half[][POINTS])
{
    for (size_t j = 0; j < POINTS; j++, from += step) {
        lanes column[POINTS];
        const float *point = from;
        UNROLLED_FOR (i, POINTS) {
            column[i] = load(point);
            point = hidden(point + POINTS * step);
        }
        apply(column, (lanes *)half + j, POINTS);
    }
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

/* A batch of images, under tiles of `size` that lie `step` apart, from `top` and `left` before it.
 */
typedef struct source {
    const float *values;
    fos_shape shape;
    size_t size, step;
    ptrdiff_t top, left;
} source;

/* Transforms `count` pixels' columns, from that of the tile at `at` on. Channels are read in whole
 * vectors, so an input with any other number needs FOS_LANES floats after its end. */
FOS_INLINE void transform_band(transform *apply, source in, place at, size_t count, range channels,
                               lanes *band)
{
    static const float zeros[WIDTH];
    size_t y = at.y / SIDE * in.step - (size_t)in.top; /* huge in the padding */
    size_t x = at.x / SIDE * in.step - (size_t)in.left;
    size_t vectors = count_pieces(channels.count, WIDTH);
    const float *lines[SPAN];
    size_t masks[SPAN]; /* of offsets: a line of padding is one vector, read again and again */
    UNROLLED_FOR (i, in.size) {
        bool inside = y + i < in.shape.height;
        size_t line = (at.image * in.shape.height + y + i) * in.shape.width * in.shape.channels;
        lines[i] = inside ? in.values + line + channels.first : zeros;
        masks[i] = inside ? SIZE_MAX : 0;
    }
    for (size_t end = x + count; x != end; x++)
        for (size_t v = 0; v < vectors; v++, band++) {
            lanes column[SPAN];
            if (x >= in.shape.width) {
                UNROLLED_FOR (i, POINTS)
                    band[i * BAND] = (lanes){0};
                continue;
            }
            UNROLLED_FOR (i, in.size)
                column[i] = load(lines[i] + ((x * in.shape.channels + v * WIDTH) & masks[i]));
            apply(column, band, BAND);
        }
}

/* Transforms the rows of one of the band's lines, which give a line of the points. */
FOS_INLINE void band_to_points(transform *apply, source in, const lanes *band, size_t tiles,
                               size_t vectors, matrices to)
{
    for (size_t tile = 0; tile < tiles; tile++, band += in.step * vectors)
        for (size_t v = 0; v < vectors; v++) {
            lanes line[POINTS], points[POINTS];
            UNROLLED_FOR (j, in.size)
                line[j] = band[j * vectors + v];
            apply(line, points, 1);
            UNROLLED_FOR (j, POINTS)
                store(from_row(to, tile).values + j * to.point_step + v * WIDTH, points[j]);
        }
}

/* Neighbours in a line go together, as a band. They then share the columns in which they overlap,
 * and memory is read and written in a few streams, which the processor can foresee. */
FOS_INLINE void lower_tiles(transform *apply, const correlation *job, source in, range rows,
                            range channels, matrices to)
{
    lanes band[POINTS][BAND];
    size_t most =
        (BAND / count_pieces(smaller(PANEL, channels.count), WIDTH) - in.size) / in.step + 1;
    for (size_t row = 0, tiles; row < rows.count; row += tiles) {
        place at = place_of(job, rows.first + row, SIDE);
        tiles =
            smaller(smaller(most, rows.count - row), count_pieces(job->output.width - at.x, SIDE));
        for (size_t panel = 0; panel * PANEL < channels.count; panel++) {
            range part = piece(channels, PANEL, panel);
            transform_band(apply, in, at, (tiles - 1) * in.step + in.size, part, band[0]);
            matrices points = from_row(to, row);
            points.values += panel * PANEL;
            for (size_t i = 0; i < POINTS; i++, points.values += POINTS * to.point_step)
                band_to_points(apply, in, band[i], tiles, count_pieces(part.count, WIDTH), points);
        }
    }
}

static void lower_input(const correlation *job, range rows, range depth, matrices v)
{
    source in = {job->x, job->input, SPAN, STEP, job->top, job->left};
    lower_tiles(times_b_transposed, job, in, rows, depth, v);
}

/* NaN if either is. */
FOS_INLINE lanes greater(lanes a, lanes b)
{
    lane_mask keeps_a = (a > b) | (a != a); /* NOLINT(misc-redundant-expression) */
    return (lanes)(((lane_mask)a & keeps_a) | ((lane_mask)b & ~keeps_a));
}

/* For the vector of channels from `channel`, in a tile that has `across` pixels in a line. */
FOS_INLINE void raise_tile(const correlation *job, place at, size_t across, size_t channel,
                           lanes half[][POINTS], bool adds, bool halves)
{
    finish how = finish_for(job, channel, WIDTH);
    size_t offset = output_offset(job, at), step = job->pixel_step,
           ahead = step * SIDE * TILES_AHEAD;
    size_t halved = at.image * (job->image_step / 4) + at.y / 2 * (job->row_step / 2) +
                    at.x / 2 * step + channel;
    lanes above[SIDE] = {0};
    for (size_t i = 0; i < smaller(SIDE, job->output.height - at.y); i++, offset += job->row_step) {
        lanes line[SIDE];
        times_a_transposed(half[i], line, 1);
        float *y = job->y + (halves ? halved + i / 2 * (job->row_step / 2) : offset + channel);
        UNROLLED_FOR (j, SIDE) {
            if (j >= across)
                continue;
            line[j] = finished(&how, line[j], adds, offset + j * step);
            if (adds)
                fetch(address_of(how.addend, offset + j * step + ahead));
            if (!halves) {
                fetch(address_of(y, ahead));
                store(y, line[j]);
                y = hidden(y + step);
            } else if (j % 2) {
                lanes pair = greater(line[j - 1], line[j]);
                if (i % 2)
                    store(y + j / 2 * step, greater(above[j], pair));
                above[j] = pair;
            }
        }
    }
}

static void raise_output(const correlation *shared, range rows, range panel, matrices m)
{
    const correlation copy = *shared, *job = &copy; /* which no store can alias */
    bool adds = job->epilogue.effects & FOS_EFFECT_ADD;
    bool halves = SIDE % 2 == 0 && job->epilogue.effects & FOS_EFFECT_HALVE;
    place at = place_of(job, rows.first, SIDE);
    for (size_t row = 0; row < rows.count; row++, at = next_place(job, at, SIDE))
        for (size_t k = 0, across = job->output.width - at.x; k < panel.count; k += WIDTH) {
            lanes half[SIDE][POINTS];
            transform_columns(times_a_transposed, from_row(m, row).values + k, m.point_step, half);
            if (across >= SIDE && !adds && !halves)
                raise_tile(job, at, SIDE, panel.first + k, half, false, false);
            else
                raise_tile(job, at, across, panel.first + k, half, adds, halves);
        }
}

#ifndef NEVER_LEARNS
static void lower_gradient(const correlation *job, const float *gradient, range rows, range panel,
                           matrices z, float *sums)
{
    source in = {.values = gradient, .shape = job->output, .size = SIDE, .step = SIDE};
    lower_tiles(times_a, job, in, rows, panel, z);
    memset(sums, 0, PANEL * sizeof *sums);
    place at = place_of(job, rows.first, SIDE);
    for (size_t row = 0; job->bias && row < rows.count; row++, at = next_place(job, at, SIDE)) {
        const float *from = gradient + output_offset(job, at) + panel.first;
        for (size_t k = 0; k < panel.count; k += WIDTH) {
            lanes sum = {0};
            for (size_t i = 0; i < smaller(SIDE, job->output.height - at.y); i++)
                for (size_t j = 0; j < smaller(SIDE, job->output.width - at.x); j++)
                    sum += load(from + i * job->row_step + j * job->pixel_step + k);
            store(sums + k, load(sums + k) + sum);
        }
    }
}

static void raise_gradient(range depth, range panel, matrices products, bool adds, matrices taps)
{
    for (size_t row = 0; row < depth.count; row++)
        for (size_t k = 0; k < panel.count; k += WIDTH) {
            lanes half[TAPS][POINTS], line[TAPS];
            transform_columns(times_g_transposed, from_row(products, row).values + k,
                              products.point_step, half);
            float *first_tap = from_row(taps, depth.first + row).values + k;
            fetch_square(first_tap, ROWS_AHEAD * taps.row_step, TAPS, TAPS, TAPS * taps.point_step,
                         taps.point_step);
            UNROLLED_FOR (i, TAPS) {
                times_g_transposed(half[i], line, 1);
                UNROLLED_FOR (j, TAPS) {
                    float *to = first_tap + (i * TAPS + j) * taps.point_step;
                    store(to, adds ? load(to) + line[j] : line[j]);
                }
            }
        }
}
#endif

const form FORM = {
    .points = (size_t)POINTS * POINTS,
    .side = SIDE,
    .transpose = KERNELS(transpose),
    .lower_input = lower_input,
    .lower_weights = lower_weights,
    .multiply_weights = multiply_weights,
    .multiply_few = REGISTERS == 32 ? multiply_few : NULL,
    .raise_output = raise_output,
#ifndef NEVER_LEARNS
    .lower_gradient = lower_gradient,
    .raise_gradient = raise_gradient,
#endif
};
