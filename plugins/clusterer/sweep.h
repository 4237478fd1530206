/* One sweep of one point set: memberships from the centres, and then centres from the memberships.
 */
#ifndef CLUSTERER_SWEEP_H
#define CLUSTERER_SWEEP_H

#include "memberships.h"
#include "sample.h"

typedef struct sweep {
    const sample *points;
    size_t clusters;
    double variance;      /* the unit of distances; above 0 */
    double fuzzifiers[2]; /* equal for type-1 */
    double *centres;      /* read, and then moved */
    double *scratch;      /* of sweep_scratch() numbers */
    const void *context;  /* for `advise` */
    /* Optional. Fills in the peers' opinion of the block that starts at point `first`. */
    void (*advise)(const void *context, size_t first, advice *peers);
} sweep;

typedef struct sweep_result {
    double movement;  /* of the centre that moved most, in standard deviations */
    double objective; /* of fuzzy c-means, in units of `variance`; type-1 only */
} sweep_result;

size_t sweep_scratch(size_t clusters, size_t features);
sweep_result run_sweep(const sweep *job);

/* From the block that starts at point `first` to each centre, in units of `variance`. */
void measure_distances(const sample *points, size_t first, const double *centres, size_t clusters,
                       double variance, strip *distances);

#endif
