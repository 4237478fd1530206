/* The range within which a network sees a column's values, so that no wild one has a say. */
#ifndef NETWORK_FENCE_H
#define NETWORK_FENCE_H

#include <foschia/base.h>

/* Of one column. Its ends are finite. */
typedef struct fence {
    double least, most;
} fence;

/* From the least to the greatest value that is not wild, and `margin` widths of the bulk further
 * each way. `scratch` holds twice `rows` indices. */
fence fence_of(const double *values, size_t rows, double margin, uint32_t *scratch);

/* A missing value stays so. */
static inline double fenced(fence by, double value)
{
    return value < by.least ? by.least : value > by.most ? by.most : value;
}

#endif
