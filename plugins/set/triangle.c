/* A strong triangular partition: each term peaks at its core and falls to 0 at its neighbours',
 * so the memberships of any value sum to 1. The points are left foot, core and right foot. */
#include "common/ramps.h"
#include "common/three_points.h"

static void define(const void *params, fos_span span, const float *genes, float *points)
{
    (void)params;
    (void)genes;
    points[0] = span.left;
    points[1] = span.core;
    points[2] = span.right;
}

static void membership(const void *params, const float *points, const float *values, size_t rows,
                       float *planes)
{
    (void)params;
    ramps_membership(points[0], points[1], points[1], points[2], values, rows, planes);
}

static void overlap(const void *params, const float *points, fos_input input, const float *values,
                    size_t rows, float *planes)
{
    (void)params;
    ramps_overlap(points[0], points[1], points[1], points[2], input, values, rows, planes);
}

static const fos_set api = {
    .layout = three_point_layout, .define = define, .membership = membership, .overlap = overlap};

static const fos_plugin plugin = {
    FOS_SET(&api),
    .name = "triangle",
    .summary = "Type-1 triangles that sum to 1, with shoulders at both ends",
    .methods = "up to {terms} triangular fuzzy sets {@Zadeh LA. Fuzzy sets. Information and "
               "Control 1965;8(3):338–353.} per feature",
    .templates = "set/triangle",
    .companion = "set/triangle.lua",
    FOS_SCHEMA(three_point_settings, three_point_schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
