/* One point's product, a block of registers at a time: each step in depth adds the outer product
 * of 6 numbers of a and a few vectors of b. The includer defines add_product. */
#include "lanes.h"

enum { BLOCK_ROWS = 6, BLOCK_VECTORS = REGISTERS / 8, BLOCK_COLUMNS = BLOCK_VECTORS * WIDTH };

/* A fetch takes a turn from the loads, which narrow blocks can ill spare. */
enum { STEPS_A_FETCH = WIDTH < 16 ? 4 : 1 };

FOS_INLINE void add_outer_product(const product *task, const float **a, const float **b,
                                  size_t rows, size_t vectors, lanes sums[][BLOCK_VECTORS])
{
    UNROLLED_FOR (i, rows)
        UNROLLED_FOR (j, vectors)
            sums[i][j] = add_product(sums[i][j], (*a)[i * task->a_row_step], load(*b + j * WIDTH));
    *a = hidden(*a + task->a_depth_step);
    *b = hidden(*b + task->b_row_step);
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
    for (size_t done = 0; done < task->depth; done += line, a += task->a_gap) {
        for (size_t left = line / STEPS_A_FETCH; left > 0; left--) {
            advance(&at->ahead[0]);
            advance(&at->ahead[1]);
            UNROLLED_FOR (step, STEPS_A_FETCH)
                add_outer_product(task, &a, &b, rows, vectors, sums);
        }
        for (size_t left = line % STEPS_A_FETCH; left > 0; left--)
            add_outer_product(task, &a, &b, rows, vectors, sums);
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
    const size_t block = BLOCK_COLUMNS, pair = (size_t)2 * WIDTH;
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

FOS_INLINE void multiply_blocks(const product *task, cursor *at)
{
    /* A block of one or two rows waits on its loads, so 7 and 8 go as 4 + 3 and 4 + 4. */
    size_t left = task->rows;
    for (; left >= BLOCK_ROWS && left != 7 && left != 8; left -= BLOCK_ROWS)
        multiply_rows(task, at, BLOCK_ROWS);
    for (; left >= 4 && left != 5; left -= 4)
        multiply_rows(task, at, 4);
    for (; left >= 3; left -= 3)
        multiply_rows(task, at, 3);
    for (; left >= 2; left -= 2)
        multiply_rows(task, at, 2);
    if (left)
        multiply_rows(task, at, 1);
}
