/* The exact Euclidean distance transform. */
#ifndef COMMON_DISTANCE_H
#define COMMON_DISTANCE_H

#include <stdint.h>

/* For each cell, the distance between its centre and the nearest centre of the other kind, less
 * half a cell: negative where `inside` is 1, and positive where it is 0. It is exact up to `reach`
 * outside, and at any depth inside; farther cells get at least `reach`. Both kinds must occur.
 * `scratch` holds two grids. */
void ctx_signed_distance(const uint8_t *inside, int width, int height, int reach, float *distance,
                         float *scratch);

/* The same in a volume. */
void ctx_signed_distance_3d(const uint8_t *inside, const int size[3], int reach, float *distance,
                            float *scratch);

#endif
