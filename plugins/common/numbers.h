/* A model's lists of numbers: saved, loaded, and summed up for a reader. */
#ifndef COMMON_NUMBERS_H
#define COMMON_NUMBERS_H

#include <foschia/base.h>

#include <jansson.h>

/* The values are finite. NULL when out of memory. */
json_t *fos_numbers_save(const double *values, size_t count);

/* Reads the list `key` of `object`, which must hold exactly `count` numbers in [least, most]. */
int fos_numbers_load(const json_t *object, const char *key, double least, double most,
                     double *values, size_t count, fos_error *error);

/* Writes the indices of up to `wanted` values other than 0, by falling magnitude, and returns how
 * many it wrote. */
size_t fos_numbers_largest(const double *values, size_t count, size_t *indices, size_t wanted);

#endif
