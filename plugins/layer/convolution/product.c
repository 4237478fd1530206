/* Products of matrices, a block of registers at a time: each step in depth adds the outer product
 * of 6 numbers of a and a few vectors of b.
 *
 * This is not sgemm because a convolution's products are many and small. sgemm would copy both
 * operands of each into its own order, though the forms can write them in any order for nothing,
 * and it cannot fetch the next point's operands while it works on this one's. */
#include "lanes.h"

enum { BLOCK_ROWS = 6, BLOCK_VECTORS = REGISTERS / 8, CACHE_LINE = 64 };

/* A sweep over memory that is wanted later, which advances with each step in depth. */
typedef struct sweep {
    uintptr_t address, step;
} sweep;

typedef struct cursor {
    const float *a, *b;
    float *c;
    sweep ahead[2];
} cursor;

FOS_INLINE void advance(sweep *ahead)
{
    fetch(ahead->address);
    ahead->address += ahead->step;
}

/* Hides where a row lies. If not, GCC tracks every vector of a block in a variable of its own, on
 * the stack, which takes as long as several steps in depth. */
FOS_INLINE float *hidden(float *row)
{
    __asm__ volatile("" : "+r"(row));
    return row;
}

FOS_INLINE void multiply_block(const product *task, cursor *at, size_t column, size_t rows,
                               size_t vectors)
{
    const float *a = at->a, *b = at->b + column;
    float *c = at->c + column;
    size_t c_step = task->c_row_step;
    lanes sums[BLOCK_ROWS][BLOCK_VECTORS];
    UNROLLED_FOR (i, rows)
        UNROLLED_FOR (j, vectors)
            sums[i][j] = (lanes){0};
    if (task->adds) {
        float *row = hidden(c);
        UNROLLED_FOR (i, rows) {
            UNROLLED_FOR (j, vectors)
                sums[i][j] = load(row + j * WIDTH);
            row = hidden(row + c_step);
        }
    }

    size_t line = task->a_line ? task->a_line : task->depth;
    for (size_t done = 0; done < task->depth; done += line, a += task->a_gap)
        for (size_t left = line; left > 0; left--, a += task->a_depth_step, b += task->b_row_step) {
            advance(&at->ahead[0]);
            advance(&at->ahead[1]);
            UNROLLED_FOR (i, rows)
                UNROLLED_FOR (j, vectors)
                    sums[i][j] += a[i * task->a_row_step] * load(b + j * WIDTH);
        }

    UNROLLED_FOR (i, rows) {
        c = hidden(c);
        UNROLLED_FOR (j, vectors)
            store(c + j * WIDTH, sums[i][j]);
        c += c_step;
    }
}

FOS_INLINE void multiply_rows(const product *task, cursor *at, size_t rows)
{
    const size_t block = (size_t)BLOCK_VECTORS * WIDTH, pair = (size_t)2 * WIDTH;
    size_t column = 0, end = fos_whole_lanes(task->columns);
    for (; column + block <= end; column += block)
        multiply_block(task, at, column, rows, BLOCK_VECTORS);
    if (block > FOS_LANES && column + pair <= end) {
        multiply_block(task, at, column, rows, 2);
        column += pair;
    }
    if (block > FOS_LANES && column < end)
        multiply_block(task, at, column, rows, 1);
    at->a += rows * task->a_row_step;
    at->c += rows * task->c_row_step;
}

static size_t pace(const product *task, size_t floats)
{
    size_t steps = count_pieces(task->rows, BLOCK_ROWS) * task->depth *
                   count_pieces(task->columns, (size_t)BLOCK_VECTORS * WIDTH);
    return smaller(CACHE_LINE, count_pieces(floats * sizeof(float), larger(steps, 1)));
}

/* The points take the runs in turn, and each fetches an equal share of its own. */
typedef struct turns {
    runs wanted;
    size_t share, pace, run;
} turns;

static turns turns_at(const product *task, runs wanted)
{
    size_t share = wanted.length * wanted.count / task->points;
    return (turns){wanted, share, pace(task, share), 0};
}

FOS_INLINE sweep next_sweep(turns *of)
{
    sweep next = {of->wanted.first + of->run * of->wanted.step * sizeof(float), of->pace};
    if (++of->run == of->wanted.count) {
        of->run = 0;
        of->wanted.first += of->share * sizeof(float);
    }
    return next;
}

void KERNELS(multiply)(const product *shared)
{
    const product copy = *shared, *task = &copy; /* which no store can alias */
    turns later[] = {turns_at(task, task->later[0]), turns_at(task, task->later[1])};
    for (size_t point = 0; point < task->points; point++) {
        cursor at = {.a = task->a + point * task->a_point_step,
                     .b = task->b + point * task->b_point_step,
                     .c = task->c + point * task->c_point_step,
                     .ahead = {next_sweep(&later[0]), next_sweep(&later[1])}};

        /* A block of one or two rows waits on its loads, so 7 and 8 go as 4 + 3 and 4 + 4. */
        size_t left = task->rows;
        for (; left >= BLOCK_ROWS && left != 7 && left != 8; left -= BLOCK_ROWS)
            multiply_rows(task, &at, BLOCK_ROWS);
        for (; left >= 4 && left != 5; left -= 4)
            multiply_rows(task, &at, 4);
        for (; left >= 3; left -= 3)
            multiply_rows(task, &at, 3);
        for (; left >= 2; left -= 2)
            multiply_rows(task, &at, 2);
        if (left)
            multiply_rows(task, &at, 1);
    }
}
