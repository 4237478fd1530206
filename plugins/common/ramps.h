/* The membership function of triangles and trapezoids. With feet a and d and a top from b to c,
 *
 *     mu(x) = clamp(min((x - a) / (b - a), (d - x) / (d - c)), 0, 1).
 *
 * For (0, 2, 2, 6), mu(5) = 0.25. An infinite foot makes a shoulder, and a foot at the top makes a
 * step that includes the top. */
#ifndef COMMON_RAMPS_H
#define COMMON_RAMPS_H

#include <stddef.h>

void ramps_membership(float a, float b, float c, float d, const float *values, size_t rows,
                      float *memberships);

#endif
