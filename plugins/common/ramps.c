#include "ramps.h"

#include "bell.h"

typedef struct ramp {
    float foot, slope;
} ramp;

/* Exactly 0 at the foot, and at least 1 from the top on. */
static ramp rising(float foot, float top)
{
    if (isinf(foot) || isinf(top))
        return (ramp){foot, 1};
    float narrowest = fos_max(fabsf(top) * FLT_EPSILON, 1e-30F);
    foot = fos_min(foot, top - narrowest);
    float slope = 1 / (top - foot);
    return (ramp){foot, slope * (top - foot) < 1 ? slope * (1 + FLT_EPSILON) : slope};
}

static ramp falling(float top, float foot)
{
    ramp mirrored = rising(-foot, -top);
    return (ramp){-mirrored.foot, mirrored.slope};
}

FOS_INLINE float height_at(ramp up, ramp down, float value)
{
    float left = (value - up.foot) * up.slope, right = (down.foot - value) * down.slope;
    return fos_max(fos_min(fos_min(left, right), 1), 0);
}

FOS_VECTORISED static void evaluate(ramp up, ramp down, const float *restrict values, size_t rows,
                                    float *restrict memberships)
{
    for (size_t i = 0; i < fos_whole_lanes(rows); i++)
        memberships[i] = height_at(up, down, values[i]);
}

void ramps_membership(float a, float b, float c, float d, const float *values, size_t rows,
                      float *memberships)
{
    evaluate(rising(a, b), falling(c, d), values, rows, memberships);
}

FOS_VECTORISED static void compose(ramp up, float left_top, float right_top, ramp down,
                                   fos_input input, const float *restrict values, size_t rows,
                                   float *restrict memberships)
{
    float variance = input.width * input.width;
    for (size_t i = 0; i < fos_whole_lanes(rows); i++) {
        float value = values[i], inside = value < left_top ? value - up.foot : down.foot - value;
        /* The greater of t and e + t, which needs no subtraction. */
        float root = (sqrtf(inside * inside + 4 * variance) + fabsf(inside)) * 0.5F;
        float pull = inside > 0 ? variance / root : root;
        float peak = value < left_top ? fos_min(value + pull, left_top)
                                      : fos_max(value - pull, fos_min(value, right_top));
        float place = input_place(input, peak);
        memberships[i] =
            height_at(up, down, place) * bell_height(input_halvings(input, value, place));
    }
}

void ramps_overlap(float a, float b, float c, float d, fos_input input, const float *values,
                   size_t rows, float *memberships)
{
    compose(rising(a, b), b, c, falling(c, d), input, values, rows, memberships);
}
