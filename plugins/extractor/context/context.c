/* Finds the head, cuts a patch around the lesion, and runs each family of features that the image
 * can support. Every other value is missing. */
#include "captions.h"
#include "view.h"

#include <stdlib.h>

static const char *const names[] = {CTX_FEATURES(CTX_NAME)};

typedef struct workspace {
    bool is_volume;
    ctx_case last;
} workspace;

static void *open_workspace(const void *params, int dimensions, fos_error *error)
{
    (void)params;
    workspace *work = ctx_open(sizeof *work, error);
    if (work)
        work->is_volume = dimensions == 3;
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

static void measure_slice(ctx_case *work, const fos_image *image, const fos_region *region,
                          double *values)
{
    ctx_head *head = &work->head;
    ctx_patch *patch = &work->patch;
    if (!ctx_find_head(head, image))
        return;
    bool has_skull = ctx_head_has_skull(head);
    ctx_view view = ctx_head_view(head, image, has_skull);
    if (view == CTX_FRAGMENT || !ctx_cut_patch(patch, head, image, region))
        return;
    ctx_measure_lesion(patch, values, work->counted);
    if (touches_frame(region, image))
        return; /* the rest of the lesion, and so its margin, could be anywhere */
    ctx_measure_shape(patch, values);
    ctx_measure_rim(patch, values);

    if (has_skull && view == CTX_WHOLE_HEAD)
        ctx_measure_place(head, patch, values);
    if (!has_skull && !ctx_has_spacing(image))
        values[F_diameter] = NAN; /* the scale came from the width of a brain */
    if (has_skull || !rings_reach_a_void(patch)) {
        ctx_measure_margin(patch, values);
        ctx_measure_surroundings(patch, values, work->counted);
    }
}

static void measure_volume(ctx_case *work, const fos_image *image, const fos_region *region,
                           double *values)
{
    ctx_hull *hull = &work->hull;
    ctx_patch *patch = &work->patch;
    if (!ctx_find_hull(hull, image) || hull->view == CTX_FRAGMENT ||
        !ctx_cut_volume_patch(patch, hull, image, region))
        return;
    ctx_measure_lesion(patch, values, work->counted);
    if (touches_frame(region, image))
        return;
    ctx_measure_shape(patch, values);
    ctx_measure_rim(patch, values);
    if (hull->view == CTX_WHOLE_HEAD)
        ctx_measure_volume_place(hull, patch, values);
    ctx_measure_margin(patch, values);
    ctx_measure_surroundings(patch, values, work->counted);
}

static int extract(void *opened, const fos_image *image, const fos_region *region, double *values,
                   fos_error *error)
{
    ctx_case *work = &((workspace *)opened)->last;
    for (int i = 0; i < CTX_FEATURE_COUNT; i++)
        values[i] = NAN;
    if (image->size[2] == 1)
        measure_slice(work, image, region, values);
    else
        measure_volume(work, image, region, values);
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
    .methods = "features of the lesion's place in the head, its margin and its surroundings",
    .state_version = 1,
};
