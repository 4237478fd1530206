/* The exact Euclidean distance transform. */
#ifndef COMMON_DISTANCE_H
#define COMMON_DISTANCE_H

#include <stdint.h>

/* For each cell, the distance between its centre and the nearest centre of the other kind, less
 * half a cell: negative where `inside` is 1, and positive where it is 0. It is exact up to `reach`
 * outside, and at any depth inside; farther cells get at least `reach`. Both kinds must occur.
 * `scratch` holds two grids. A slice has a size[2] of 1. */
void ctx_signed_distance(const uint8_t *inside, const int size[3], int reach, float *distance,
                         float *scratch);

#endif
