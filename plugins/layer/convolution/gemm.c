/* The convolution's product kernel reads its operands where they lie, but only in whole vectors of
 * columns. So the last few columns go through a copy. */
#include "gemm.h"

#include "kernels.h"

#include <string.h>

/* The rows of B that are read at once: no more streams than the processor can follow. */
enum { STRETCH = 8, DEEP_STRETCH = 32, ONE_BLOCK = 6, EDGE_ROWS = 96 };

static void copy_rows(const float *from, size_t from_step, size_t rows, size_t columns, float *to,
                      size_t to_step)
{
    for (size_t i = 0; i < rows; i++)
        memcpy(to + i * to_step, from + i * from_step, columns * sizeof *to);
}

static void multiply_in_stretches(const multiplier *kernel, product whole, size_t stretch,
                                  float *copy)
{
    for (size_t done = 0; done < whole.depth; done += stretch) {
        product task = whole;
        task.depth = smaller(stretch, whole.depth - done);
        task.a += done * whole.a_depth_step;
        task.b += done * whole.b_row_step;
        task.adds = done > 0;
        if (copy) {
            copy_rows(task.b, task.b_row_step, task.depth, task.columns, copy, FOS_LANES);
            task.b = copy;
            task.b_row_step = FOS_LANES;
        }
        task.later[0].first = task.later[1].first = (uintptr_t)task.c; /* nothing to fetch */
        multiply(kernel, &task);
    }
}

static void multiply_edge(const multiplier *kernel, product whole)
{
    float b[DEEP_STRETCH * FOS_LANES] = {0}, c[EDGE_ROWS * FOS_LANES];
    for (size_t row = 0; row < whole.rows; row += EDGE_ROWS) {
        product task = whole;
        task.rows = smaller(EDGE_ROWS, whole.rows - row);
        task.a += row * whole.a_row_step;
        task.c = c;
        task.c_row_step = FOS_LANES;
        multiply_in_stretches(kernel, task, DEEP_STRETCH, b);
        copy_rows(c, FOS_LANES, task.rows, task.columns, whole.c + row * whole.c_row_step,
                  whole.c_row_step);
    }
}

void gemm(size_t rows, size_t columns, size_t depth, gemm_factor a, const float *b, float *c,
          size_t step)
{
    const multiplier *kernel = usable_kernels(0)->single;
    product task = {.points = 1,
                    .rows = rows,
                    .depth = depth,
                    .columns = columns / FOS_LANES * FOS_LANES,
                    .a = a.values,
                    .a_row_step = a.row_step,
                    .a_depth_step = a.column_step,
                    .b = b,
                    .b_row_step = step,
                    .c_row_step = step};
    task.c = c;
    if (task.columns)
        multiply_in_stretches(kernel, task, rows <= ONE_BLOCK ? STRETCH : DEEP_STRETCH, NULL);
    task.b += task.columns;
    task.c += task.columns;
    task.columns = columns % FOS_LANES;
    if (task.columns)
        multiply_edge(kernel, task);
}
