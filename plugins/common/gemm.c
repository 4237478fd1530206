#include "gemm.h"

#include <cblas.h>
#include <string.h>

/* OpenBLAS's own threads would make the bits depend on their number. */
__attribute__((constructor)) static void keep_to_one_thread(void)
{
    openblas_set_num_threads(1);
}

void gemm(size_t rows, size_t columns, size_t depth, gemm_factor a, gemm_factor b, float *c,
          size_t c_stride)
{
    /* sgemm would copy B first, which takes longer than multiplying one row by it. */
    if (rows == 1 && !a.transposed && !b.transposed) {
        memset(c, 0, columns * sizeof *c);
        cblas_sgemv(CblasRowMajor, CblasTrans, (blasint)depth, (blasint)columns, 1, b.values,
                    (blasint)b.stride, a.values, 1, 1, c, 1);
        return;
    }
    cblas_sgemm(CblasRowMajor, a.transposed ? CblasTrans : CblasNoTrans,
                b.transposed ? CblasTrans : CblasNoTrans, (blasint)rows, (blasint)columns,
                (blasint)depth, 1, a.values, (blasint)a.stride, b.values, (blasint)b.stride, 0, c,
                (blasint)c_stride);
}
