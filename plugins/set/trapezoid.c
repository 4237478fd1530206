/* Trapezoids. A term's one gene t is the width of its top: with its neighbours' cores at distances
 * l and r from its core k, its feet and top are
 *
 *     (k - l + t l/2,  k - t l/2,  k + t r/2,  k + r - t r/2).
 *
 * Each side crosses 0.5 midway to the neighbour, so equal genes give a strong partition: triangles
 * at t = 0, crisp intervals at t = 1. Cores (0, 4, 12) and t = 0.5 give (1, 3, 6, 10). */
#include "common/ramps.h"

#include <foschia/set.h>

#include <math.h>

typedef struct settings {
    int terms;
    double top;
    bool tune;
} settings;

static fos_set_layout layout(const void *params)
{
    const settings *with = params;
    return (fos_set_layout){.terms = (size_t)with->terms,
                            .points = 4,
                            .parameters = 3 + with->tune, /* a triangle's, and the top */
                            .genes = with->tune,
                            .first_genes = {(float)with->top},
                            .planes = 1,
                            .plane_weight = {1}};
}

typedef struct side {
    float foot, top;
} side;

static side side_towards(float neighbour, float core, float top)
{
    if (isinf(neighbour))
        return (side){neighbour, core};
    /* In double precision, so that rounding cannot put the foot inside the top. */
    double shift = top * ((double)neighbour - core) / 2;
    return (side){(float)(neighbour - shift), (float)(core + shift)};
}

static void define(const void *params, fos_span span, const float *genes, float *points)
{
    const settings *with = params;
    float top = with->tune ? genes[0] : (float)with->top;
    side left = side_towards(span.left, span.core, top);
    side right = side_towards(span.right, span.core, top);
    points[0] = left.foot;
    points[1] = left.top;
    points[2] = right.top;
    points[3] = right.foot;
}

static void membership(const void *params, const float *points, const float *values, size_t rows,
                       float *planes)
{
    (void)params;
    ramps_membership(points[0], points[1], points[2], points[3], values, rows, planes);
}

static void overlap(const void *params, const float *points, fos_input input, const float *values,
                    size_t rows, float *planes)
{
    (void)params;
    ramps_overlap(points[0], points[1], points[2], points[3], input, values, rows, planes);
}

static const fos_param schema[] = {
    FOS_INTEGER(settings, terms, 5, 2, FOS_MAX_TERMS, "terms for each feature"),
    FOS_NUMBER(settings, top, 0.5, 0, 1, "width of the top, from a triangle (0) to a box (1)"),
    FOS_BOOLEAN(settings, tune, true, "let the learner tune each term's top"),
};

static const fos_set api = {
    .layout = layout, .define = define, .membership = membership, .overlap = overlap};

static const fos_plugin plugin = {
    FOS_SET(&api),
    .name = "trapezoid",
    .summary = "Type-1 trapezoids, with shoulders at both ends",
    .methods = "up to {terms} trapezoidal fuzzy sets {@Zadeh LA. Fuzzy sets. Information and "
               "Control 1965;8(3):338–353.} per feature",
    .templates = "set/trapezoid",
    .companion = "set/trapezoid.lua",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
