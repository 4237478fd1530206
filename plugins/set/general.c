/* A general type-2 set, as K alpha-planes. The secondary membership is a triangle that spans the
 * footprint's bounds [L, U] and peaks midway, so its cut at alpha = 1/K, 2/K, ..., 1 is
 *
 *     [L + alpha (U - L) / 2,  U - alpha (U - L) / 2].
 *
 * Each cut is inferred as an interval set, and counts in proportion to its alpha. With K = 2, the
 * bounds [0, 0.5] give [0.125, 0.375] and [0.25, 0.25], which count 1/3 and 2/3. */
#include "common/footprint.h"

typedef struct settings {
    footprint_settings bounds;
    int planes;
} settings;

static fos_set_layout layout(const void *params)
{
    size_t cuts = (size_t)((const settings *)params)->planes;
    fos_set_layout own = footprint_layout(params);
    own.planes = 2 * cuts;
    for (size_t k = 0; k < cuts; k++)
        own.plane_weight[2 * k] = own.plane_weight[2 * k + 1] =
            (float)(k + 1) / (float)(cuts * (cuts + 1));
    return own;
}

typedef struct interval {
    float lower, upper;
} interval;

FOS_INLINE interval cut_at(float alpha, float lower, float upper)
{
    float half = (upper - lower) * 0.5F, inset = alpha * half;
    /* Rounding must not take the upper end below the peak. */
    return (interval){lower + inset, fos_max(upper - inset, lower + half)};
}

FOS_INLINE void write_cut(float alpha, const float *restrict bounds, size_t rows,
                          float *restrict lower, float *restrict upper)
{
    for (size_t i = 0; i < fos_whole_lanes(rows); i++) {
        interval cut = cut_at(alpha, bounds[i], bounds[rows + i]);
        lower[i] = cut.lower;
        upper[i] = cut.upper;
    }
}

FOS_INLINE void close_on_peak(size_t rows, float *restrict lower, float *restrict upper)
{
    for (size_t i = 0; i < fos_whole_lanes(rows); i++)
        lower[i] = upper[i] = cut_at(1, lower[i], upper[i]).lower;
}

/* The bounds wait in the last pair of planes, which becomes the cut at alpha = 1. */
FOS_VECTORISED static void write_cuts(size_t cuts, size_t rows, float *planes)
{
    float *bounds = planes + 2 * (cuts - 1) * rows;
    for (size_t k = 1; k < cuts; k++, planes += 2 * rows)
        write_cut((float)k / (float)cuts, bounds, rows, planes, planes + rows);
    close_on_peak(rows, bounds, bounds + rows);
}

static void overlap(const void *params, const float *points, fos_input input, const float *values,
                    size_t rows, float *planes)
{
    size_t cuts = (size_t)((const settings *)params)->planes;
    footprint_bounds(params, points, input, values, rows, planes + 2 * (cuts - 1) * rows);
    write_cuts(cuts, rows, planes);
}

static void membership(const void *params, const float *points, const float *values, size_t rows,
                       float *planes)
{
    overlap(params, points, fos_input_of(0), values, rows, planes);
}

enum { MOST_CUTS = FOS_MAX_PLANES / 2 };

static const fos_param schema[] = {
    FOOTPRINT_PARAMS,
    FOS_INTEGER(settings, planes, 4, 2, MOST_CUTS, "alpha-planes, each a lower and an upper bound"),
};

static const fos_set api = {.layout = layout,
                            .define = footprint_define,
                            .membership = membership,
                            .overlap = overlap,
                            .can_overlap = footprint_can_overlap};

static const fos_plugin plugin = {
    FOS_SET(&api),
    .name = "general",
    .summary = "General type-2 over any type-1 set, by alpha-planes",
    .methods =
        "general type-2 sets of {planes} α-planes {@Mendel JM. Uncertain Rule-Based Fuzzy Systems: "
        "Introduction and New Directions. 2nd ed. Springer, 2017.}" FOOTPRINT_METHODS,
    .companion = "set/general.lua",
    .templates = "set/general",
    FOS_SCHEMA(settings, schema),
    .check = footprint_check,
    .state_version = 1,
};

FOS_MODULE(&plugin);
