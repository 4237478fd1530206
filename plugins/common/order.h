/* Stable sorts of indices that never allocate, unlike qsort, and order ties alike everywhere. */
#ifndef COMMON_ORDER_H
#define COMMON_ORDER_H

#include <foschia/base.h>

/* Index i has the key values[i * stride], ..., values[i * stride + width - 1], none of them NaN. */
typedef struct fos_keys {
    const double *values;
    size_t stride, width;
} fos_keys;

/* Sorts `order` by ascending key, first number first. `scratch` holds `count` indices. */
void fos_order_by_keys(fos_keys keys, size_t *order, size_t count, size_t *scratch);

/* Writes the rows of a column by ascending value, NaN last, in linear time. `scratch` holds
 * `rows` indices. */
void fos_order_column(const double *column, uint32_t *order, size_t rows, uint32_t *scratch);

#endif
