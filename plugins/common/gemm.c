#include "gemm.h"

#include <cblas.h>

/* OpenBLAS's own threads would make the bits depend on their number. */
__attribute__((constructor)) static void keep_to_one_thread(void)
{
    openblas_set_num_threads(1);
}

void gemm(size_t rows, size_t columns, size_t depth, gemm_factor a, gemm_factor b, bool add,
          float *c, size_t c_stride)
{
    cblas_sgemm(CblasRowMajor, a.transposed ? CblasTrans : CblasNoTrans,
                b.transposed ? CblasTrans : CblasNoTrans, (blasint)rows, (blasint)columns,
                (blasint)depth, 1, a.values, (blasint)a.stride, b.values, (blasint)b.stride,
                add ? 1 : 0, c, (blasint)c_stride);
}
