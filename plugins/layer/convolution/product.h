/* Many small products of matrices, and the fetching of memory while they run. */
#ifndef CONVOLUTION_PRODUCT_H
#define CONVOLUTION_PRODUCT_H

#include "ranges.h"

#include <foschia/vector.h>

#include <stdbool.h>
#include <stdint.h>

/* Memory that will be wanted soon. `first` is an integer, because it may lie outside any array. */
typedef struct runs {
    uintptr_t first;
    size_t count, length, step; /* the last two in floats */
} runs;

/* For each point, c = a b or c += a b. The rows of b and c are those of panels. Each sum runs in
 * the order of depth, so cutting a product up in any way leaves its bits alone. */
typedef struct product {
    size_t points, rows, depth, columns;
    const float *a, *b;
    float *c;
    size_t a_row_step, a_depth_step, b_row_step, c_row_step;
    size_t a_point_step, b_point_step, c_point_step;
    size_t a_line, a_gap; /* unless 0, a's depth comes in lines this long, with gaps between */
    bool adds;
    runs later[2]; /* fetched meanwhile; best if their count divides that of the points */
} product;

/* A walk over memory that is wanted later, which a kernel advances as it works. */
typedef struct sweep {
    uintptr_t address, step;
} sweep;

/* One point's matrices. */
typedef struct cursor {
    const float *a, *b;
    float *c;
    sweep ahead[2];
} cursor;

/* A kernel, which holds a block of c in registers, and fetches once in so many steps of depth. */
typedef struct multiplier {
    void (*multiply_point)(const product *task, const cursor *start);
    size_t block_rows, block_columns, steps_a_fetch;
    bool rounds; /* its factors, to bfloat16 */
} multiplier;

/* The points take the runs in turn, and each fetches an equal share of its own. */
typedef struct turns {
    runs wanted;
    size_t share, pace, run;
} turns;

static inline turns turns_at(const multiplier *kernel, const product *task, runs wanted)
{
    enum { CACHE_LINE = 64 };
    size_t share = wanted.length * wanted.count / task->points;
    size_t fetches = count_pieces(task->rows, kernel->block_rows) *
                     count_pieces(task->columns, kernel->block_columns) *
                     (task->depth / kernel->steps_a_fetch);
    size_t pace = count_pieces(share * sizeof(float), larger(fetches, 1));
    return (turns){wanted, share, smaller(CACHE_LINE, pace), 0};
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

static inline void multiply(const multiplier *kernel, const product *task)
{
    turns later[] = {turns_at(kernel, task, task->later[0]),
                     turns_at(kernel, task, task->later[1])};
    for (size_t point = 0; point < task->points; point++)
        kernel->multiply_point(task,
                               &(cursor){.a = task->a + point * task->a_point_step,
                                         .b = task->b + point * task->b_point_step,
                                         .c = task->c + point * task->c_point_step,
                                         .ahead = {next_sweep(&later[0]), next_sweep(&later[1])}});
}

#endif
