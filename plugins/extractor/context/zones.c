/* Brightness by distance from the margin: the lesion, its core and rim, and three rings outside.
 *
 * A meningioma enhances strongly and evenly, while a glioma has dark parts even where it enhances.
 * So `enhancement` is the lesion's lower quartile, which falls as soon as a part stays dark. */
#include "measures.h"

/* Oedema is a little darker than brain. A gap of a fifth is plain to the eye. */
static const float OEDEMA_LOW = 0.65F, OEDEMA_HIGH = 0.92F, PLAINLY_BRIGHTER = 1.2F;

/* As shares of the lesion's 90th percentile, and of its median. */
static const float NECROTIC = 0.6F, LIKE_THE_LESION = 0.85F;

static ctx_sample brightness(ctx_patch *patch, ctx_range band)
{
    return ctx_zone(patch, patch->brightness, band);
}

/* The share of a zone from `low`, which may be missing, to `high`. */
static double share(ctx_sample zone, double low, float high, ctx_range *counted)
{
    *counted = (ctx_range){(float)low, high};
    return isnan(low) ? NAN : ctx_share(zone, counted->from, counted->to);
}

void ctx_measure_lesion(ctx_patch *patch, double *values, ctx_range *counted)
{
    ctx_sample lesion = brightness(patch, CTX_LESION);
    double mean = ctx_mean(lesion), deviation = ctx_deviation(lesion);
    double median = ctx_quantile(lesion, 0.5);
    values[F_lesion_brightness] = median;
    values[F_enhancement] = ctx_quantile(lesion, 0.25);
    values[F_solid_enhancement] = ctx_ratio(median - 1, deviation);
    values[F_enhancing_share] = share(lesion, CTX_ENHANCING, INFINITY, &counted[F_enhancing_share]);
    values[F_necrotic_share] =
        share(lesion, 0, NECROTIC * (float)ctx_quantile(lesion, 0.9), &counted[F_necrotic_share]);
    values[F_lesion_variation] = ctx_ratio(deviation, mean);
    values[F_lesion_roughness] =
        ctx_ratio(ctx_mean(ctx_zone(patch, patch->gradient, CTX_CORE)), median);
}

void ctx_measure_rim(ctx_patch *patch, double *values)
{
    ctx_sample rim = brightness(patch, CTX_RIM);
    values[F_rim_variation] = ctx_ratio(ctx_deviation(rim), ctx_mean(rim));
    values[F_rim_brightness] = ctx_quantile(rim, 0.5);
    values[F_core_to_rim_brightness] =
        ctx_ratio(ctx_quantile(brightness(patch, CTX_CORE), 0.5), values[F_rim_brightness]);
}

/* Writes the ring's brightness, variation and roughness. */
static void measure_ring(ctx_patch *patch, ctx_range band, double values[3])
{
    ctx_sample ring = brightness(patch, band);
    values[0] = ctx_quantile(ring, 0.5);
    values[1] = ctx_quantile(ring, 0.75) - ctx_quantile(ring, 0.25);
    values[2] = ctx_quantile(ctx_zone(patch, patch->gradient, band), 0.5);
}

void ctx_measure_surroundings(ctx_patch *patch, double *values, ctx_range *counted)
{
    measure_ring(patch, CTX_ADJACENT, values + F_adjacent_brightness);
    measure_ring(patch, CTX_NEARBY, values + F_nearby_brightness);
    measure_ring(patch, CTX_DISTANT, values + F_distant_brightness);
    values[F_rim_to_surroundings_brightness] =
        ctx_ratio(values[F_rim_brightness], values[F_adjacent_brightness]);
    values[F_oedema_share] =
        share(brightness(patch, CTX_ADJACENT), OEDEMA_LOW, OEDEMA_HIGH, &counted[F_oedema_share]);
    values[F_bone_or_air_nearby] =
        share(brightness(patch, CTX_REACH), 0, CTX_AIR, &counted[F_bone_or_air_nearby]);

    double around = ctx_quantile(brightness(patch, CTX_AROUND), 0.5);
    values[F_share_brighter_than_surroundings] =
        share(brightness(patch, CTX_LESION), PLAINLY_BRIGHTER * around, INFINITY,
              &counted[F_share_brighter_than_surroundings]);

    double like = LIKE_THE_LESION * values[F_lesion_brightness];
    values[F_enhancement_beyond_margin] =
        share(brightness(patch, CTX_BEYOND), like < CTX_ENHANCING ? CTX_ENHANCING : like, INFINITY,
              &counted[F_enhancement_beyond_margin]);
}
