/* The footprint of uncertainty of a type-2 set over any type-1 set. Its size u applies to the
 * terms' width or to their mean. The examples are over the triangle (0, 2, 6), with u = 0.5.
 *
 * Width: the lower bound is the base term with its neighbours 1 - u times as far from its core, and
 * the upper bound has them 1 + u times as far. The bounds are (1, 2, 4) and (-1, 2, 8).
 *
 * Mean: each side of the base term slides u / 2 of the way to its neighbour, inwards for the lower
 * bound and outwards for the upper. A bound has two points for each side, and is the lesser of the
 * two sides. The bounds are (0.5, 2.5, 1, 5) and (-0.5, 1.5, 3, 7). Between equally distant
 * neighbours, these enclose every copy of the term whose core lies from m1 to m2, the upper bound's
 * middle points.
 *
 * The lower bound is then multiplied by its height. At u = 0 and a height of 1, both bounds are the
 * base term exactly. The points are the lower bound's, then the upper bound's. */
#ifndef COMMON_FOOTPRINT_H
#define COMMON_FOOTPRINT_H

#include <foschia/set.h>

enum { UNCERTAIN_WIDTH, UNCERTAIN_MEAN };

extern const char *const uncertain_names[];

/* A set's parameters, or their first member. */
typedef struct footprint_settings {
    fos_component over;
    int uncertain;
    double footprint;
    bool tune;
    double lower_height;
} footprint_settings;

#define FOOTPRINT_PARAMS                                                                           \
    FOS_COMPONENT(footprint_settings, over, "set", "triangle",                                     \
                  "the type-1 set whose terms are blurred"),                                       \
        FOS_CHOICE(footprint_settings, uncertain, "width", uncertain_names,                        \
                   "what is uncertain about a term"),                                              \
        FOS_NUMBER(footprint_settings, footprint, 0.25, 0, 1,                                      \
                   "how much narrower the lower bound is, and how much wider the upper"),          \
        FOS_BOOLEAN(footprint_settings, tune, true, "let the learner tune each term's footprint"), \
        FOS_NUMBER(footprint_settings, lower_height, 1, 0, 1, "multiplies every lower bound")

/* For the plugin's `methods`. */
#define FOOTPRINT_METHODS "{uncertain=mean? with an uncertain mean{-uncertain}} over {over}"

/* The plugin's `check`, and the functions of an interval set. */
int footprint_check(const void *params, fos_error *error);
fos_set_layout footprint_layout(const void *params);
void footprint_define(const void *params, fos_span span, const float *genes, float *points);
bool footprint_can_overlap(const void *params);

/* Its `overlap`, which also takes a singleton. */
void footprint_bounds(const void *params, const float *points, fos_input input, const float *values,
                      size_t rows, float *planes);

#endif
