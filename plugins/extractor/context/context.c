/* Finds the head, cuts a patch around the lesion, and runs each family of features that the image
 * can support. Every other value is missing. */
#include "captions.h"
#include "estimate.h"

#include <stdlib.h>

static const char *const names[] = {CTX_FEATURES(CTX_NAME)};

typedef struct settings {
    bool estimate;
} settings;

typedef struct workspace {
    bool is_volume, estimates;
    ctx_case last;
} workspace;

static void *open_workspace(const void *params, int dimensions, fos_error *error)
{
    workspace *work = ctx_open(sizeof *work, error);
    if (work) {
        work->is_volume = dimensions == 3;
        work->estimates = ((const settings *)params)->estimate;
    }
    return work;
}

static void close_workspace(void *opened)
{
    fos_arena_free(&((workspace *)opened)->last.patch.arena);
    free(opened);
}

static fos_names list_features(const void *opened)
{
    (void)opened;
    return (fos_names){names, CTX_FEATURE_COUNT};
}

static bool touches_frame(const fos_region *region, const fos_image *image)
{
    for (int axis = 0; axis < (image->size[2] > 1 ? 3 : 2); axis++)
        if (region->corner[axis] == 0 ||
            region->corner[axis] + region->inside.size[axis] == image->size[axis])
            return true;
    return false;
}

/* What skull stripping erased is black, and would pass for bone. */
static bool rings_reach_a_void(const ctx_patch *patch)
{
    for (int i = 0; i < patch->cells; i++)
        if (!patch->inside[i] && patch->distance[i] < CTX_REACH_MM && !(patch->brightness[i] > 0))
            return true;
    return false;
}

/* What an image allows, beside the lesion's own brightness and shape. */
typedef struct allowed {
    bool place, diameter, surroundings;
} allowed;

/* Only what shows. */
static bool cut_as_seen(ctx_case *work, const fos_image *image, const fos_region *region,
                        allowed *can)
{
    ctx_head *head = &work->head;
    if (!ctx_find_head(head, image))
        return false;
    bool has_skull = ctx_head_has_skull(head);
    ctx_view view = ctx_head_view(head, image, has_skull);
    if (view == CTX_FRAGMENT || !ctx_cut_patch(&work->patch, head, image, region))
        return false;
    *can = (allowed){.place = has_skull && view == CTX_WHOLE_HEAD,
                     .diameter = has_skull || ctx_has_spacing(image),
                     .surroundings = has_skull || !rings_reach_a_void(&work->patch)};
    return true;
}

/* A head that was stripped or cut is made whole first. */
static bool cut_from_head(ctx_case *work, const fos_image *image, const fos_region *region)
{
    ctx_head *head = &work->head;
    if (!ctx_outline_head(head, image))
        return false;
    bool has_skull = ctx_head_has_skull(head);
    if (!has_skull && !ctx_air_is_erased(head))
        return false;
    if (ctx_head_view(head, image, true) != CTX_WHOLE_HEAD && !ctx_complete_head(head, image))
        return false;
    if (!has_skull)
        ctx_add_scalp(head, image);
    if (!ctx_cut_patch(&work->patch, head, image, region))
        return false;
    if (!has_skull)
        ctx_leave_out_void(&work->patch);
    return true;
}

static bool cut_with_estimates(ctx_case *work, const fos_image *image, const fos_region *region,
                               allowed *can)
{
    if (!ctx_draw_head(&work->head, image))
        return false;
    ctx_erase_border(&work->head);
    *can = (allowed){.place = true, .diameter = true, .surroundings = true};
    if (cut_from_head(work, image, region))
        return true;
    *can = (allowed){.diameter = ctx_has_spacing(image), .surroundings = true};
    work->patch.is_crop = true;
    if (work->patch.arena.failed || !ctx_assume_inside(&work->head, image, region) ||
        !ctx_cut_patch(&work->patch, &work->head, image, region))
        return false;
    ctx_leave_out_void(&work->patch);
    return true;
}

static bool cut_volume(ctx_case *work, const fos_image *image, const fos_region *region,
                       bool estimates, allowed *can)
{
    ctx_hull *hull = &work->hull;
    if (!ctx_draw_hull(hull, image))
        return false;
    bool is_cut = ctx_outline_hull(hull, image) && hull->view != CTX_FRAGMENT &&
                  ctx_cut_volume_patch(&work->patch, hull, image, region);
    if (!is_cut && estimates && !work->patch.arena.failed) {
        work->patch.is_crop = true;
        ctx_assume_inside_hull(hull);
        is_cut = ctx_cut_volume_patch(&work->patch, hull, image, region);
    }
    *can = (allowed){.place = hull->view == CTX_WHOLE_HEAD, .diameter = true, .surroundings = true};
    return is_cut;
}

static void measure(ctx_case *work, const fos_image *image, const fos_region *region,
                    bool estimates, double *values)
{
    ctx_patch *patch = &work->patch;
    bool is_volume = image->size[2] > 1;
    allowed can;
    patch->is_crop = false;
    if (!(is_volume   ? cut_volume(work, image, region, estimates, &can)
          : estimates ? cut_with_estimates(work, image, region, &can)
                      : cut_as_seen(work, image, region, &can)))
        return;
    ctx_measure_lesion(patch, values, work->counted);
    if (touches_frame(region, image))
        return; /* the rest of the lesion, and so its margin, could be anywhere */
    ctx_measure_shape(patch, values);
    ctx_measure_rim(patch, values);
    if (!can.diameter)
        values[F_diameter] = NAN;
    double to_skin = work->hull.has_skull ? 0 : estimates ? CTX_SCALP_MM : NAN;
    if (can.place && is_volume)
        ctx_measure_volume_place(&work->hull, patch, to_skin, values);
    else if (can.place)
        ctx_measure_place(&work->head, patch, values);
    if (can.surroundings) {
        ctx_measure_margin(patch, values);
        ctx_measure_surroundings(patch, values, work->counted);
    }
}

static int extract(void *opened, const fos_image *image, const fos_region *region, double *values,
                   fos_error *error)
{
    ctx_case *work = &((workspace *)opened)->last;
    for (int i = 0; i < CTX_FEATURE_COUNT; i++)
        values[i] = NAN;
    measure(work, image, region, ((workspace *)opened)->estimates, values);
    if (work->patch.arena.failed) {
        fos_arena_free(&work->patch.arena);
        return fos_fail_memory(error);
    }
    for (int i = 0; i < CTX_FEATURE_COUNT; i++)
        values[i] = isfinite(values[i]) ? values[i] : NAN;
    return 0;
}

static void write_caption(const void *opened, size_t feature, fos_caption *caption)
{
    ctx_caption((int)feature, ((const workspace *)opened)->is_volume, caption);
}

static int mark_zone(void *opened, const fos_image *image, const fos_region *region, size_t feature,
                     size_t slice, uint8_t *marks, fos_error *error)
{
    (void)region, (void)error;
    ctx_mark(&((workspace *)opened)->last, image, (int)feature, slice, marks);
    return 0;
}

static const fos_param schema[] = {
    FOS_BOOLEAN(settings, estimate, true,
                "estimate what skull stripping or a crop removed, and not leave features missing"),
};

static const fos_extractor api = {.open = open_workspace,
                                  .features = list_features,
                                  .extract = extract,
                                  .close = close_workspace,
                                  .takes_any_pixel = fos_takes_any_pixel,
                                  .caption = write_caption,
                                  .mark = mark_zone};

const fos_plugin ctx_context_plugin = {
    FOS_EXTRACTOR(&api),
    .name = "context",
    .summary = "The lesion's place in the head, its margin and its surroundings",
    .methods = "features of the lesion's place in the head, its margin and its surroundings"
               "{spacing=false?, with each head scaled to a width of 160 mm}",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
    .companion = "extractor/context/companion/context.lua",
};
