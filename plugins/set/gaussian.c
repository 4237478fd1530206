/* Two-sided Gaussians. A term's points are its core k and the two places h where it has fallen to
 * one half, which lie midway to its neighbours' cores. On the side of either h,
 *
 *     mu(x) = 2^-(((x - k) / (h - k))^2),
 *
 * a Gaussian of standard deviation |h - k| / sqrt(2 ln 2). For the points (1, 2, 5), mu(8) = 1/16.
 * An infinite h makes a shoulder, and h = k a step.
 *
 * A non-singleton input adds its variance to that of the side on which it lies. */
#include "common/bell.h"
#include "common/three_points.h"

static void define(const void *params, fos_span span, const float *genes, float *points)
{
    (void)params;
    (void)genes;
    points[0] = (float)(((double)span.left + span.core) / 2);
    points[1] = span.core;
    points[2] = (float)(((double)span.right + span.core) / 2);
}

typedef struct bell {
    float core, left_slope, right_slope;
} bell;

static bell bell_of(const float *points)
{
    float core = fos_min(fos_max(points[1], -FLT_MAX / 2), FLT_MAX / 2); /* a file may say "inf" */
    return (bell){core, bell_slope(core - points[0]), bell_slope(points[2] - core)};
}

FOS_INLINE float halvings_at(bell term, float value)
{
    float offset = value - term.core;
    float distance = fos_max(offset * -term.left_slope, offset * term.right_slope);
    return distance * distance;
}

FOS_VECTORISED static void membership(const void *params, const float *points,
                                      const float *restrict values, size_t rows,
                                      float *restrict planes)
{
    (void)params;
    bell term = bell_of(points);
    for (size_t i = 0; i < fos_whole_lanes(rows); i++)
        planes[i] = bell_height(halvings_at(term, values[i]));
}

/* The share of the way from the core to the value at which the product of their bells peaks. */
FOS_INLINE float peak_share(float slope, fos_input input)
{
    float ratio = input_half_width(input) * slope;
    return 1 / (1 + ratio * ratio);
}

FOS_VECTORISED static void overlap(const void *params, const float *points, fos_input input,
                                   const float *restrict values, size_t rows,
                                   float *restrict planes)
{
    (void)params;
    bell term = bell_of(points);
    float left = peak_share(term.left_slope, input), right = peak_share(term.right_slope, input);
    for (size_t i = 0; i < fos_whole_lanes(rows); i++) {
        float value = values[i], offset = value - term.core, share = offset < 0 ? left : right;
        /* From the nearer end, so that a step and a shoulder are met exactly. */
        float peak = share < 0.5F ? term.core + offset * share : value - offset * (1 - share);
        float place = input_place(input, peak);
        planes[i] = bell_height(halvings_at(term, place) + input_halvings(input, value, place));
    }
}

static const fos_set api = {
    .layout = three_point_layout, .define = define, .membership = membership, .overlap = overlap};

static const fos_plugin plugin = {
    FOS_SET(&api),
    .name = "gaussian",
    .summary = "Type-1 Gaussians that cross at 0.5, with shoulders at both ends",
    .methods = "up to {terms} Gaussian fuzzy sets {@Zadeh LA. Fuzzy sets. Information and Control "
               "1965;8(3):338–353.} per feature",
    .templates = "set/gaussian",
    .companion = "set/gaussian.lua",
    FOS_SCHEMA(three_point_settings, three_point_schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
