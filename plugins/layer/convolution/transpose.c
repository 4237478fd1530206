/* Transposes a square of vectors in registers. Interleaving vector i with vector i + WIDTH / 2
 * rotates the bits of each value's row and column by one place, so log2(WIDTH) rounds swap them. */
#include "lanes.h"

FOS_INLINE void transpose_square(matrices from, matrices to)
{
    lanes square[WIDTH], next[WIDTH];
    UNROLLED_FOR (i, WIDTH)
        square[i] = load(from_row(from, i).values);
    UNROLLED_FOR (round, (size_t)__builtin_ctz(WIDTH)) {
        UNROLLED_FOR (i, WIDTH / 2) {
            next[2 * i] = INTERLEAVE(square[i], square[i + WIDTH / 2], 0);
            next[2 * i + 1] = INTERLEAVE(square[i], square[i + WIDTH / 2], WIDTH / 2);
        }
        UNROLLED_FOR (i, WIDTH)
            square[i] = next[i];
    }
    UNROLLED_FOR (i, WIDTH)
        store(from_row(to, i).values, square[i]);
}

static void transpose_edge(matrices from, size_t rows, size_t columns, matrices to)
{
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++)
            from_row(to, j).values[i] = from_row(from, i).values[j];
}

void KERNELS(transpose)(matrices from, size_t rows, size_t columns, matrices to)
{
    for (size_t i = 0; i < rows; i += WIDTH)
        for (size_t j = 0; j < columns; j += WIDTH) {
            matrices source = from_row(from, i), target = from_row(to, j);
            source.values += j;
            target.values += i;
            if (i + WIDTH <= rows && j + WIDTH <= columns)
                transpose_square(source, target);
            else
                transpose_edge(source, smaller(WIDTH, rows - i), smaller(WIDTH, columns - j),
                               target);
        }
}
