/* U = G g G', for tiles.h. Both ways here take the kernel's columns first, so they agree to the
 * bit.
 *
 * U is four to nine times as large as the weights. Where few tiles share it, merely writing it to
 * the second cache and reading it back would take longer than multiplying by it. So
 * multiply_weights makes it two points at a time, and uses those while they are in the first. */
#include "lanes.h"

_Static_assert(2 + 2 * TAPS <= STAGED_PLANES, "the scratch holds two points and two lines");

FOS_INLINE lanes times_g(const lanes *g, size_t point)
{
    return point < PAIRED ? weight_at(g, node_of(point)) : g[tap_at(point)];
}

static void lower_weights(const correlation *job, range depth, range panel, matrices u)
{
    const float *packed = job->packed + panel.first * patch_length(job) + depth.first * PANEL;
    size_t tap_step = job->input.channels * PANEL;
    for (size_t row = 0; row < depth.count; row++)
        for (size_t k = 0; k < panel.count; k += WIDTH) {
            lanes half[POINTS][TAPS], column[TAPS];
            UNROLLED_FOR (j, TAPS) {
                UNROLLED_FOR (i, TAPS)
                    column[i] = load(packed + row * PANEL + k + (i * TAPS + j) * tap_step);
                UNROLLED_FOR (i, POINTS)
                    half[i][j] = times_g(column, i);
            }
            float *to = from_row(u, row).values + k;
            for (size_t i = 0; i < POINTS; i++)
                UNROLLED_FOR (j, POINTS) {
                    store(to, times_g(half[i], j));
                    to += u.point_step;
                }
        }
}

/* Weighs TAPS matrices for a node and for its negative. */
FOS_INLINE void combine_columns(matrices taps, float node, size_t rows, size_t columns, matrices to)
{
    for (; rows > 0; rows--, taps.values += taps.row_step, to.values += columns)
        UNROLLED_FOR (k, PANEL / WIDTH) {
            if (k * WIDTH >= columns)
                break;
            lanes g[TAPS];
            UNROLLED_FOR (t, TAPS)
                g[t] = load(from_point(taps, t).values + k * WIDTH);
            store(to.values + k * WIDTH, weight_at(g, node));
            store(to.values + to.point_step + k * WIDTH, weight_at(g, -node));
        }
}

FOS_INLINE void combine(matrices taps, float node, size_t rows, matrices to)
{
    if (to.row_step == FOS_LANES)
        combine_columns(taps, node, rows, FOS_LANES, to);
    else
        combine_columns(taps, node, rows, to.row_step, to);
}

/* The kernel's columns, weighed for one line of the points. Ask for the lines in order, since each
 * pair is made at once. */
FOS_INLINE matrices line_of_weights(matrices taps, size_t line, size_t rows, matrices half)
{
    if (line >= PAIRED)
        return from_point(taps, tap_at(line) * TAPS);
    for (size_t j = 0; line % 2 == 0 && j < TAPS; j++) {
        matrices column = from_point(taps, j), to = from_point(half, j);
        column.point_step *= TAPS;
        to.point_step *= TAPS;
        combine(column, node_of(line), rows, to);
    }
    return from_point(half, line % 2 * TAPS);
}

static void multiply_weights(const multiplier *kernel, product task, size_t width, float *scratch)
{
    range all = {0, task.columns};
    task.columns = smaller(width, all.count);
    const turns ahead = turns_at(kernel, &task, task.later[0]);
    task.points *= count_pieces(all.count, width);
    turns later[] = {ahead, turns_at(kernel, &task, task.later[1])};
    size_t weights_step = task.b_row_step;
    for (size_t column = 0; column < all.count; column += width) {
        task.columns = smaller(width, all.count - column);
        matrices taps = {(float *)task.b + column, task.b_point_step, weights_step};
        matrices pair = lay_out(scratch, task.depth, task.columns), half = from_point(pair, 2);
        later[0] = ahead;
        cursor at = {.a = task.a, .c = task.c + column};
        for (size_t i = 0; i < POINTS; i++) {
            matrices line = line_of_weights(taps, i, task.depth, half);
            for (size_t j = 0; j < POINTS; j++) {
                if (j < PAIRED && j % 2 == 0)
                    combine(line, node_of(j), task.depth, pair);
                matrices u = j < PAIRED ? from_point(pair, j % 2) : from_point(line, tap_at(j));
                task.b_row_step = u.row_step;
                at.b = u.values;
                at.ahead[0] = next_sweep(&later[0]);
                at.ahead[1] = next_sweep(&later[1]);
                kernel->multiply_point(&task, &at);
                at.a += task.a_point_step;
                at.c += task.c_point_step;
            }
        }
    }
}
