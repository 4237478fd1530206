/* The footprint of uncertainty of a type-2 set over any type-1 set. It lies in the terms' width.
 * With a footprint u, the lower bound is the base term with its neighbours 1 - u times as far from
 * its core, and the upper bound has them 1 + u times as far. Over the triangle (0, 2, 6) with
 * u = 0.5, the bounds are (1, 2, 4) and (-1, 2, 8). At u = 0 both are the base term exactly.
 *
 * The points are the lower bound's, then the upper bound's. */
#ifndef COMMON_FOOTPRINT_H
#define COMMON_FOOTPRINT_H

#include <foschia/set.h>

/* A set's parameters, or their first member. */
typedef struct footprint_settings {
    fos_component over;
    double footprint;
    bool tune;
} footprint_settings;

#define FOOTPRINT_PARAMS                                                                           \
    FOS_COMPONENT(footprint_settings, over, "set", "triangle",                                     \
                  "the type-1 set whose terms are blurred"),                                       \
        FOS_NUMBER(footprint_settings, footprint, 0.25, 0, 1,                                      \
                   "how much narrower the lower bound is, and how much wider the upper"),          \
        FOS_BOOLEAN(footprint_settings, tune, true, "let the learner tune each term's footprint")

/* The plugin's `check`, and the functions of an interval set. */
int footprint_check(const void *params, fos_error *error);
fos_set_layout footprint_layout(const void *params);
void footprint_define(const void *params, fos_span span, const float *genes, float *points);
void footprint_bounds(const void *params, const float *points, const float *values, size_t rows,
                      float *planes);

#endif
