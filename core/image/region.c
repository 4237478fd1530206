/* Crops a mask to its region. One byte value on zeros is read here; paint.c reduces the rest. */
#include "paint.h"

#include <foschia/vector.h>

#include <stdio.h>
#include <string.h>

/* No lesion lines this much of the image's frame, but the background of an inverted mask does. */
static const double INVERTED_FRAME = 0.9;

FOS_INLINE bool is_blank(const uint8_t *bytes, size_t count)
{
    return count == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, count - 1) == 0);
}

static void include(box *bounds, int axis, size_t at)
{
    if (at < bounds->low[axis])
        bounds->low[axis] = at;
    if (at >= bounds->high[axis])
        bounds->high[axis] = at + 1;
}

/* The box around every byte that is not zero. False if there is none. */
static bool find_marks(const fos_image *mask, box *marked)
{
    size_t width = mask->size[0], step = fos_image_bytes(mask) / fos_image_pixels(mask);
    box found = {.low = {width, mask->size[1], mask->size[2]}};
    const uint8_t *row = mask->pixels;
    for (size_t z = 0; z < mask->size[2]; z++)
        for (size_t y = 0; y < mask->size[1]; y++, row += width * step) {
            if (is_blank(row, width * step))
                continue;
            include(&found, 1, y);
            include(&found, 2, z);
            while (!is_blank(row, found.low[0] * step))
                found.low[0]--;
            if (found.high[0] < found.low[0])
                found.high[0] = found.low[0];
            while (!is_blank(row + found.high[0] * step, (width - found.high[0]) * step))
                found.high[0]++;
        }
    *marked = found;
    return found.high[0] > 0;
}

/* Turns bytes into 0 and 1, and counts the ones. Returns 0 if they came from several values. */
FOS_VECTORISED static size_t binarise(uint8_t *bytes, size_t size)
{
    uint8_t in_any = 0, in_all = UINT8_MAX;
    uint32_t count = 0;
    for (size_t i = 0; i < size; i++) {
        uint8_t value = bytes[i], marked = value != 0;
        in_any |= value;
        in_all &= (uint8_t)(value | (marked - 1));
        count += marked;
        bytes[i] = marked;
    }
    return in_any == in_all ? count : 0;
}

/* Leaves a count of 0 unless the mask is one byte value on zeros. */
static int crop(fos_region *region, const fos_image *mask, box marked, fos_error *error)
{
    region->count = 0;
    if (mask->type != FOS_UINT8 || mask->channels != 1 || mask->lossy)
        return 0;
    size_t size[3];
    for (int axis = 0; axis < 3; axis++) {
        region->corner[axis] = marked.low[axis];
        size[axis] = marked.high[axis] - marked.low[axis];
    }
    if (fos_image_shape(&region->inside, FOS_UINT8, size, 1, error))
        return -1;
    const uint8_t *from = (const uint8_t *)mask->pixels + marked.low[0];
    uint8_t *to = region->inside.pixels;
    for (size_t z = marked.low[2]; z < marked.high[2]; z++)
        for (size_t y = marked.low[1]; y < marked.high[1]; y++, to += size[0])
            memcpy(to, from + (z * mask->size[1] + y) * mask->size[0], size[0]);
    region->count = binarise(region->inside.pixels, fos_image_pixels(&region->inside));
    return 0;
}

static int check_frame(const fos_region *region, const fos_image *image, fos_error *error)
{
    const size_t *size = region->inside.size;
    if (memcmp(size, image->size, sizeof image->size) != 0)
        return 0;
    if (region->count == fos_image_pixels(image))
        return fos_fail(error, "the mask covers the whole image, so it marks nothing out; save it "
                               "with 0 outside the region");
    size_t frame = 0, covered = 0;
    const uint8_t *row = region->inside.pixels;
    for (size_t r = 0; r < size[1] * size[2]; r++, row += size[0]) {
        bool whole_row = r % size[1] == 0 || r % size[1] == size[1] - 1 || size[0] == 1;
        for (size_t x = 0; x < size[0]; x += whole_row ? 1 : size[0] - 1, frame++)
            covered += row[x];
    }
    if ((double)covered > INVERTED_FRAME * (double)frame)
        return fos_fail(error, "the mask covers the edges of the image, so it looks inverted; save "
                               "it with 0 outside the region");
    return 0;
}

typedef struct size_text {
    char text[64];
} size_text;

static size_text name_size(const size_t size[3])
{
    size_text name;
    if (size[2] == 1)
        snprintf(name.text, sizeof name.text, "%zux%zu", size[0], size[1]);
    else
        snprintf(name.text, sizeof name.text, "%zux%zux%zu", size[0], size[1], size[2]);
    return name;
}

static int check_size(const size_t mask[3], const size_t image[3], fos_error *error)
{
    if (memcmp(mask, image, 3 * sizeof *mask) == 0)
        return 0;
    bool transposed = mask[0] == image[1] && mask[1] == image[0] && mask[2] == image[2];
    return fos_fail(error, "the sizes differ: the mask is %s pixels and the image is %s; %s",
                    name_size(mask).text, name_size(image).text,
                    transposed ? "the mask may be transposed or rotated"
                               : "check that they belong together");
}

int fos_region_from_mask(fos_region *region, fos_image *mask, const fos_image *image,
                         fos_error *error)
{
    if (check_size(mask->size, image->size, error))
        return -1;
    for (;;) { /* twice at most, because a thresholded mask holds only 0 and 1 */
        box marked;
        if (!find_marks(mask, &marked))
            return fos_fail(error, "the mask is empty: it marks no pixel");
        if (crop(region, mask, marked, error))
            return -1;
        if (region->count)
            break;
        if (fos_paint_threshold(mask, marked, error))
            return -1;
    }
    memcpy(region->inside.spacing, image->spacing, sizeof image->spacing);
    return check_frame(region, image, error);
}

void fos_region_free(fos_region *region)
{
    fos_image_free(&region->inside);
    *region = (fos_region){0};
}
