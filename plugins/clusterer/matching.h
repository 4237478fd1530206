/* Numbers a point set's clusters so that each means the same as its neighbour's. */
#ifndef CLUSTERER_MATCHING_H
#define CLUSTERER_MATCHING_H

#include <foschia/clusterer.h>

/* A point's place, whether or not the point set lists them. */
static inline size_t place_of(const fos_point_set *point_set, size_t point)
{
    return point_set->places ? point_set->places[point] : point;
}

/* Each writes `order`: cluster i is to be the one that is now order[i]. */

void order_by_first_feature(const fos_point_set *point_set, size_t clusters, size_t *order);

/* By the distance between centres, or, with other features, by the overlap of memberships. */
void order_like(const fos_point_set *point_set, const fos_point_set *model, size_t clusters,
                size_t *order);

/* Rearranges `count` rows of `bytes` each, in place. */
void reorder_rows(void *rows, size_t bytes, size_t count, const size_t *order);

#endif
