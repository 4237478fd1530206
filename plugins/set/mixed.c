/* Terms that each have their own shape, as in the systems of other tools. A term is the product of
 * its two sides. A side's four points are where it has the heights 0, 1/8, 1/2 and 1, and they tell
 * its curve. These examples are left sides:
 *
 *     straight  (0, 1, 4, 8)            the eighth is under 3/16 of the way to the top
 *     spline    (0, 2, 4, 8)            it is further: two parabolas that meet halfway
 *     Gaussian  (-inf, -inf, 4, 8)      2^-(d / 4)^2 at the distance d from the top
 *     bell      (-inf, -20, 4, 8)       1 / (1 + (d / 4)^p), here with p = 1
 *     sigmoid   (-inf, 3, 4, 4)         the top is at half height: 1 / (1 + 7^(4 - x))
 *     shoulder  (-inf, -inf, -inf, 8)
 *
 * A learner makes triangles. */
#include "common/bell.h"
#include "common/ramps.h"
#include "common/three_points.h"

enum { FOOT, EIGHTH, HALF, TOP, SIDE, POINTS = 2 * SIDE, TILE = 16 * FOS_LANES };

static fos_set_layout layout(const void *params)
{
    fos_set_layout own = three_point_layout(params);
    own.points = POINTS;
    return own;
}

static void define(const void *params, fos_span span, const float *genes, float *points)
{
    (void)params;
    (void)genes;
    static const double heights[SIDE] = {0, 0.125, 0.5};
    for (size_t p = FOOT; p < TOP; p++) {
        points[p] = (float)((1 - heights[p]) * span.left + heights[p] * span.core);
        points[POINTS - 1 - p] = (float)((1 - heights[p]) * span.right + heights[p] * span.core);
    }
    points[TOP] = points[SIDE] = span.core;
}

/* 1 / (1 + 7^t) */
static float logistic(double t)
{
    float tail = bell_height((float)fmin(fabs(t) * log2(7), 2 * LAST_HALVING));
    return (t < 0 ? 1 : tail) / (1 + tail);
}

/* Of a left side that never reaches 0. */
static float tail_height(const float *side, float x)
{
    if (isinf(side[EIGHTH])) {
        float distance = fos_max((side[TOP] - x) * bell_slope(side[TOP] - side[HALF]), 0);
        return bell_height(distance * distance);
    }
    double run = fos_max(side[HALF] - side[EIGHTH], 1e-30F), width = (double)side[TOP] - side[HALF];
    if (width == 0)
        return logistic((side[HALF] - x) / run);
    if (x >= side[TOP])
        return 1;
    return logistic(log(((double)side[TOP] - x) / width) / log1p(run / width));
}

static float spline_height(float line)
{
    return line < 0.5F ? 2 * line * line : 1 - 2 * (1 - line) * (1 - line);
}

/* Multiplies the memberships by one side. The right one is a left one's mirror image. */
static void apply_side(const float *points, float sign, const float *values, size_t rows,
                       float *memberships)
{
    float side[SIDE], places[TILE] = {0}, lines[TILE];
    for (size_t p = 0; p < SIDE; p++)
        side[p] = sign * points[sign > 0 ? p : POINTS - 1 - p];
    if (isinf(side[HALF]))
        return;
    for (size_t i = 0; i < rows; i++)
        places[i] = sign * values[i];
    ramps_membership(side[FOOT], side[TOP], side[TOP], INFINITY, places, rows, lines);
    bool is_spline = side[EIGHTH] - side[FOOT] > 0.1875F * (side[TOP] - side[FOOT]);
    for (size_t i = 0; i < rows; i++)
        memberships[i] *= isinf(side[FOOT]) ? tail_height(side, places[i])
                          : is_spline       ? spline_height(lines[i])
                                            : lines[i];
}

static void membership(const void *params, const float *points, const float *values, size_t rows,
                       float *planes)
{
    (void)params;
    for (size_t i = 0; i < rows; i++)
        planes[i] = 1;
    for (size_t first = 0; first < rows; first += TILE) {
        size_t count = rows - first < TILE ? rows - first : TILE;
        apply_side(points, 1, values + first, count, planes + first);
        apply_side(points, -1, values + first, count, planes + first);
    }
}

static const fos_set api = {.layout = layout, .define = define, .membership = membership};

static const fos_plugin plugin = {
    FOS_SET(&api),
    .name = "mixed",
    .summary = "Type-1 terms that each have their written shape: ramps, splines, Gaussians, bells "
               "or sigmoids",
    .methods = "fuzzy sets {@Zadeh LA. Fuzzy sets. Information and Control 1965;8(3):338–353.} of "
               "mixed shapes{-terms}",
    .templates = "set/mixed",
    .companion = "set/mixed.lua",
    FOS_SCHEMA(three_point_settings, three_point_schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
