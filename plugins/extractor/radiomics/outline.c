/* The region as spans of pixels, so that later steps pay for the region and not for its box. */
#include "radiomics.h"

#include <string.h>

static int check_geometry(const fos_image *image, const fos_region *region, fos_error *error)
{
    const size_t *box = region->inside.size;
    if (image->channels != 1 || image->size[2] != 1)
        return fos_fail(error,
                        "radiomics needs one grey slice; the image has %zu slices of %zu channels",
                        image->size[2], image->channels);
    for (int axis = 0; axis < 3; axis++)
        if (region->corner[axis] + box[axis] > image->size[axis])
            return fos_fail(error, "the region reaches outside the image");
    if (!(image->spacing[0] > 0 && image->spacing[1] > 0 &&
          isfinite(image->spacing[0] * image->spacing[1])))
        return fos_fail(error, "the pixel spacing is %g by %g, and must be positive and finite",
                        image->spacing[0], image->spacing[1]);
    if (box[0] < 2 || box[1] < 2)
        return fos_fail(error,
                        "the region is a single %s; radiomics needs one that spans at least 2 rows "
                        "and 2 columns, so redraw the mask or leave the case out",
                        box[0] == box[1] ? "pixel"
                        : box[1] == 1    ? "row of pixels"
                                         : "column of pixels");
    return 0;
}

int rad_trace_outline(rad_case *roi, const fos_image *image, const fos_region *region,
                      rad_scratch *scratch, fos_error *error)
{
    if (check_geometry(image, region, error))
        return -1;
    size_t width = region->inside.size[0], height = region->inside.size[1], count = 0;
    rad_span *spans = RAD_TAKE(scratch, rad_span, (width + 1) / 2 * height);
    if (!spans)
        return fos_fail_memory(error);

    roi->pixels = 0;
    for (size_t y = 0; y < height; y++) {
        const uint8_t *row = (const uint8_t *)region->inside.pixels + y * width, *end = row + width;
        for (const uint8_t *first = memchr(row, 1, width); first;) {
            const uint8_t *gap = memchr(first, 0, (size_t)(end - first));
            size_t length = (size_t)((gap ? gap : end) - first);
            spans[count++] = (rad_span){(uint32_t)(first - row), (uint32_t)y, (uint32_t)length};
            roi->pixels += length;
            first = gap ? memchr(gap, 1, (size_t)(end - gap)) : NULL;
        }
    }
    if (!roi->pixels)
        return fos_fail(error, "the region is empty");
    roi->outline = (rad_outline){region, image->spacing, spans, count};
    return 0;
}
