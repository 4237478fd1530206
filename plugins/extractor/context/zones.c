/* Brightness by distance from the margin: the lesion, its core and rim, and three rings outside.
 *
 * A meningioma enhances strongly and evenly, while a glioma has dark parts even where it enhances.
 * So `enhancement` is the lesion's lower quartile, which falls as soon as a part stays dark. */
#include "measures.h"

static const float RIM_MM = 2, ADJACENT_MM = 3, NEARBY_MM = 8;

/* Oedema is a little darker than brain. A gap of a fifth is plain to the eye. */
static const float OEDEMA_LOW = 0.65F, OEDEMA_HIGH = 0.92F, PLAINLY_BRIGHTER = 1.2F;

/* As shares of the lesion's 90th percentile, and of its median. */
static const float NECROTIC = 0.6F, LIKE_THE_LESION = 0.85F;

static ctx_sample brightness(ctx_patch *patch, float from, float to)
{
    return ctx_zone(patch, patch->brightness, from, to);
}

void ctx_measure_lesion(ctx_patch *patch, double *values)
{
    ctx_sample lesion = brightness(patch, -INFINITY, 0);
    double mean = ctx_mean(lesion), deviation = ctx_deviation(lesion);
    double median = ctx_quantile(lesion, 0.5);
    values[F_lesion_brightness] = median;
    values[F_enhancement] = ctx_quantile(lesion, 0.25);
    values[F_solid_enhancement] = ctx_ratio(median - 1, deviation);
    values[F_enhancing_share] = ctx_share(lesion, CTX_ENHANCING, INFINITY);
    values[F_necrotic_share] = ctx_share(lesion, 0, NECROTIC * (float)ctx_quantile(lesion, 0.9));
    values[F_lesion_variation] = ctx_ratio(deviation, mean);
    values[F_lesion_roughness] =
        ctx_ratio(ctx_mean(ctx_zone(patch, patch->gradient, -INFINITY, -RIM_MM)), median);
}

void ctx_measure_rim(ctx_patch *patch, double *values)
{
    ctx_sample rim = brightness(patch, -RIM_MM, 0);
    values[F_rim_variation] = ctx_ratio(ctx_deviation(rim), ctx_mean(rim));
    values[F_rim_brightness] = ctx_quantile(rim, 0.5);
    values[F_core_to_rim_brightness] = ctx_ratio(
        ctx_quantile(brightness(patch, -INFINITY, -RIM_MM), 0.5), values[F_rim_brightness]);
}

/* Writes the ring's brightness, variation and roughness. */
static void measure_ring(ctx_patch *patch, float from, float to, double values[3])
{
    ctx_sample ring = brightness(patch, from, to);
    values[0] = ctx_quantile(ring, 0.5);
    values[1] = ctx_quantile(ring, 0.75) - ctx_quantile(ring, 0.25);
    values[2] = ctx_quantile(ctx_zone(patch, patch->gradient, from, to), 0.5);
}

/* The share of a zone above `level`, which may be missing. */
static double share_above(ctx_sample zone, double level)
{
    return isnan(level) ? NAN : ctx_share(zone, (float)level, INFINITY);
}

void ctx_measure_surroundings(ctx_patch *patch, double *values)
{
    measure_ring(patch, 0, ADJACENT_MM, values + F_adjacent_brightness);
    measure_ring(patch, ADJACENT_MM, NEARBY_MM, values + F_nearby_brightness);
    measure_ring(patch, NEARBY_MM, CTX_REACH_MM, values + F_distant_brightness);
    values[F_rim_to_surroundings_brightness] =
        ctx_ratio(values[F_rim_brightness], values[F_adjacent_brightness]);
    values[F_oedema_share] = ctx_share(brightness(patch, 0, ADJACENT_MM), OEDEMA_LOW, OEDEMA_HIGH);
    values[F_bone_or_air_nearby] = ctx_share(brightness(patch, 0, CTX_REACH_MM), 0, CTX_AIR);

    double around = ctx_quantile(brightness(patch, 0, NEARBY_MM), 0.5);
    values[F_share_brighter_than_surroundings] =
        share_above(brightness(patch, -INFINITY, 0), PLAINLY_BRIGHTER * around);

    /* The first millimetre is left out, since it holds the lesion's own blurred edge. */
    double like = LIKE_THE_LESION * values[F_lesion_brightness];
    values[F_enhancement_beyond_margin] =
        share_above(brightness(patch, 1, NEARBY_MM), like < CTX_ENHANCING ? CTX_ENHANCING : like);
}
