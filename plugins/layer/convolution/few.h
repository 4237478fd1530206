/* The products of FEW_ROWS tiles, for tiles.h. Each value of U serves so few of them that it is not
 * worth storing: it is made in a register, beside the sums of a group of points in one line.
 * The operations and their order are those of weights.h, and so are the bits.
 *
 * This takes 32 registers. With 16, the groups would be so small that they waited on their loads.
 */
#include "weights.h"

enum {
    GROUP = 6,
    GROUP_PAIRED = 4, /* the most points of a group that come in pairs */
    GROUPS = (POINTS + GROUP - 1) / GROUP,
    SWEEPS = 2
};
_Static_assert(PAIRED <= GROUPS * GROUP_PAIRED, "each pair needs a group");

/* POINTS or more if there is no such member. */
FOS_INLINE size_t point_in(size_t group, size_t member)
{
    size_t before = smaller(PAIRED, group * GROUP_PAIRED);
    size_t paired = smaller(GROUP_PAIRED, PAIRED - before);
    return member < paired ? before + member : PAIRED + group * GROUP - before + member - paired;
}

/* For one vector of columns. `taps` are all the kernel's if the line has a `node` to weigh them
 * for, and otherwise the line's own. */
FOS_INLINE void multiply_group(const product *task, cursor at, matrices taps, const float *node,
                               size_t group)
{
    const matrices v = lay_out(NULL, FEW_ROWS, FEW_STRETCH);
    lanes sums[GROUP][FEW_ROWS] = {0};
    UNROLLED_FOR (k, GROUP)
        if (task->adds && point_in(group, k) < POINTS) {
            const float *c = hidden(at.c + point_in(group, k) * task->c_point_step);
            UNROLLED_FOR (i, FEW_ROWS)
                sums[k][i] = load(c + i * task->c_row_step);
        }
    for (const float *a = at.a; a < at.a + task->depth; a++, taps.values += taps.row_step) {
        UNROLLED_FOR (s, SWEEPS)
            advance(&at.ahead[s]);
        lanes line[TAPS], column[TAPS];
        UNROLLED_FOR (j, TAPS) {
            UNROLLED_FOR (i, TAPS)
                column[i] = load(from_point(taps, (node ? i * TAPS : 0) + j).values);
            line[j] = node ? weight_at(column, *node) : column[0];
        }
        UNROLLED_FOR (k, GROUP) {
            size_t point = point_in(group, k);
            if (point >= POINTS)
                continue;
            UNROLLED_FOR (i, FEW_ROWS)
                sums[k][i] += a[point * v.point_step + i * v.row_step] * times_g(line, point);
        }
    }
    UNROLLED_FOR (k, GROUP)
        if (point_in(group, k) < POINTS) {
            float *c = hidden(at.c + point_in(group, k) * task->c_point_step);
            UNROLLED_FOR (i, FEW_ROWS)
                store(c + i * task->c_row_step, sums[k][i]);
        }
}

FOS_INLINE void multiply_line(const product *task, size_t column, size_t line, const float *node,
                              turns *later)
{
    matrices taps = {(float *)task->b + column, task->b_point_step, PANEL};
    if (!node)
        taps = from_point(taps, tap_at(line) * TAPS);
    UNROLLED_FOR (group, GROUPS) {
        cursor at = {.a = task->a + line * POINTS * task->a_point_step,
                     .c = task->c + line * POINTS * task->c_point_step + column};
        UNROLLED_FOR (s, SWEEPS)
            at.ahead[s] = next_sweep(later);
        multiply_group(task, at, taps, node, group);
    }
}

/* A vector's weights stay in the first cache for all the lines. */
static void multiply_few(const product *shared)
{
    const product copy = *shared, *task = &copy; /* which no store can alias */
    runs wanted = task->later[1];
    size_t sweeps = (size_t)SWEEPS * GROUPS * POINTS * (task->columns / WIDTH);
    size_t share = count_pieces(wanted.length, larger(sweeps / wanted.count, 1));
    turns later = {wanted, share, count_pieces(share * sizeof(float), task->depth), 0};
    for (size_t column = 0; column < task->columns; column += WIDTH) {
        for (size_t line = 0; line < PAIRED; line++)
            multiply_line(task, column, line, &(float){node_of(line)}, &later);
        for (size_t line = PAIRED; line < POINTS; line++)
            multiply_line(task, column, line, NULL, &later);
    }
}
