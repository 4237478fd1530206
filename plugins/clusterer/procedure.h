/* The procedure that all the clusterers share. They differ in what a point set hears from its
 * peers. */
#ifndef CLUSTERER_PROCEDURE_H
#define CLUSTERER_PROCEDURE_H

#include "peers.h"

typedef struct settings {
    int type, sweeps, reach;
    double fuzzifier, spread, tolerance, strength;
} settings;

int cluster_point_sets(const settings *with, sharing shared, fos_point_set *point_sets,
                       size_t count, size_t clusters, fos_error *error);

#endif
