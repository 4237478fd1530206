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
    const form *patches, *winograd, *winograd_4;
    void (*weigh)(const dots *task);
} kernels;

extern const form patches_baseline, winograd_baseline, winograd_4_baseline;
extern const form patches_avx2, winograd_avx2, winograd_4_avx2;
extern const form patches_avx512, winograd_avx512, winograd_4_avx512;
void weigh_baseline(const dots *task);
void weigh_avx2(const dots *task);
void weigh_avx512(const dots *task);

/* Those that this processor can run, fastest first. NULL past the last. */
const kernels *usable_kernels(size_t index);

#ifndef INSTRUCTIONS
#define INSTRUCTIONS baseline
#endif
#define PASTE(name, suffix) name##_##suffix
#define SUFFIXED(name, suffix) PASTE(name, suffix)
#define KERNELS(name) SUFFIXED(name, INSTRUCTIONS)

void KERNELS(multiply)(const product *task);
void KERNELS(transpose)(matrices from, size_t rows, size_t columns, matrices to);

#endif
