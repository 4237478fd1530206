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
    float start[3], normal[3];
    int cleft, length; /* the steps to its darkest point, and to its end */
} walk;

/* What the walks give, one value each. */
typedef struct findings {
    ctx_sample darkest, drop, contrast;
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

static void point_of(const walk *along, float step, float point[3])
{
    for (int axis = 0; axis < 3; axis++)
        point[axis] = along->start[axis] + step * along->normal[axis];
}

/* False if it leaves the head or the image within 3 mm. A longer walk just ends there. */
static bool take_walk(const ctx_patch *patch, int cell, walk *found)
{
    double start[3];
    ctx_cell_at(patch, cell, start);
    *found = (walk){.start = {(float)start[0], (float)start[1], (float)start[2]}, .cleft = 1};
    if (!find_normal(patch, cell, found->normal))
        return false;
    float profile[3 + WALK_MM], *at = profile + 2; /* at[0] is the margin's own cell */
    for (int step = -2; step <= WALK_MM; step++) {
        float point[3];
        point_of(found, (float)step, point);
        at[step] = ctx_lattice_interpolate(&patch->lattice, patch->brightness, point);
    }
    found->rim = (at[-2] + at[-1]) / 2;
    found->outside = (at[2] + at[3]) / 2;
    found->darkest = at[1];
    found->brightest = at[2];
    if (isnan(found->rim + at[1] + found->outside))
        return false;
    for (int step = 2; step <= WALK_MM && !isnan(at[step]); step++) {
        found->cleft = at[step] < found->darkest ? step : found->cleft;
        found->length = step;
        found->darkest = fos_min(found->darkest, at[step]);
        found->brightest = fos_max(found->brightest, at[step]);
    }
    return true;
}

static float contrast_of(const walk *one)
{
    return (float)ctx_ratio(one->rim - one->outside, one->rim + one->outside);
}

/* The features that are a share of the walks. */
static const int SHARES[] = {F_sharp_margin_share, F_brain_contact, F_bone_or_fluid_contact,
                             F_vessel_or_fat_contact};

static bool counts_for(int feature, const walk *one)
{
    bool is_dark = one->darkest < CTX_DARK, is_bright = one->brightest >= CTX_BRIGHT;
    return feature == F_sharp_margin_share      ? contrast_of(one) >= SHARP
           : feature == F_bone_or_fluid_contact ? is_dark
           : feature == F_vessel_or_fat_contact ? is_bright
                                                : !is_dark && !is_bright;
}

static void record(findings *all, walk one)
{
    ctx_sample_add(&all->darkest, one.darkest);
    ctx_sample_add(&all->drop, (float)ctx_ratio(one.rim, one.darkest));
    ctx_sample_add(&all->contrast, contrast_of(&one));
}

static ctx_sample empty_sample(ctx_patch *patch, size_t slice)
{
    return (ctx_sample){patch->scratch + slice * (patch->scratch_count / CTX_SCRATCH_SLICES), 0};
}

void ctx_measure_margin(ctx_patch *patch, double *values)
{
    _Static_assert(sizeof(findings) / sizeof(ctx_sample) <= CTX_SCRATCH_SLICES, "a slice each");
    findings all = {empty_sample(patch, 0), empty_sample(patch, 1), empty_sample(patch, 2)};
    double counts[FOS_COUNT(SHARES)] = {0};
    walk one;
    for (int i = 0; i < patch->cells; i++)
        if (ctx_on_margin(patch, i) && take_walk(patch, i, &one)) {
            if (all.darkest.count + 1 >= patch->scratch_count / CTX_SCRATCH_SLICES)
                return; /* a sponge, nearly all margin */
            record(&all, one);
            for (size_t s = 0; s < FOS_COUNT(SHARES); s++)
                counts[s] += counts_for(SHARES[s], &one);
        }
    values[F_cleft_brightness] = ctx_mean(all.darkest);
    values[F_lesion_to_cleft_brightness] =
        ctx_ratio(values[F_enhancement], ctx_quantile(all.darkest, 0.5));
    values[F_rim_to_cleft_brightness] = ctx_quantile(all.drop, 0.5);
    values[F_margin_sharpness] = ctx_mean(all.contrast);
    for (size_t s = 0; s < FOS_COUNT(SHARES); s++)
        values[SHARES[s]] = counts[s] / (double)all.darkest.count;
}

/* Marks the cells that the steps from `first` to `last` were interpolated from. */
static void mark_steps(const ctx_patch *patch, const walk *one, int first, int last, uint8_t mark,
                       uint8_t *cells)
{
    const int *size = patch->lattice.size;
    for (int step = first; step <= last; step++) {
        float at[3];
        point_of(one, (float)step, at);
        for (int z = (int)floorf(at[2]); z <= (int)ceilf(at[2]); z++)
            for (int y = (int)floorf(at[1]); y <= (int)ceilf(at[1]); y++)
                for (int x = (int)floorf(at[0]); x <= (int)ceilf(at[0]); x++)
                    cells[(z * size[1] + y) * size[0] + x] |= mark;
    }
}

static void mark_walk(const ctx_patch *patch, int feature, const walk *one, uint8_t *cells)
{
    uint8_t counted = FOS_IN_REFERENCE | (counts_for(feature, one) ? FOS_IN_ZONE : 0);
    switch (feature) {
    case F_cleft_brightness:
    case F_lesion_to_cleft_brightness:
        mark_steps(patch, one, one->cleft, one->cleft, FOS_IN_ZONE, cells);
        break;
    case F_rim_to_cleft_brightness:
        mark_steps(patch, one, one->cleft, one->cleft, FOS_IN_ZONE, cells);
        mark_steps(patch, one, -2, -1, FOS_IN_REFERENCE, cells);
        break;
    case F_margin_sharpness:
        mark_steps(patch, one, -2, -1, FOS_IN_ZONE, cells);
        mark_steps(patch, one, 2, 3, FOS_IN_REFERENCE, cells);
        break;
    case F_sharp_margin_share:
        mark_steps(patch, one, -2, 3, counted, cells);
        break;
    default:
        mark_steps(patch, one, 1, one->length, counted, cells);
    }
}

void ctx_mark_walks(const ctx_patch *patch, int feature, uint8_t *cells)
{
    walk one;
    for (int i = 0; i < patch->cells; i++)
        if (ctx_on_margin(patch, i) && take_walk(patch, i, &one))
            mark_walk(patch, feature, &one, cells);
}
