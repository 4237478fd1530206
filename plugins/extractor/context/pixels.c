#include "pixels.h"

ctx_span ctx_pixel_span(const ctx_head *head, const ctx_hull *hull, const fos_image *image,
                        size_t y, size_t z, double depth_mm)
{
    const double *spacing = image->spacing;
    if (hull)
        return ctx_hull_span(hull,
                             (double[]){spacing[0] / 2, ((double)y + 0.5) * spacing[1],
                                        ((double)z + 0.5) * spacing[2]},
                             spacing[0], (int)image->size[0], depth_mm);
    /* A grid has square cells, and pixels need not, so each row is a grid of its own. */
    ctx_grid row = {.corner.y = ((double)y + 0.5) * spacing[1] - spacing[0] / 2,
                    .step = spacing[0],
                    .width = (int)image->size[0],
                    .height = 1};
    return ctx_head_span(head, &row, 0, depth_mm * head->millimetre);
}

void ctx_mark_head(const ctx_head *head, const ctx_hull *hull, const fos_image *image, size_t slice,
                   uint8_t mark, uint8_t *marks)
{
    for (size_t y = 0; y < image->size[1]; y++, marks += image->size[0]) {
        ctx_span span = ctx_pixel_span(head, hull, image, y, slice, 0);
        for (int x = span.first; x < span.end; x++)
            marks[x] |= mark;
    }
}
