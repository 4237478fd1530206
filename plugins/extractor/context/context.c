/* The lesion's place in the head, and the brightness of zones in and around it. */
#include "patch.h"
#include "plugins.h"

#include <stdlib.h>

#define ZONE(X, zone)                                                                              \
    X(zone##_darkest)                                                                              \
    X(zone##_brightness) X(zone##_brightest) X(zone##_variation) X(zone##_gradient)
#define FEATURES(X)                                                                                \
    X(distance_from_midline)                                                                       \
    X(height_in_head) X(depth_below_scalp) X(least_depth_below_scalp) X(share_of_head)             \
        ZONE(X, core) ZONE(X, rim) ZONE(X, adjacent) ZONE(X, nearby) ZONE(X, distant)              \
            X(rim_to_adjacent_brightness) X(core_to_rim_brightness) X(core_to_nearby_brightness)

enum { FEATURES(CTX_ENUMERATOR) FEATURE_COUNT };
static const char *const names[] = {FEATURES(CTX_NAME)};

typedef struct workspace {
    ctx_head head;
    ctx_patch patch;
} workspace;

static void *open_workspace(const void *params, int dimensions, fos_error *error)
{
    (void)params;
    return ctx_open("context", sizeof(workspace), dimensions, error);
}

static fos_names list_features(const void *opened)
{
    (void)opened;
    return (fos_names){names, FEATURE_COUNT};
}

static void measure_place(const ctx_head *head, ctx_patch *patch, double *values)
{
    const ctx_grid *grid = &patch->grid;
    ctx_sample depths = {patch->scratch, 0};
    ctx_point sum = {0, 0};
    for (int i = 0; i < grid->width * grid->height; i++)
        if (patch->inside[i]) {
            div_t cell = div(i, grid->width);
            ctx_point point = ctx_grid_point(grid, cell.rem, cell.quot);
            sum = (ctx_point){sum.x + point.x, sum.y + point.y};
            ctx_sample_add(&depths, (float)(ctx_head_depth(head, point) / head->millimetre));
        }
    double count = (double)depths.count;
    values[F_distance_from_midline] = fabs(sum.x / count - head->centre.x) / head->millimetre;
    values[F_height_in_head] = (head->bottom - sum.y / count) / (head->bottom - head->top);
    values[F_depth_below_scalp] = ctx_mean(depths);
    values[F_least_depth_below_scalp] = ctx_quantile(depths, 0);
    values[F_share_of_head] = count * grid->step * grid->step / head->area;
}

static void measure_zone(ctx_patch *patch, float from, float to, double *values)
{
    ctx_sample zone = ctx_zone(patch, patch->brightness, from, to);
    values[0] = ctx_quantile(zone, 0.1);
    values[1] = ctx_quantile(zone, 0.5);
    values[2] = ctx_quantile(zone, 0.9);
    values[3] = ctx_deviation(zone) / ctx_mean(zone);
    values[4] = ctx_mean(ctx_zone(patch, patch->gradient, from, to));
}

static bool touches_frame(const fos_region *region, const fos_image *image)
{
    for (int axis = 0; axis < 2; axis++)
        if (region->corner[axis] == 0 ||
            region->corner[axis] + region->inside.size[axis] == image->size[axis])
            return true;
    return false;
}

static int extract(void *opened, const fos_image *image, const fos_region *region, double *values,
                   fos_error *error)
{
    (void)error;
    ctx_head *head = &((workspace *)opened)->head;
    ctx_patch *patch = &((workspace *)opened)->patch;
    for (int i = 0; i < FEATURE_COUNT; i++)
        values[i] = NAN;
    if (touches_frame(region, image) || !ctx_find_head(head, image) ||
        !ctx_cut_patch(patch, head, image, region))
        return 0;
    if (ctx_head_has_skull(head))
        measure_place(head, patch, values);
    measure_zone(patch, -INFINITY, -2, values + F_core_darkest);
    measure_zone(patch, -2, 0, values + F_rim_darkest);
    measure_zone(patch, 0, 3, values + F_adjacent_darkest);
    measure_zone(patch, 3, 8, values + F_nearby_darkest);
    measure_zone(patch, 8, CTX_REACH_MM, values + F_distant_darkest);
    values[F_rim_to_adjacent_brightness] = values[F_rim_brightness] / values[F_adjacent_brightness];
    values[F_core_to_rim_brightness] = values[F_core_brightness] / values[F_rim_brightness];
    values[F_core_to_nearby_brightness] = values[F_core_brightness] / values[F_nearby_brightness];
    for (int i = 0; i < FEATURE_COUNT; i++)
        values[i] = isfinite(values[i]) ? values[i] : NAN;
    return 0;
}

static const fos_extractor api = {
    .open = open_workspace, .features = list_features, .extract = extract, .close = free};

const fos_plugin ctx_context_plugin = {
    FOS_EXTRACTOR(&api),
    .name = "context",
    .summary = "The lesion's place in the head, its margin and its surroundings",
    .state_version = 1,
};
