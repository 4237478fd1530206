#include "volume.h"

#include <string.h>

_Static_assert(FOS_MAX_IMAGE_SIDE <= UINT16_MAX, "a span must fit");

/* Of pixels that are inside and follow one that is not, as if all the rows were one. */
FOS_VECTORISED static size_t count_starts(const uint8_t *inside, size_t count)
{
    uint32_t starts = 0;
    for (size_t i = 1; i < count; i++)
        starts += inside[i] > inside[i - 1];
    return starts;
}

int rad_trace(rad_outline *outline, rad_scratch *scratch)
{
    size_t width = outline->box[0], rows = outline->box[1] * outline->box[2], count = 0;
    rad_span *spans =
        RAD_TAKE(scratch, rad_span, count_starts(outline->inside, width * rows) + rows);
    if (!spans)
        return -1;

    outline->pixels = 0;
    const uint8_t *row = outline->inside;
    for (size_t z = 0; z < outline->box[2]; z++)
        for (size_t y = 0; y < outline->box[1]; y++, row += width) {
            const uint8_t *end = row + width;
            for (const uint8_t *first = memchr(row, 1, width); first;) {
                const uint8_t *gap = memchr(first, 0, (size_t)(end - first));
                uint16_t length = (uint16_t)((gap ? gap : end) - first);
                spans[count++] =
                    (rad_span){(uint16_t)(first - row), (uint16_t)y, (uint16_t)z, length};
                outline->pixels += length;
                first = gap ? memchr(gap, 1, (size_t)(end - gap)) : NULL;
            }
        }
    outline->spans = spans;
    outline->span_count = count;
    return 0;
}

int rad_trace_loose(rad_outline *outline, uint8_t *inside, rad_scratch *scratch)
{
    size_t taken = scratch->taken;
    outline->inside = inside;
    if (rad_trace(outline, scratch))
        return -1;
    if (!outline->pixels)
        return 0;

    size_t first[3] = {SIZE_MAX, SIZE_MAX, SIZE_MAX}, end[3] = {0};
    RAD_EACH_SPAN (span, outline) {
        const size_t at[3] = {span->x, span->y, span->z};
        for (int axis = 0; axis < 3; axis++) {
            first[axis] = rad_least(first[axis], at[axis]);
            end[axis] = rad_most(end[axis], at[axis] + (axis ? 1 : span->length));
        }
    }
    uint8_t *row = inside;
    for (size_t z = first[2]; z < end[2]; z++)
        for (size_t y = first[1]; y < end[1]; y++, row += end[0] - first[0])
            memmove(row, inside + (z * outline->box[1] + y) * outline->box[0] + first[0],
                    end[0] - first[0]);
    for (int axis = 0; axis < 3; axis++) {
        outline->corner[axis] += first[axis];
        outline->box[axis] = end[axis] - first[axis];
    }
    scratch->taken = taken;
    return rad_trace(outline, scratch);
}

int rad_check_extent(const rad_outline *outline, const rad_settings *settings, const char *stage,
                     fos_error *error)
{
    const size_t *box = outline->box;
    int dimensions = (box[0] > 1) + (box[1] > 1) + (box[2] > 1);
    if (!outline->pixels)
        return fos_fail(error, "%sthe region is empty", stage);
    if (dimensions < settings->min_dimensions)
        return fos_fail(error,
                        "%sthe region is a single %s; radiomics needs one that spans at least 2 "
                        "pixels along %d of the axes, so redraw the mask or leave the case out",
                        stage,
                        dimensions == 0   ? "pixel"
                        : dimensions == 2 ? "slice"
                        : box[0] > 1      ? "row of pixels"
                                          : "column of pixels",
                        settings->min_dimensions);
    if (outline->pixels < (size_t)settings->min_size)
        return fos_fail(error, "%sthe region has %zu pixels, and min_size asks for at least %d",
                        stage, outline->pixels, settings->min_size);
    return 0;
}
