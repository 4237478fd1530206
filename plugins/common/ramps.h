/* The membership function of triangles and trapezoids. With feet a and d and a top from b to c,
 *
 *     mu(x) = clamp(min((x - a) / (b - a), (d - x) / (d - c)), 0, 1).
 *
 * For (0, 2, 2, 6), mu(5) = 0.25. An infinite foot makes a shoulder, and a foot at the top makes a
 * step that includes the top.
 *
 * Against a non-singleton input of width w, whose value lies e inside a ramp's foot, the product of
 * the two peaks t nearer to the top, where t (e + t) = w^2, or else at the top. */
#ifndef COMMON_RAMPS_H
#define COMMON_RAMPS_H

#include <foschia/set.h>

void ramps_membership(float a, float b, float c, float d, const float *values, size_t rows,
                      float *memberships);
void ramps_overlap(float a, float b, float c, float d, fos_input input, const float *values,
                   size_t rows, float *memberships);

#endif
