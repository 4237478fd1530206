/* The forms and the dense layer's product, as compiled for each instruction set. FOS_VECTORISED
 * cannot serve here, because a product's block must fit the registers, whose number and width
 * differ. So the build compiles the same files several times, and KERNELS names each copy. */
#ifndef CONVOLUTION_KERNELS_H
#define CONVOLUTION_KERNELS_H

#include "correlation.h"

/* For a dense layer: y[image][unit] = x[image] . w[unit]. Rows of x and w have no gaps. */
typedef struct dots {
    size_t images, units, length;
    const float *x, *w;
    float *y;
    size_t y_step;
} dots;

typedef struct kernels {
    const form *patches, *winograd, *winograd_large, *winograd_4, *strided, *strided_back;
    void (*weigh)(const dots *task);
    const multiplier *single, *narrow; /* in float32, and in bfloat16 if there is one */
} kernels;

#define DECLARE_KERNELS(set)                                                                       \
    extern const form patches_##set, winograd_##set, winograd_large_##set, winograd_4_##set,       \
        strided_##set, strided_back_##set;                                                         \
    extern const multiplier multiplier_##set;                                                      \
    void weigh_##set(const dots *task)

DECLARE_KERNELS(baseline);
DECLARE_KERNELS(avx2);
DECLARE_KERNELS(avx512);
extern const multiplier multiplier_bfloat16;

/* Those that this processor can run, fastest first. NULL past the last. */
const kernels *usable_kernels(size_t index);

#ifndef INSTRUCTIONS
#define INSTRUCTIONS baseline
#endif
#define PASTE(name, suffix) name##_##suffix
#define SUFFIXED(name, suffix) PASTE(name, suffix)
#define KERNELS(name) SUFFIXED(name, INSTRUCTIONS)

void KERNELS(transpose)(matrices from, size_t rows, size_t columns, matrices to);

#endif
