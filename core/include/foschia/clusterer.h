/* Kind "clusterer": the points of one or more point sets to fuzzy memberships. A point set is a
 * slice, a volume or a table. Point sets that are next to each other in the list may collaborate.
 */
#ifndef FOSCHIA_CLUSTERER_H
#define FOSCHIA_CLUSTERER_H

#include <foschia/plugin.h>

#define FOS_CLUSTERER_VERSION 1
#define FOS_CLUSTERER(table) .kind = "clusterer", .version = FOS_CLUSTERER_VERSION, .api = (table)

#define FOS_MAX_CLUSTERS 32

/* The caller owns every array. */
typedef struct fos_point_set {
    size_t points, features; /* a point set with no points is passed over, and its outputs stay */
    const double *values;    /* feature after feature; finite */
    /* Ascending. Points of two point sets that have the same place show the same thing. NULL
     * numbers them from 0. */
    const uint32_t *places;
    bool other_features; /* than those of the point set before it, as with another sequence */

    /* The outputs. A cluster's number means the same in point sets that collaborate; otherwise the
     * clusters are in the order of their first feature. */
    double *centres;      /* cluster after cluster */
    float *lower, *upper; /* memberships, cluster after cluster; equal for type-1 */
    size_t sweeps;        /* how many times the centres moved */
} fos_point_set;

typedef struct fos_clusterer {
    /* `clusters` is from 2 to FOS_MAX_CLUSTERS. Where a point set has fewer distinct points, some
     * clusters coincide or stay empty. The midpoints of a point's memberships add up to 1. Any
     * thread may call it. */
    int (*cluster)(const void *params, fos_point_set *point_sets, size_t count, size_t clusters,
                   fos_error *error);
} fos_clusterer;

#endif
