/* Products of vectors in three dimensions. */
#ifndef FOSCHIA_SPACE_H
#define FOSCHIA_SPACE_H

#include <math.h>

static inline double fos_dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline void fos_cross(const double a[3], const double b[3], double product[3])
{
    for (int k = 0; k < 3; k++)
        product[k] = a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3];
}

/* To a length of 1, unless it is 0. */
static inline void fos_normalise(double vector[3])
{
    double length = sqrt(fos_dot(vector, vector));
    for (int k = 0; length > 0 && k < 3; k++)
        vector[k] /= length;
}

#endif
