/* Kind "set": a feature column to membership planes.
 *
 * Sets are stateless. A term is a few points on the feature's axis, which the set derives from the
 * term's core, its neighbours' cores and some shape genes. Any ordered cores and any genes in
 * [0, 1] are valid, so any learner can tune any set. */
#ifndef FOSCHIA_SET_H
#define FOSCHIA_SET_H

#include <foschia/plugin.h>
#include <foschia/vector.h>

#define FOS_SET_VERSION 1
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

/* Any thread may call these. They cannot fail. */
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
} fos_set;

#endif
