/* Statistics of a column of values. */
#ifndef LIB_TABLE_STATISTICS_H
#define LIB_TABLE_STATISTICS_H

#include <foschia/base.h>

/* Of the known values. It is finite. */
FOS_API double fos_deviation_of(const double *values, size_t rows);

/* Hoare's selection: puts the value of that rank in its place, with none smaller after it. */
FOS_API void fos_select_rank(double *values, ptrdiff_t count, ptrdiff_t rank);

#endif
