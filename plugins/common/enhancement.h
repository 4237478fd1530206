/* Removes noise and keeps edges, by two fuzzy rules. */
#ifndef COMMON_ENHANCEMENT_H
#define COMMON_ENHANCEMENT_H

#include <foschia/base.h>

/* Room for slices of one size. */
typedef struct fos_enhancer {
    size_t width, height;
    float *padded, *medians, *sums, *weights;
} fos_enhancer;

/* The caller tests the arena. */
void fos_enhancer_open(fos_enhancer *enhancer, size_t width, size_t height, fos_arena *arena);

/* Rewrites a slice of finite values. Its noise is measured where `brain` is 1, or everywhere if
 * that is nowhere. */
void fos_enhance(const fos_enhancer *enhancer, float *values, const uint8_t *brain);

#endif
