#include "ramps.h"

#include <foschia/vector.h>

#include <float.h>
#include <math.h>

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

FOS_VECTORISED static void evaluate(ramp up, ramp down, const float *restrict values, size_t rows,
                                    float *restrict memberships)
{
    for (size_t i = 0; i < fos_whole_lanes(rows); i++) {
        float left = (values[i] - up.foot) * up.slope, right = (down.foot - values[i]) * down.slope;
        memberships[i] = fos_max(fos_min(fos_min(left, right), 1), 0);
    }
}

void ramps_membership(float a, float b, float c, float d, const float *values, size_t rows,
                      float *memberships)
{
    ramp mirrored = rising(-d, -c);
    evaluate(rising(a, b), (ramp){-mirrored.foot, mirrored.slope}, values, rows, memberships);
}
