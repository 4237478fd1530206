/* A design matrix: a table's inputs as standard scores, kept in single precision and multiplied in
 * double. Its sums have the same bits on every instruction set. */
#ifndef COMMON_DESIGN_H
#define COMMON_DESIGN_H

#include "standard.h"

typedef struct fos_design {
    size_t rows, columns;
    size_t stride; /* the rows, padded with zeros to whole lanes; a vector is as long */
    float *values; /* column after column */
} fos_design;

/* All zeros. Check the arena for failure. */
fos_design fos_design_new(size_t rows, size_t columns, fos_arena *arena);

/* Writes the standard scores of a value for each row, and gives their mean and deviation. */
void fos_design_fill(const fos_design *design, size_t column, const double *values, double *mean,
                     double *deviation);

static inline float *fos_design_column(const fos_design *design, size_t column)
{
    return design->values + column * design->stride;
}

/* Copies a column into a vector. */
void fos_design_read(const fos_design *design, size_t column, double *vector);

/* Writes the inner product of `vector` with each of the listed columns; NULL lists the first. */
void fos_design_products(const fos_design *design, const size_t *columns, size_t count,
                         const double *vector, double *products);

/* Writes the sum of the listed columns, each times its factor. */
void fos_design_combine(const fos_design *design, const size_t *columns, size_t count,
                        const double *factors, double *vector);

#endif
