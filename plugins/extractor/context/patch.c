/* The patch is centred on the lesion's box, so a mirrored or shifted image gives the same cells.
 * Its fixed cell size makes gradients and textures comparable between resolutions, and bounds the
 * work. Brightness is divided by the median of the head's interior without the lesion. */
#include "patch.h"

#include "common/distance.h"

#include <foschia/vector.h>

static const double INTERIOR_DEPTH_MM = 18;
static const float ABSURD_BRIGHTNESS = 1e9F; /* below it, squares stay finite */

/* The rings, and room for the differences and interpolation at their outer edge. */
enum { BORDER = CTX_REACH_MM + 2 };

static bool place_grid(ctx_grid *grid, const fos_image *image, const fos_region *region,
                       double step)
{
    double corner[2], cells[2];
    for (int axis = 0; axis < 2; axis++) {
        double extent = (double)region->inside.size[axis] * image->spacing[axis];
        double centre = (double)region->corner[axis] * image->spacing[axis] + extent / 2;
        cells[axis] = 2 * (round(extent / step / 2) + BORDER);
        corner[axis] = centre - cells[axis] * step / 2;
        if (!(cells[axis] <= CTX_MAX_PATCH_SIDE))
            return false;
    }
    *grid = (ctx_grid){{corner[0], corner[1]}, step, (int)cells[0], (int)cells[1]};
    return true;
}

static bool mark_lesion(ctx_patch *patch, const fos_image *image, const fos_region *region,
                        float *line)
{
    const ctx_grid *grid = &patch->grid;
    ctx_resample_region(region, image, grid, patch->scratch, line);
    int marked = 0, cells = grid->width * grid->height;
    for (int i = 0; i < cells; i++) {
        patch->inside[i] = patch->scratch[i] >= 0.5F;
        marked += patch->inside[i];
    }
    if (marked == 0 || marked == cells)
        return false;
    ctx_signed_distance(patch->inside, grid->width, grid->height, BORDER, patch->distance,
                        patch->scratch);
    return true;
}

/* NaN if the interior is mostly lesion, as when a bright lesion in a crop passes for a head. */
static float brain_level(ctx_patch *patch, ctx_head *head, const fos_image *image,
                         const fos_region *region)
{
    const ctx_grid *grid = &head->grid;
    float *lesion = patch->scratch;
    ctx_resample_region(region, image, grid, lesion, head->line);
    ctx_sample interior = {head->values, 0};
    size_t in_lesion = 0;
    for (int y = 0; y < grid->height; y++) {
        ctx_span span = ctx_head_span(head, grid, y, INTERIOR_DEPTH_MM * head->millimetre);
        for (int i = y * grid->width + span.first; i < y * grid->width + span.end; i++)
            if (lesion[i] > 0)
                in_lesion++;
            else if (head->thumbnail[i] > 0)
                ctx_sample_add(&interior, head->thumbnail[i]);
    }
    return interior.count > in_lesion ? (float)ctx_quantile(interior, 0.5) : NAN;
}

static void read_brightness(ctx_patch *patch, ctx_head *head, const fos_image *image)
{
    const ctx_grid *grid = &patch->grid;
    float *cell = patch->brightness;
    ctx_resample(image, grid, cell, head->line);
    for (int y = 0; y < grid->height; y++) {
        ctx_span span = ctx_head_span(head, grid, y, 0);
        for (int x = 0; x < grid->width; x++, cell++) {
            float value = ctx_signal(head, *cell) / patch->brain;
            bool seen = x >= span.first && x < span.end && fabsf(value) < ABSURD_BRIGHTNESS;
            *cell = seen ? fos_max(value, 0) : NAN;
        }
    }
}

/* Central differences. The outermost cells, which no zone reaches, are not meaningful. */
FOS_VECTORISED static void differentiate(const float *restrict cells, int width, int height,
                                         float *restrict gradient)
{
    for (int i = width; i < width * (height - 1); i++) {
        float dx = cells[i + 1] - cells[i - 1], dy = cells[i + width] - cells[i - width];
        gradient[i] = sqrtf(dx * dx + dy * dy) / 2;
    }
}

bool ctx_cut_patch(ctx_patch *patch, ctx_head *head, const fos_image *image,
                   const fos_region *region)
{
    if (!place_grid(&patch->grid, image, region, head->millimetre) ||
        !mark_lesion(patch, image, region, head->line))
        return false;
    patch->brain = brain_level(patch, head, image, region);
    if (!(patch->brain > 0))
        return false;
    read_brightness(patch, head, image);
    differentiate(patch->brightness, patch->grid.width, patch->grid.height, patch->gradient);
    return true;
}

ctx_sample ctx_zone(ctx_patch *patch, const float *plane, float from, float to)
{
    ctx_sample zone = {patch->scratch, 0};
    int cells = patch->grid.width * patch->grid.height;
    for (int i = 0; i < cells; i++)
        if ((patch->distance[i] >= from) & (patch->distance[i] < to))
            ctx_sample_add(&zone, plane[i]);
    return zone;
}
