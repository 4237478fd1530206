/* Two-sided Gaussians. A term's points are its core k and the two places h where it has fallen to
 * one half, which lie midway to its neighbours' cores. On the side of either h,
 *
 *     mu(x) = 2^-(((x - k) / (h - k))^2),
 *
 * a Gaussian of standard deviation |h - k| / sqrt(2 ln 2). For the points (1, 2, 5), mu(8) = 1/16.
 * An infinite h makes a shoulder, and h = k a step. The tail is cut to 0 below 2^-24, so that
 * products of memberships stay clear of denormal numbers. */
#include "common/three_points.h"

#include <float.h>
#include <math.h>

enum { LAST_HALVING = 24 };

static void define(const void *params, fos_span span, const float *genes, float *points)
{
    (void)params;
    (void)genes;
    points[0] = (float)(((double)span.left + span.core) / 2);
    points[1] = span.core;
    points[2] = (float)(((double)span.right + span.core) / 2);
}

typedef union word {
    float number;
    uint32_t bits;
} word;

/* 2^-s for s from 0 to 125, as 2^-n e^r with n the whole number nearest s. |r| <= ln(2) / 2, so
 * Taylor's series to r^6 is within 2e-7. The C library's exp2f would not vectorise, and its bits
 * vary from one processor to another. */
FOS_INLINE float halved(float s)
{
    /* Floats of this size have no fraction, so the sum rounds, and leaves n in its lowest bits. */
    const float whole = 0x1p23F;
    word rounded = {s + whole};
    float r = (rounded.number - whole - s) * (float)M_LN2, r2 = r * r;
    /* In pairs, which the processor can work on at once. */
    float high = (1 / 24.0F + r * (1 / 120.0F)) + r2 * (1 / 720.0F);
    word result = {1 + (r + r2 * ((0.5F + r * (1 / 6.0F)) + r2 * high))};
    result.bits -= rounded.bits << (FLT_MANT_DIG - 1); /* takes n from the exponent */
    return result.number;
}

FOS_VECTORISED static void evaluate(float core, float left_slope, float right_slope,
                                    const float *restrict values, size_t rows,
                                    float *restrict memberships)
{
    for (size_t i = 0; i < fos_whole_lanes(rows); i++) {
        float offset = values[i] - core;
        float distance = fos_max(offset * -left_slope, offset * right_slope);
        float halvings = distance * distance, value = halved(halvings);
        memberships[i] = halvings <= LAST_HALVING ? value : 0;
    }
}

static float slope_of(float half_width)
{
    return 1 / fos_max(half_width, 1e-30F);
}

static void membership(const void *params, const float *points, const float *values, size_t rows,
                       float *planes)
{
    (void)params;
    float core = fos_min(fos_max(points[1], -FLT_MAX / 2), FLT_MAX / 2); /* a file may say "inf" */
    evaluate(core, slope_of(core - points[0]), slope_of(points[2] - core), values, rows, planes);
}

static const fos_set api = {
    .layout = three_point_layout, .define = define, .membership = membership};

static const fos_plugin plugin = {
    FOS_SET(&api),
    .name = "gaussian",
    .summary = "Type-1 Gaussians that cross at 0.5, with shoulders at both ends",
    .methods = "up to {terms} Gaussian terms a feature",
    .templates = "set/gaussian",
    FOS_SCHEMA(three_point_settings, three_point_schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
