/* Numbers a site's clusters so that each means the same as its neighbour's. */
#ifndef CLUSTERER_MATCHING_H
#define CLUSTERER_MATCHING_H

#include <foschia/clusterer.h>

/* A point's place, whether or not the site lists them. */
static inline size_t place_of(const fos_site *site, size_t point)
{
    return site->places ? site->places[point] : point;
}

/* Each writes `order`: cluster i is to be the one that is now order[i]. */

void order_by_first_feature(const fos_site *site, size_t clusters, size_t *order);

/* By the distance between centres, or, with other features, by the overlap of memberships. */
void order_like(const fos_site *site, const fos_site *model, size_t clusters, size_t *order);

/* Rearranges `count` rows of `bytes` each, in place. */
void reorder_rows(void *rows, size_t bytes, size_t count, const size_t *order);

#endif
