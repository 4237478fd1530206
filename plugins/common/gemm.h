/* Matrix products by OpenBLAS, on the calling thread alone. Threads may call at once. */
#ifndef COMMON_GEMM_H
#define COMMON_GEMM_H

#include <stdbool.h>
#include <stddef.h>

/* Row after row, `stride` values apart. If `transposed`, the memory holds the factor's transpose.
 */
typedef struct gemm_factor {
    const float *values;
    size_t stride;
    bool transposed;
} gemm_factor;

/* C = A B. A is rows x depth, and B is depth x columns. */
void gemm(size_t rows, size_t columns, size_t depth, gemm_factor a, gemm_factor b, float *c,
          size_t c_stride);

#endif
