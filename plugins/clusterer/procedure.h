/* The procedure that all the clusterers share. They differ in what a site hears from its peers. */
#ifndef CLUSTERER_PROCEDURE_H
#define CLUSTERER_PROCEDURE_H

#include "peers.h"

typedef struct settings {
    int type, sweeps, reach;
    double fuzzifier, spread, tolerance, strength;
} settings;

int cluster_sites(const settings *with, sharing shared, fos_site *sites, size_t count,
                  size_t clusters, fos_error *error);

#endif
