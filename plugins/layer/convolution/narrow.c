/* Products whose factors are rounded to bfloat16, on processors with AVX512-BF16. One instruction
 * takes two steps in depth, so each factor is first copied with its steps in pairs. The sums stay
 * in float32. Stretches start at even depths, so cutting a product up still leaves its bits alone.
 */
#include "lanes.h"

#ifdef __AVX512BF16__ /* which the build asks for, and a linter may not */

FOS_INLINE lanes add_product(lanes sum, float a, lanes b)
{
    return _mm512_dpbf16_ps(sum, (__m512bh)_mm512_set1_ps(a), (__m512bh)b);
}

#include "blocks.h"

enum { STRETCH_PAIRS = 32, STRETCH = 2 * STRETCH_PAIRS, ROWS_AT_ONCE = 96 };

/* Each lane holds two numbers, one step in depth apart. */
typedef struct pairs {
    _Alignas(lanes) float b[STRETCH_PAIRS * PANEL], a[ROWS_AT_ONCE * STRETCH_PAIRS];
} pairs;

FOS_INLINE lanes rounded(lanes first, lanes second)
{
    return (lanes)_mm512_cvtne2ps_pbh(second, first);
}

/* From two rows that lie `step` apart, of which the second may not exist. */
FOS_INLINE lanes paired(const float *from, size_t step, size_t count, bool has_second)
{
    typedef int16_t halves __attribute__((vector_size(sizeof(lanes))));
    lanes second = has_second ? load_some(from + step, count) : (lanes){0};
    return (lanes)_mm512_permutexvar_epi16((__m512i)(halves){ZIP_16(0), ZIP_16(WIDTH / 2)},
                                           (__m512i)rounded(load_some(from, count), second));
}

FOS_INLINE void pair_b(const product *task, const float *b, size_t depth, pairs *to)
{
    for (size_t d = 0; d < depth; d += 2, b += 2 * task->b_row_step)
        UNROLLED_FOR (j, PANEL / WIDTH)
            if (j * WIDTH < task->columns)
                store(to->b + d / 2 * PANEL + j * WIDTH,
                      paired(b + j * WIDTH, task->b_row_step, WIDTH, d + 1 < depth));
}

/* Rows of a run along the depth, or else across it. The copy keeps that order. */
FOS_INLINE void pair_a(const product *task, const float *a, size_t rows, size_t depth, pairs *to)
{
    if (task->a_depth_step != 1) {
        for (size_t d = 0; d < depth; d += 2, a += 2 * task->a_depth_step)
            for (size_t i = 0; i < rows; i += WIDTH)
                store(to->a + d / 2 * ROWS_AT_ONCE + i,
                      paired(a + i, task->a_depth_step, rows - i, d + 1 < depth));
        return;
    }
    for (size_t i = 0; i < rows; i++, a += task->a_row_step)
        for (size_t d = 0; d < depth; d += (size_t)2 * WIDTH)
            store(to->a + i * STRETCH_PAIRS + d / 2,
                  rounded(load_some(a + d, depth - d),
                          d + WIDTH < depth ? load_some(a + d + WIDTH, depth - d - WIDTH)
                                            : (lanes){0}));
}

/* For at most a panel of columns. */
static void multiply_point(const product *shared, const cursor *start)
{
    const product copy = *shared, *task = &copy; /* which no store can alias */
    pairs narrow;
    cursor at = *start;
    bool runs_along = task->a_depth_step == 1;
    product part = {.columns = task->columns,
                    .a_row_step = runs_along ? STRETCH_PAIRS : 1,
                    .a_depth_step = runs_along ? 1 : ROWS_AT_ONCE,
                    .b_row_step = PANEL,
                    .c_row_step = task->c_row_step};
    size_t line = task->a_line ? task->a_line : larger(task->depth, 1), done = 0;
    do { /* once at least, since a product with no depth must still write its zeros */
        size_t depth = smaller(STRETCH, smaller(task->depth - done, line - done % line));
        const float *a = start->a + done * task->a_depth_step + done / line * task->a_gap;
        pair_b(task, start->b + done * task->b_row_step, depth, &narrow);
        part.depth = count_pieces(depth, 2);
        part.adds = task->adds || done > 0;
        at.c = start->c;
        for (size_t row = 0; row < task->rows; row += ROWS_AT_ONCE) {
            part.rows = smaller(ROWS_AT_ONCE, task->rows - row);
            pair_a(task, a + row * task->a_row_step, part.rows, depth, &narrow);
            at.a = narrow.a;
            at.b = narrow.b;
            multiply_blocks(&part, &at);
        }
        done += depth;
    } while (done < task->depth);
}

const multiplier multiplier_bfloat16 = {multiply_point, BLOCK_ROWS, BLOCK_COLUMNS,
                                        (size_t)2 * STEPS_A_FETCH, true};

#endif
