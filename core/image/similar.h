/* The pairs of small squares that correlate well, mirrored or not. Private to the kernel. */
#ifndef CORE_SIMILAR_H
#define CORE_SIMILAR_H

#include <foschia/lookalikes.h>

typedef struct similar_search {
    const uint8_t *pixels; /* square after square */
    size_t count, side;    /* `side` is from 8 to FOS_THUMBNAIL_SIDE */
    /* Of each square, above 0. A pair is wanted if it reaches the floor of either; `found` may
     * raise them as it goes. */
    const double *floors;
    int (*found)(void *context, fos_duplicate pair, fos_error *error);
    void *context;
} similar_search;

/* Misses no pair that is wanted. */
int find_similar(const similar_search *search, fos_error *error);

#endif
