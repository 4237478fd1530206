/* The points that a point set's sweeps visit, and where their centres start. */
#ifndef CLUSTERER_SAMPLE_H
#define CLUSTERER_SAMPLE_H

#include <foschia/clusterer.h>

/* Laid out as in a point set. */
typedef struct sample {
    size_t points, features;
    const double *values;
    const double *counts; /* how many of the point set's points each stands for; NULL if 1 */
    uint32_t *stand_ins;  /* for each of the point set's points, with `counts` */
    float *lower, *upper;
} sample;

sample whole_sample(const fos_point_set *point_set);

/* An image has far fewer grey levels than pixels, and equal points get equal memberships. Gives
 * the distinct points where that saves work, and otherwise the whole sample. */
int distinct_sample(const fos_point_set *point_set, size_t clusters, fos_arena *arena, sample *made,
                    fos_error *error);

/* Gives each of the point set's points its stand-in's memberships. */
void spread_memberships(const sample *from, size_t clusters, fos_point_set *point_set);

/* The sum of the features' variances. */
double total_variance(const sample *points);

/* Writes the point set's first centres. No random number is drawn. */
int place_centres(fos_point_set *point_set, size_t clusters, fos_error *error);

#endif
