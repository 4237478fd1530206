/* An interval type-2 set whose footprint comes from the uncertainty of each feature, and not from
 * the terms' spacing. With the feature's width w, the footprint is all that a term A covers as it
 * slides by up to w either way:
 *
 *     lower(x) = the least A(y), and upper(x) = the greatest A(y), over y from x - w to x + w.
 *
 * Over Gaussians it is the textbook set whose mean lies from m - w to m + w. Over the triangle
 * (0, 2, 6) with a width of 1, the membership of 4 is [0.25, 0.75]. Each bound's points are those
 * of the term before it slides, since a model keeps the width with the feature. */
#include "common/widths.h"

#include <string.h>

enum { TILE = 32 * FOS_LANES, TOP = 1 };

static const fos_set *base_of(const widths_settings *with)
{
    return with->over.plugin->api;
}

static fos_set_layout base_layout(const widths_settings *with)
{
    return base_of(with)->layout(with->over.params);
}

static int check(const void *params, fos_error *error)
{
    const widths_settings *with = params;
    fos_set_layout base = base_layout(with);
    if (base_of(with)->input_width || base.planes != 1 || base.points < 3 ||
        2 * base.points > FOS_MAX_POINTS) {
        fos_error_set(error,
                      "over must be a plain type-1 set of 3 or 4 points, such as set.triangle; "
                      "set.%s is not",
                      with->over.plugin->name);
        return fos_fail_on(error, "over");
    }
    return widths_check(with, error);
}

static fos_set_layout layout(const void *params)
{
    fos_set_layout own = base_layout(params);
    own.points *= 2;
    own.planes = 2;
    own.plane_weight[0] = own.plane_weight[1] = 0.5F;
    return own;
}

static void define(const void *params, fos_span span, const float *genes, float *points)
{
    const widths_settings *with = params;
    size_t count = base_layout(with).points;
    base_of(with)->define(with->over.params, span, genes, points);
    memcpy(points + count, points, count * sizeof *points);
}

/* Each value moves towards `aim`, by no more than `width`. */
FOS_VECTORISED static void approach(const float *restrict values, size_t rows, float aim,
                                    float width, float *restrict places)
{
    for (size_t i = 0; i < fos_whole_lanes(rows); i++)
        places[i] = fos_min(fos_max(aim, values[i] - width), values[i] + width);
}

FOS_VECTORISED static void take_least(const float *restrict left, const float *restrict upper,
                                      size_t rows, float *restrict lower)
{
    for (size_t i = 0; i < fos_whole_lanes(rows); i++)
        lower[i] = fos_min(fos_min(lower[i], left[i]), upper[i]);
}

/* A term falls away from its top, so it is least at an end and greatest nearest to that top. */
static void overlap(const void *params, const float *points, fos_input input, const float *values,
                    size_t rows, float *planes)
{
    const widths_settings *with = params;
    const float *upper = points + base_layout(with).points;
    for (size_t first = 0; first < rows; first += TILE) {
        size_t count = rows - first < TILE ? rows - first : TILE;
        float places[TILE], left[TILE];
        approach(values + first, count, upper[TOP], input.width, places);
        base_of(with)->membership(with->over.params, upper, places, count, planes + rows + first);
        approach(values + first, count, -INFINITY, input.width, places);
        base_of(with)->membership(with->over.params, points, places, count, left);
        approach(values + first, count, INFINITY, input.width, places);
        base_of(with)->membership(with->over.params, points, places, count, planes + first);
        take_least(left, planes + rows + first, count, planes + first);
    }
}

static void membership(const void *params, const float *points, const float *values, size_t rows,
                       float *planes)
{
    overlap(params, points, fos_input_of(0), values, rows, planes);
}

static const fos_param schema[] = {
    FOS_COMPONENT(widths_settings, over, "set", "triangle", "the type-1 set whose terms slide"),
    WIDTHS_PARAMS("how far a term slides either way"),
};

static const fos_set api = {.layout = layout,
                            .define = define,
                            .membership = membership,
                            .overlap = overlap,
                            .input_width = widths_of_feature,
                            .width_is_footprint = true};

static const fos_plugin plugin = {
    FOS_SET(&api),
    .name = "blurred",
    .summary = "Interval type-2, with a footprint as wide as each feature is uncertain",
    .templates = "set/blurred",
    .companion = "set/blurred.lua",
    FOS_SCHEMA(widths_settings, schema),
    .check = check,
    .state_version = 1,
};

FOS_MODULE(&plugin);
