/* set.lua: a type-1 set whose shape is written in Lua, as a function of the distance t from the
 * core, which is -1 and 1 at the neighbours' cores. The function is sampled when the recipe loads
 * (plugins/set/curve.lua), so a search never calls Lua, and a model holds the shape as data.
 *
 * Samples are evenly spaced in u, from -2 to 2, where |u| = |t| up to 1 and 2 - 1 / |t| beyond, so
 * they cover the whole axis. Memberships between them are interpolated. */
#include "script.h"

#include <foschia/set.h>

#include <math.h>

typedef struct settings {
    script_source source;
    int terms;
    fos_numbers curve;
} settings;

static int check(const void *params, fos_error *error)
{
    size_t count = ((const settings *)params)->curve.count;
    return count > 1 && count % 4 == 1
               ? 0
               : fos_fail(error, "curve needs 4 n + 1 samples, not %zu", count);
}

static fos_set_layout layout(const void *params)
{
    return (fos_set_layout){.terms = (size_t)((const settings *)params)->terms,
                            .points = 3,
                            .parameters = 3,
                            .planes = 1,
                            .plane_weight = {1}};
}

static void define(const void *params, fos_span span, const float *genes, float *points)
{
    (void)params, (void)genes;
    points[0] = span.left;
    points[1] = span.core;
    points[2] = span.right;
}

static void membership(const void *params, const float *points, const float *values, size_t rows,
                       float *planes)
{
    const fos_numbers curve = ((const settings *)params)->curve;
    const double core = points[1], quarter = (double)(curve.count - 1) / 4;
    for (size_t i = 0; i < rows; i++) {
        double offset = values[i] - core, reach = fabs(points[offset < 0 ? 0 : 2] - core);
        double t = offset == 0 ? 0 : fabs(offset) / reach;
        double place = quarter * (2 + copysign(t <= 1 ? t : 2 - 1 / t, offset));
        size_t below = place < 4 * quarter ? (size_t)place : curve.count - 2;
        double low = curve.items[below], high = curve.items[below + 1];
        planes[i] = isinf(reach) ? 1 : (float)(low + (place - (double)below) * (high - low));
    }
}

static const fos_param schema[] = {
    SCRIPT_PARAMS("a self-contained Lua file that returns { membership }"),
    FOS_INTEGER(settings, terms, 5, 2, FOS_MAX_TERMS, "terms for each feature"),
    FOS_NUMBERS(settings, curve, 0, 1, "the function's samples, filled in when the recipe loads",
                .role = FOS_ROLE_DERIVED),
};

static const fos_set api = {.layout = layout, .define = define, .membership = membership};

static const fos_plugin plugin = {
    FOS_SET(&api),
    .name = "lua",
    .summary = "A type-1 shape written in Lua",
    .templates = "set/lua",
    .companion = "set/curve.lua",
    FOS_SCHEMA(settings, schema),
    .check = check,
    .state_version = 1,
};

FOS_MODULE(&plugin);
