/* Kind "set": a feature column to membership planes.
 *
 * Sets are stateless. A term is a few points on the feature's axis, which the set derives from the
 * term's core, its neighbours' cores and some shape genes. Any ordered cores and any genes in
 * [0, 1] are valid, so any learner can tune any set. */
#ifndef FOSCHIA_SET_H
#define FOSCHIA_SET_H

#include <foschia/plugin.h>
#include <foschia/vector.h>

#include <math.h>

#define FOS_SET_VERSION 2
#define FOS_SET(table) .kind = "set", .version = FOS_SET_VERSION, .api = (table)

#define FOS_MAX_TERMS 9
#define FOS_MAX_POINTS 8
#define FOS_MAX_GENES 4
#define FOS_MAX_PLANES 16

typedef struct fos_set_layout {
    size_t terms;                     /* of a feature; from 2 to FOS_MAX_TERMS */
    size_t points;                    /* of a term */
    size_t parameters;                /* the fewest numbers that define a term */
    size_t genes;                     /* shape genes of a term */
    float first_genes[FOS_MAX_GENES]; /* their values before tuning */
    /* 1 for type-1. Otherwise pairs, each a lower and an upper bound: one pair for interval type-2,
     * and one for each alpha-plane of general type-2. */
    size_t planes;
    float plane_weight[FOS_MAX_PLANES]; /* they sum to 1; the two of a pair are equal */
} fos_set_layout;

/* The weighted mean of element i of `planes` planes that are `stride` apart. Written as a step from
 * the first plane, so that equal planes give their value exactly. */
FOS_INLINE float fos_mean_of_planes(const float *values, size_t i, size_t stride, size_t planes,
                                    const float *plane_weight)
{
    float mean = values[i];
    for (size_t p = 1; p < planes; p++)
        mean += plane_weight[p] * (values[p * stride + i] - values[i]);
    return mean;
}

/* The same, to the bit, for the FOS_LANES elements from i on. Unlike a loop around the function
 * above, it is vectorised when `planes` is not a constant. */
FOS_INLINE void fos_means_of_planes(const float *values, size_t i, size_t stride, size_t planes,
                                    const float *plane_weight, float *restrict means)
{
    FOS_EACH_LANE (l)
        means[l] = values[i + l];
    for (size_t p = 1; p < planes; p++)
        FOS_EACH_LANE (l)
            means[l] += plane_weight[p] * (values[p * stride + i + l] - values[i + l]);
}

/* Compiles `call` three times, with a variable `planes` that is the constant 1, the constant 2, or
 * `count`, so that the loops of type-1 and interval sets have nothing to decide. */
#define FOS_WITH_PLANES(count, call)                                                               \
    do {                                                                                           \
        if ((count) == 1) {                                                                        \
            const size_t planes = 1;                                                               \
            call;                                                                                  \
        } else if ((count) == 2) {                                                                 \
            const size_t planes = 2;                                                               \
            call;                                                                                  \
        } else {                                                                                   \
            const size_t planes = (count);                                                         \
            call;                                                                                  \
        }                                                                                          \
    } while (0)

/* left <= core <= right. An infinite neighbour asks for a shoulder: full membership on that side.
 */
typedef struct fos_span {
    float left, core, right;
} fos_span;

/* A non-singleton input: a value x stands for the fuzzy number exp(-(y - x)^2 / (2 width^2)), and
 * for 0 wherever y is outside the limits. Only a type-1 set is ever given finite limits, by a
 * type-2 set that measures one side of a bound. They may leave nothing between them. */
typedef struct fos_input {
    float width; /* on the axis; 0 for a singleton */
    float least, most;
} fos_input;

FOS_INLINE fos_input fos_input_of(float width)
{
    return (fos_input){width, -INFINITY, INFINITY};
}

/* Any thread may call these. Only `input_width` can fail. */
typedef struct fos_set {
    fos_set_layout (*layout)(const void *params);
    /* Points are positions on the axis, or infinite, so the kernel may convert their unit. They
     * ascend; a type-2 set gives those of its lower bound, then those of its upper. A lower bound
     * of four points may have the middle two crossed: its sides then meet below their tops. */
    void (*define)(const void *params, fos_span span, const float *genes, float *points);
    /* Writes plane after plane, each of `rows` memberships in [0, 1]. `rows` is a multiple of
     * FOS_LANES. Values are finite: the kernel deals with missing ones. */
    void (*membership)(const void *params, const float *points, const float *values, size_t rows,
                       float *planes);
    /* Optional. As `membership`, for inputs of a width above 0: each bound's membership is the
     * greatest product of that bound and the input, over all y. The two sides of a term must have
     * one shape, scaled by the distance from their top to their outer point. */
    void (*overlap)(const void *params, const float *points, fos_input input, const float *values,
                    size_t rows, float *planes);
    /* Optional. False if `overlap` may not be called, as when a set that it goes over has none. */
    bool (*can_overlap)(const void *params);
    /* Optional, and needs `overlap`. Makes inputs non-singleton: gives a numeric feature's finite
     * width of at least 0, once for each fit. Both it and the `deviation` of the training rows are
     * in the feature's own unit. A model saves the width with the feature. */
    int (*input_width)(const void *params, const char *feature, double deviation, double *width,
                       fos_error *error);
    /* With `input_width` and two planes, this makes a width a footprint instead: `overlap` gives
     * the least lower bound and the greatest upper bound within that distance of each value. */
    bool width_is_footprint;
} fos_set;

static inline bool fos_set_overlaps(fos_component set)
{
    const fos_set *api = set.plugin->api;
    return api->overlap && (!api->can_overlap || api->can_overlap(set.params));
}

/* `overlap`, or for a singleton `membership`. */
static inline void fos_set_measure(fos_component set, const float *points, fos_input input,
                                   const float *values, size_t rows, float *planes)
{
    const fos_set *api = set.plugin->api;
    if (input.width > 0)
        api->overlap(set.params, points, input, values, rows, planes);
    else
        api->membership(set.params, points, values, rows, planes);
}

#endif
