/* The context features, in families. Each family writes its own values; an infinity or a NaN marks
 * one that is undefined. companion/context.lua gives their meanings. */
#ifndef CONTEXT_MEASURES_H
#define CONTEXT_MEASURES_H

#include "patch.h"
#include "plugins.h"

/* clang-format off */
#define CTX_FEATURES(X) \
    X(depth_below_scalp) X(least_depth_below_scalp) X(relative_depth) \
    X(distance_from_head_centre) X(distance_from_midline) X(height_in_head) X(share_of_head) \
    X(diameter) X(compactness) X(elongation) \
    X(lesion_brightness) X(enhancement) X(solid_enhancement) X(enhancing_share) \
    X(necrotic_share) X(lesion_variation) X(lesion_roughness) \
    X(rim_brightness) X(rim_variation) X(core_to_rim_brightness) \
    X(cleft_brightness) X(lesion_to_cleft_brightness) X(rim_to_cleft_brightness) \
    X(margin_sharpness) X(sharp_margin_share) \
    X(brain_contact) X(bone_or_fluid_contact) X(vessel_or_fat_contact) \
    X(adjacent_brightness) X(adjacent_variation) X(adjacent_roughness) \
    X(nearby_brightness) X(nearby_variation) X(nearby_roughness) \
    X(distant_brightness) X(distant_variation) X(distant_roughness) \
    X(rim_to_surroundings_brightness) X(share_brighter_than_surroundings) \
    X(oedema_share) X(enhancement_beyond_margin) X(bone_or_air_nearby)
/* clang-format on */

enum { CTX_FEATURES(CTX_ENUMERATOR) CTX_FEATURE_COUNT };

/* Brightness on contrast T1, with the brain at 1. Fluid, bone and air lie below CTX_DARK; vessels,
 * dura and fat above CTX_BRIGHT. */
static const float CTX_AIR = 0.5F, CTX_DARK = 0.7F, CTX_ENHANCING = 1.25F, CTX_BRIGHT = 1.5F;

/* The zones, by their distance from the margin in millimetres. CTX_BEYOND leaves out the first,
 * which holds the lesion's own blurred edge. */
static const ctx_range CTX_LESION = {-INFINITY, 0}, CTX_CORE = {-INFINITY, -2}, CTX_RIM = {-2, 0},
                       CTX_ADJACENT = {0, 3}, CTX_NEARBY = {3, 8}, CTX_DISTANT = {8, CTX_REACH_MM},
                       CTX_AROUND = {0, 8}, CTX_BEYOND = {1, 8}, CTX_REACH = {0, CTX_REACH_MM};

/* A hundredth of the brain's brightness is below any scanner's noise, so a smaller divisor, such as
 * air that was rounded to 0, counts as that much. */
static inline double ctx_ratio(double value, double brightness)
{
    return value / (brightness < 0.01 ? 0.01 : brightness);
}

void ctx_measure_place(const ctx_head *head, const ctx_patch *patch, double *values);
/* The skin is `to_skin` millimetres beyond the hull. */
void ctx_measure_volume_place(const ctx_hull *hull, const ctx_patch *patch, double to_skin,
                              double *values);
void ctx_measure_shape(const ctx_patch *patch, double *values);
void ctx_measure_rim(ctx_patch *patch, double *values);

/* For each feature that is a share of a zone, `counted` gets the brightness that counts. */
void ctx_measure_lesion(ctx_patch *patch, double *values, ctx_range *counted);

/* These two read what ctx_measure_lesion and ctx_measure_rim wrote. */
void ctx_measure_margin(ctx_patch *patch, double *values);
void ctx_measure_surroundings(ctx_patch *patch, double *values, ctx_range *counted);

/* The ends of the line whose length a feature of place measures. One of the two heads is NULL. */
void ctx_find_line(const ctx_head *head, const ctx_hull *hull, const ctx_patch *patch, int feature,
                   double ends[2][3]);

/* Adds the marks of a feature of the margin to `cells`, which has a byte for each of the patch's.
 */
void ctx_mark_walks(const ctx_patch *patch, int feature, uint8_t *cells);

#endif
