/* A peer's opinion q of a point is, in horizontal collaboration, the midpoint of its membership at
 * the same place. In vertical collaboration it is the membership that fuzzy c-means with m = 2
 * gives the point under the peer's centres: (36) of Zarinbal et al. 2015. */
#include "peers.h"

#include "matching.h"

#include "common/exponential.h"

/* Of a point at a place that no peer has. So small a weight leaves fuzzy c-means. */
static const double UNHEARD = 1e-12;

size_t told_count(const member *self, sharing shared)
{
    return self->clusters * (shared == SHARE_MEMBERSHIPS ? self->point_set->points
                             : shared == SHARE_CENTRES   ? self->point_set->features
                                                         : 1);
}

FOS_INLINE double log_opinion(double membership)
{
    return fos_log(fos_greater(membership, LEAST_OPINION));
}

FOS_VECTORISED static void log_midpoints(const sample *points, size_t count, double *restrict logs)
{
    for (size_t k = 0; k < count; k++)
        logs[k] = log_opinion(0.5 * (points->lower[k] + points->upper[k]));
}

void publish(member *self, sharing shared)
{
    const sample *points = &self->points;
    if (shared == SHARE_MEMBERSHIPS)
        log_midpoints(points, told_count(self, shared), self->told);
    if (shared == SHARE_CENTRES)
        memcpy(self->told, self->point_set->centres, told_count(self, shared) * sizeof *self->told);
    for (size_t i = 0; shared == SHARE_SIZES && i < self->clusters; i++) {
        double size = 0;
        for (size_t k = 0, at = i * points->points; k < points->points; k++, at++)
            size += 0.5 * (points->lower[at] + points->upper[at]) *
                    (points->counts ? points->counts[k] : 1);
        self->told[i] = log_opinion(size / (double)self->point_set->points);
    }
}

/* Turns sums of logarithms into means. On entry `weight` counts each point's peers. */
FOS_VECTORISED static void average(const member *self, advice *peers)
{
    strip share;
    for (size_t k = 0; k < BLOCK; k++) {
        share.at[k] = 1 / fos_greater(peers->weight.at[k], 1);
        peers->weight.at[k] = self->weight * (peers->weight.at[k] > 0 ? 1 : UNHEARD);
    }
    for (size_t i = 0; i < self->clusters; i++)
        for (size_t k = 0; k < BLOCK; k++)
            peers->logs[i].at[k] *= share.at[k];
}

static void clear(const member *self, advice *peers)
{
    memset(peers->logs, 0, self->clusters * sizeof *peers->logs);
    peers->weight = (strip){{0}};
}

void advise_by_sizes(const void *context, size_t first, advice *peers)
{
    (void)first;
    const member *self = context;
    for (size_t k = 0; k < BLOCK; k++) {
        peers->weight.at[k] = self->weight;
        for (size_t i = 0; i < self->clusters; i++)
            peers->logs[i].at[k] = self->told[i];
    }
}

/* The first point whose place is not below `place`. */
static size_t seek(const fos_point_set *point_set, size_t place)
{
    size_t low = 0, high = point_set->points;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (place_of(point_set, middle) < place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void hear_memberships(const member *self, const member *peer, size_t first, advice *peers)
{
    const fos_point_set *own = self->point_set, *other = peer->point_set;
    size_t match = seek(other, place_of(own, first));
    for (size_t k = 0; k < BLOCK && first + k < own->points; k++) {
        size_t place = place_of(own, first + k);
        while (match < other->points && place_of(other, match) < place)
            match++;
        if (match == other->points || place_of(other, match) != place)
            continue;
        peers->weight.at[k]++;
        for (size_t i = 0; i < self->clusters; i++)
            peers->logs[i].at[k] += peer->told[i * other->points + match];
    }
}

FOS_VECTORISED static void hear_centres(const member *self, const member *peer, size_t first,
                                        advice *peers)
{
    strip distances[FOS_MAX_CLUSTERS], opinions[FOS_MAX_CLUSTERS];
    measure_distances(&self->points, first, peer->told, self->clusters, self->variance, distances);
    solve_alone(distances, self->clusters, 2, opinions);
    for (size_t i = 0; i < self->clusters; i++)
        for (size_t k = 0; k < BLOCK; k++)
            peers->logs[i].at[k] += log_opinion(opinions[i].at[k]);
    for (size_t k = 0; k < BLOCK; k++)
        peers->weight.at[k]++;
}

static void hear_all(const member *self, size_t first, advice *peers,
                     void (*hear)(const member *, const member *, size_t, advice *))
{
    clear(self, peers);
    for (const member *peer = self->from; peer <= self->to; peer++)
        if (peer != self)
            hear(self, peer, first, peers);
    average(self, peers);
}

void advise_by_memberships(const void *context, size_t first, advice *peers)
{
    hear_all(context, first, peers, hear_memberships);
}

void advise_by_centres(const void *context, size_t first, advice *peers)
{
    hear_all(context, first, peers, hear_centres);
}
