/* A point's nearest neighbours, by Euclidean distance. */
#ifndef MOEA_NEAREST_H
#define MOEA_NEAREST_H

#include "common/order.h"

typedef struct fos_neighbour {
    size_t index;
    double squared; /* the distance, squared */
} fos_neighbour;

/* `order` lists `count` of the points by ascending first coordinate. Writes the `wanted` nearest to
 * order[place], from 1 to `count` of them: the point itself, and then the others by distance. Of
 * equally distant ones, those nearer in the list come first. */
void fos_nearest(fos_keys points, const size_t *order, size_t count, size_t place, size_t wanted,
                 fos_neighbour *nearest);

#endif
