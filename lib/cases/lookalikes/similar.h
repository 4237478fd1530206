/* The pairs of small squares that correlate well, mirrored or not. */
#ifndef LIB_CASES_SIMILAR_H
#define LIB_CASES_SIMILAR_H

#include "lib/cases/lookalikes.h"

enum { MAX_NEAREST = 3 };

typedef struct similar_search {
    const uint8_t *pixels; /* square after square */
    size_t count, side;    /* `side` is FOS_THUMBNAIL_SIDE or half of it */
    /* Of each square, above 0. A pair is wanted if it reaches the floor of either; `found` may
     * raise them as it goes. */
    const double *floors;
    /* Unless 0: a square has no use for a pair once it has been in so many better ones. */
    size_t nearest;
    /* On the caller's thread. Each square meets its partners in their order. */
    int (*found)(void *context, fos_duplicate pair, fos_error *error);
    void *context;
} similar_search;

/* Misses no pair that is wanted, and may add some that no longer are. It uses the threads granted
 * to the caller. */
int find_similar(const similar_search *search, fos_error *error);

/* False when out of memory. */
bool add_pair(fos_duplicates *list, fos_duplicate pair);

#endif
