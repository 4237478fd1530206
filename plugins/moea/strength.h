/* SPEA2's fitness and truncation, which decide who survives a generation. */
#ifndef MOEA_STRENGTH_H
#define MOEA_STRENGTH_H

#include "nearest.h"

/* Arrays are indexed by a point's place in the list that fos_strength_select was given. */
typedef struct fos_strength {
    size_t objectives, count;
    size_t stride;   /* the most points, in whole vector lanes */
    double *columns; /* the points, objective after objective */
    double *scaled;  /* the points, one after another, in units of each objective's range */
    int32_t *raw;    /* the sum of the strengths of those that dominate it */
    int32_t *beaten; /* 1 if the point in hand dominates it */
    double *fitness; /* raw fitness plus density; the density is left out if it cannot survive */
    bool *is_best;   /* in some objective */
    fos_neighbour *closest, *lists[2];
    size_t *places, *order, *scratch;
} fos_strength;

/* For up to `most` points, which is below 65,536. The caller tests `arena->failed`. */
fos_strength fos_strength_take(size_t most, size_t objectives, fos_arena *arena);

/* `slots` lists `count` distinct points in lexicographic order. Moves those that survive in an
 * archive of `capacity`, which is at least the number of objectives, to the start, fittest first.
 */
void fos_strength_select(fos_strength *self, fos_keys points, size_t *slots, size_t count,
                         size_t capacity);

#endif
