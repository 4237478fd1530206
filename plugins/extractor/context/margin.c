/* Walks outwards from each cell of the margin, along its normal.
 *
 * A lesion outside the brain is parted from it by fluid, or rests on bone or air, so most walks
 * cross something dark: the cleft. The cleft is thin and its distance varies along the margin, so
 * a ring's median misses it, while the darkest point of each walk does not. */
#include "measures.h"

#include <foschia/vector.h>

enum { WALK_MM = 8 };

/* Michelson contrast, (a - b) / (a + b), above which a piece of margin counts as sharp. */
static const float SHARP = 0.1F;

typedef struct walk {
    float rim, outside; /* about 2 mm to either side of the margin */
    float darkest, brightest;
} walk;

/* What the walks give, one value each. */
typedef struct findings {
    ctx_sample darkest, brightest, drop, contrast, in_brain;
} findings;

/* The slope of the distance over 5 cells a side, which smooths the steps of a digital outline. */
static bool find_normal(const ctx_patch *patch, int cell, float normal[3])
{
    const int *size = patch->lattice.size, deep = ctx_is_volume(patch) ? 2 : 0;
    float x = 0, y = 0, z = 0;
    for (int dz = -deep; dz <= deep; dz++)
        for (int dy = -2; dy <= 2; dy++)
            for (int dx = -2; dx <= 2; dx++) {
                float distance = patch->distance[cell + (dz * size[1] + dy) * size[0] + dx];
                x += (float)dx * distance;
                y += (float)dy * distance;
                z += (float)dz * distance;
            }
    float length = sqrtf(x * x + y * y + z * z);
    if (length < 1)
        return false; /* on a thread, where no way is outwards */
    normal[0] = x / length;
    normal[1] = y / length;
    normal[2] = z / length;
    return true;
}

/* False if it leaves the head or the image within 3 mm. A longer walk just ends there. */
static bool take_walk(const ctx_patch *patch, int cell, walk *found)
{
    float normal[3];
    if (!find_normal(patch, cell, normal))
        return false;
    double start[3];
    ctx_cell_at(patch, cell, start);
    float profile[3 + WALK_MM], *at = profile + 2; /* at[0] is the margin's own cell */
    for (int step = -2; step <= WALK_MM; step++) {
        float point[3];
        for (int axis = 0; axis < 3; axis++)
            point[axis] = (float)start[axis] + (float)step * normal[axis];
        at[step] = ctx_lattice_interpolate(&patch->lattice, patch->brightness, point);
    }
    *found = (walk){.rim = (at[-2] + at[-1]) / 2,
                    .outside = (at[2] + at[3]) / 2,
                    .darkest = at[1],
                    .brightest = at[2]};
    if (isnan(found->rim + at[1] + found->outside))
        return false;
    for (int step = 2; step <= WALK_MM && !isnan(at[step]); step++) {
        found->darkest = fos_min(found->darkest, at[step]);
        found->brightest = fos_max(found->brightest, at[step]);
    }
    return true;
}

static void record(findings *all, walk one)
{
    ctx_sample_add(&all->darkest, one.darkest);
    ctx_sample_add(&all->brightest, one.brightest);
    ctx_sample_add(&all->drop, (float)ctx_ratio(one.rim, one.darkest));
    ctx_sample_add(&all->contrast, (float)ctx_ratio(one.rim - one.outside, one.rim + one.outside));
    ctx_sample_add(&all->in_brain, (float)(one.darkest >= CTX_DARK && one.brightest < CTX_BRIGHT));
}

static ctx_sample empty_sample(ctx_patch *patch, size_t slice)
{
    return (ctx_sample){patch->scratch + slice * (patch->scratch_count / CTX_SCRATCH_SLICES), 0};
}

void ctx_measure_margin(ctx_patch *patch, double *values)
{
    _Static_assert(sizeof(findings) / sizeof(ctx_sample) <= CTX_SCRATCH_SLICES, "a slice each");
    findings all = {empty_sample(patch, 0), empty_sample(patch, 1), empty_sample(patch, 2),
                    empty_sample(patch, 3), empty_sample(patch, 4)};
    walk one;
    for (int i = 0; i < patch->cells; i++)
        if (ctx_on_margin(patch, i) && take_walk(patch, i, &one)) {
            if (all.darkest.count + 1 >= patch->scratch_count / CTX_SCRATCH_SLICES)
                return; /* a sponge, nearly all margin */
            record(&all, one);
        }
    values[F_cleft_brightness] = ctx_mean(all.darkest);
    values[F_lesion_to_cleft_brightness] =
        ctx_ratio(values[F_enhancement], ctx_quantile(all.darkest, 0.5));
    values[F_rim_to_cleft_brightness] = ctx_quantile(all.drop, 0.5);
    values[F_margin_sharpness] = ctx_mean(all.contrast);
    values[F_sharp_margin_share] = ctx_share(all.contrast, SHARP, INFINITY);
    values[F_brain_contact] = ctx_mean(all.in_brain);
    values[F_bone_or_fluid_contact] = ctx_share(all.darkest, 0, CTX_DARK);
    values[F_vessel_or_fat_contact] = ctx_share(all.brightest, CTX_BRIGHT, INFINITY);
}
