/* The memberships that minimise the objective for fixed centres, a block of points at a time. */
#ifndef CLUSTERER_MEMBERSHIPS_H
#define CLUSTERER_MEMBERSHIPS_H

#include <foschia/clusterer.h>

enum { BLOCK = 64 };

/* A number for each point of a block. An array of them has one for each cluster. */
typedef struct strip {
    double at[BLOCK];
} strip;

/* Stands for a distance of 0. Distances are squared, in units of about the points' variance. */
#define LEAST_DISTANCE 1e-100

/* A peer's membership counts as at least this, so that it never forbids a cluster. */
#define LEAST_OPINION 1e-6

/* What a point's peers think. */
typedef struct advice {
    strip logs[FOS_MAX_CLUSTERS]; /* L: the mean of the logarithms of their memberships */
    strip weight;                 /* g: the sum of their weights; above 0 */
} advice;

/* Fuzzy c-means. No distance is below LEAST_DISTANCE, and the fuzzifier `m` is above 1. */
void solve_alone(const strip *distances, size_t clusters, double m, strip *memberships);

/* The same with a penalty for departing from the peers. */
void solve_advised(const strip *distances, const advice *peers, size_t clusters, double m,
                   strip *memberships);

#endif
