/* What point sets tell each other between sweeps. */
#ifndef CLUSTERER_PEERS_H
#define CLUSTERER_PEERS_H

#include "sweep.h"

typedef enum sharing {
    SHARE_NOTHING,
    SHARE_SIZES,       /* relative entropy: a point set's one peer is its own mean membership */
    SHARE_MEMBERSHIPS, /* horizontal */
    SHARE_CENTRES      /* vertical */
} sharing;

typedef struct member {
    fos_point_set *point_set;
    sample points;
    size_t clusters;
    double variance;
    double weight;                  /* g, in units of `variance` */
    const struct member *from, *to; /* its peers are these and those between, itself aside */
    /* As of the last sweep, so that the order of the point sets does not matter. */
    double *told; /* the logarithms of its sizes or memberships, or its centres */
} member;

/* How many numbers `told` holds. */
size_t told_count(const member *self, sharing shared);
void publish(member *self, sharing shared);

/* Each is the `advise` of a sweep, with a member for its context. */
void advise_by_sizes(const void *context, size_t first, advice *peers);
void advise_by_memberships(const void *context, size_t first, advice *peers);
void advise_by_centres(const void *context, size_t first, advice *peers);

#endif
