/* The patch is centred on the lesion's box, so a mirrored or shifted image gives the same cells.
 * Its fixed cell size makes gradients and textures comparable between resolutions, and bounds the
 * work. Brightness is divided by the median of the head's interior without the lesion. */
#include "patch.h"

#include "common/distance.h"

#include <string.h>

static const double INTERIOR_DEPTH_MM = 18;
static const float ABSURD_BRIGHTNESS = 1e9F; /* below it, squares stay finite */

/* A cell that is half covered is inside, whichever way the sum of its three axes was rounded. */
static const float HALF_IN_A_VOLUME = 0.4999F;

/* The rings, and room for the differences and interpolation at their outer edge. */
enum { BORDER = CTX_REACH_MM + 2 };

/* A crop may hold so many times as much lesion as brain. */
enum { CROP_ALLOWANCE = 10 };

static bool reserve_cells(ctx_patch *patch)
{
    const int *size = patch->lattice.size;
    patch->cells = size[0] * size[1] * size[2];
    if (patch->cells > CTX_MAX_PATCH_CELLS)
        return false;
    /* A slice's patch starts at its largest, so it is allocated once. */
    size_t cells = ctx_is_volume(patch) ? (size_t)patch->cells
                                        : (size_t)CTX_MAX_PATCH_SIDE * CTX_MAX_PATCH_SIDE;
    patch->scratch_count = cells * (ctx_is_volume(patch) ? 2 : CTX_SCRATCH_SLICES);
    if (cells <= patch->capacity && patch->scratch_count <= patch->scratch_capacity)
        return true;
    fos_arena *arena = &patch->arena;
    fos_arena_free(arena);
    patch->brightness = FOS_TAKE(arena, float, cells);
    patch->gradient = FOS_TAKE(arena, float, cells);
    patch->distance = FOS_TAKE(arena, float, cells);
    patch->inside = FOS_TAKE(arena, uint8_t, cells);
    patch->scratch = FOS_TAKE(arena, float, patch->scratch_count);
    patch->capacity = arena->failed ? 0 : cells;
    patch->scratch_capacity = patch->scratch_count;
    return !arena->failed;
}

/* A slice has an even number of cells along an axis. In a volume, where voxels of a millimetre are
 * common, the cells are then the voxels. */
static bool place(ctx_patch *patch, const fos_image *image, const fos_region *region, double step)
{
    int axes = image->size[2] > 1 ? 3 : 2;
    patch->lattice = (ctx_lattice){.step = step, .size[2] = 1};
    for (int axis = 0; axis < axes; axis++) {
        double extent = (double)region->inside.size[axis] * image->spacing[axis];
        double centre = (double)region->corner[axis] * image->spacing[axis] + extent / 2;
        double cells = 2 * BORDER +
                       (axes == 3 ? ctx_whole_cells(extent / step) : 2 * round(extent / step / 2));
        if (!(cells <= CTX_MAX_PATCH_SIDE))
            return false;
        patch->lattice.size[axis] = (int)cells;
        patch->lattice.corner[axis] = centre - cells * step / 2;
    }
    return reserve_cells(patch);
}

/* From the share of each cell that the lesion covers, in `scratch`. */
static bool mark_lesion(ctx_patch *patch, float least_share)
{
    int marked = 0;
    for (int i = 0, cells = patch->cells; i < cells; i++) {
        patch->inside[i] = patch->scratch[i] >= least_share;
        marked += patch->inside[i];
    }
    if (marked == 0 || marked == patch->cells)
        return false;
    ctx_signed_distance(patch->inside, patch->lattice.size, BORDER, patch->distance,
                        patch->scratch);
    return true;
}

/* The head's interior, on its thumbnail. */
typedef struct interior {
    ctx_sample brain;
    size_t in_lesion;
} interior;

static void add_span(interior *found, ctx_span span, const float *signal, const float *lesion,
                     uint8_t *in_brain)
{
    for (int i = span.first; i < span.end; i++)
        if (lesion[i] > 0) {
            found->in_lesion++;
        } else if (signal[i] > 0) {
            ctx_sample_add(&found->brain, signal[i]);
            in_brain[i] = 1;
        }
}

/* False if the interior is mostly lesion, as when a bright lesion in a crop passes for a head. */
static bool find_brain(ctx_patch *patch, interior found)
{
    patch->brain = found.brain.count * (patch->is_crop ? CROP_ALLOWANCE : 1) > found.in_lesion
                       ? (float)ctx_quantile(found.brain, 0.5)
                       : NAN;
    return patch->brain > 0;
}

/* Turns a row of stored values into brightness. `seen` is the part inside the head. */
static void light_row(ctx_patch *patch, int row, ctx_span seen, float black)
{
    int width = patch->lattice.size[0];
    float *cell = patch->brightness + (ptrdiff_t)row * width;
    for (int x = 0; x < width; x++, cell++) {
        float value = ctx_above(black, *cell) / patch->brain;
        bool counts = x >= seen.first && x < seen.end && fabsf(value) < ABSURD_BRIGHTNESS;
        *cell = counts ? fos_max(value, 0) : NAN;
    }
}

/* Central differences. The outermost cells, which no zone reaches, are not meaningful. */
FOS_VECTORISED static void differentiate(const float *restrict cells, const int size[3],
                                         float *restrict gradient)
{
    int width = size[0], slice = size[2] > 1 ? width * size[1] : 0, skipped = slice ? slice : width;
    for (int i = skipped, end = width * size[1] * size[2] - skipped; i < end; i++) {
        float dx = cells[i + 1] - cells[i - 1], dy = cells[i + width] - cells[i - width];
        float dz = slice ? cells[i + slice] - cells[i - slice] : 0;
        gradient[i] = sqrtf(dx * dx + dy * dy + dz * dz) / 2;
    }
}

bool ctx_cut_patch(ctx_patch *patch, ctx_head *head, const fos_image *image,
                   const fos_region *region)
{
    if (!place(patch, image, region, head->millimetre))
        return false;
    ctx_grid grid = ctx_lattice_slice(&patch->lattice);
    ctx_resample_region(region, image, &grid, patch->scratch, head->line);
    if (!mark_lesion(patch, 0.5F))
        return false;

    interior found = {.brain.values = head->values};
    memset(patch->in_brain, 0, CTX_THUMBNAIL_CELLS);
    ctx_resample_region(region, image, &head->grid, patch->scratch, head->line);
    for (int y = 0, first = 0; y < head->grid.height; y++, first += head->grid.width)
        add_span(&found, ctx_head_span(head, &head->grid, y, INTERIOR_DEPTH_MM * head->millimetre),
                 head->thumbnail + first, patch->scratch + first, patch->in_brain + first);
    if (!find_brain(patch, found))
        return false;

    ctx_resample(image, &grid, patch->brightness, head->line);
    for (int y = 0; y < grid.height; y++)
        light_row(patch, y, ctx_head_span(head, &grid, y, 0), head->black);
    differentiate(patch->brightness, patch->lattice.size, patch->gradient);
    return true;
}

bool ctx_cut_volume_patch(ctx_patch *patch, ctx_hull *hull, const fos_image *image,
                          const fos_region *region)
{
    if (!place(patch, image, region, 1))
        return false;
    const ctx_lattice *own = &patch->lattice, *whole = &hull->lattice;
    ctx_resample_volume(image, region, own, patch->scratch, &hull->resampler);
    if (!mark_lesion(patch, HALF_IN_A_VOLUME))
        return false;

    /* The sample grows over the lesion's shares, but never past the one that is being read. */
    interior found = {.brain.values = hull->values};
    memset(patch->in_brain, 0, (size_t)ctx_lattice_cells(whole));
    ctx_resample_volume(image, region, whole, hull->values, &hull->resampler);
    for (int row = 0, first = 0; row < whole->size[1] * whole->size[2];
         row++, first += whole->size[0])
        add_span(&found, ctx_hull_row(hull, whole, row, INTERIOR_DEPTH_MM), hull->thumbnail + first,
                 hull->values + first, patch->in_brain + first);
    if (!find_brain(patch, found))
        return false;

    ctx_resample_volume(image, NULL, own, patch->brightness, &hull->resampler);
    for (int row = 0; row < own->size[1] * own->size[2]; row++)
        light_row(patch, row, ctx_hull_row(hull, own, row, 0), hull->black);
    if (hull->has_skull)
        differentiate(patch->brightness, own->size, patch->gradient);
    else
        ctx_leave_out_void(patch);
    return true;
}

void ctx_leave_out_void(ctx_patch *patch)
{
    for (int i = 0; i < patch->cells; i++)
        if (!patch->inside[i] && patch->brightness[i] == 0)
            patch->brightness[i] = NAN;
    differentiate(patch->brightness, patch->lattice.size, patch->gradient);
}

ctx_sample ctx_zone(ctx_patch *patch, const float *slice, ctx_range band)
{
    ctx_sample zone = {patch->scratch, 0};
    const float *distance = patch->distance;
    for (int i = 0, cells = patch->cells; i < cells; i++)
        if (ctx_within(band, distance[i]))
            ctx_sample_add(&zone, slice[i]);
    return zone;
}
