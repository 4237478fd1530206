/* Matrix products of any shape, on the calling thread. Threads may call at once. */
#ifndef CONVOLUTION_GEMM_H
#define CONVOLUTION_GEMM_H

#include <stddef.h>

/* Steps are in floats. Swapping them transposes the matrix. */
typedef struct gemm_factor {
    const float *values;
    size_t row_step, column_step;
} gemm_factor;

/* C = A B. A is rows x depth. B is depth x columns, and its rows lie `step` apart, as do C's.
 * Each sum runs in the order of depth, so its bits do not depend on the other rows or columns. */
void gemm(size_t rows, size_t columns, size_t depth, gemm_factor a, const float *b, float *c,
          size_t step);

#endif
