/* Noise on a table, to test how a model bears it. */
#ifndef LIB_TABLE_NOISE_H
#define LIB_TABLE_NOISE_H

#include <foschia/table.h>

/* Of the known values. It is finite. */
double standard_deviation(const double *values, size_t rows);

/* Adds normal noise to each numeric column, of `level` standard deviations of the same column in
 * `training`. A column's draws depend on its name and the seed alone, so they are the same for
 * every model and at every level. */
FOS_API void fos_table_add_noise(fos_table *table, const fos_table *training, double level,
                                 uint64_t seed);

#endif
