#include "design.h"

#include <foschia/vector.h>

#include <string.h>

enum { HALF = FOS_LANES / 2, AT_ONCE = 4 };

fos_design fos_design_new(size_t rows, size_t columns, fos_arena *arena)
{
    size_t stride = fos_whole_lanes(rows);
    return (fos_design){rows, columns, stride,
                        fos_arena_take(arena, columns, stride * sizeof(float))};
}

FOS_VECTORISED static void write_scores(const double *restrict values, size_t rows, double mean,
                                        double deviation, float *restrict scores)
{
    for (size_t r = 0; r < rows; r++)
        scores[r] = (float)standard_score(values[r], mean, deviation);
}

void fos_design_fill(const fos_design *design, size_t column, const double *values, double *mean,
                     double *deviation)
{
    standard_fit_column(values, design->rows, mean, deviation);
    write_scores(values, design->rows, *mean, *deviation, fos_design_column(design, column));
}

void fos_design_read(const fos_design *design, size_t column, double *vector)
{
    const float *values = fos_design_column(design, column);
    for (size_t r = 0; r < design->stride; r++)
        vector[r] = values[r];
}

FOS_INLINE double sum_of(const double *lanes)
{
    return ((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) +
           ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7]));
}

_Static_assert(HALF == 8, "sum_of adds eight lanes");

/* Four named sums stay in registers, and do not wait for each other. */
FOS_INLINE void four_products(const float *const *x, const double *restrict vector, size_t length,
                              double *restrict products)
{
    double a[HALF] = {0}, b[HALF] = {0}, c[HALF] = {0}, d[HALF] = {0};
    for (size_t r = 0; r < length; r += FOS_LANES) {
        double terms[AT_ONCE][FOS_LANES];
        FOS_EACH_LANE (lane)
            for (size_t i = 0; i < AT_ONCE; i++)
                terms[i][lane] = vector[r + lane] * x[i][r + lane];
#pragma GCC unroll 1
        for (size_t lane = 0; lane < HALF; lane++) {
            a[lane] += terms[0][lane] + terms[0][lane + HALF];
            b[lane] += terms[1][lane] + terms[1][lane + HALF];
            c[lane] += terms[2][lane] + terms[2][lane + HALF];
            d[lane] += terms[3][lane] + terms[3][lane + HALF];
        }
    }
    products[0] = sum_of(a);
    products[1] = sum_of(b);
    products[2] = sum_of(c);
    products[3] = sum_of(d);
}

FOS_VECTORISED static void find_products(const fos_design *design, const size_t *columns,
                                         size_t count, const double *vector, double *products)
{
    for (size_t first = 0; first < count; first += AT_ONCE) {
        const float *x[AT_ONCE];
        double found[AT_ONCE];
        for (size_t i = 0; i < AT_ONCE; i++) {
            size_t place = first + i < count ? first + i : first;
            x[i] = fos_design_column(design, columns ? columns[place] : place);
        }
        four_products(x, vector, design->stride, found);
        for (size_t i = 0; i < AT_ONCE && first + i < count; i++)
            products[first + i] = found[i];
    }
}

FOS_VECTORISED static void combine(const fos_design *design, const size_t *columns, size_t count,
                                   const double *factors, double *restrict vector)
{
    size_t length = fos_whole_lanes(design->stride), i = 0;
    memset(vector, 0, length * sizeof *vector);
    for (; i + AT_ONCE <= count; i += AT_ONCE) {
        const float *x[AT_ONCE];
        for (size_t j = 0; j < AT_ONCE; j++)
            x[j] = fos_design_column(design, columns[i + j]);
        const double *by = factors + i;
        for (size_t r = 0; r < length; r++)
            vector[r] =
                vector[r] + by[0] * x[0][r] + by[1] * x[1][r] + by[2] * x[2][r] + by[3] * x[3][r];
    }
    for (; i < count; i++) {
        const float *x = fos_design_column(design, columns[i]);
        for (size_t r = 0; r < length; r++)
            vector[r] += factors[i] * x[r];
    }
}

/* A function with clones is exported unless it is static. */
void fos_design_products(const fos_design *design, const size_t *columns, size_t count,
                         const double *vector, double *products)
{
    find_products(design, columns, count, vector, products);
}

void fos_design_combine(const fos_design *design, const size_t *columns, size_t count,
                        const double *factors, double *vector)
{
    combine(design, columns, count, factors, vector);
}
