/* Crops what a mask marks to its bounding box, and lays that on the image's axes. */
#include "marks.h"
#include "resample.h"

#include <foschia/vector.h>

#include <string.h>

/* No lesion lines this much of the image's frame, but the background of an inverted mask does. */
static const double INVERTED_FRAME = 0.9;

/* An outline drawn around a lesion covers less of it. */
static const double MOST_COLOURED = 1.0 / 3;

/* A volume that is narrower is a test object, such as IBSI's phantom, and may be nearly full. */
enum { NARROWEST_SCAN = 16 };

static int check_frame(const fos_region *region, const fos_image *image, fos_error *error)
{
    const size_t *size = region->inside.size;
    if (memcmp(size, image->size, sizeof image->size) != 0)
        return 0;
    if (region->count == fos_image_pixels(image))
        return fos_remark(error, "the mask covers the whole image");
    if (size[2] > 1 && size[0] < NARROWEST_SCAN && size[1] < NARROWEST_SCAN)
        return 0;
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

static int check_colour(const fos_region *region, box under, const fos_image *image,
                        fos_error *error)
{
    const size_t *size = region->inside.size;
    const uint8_t *inside = region->inside.pixels;
    size_t coloured = 0;
    for (size_t row = 0; image->coloured && row < size[1] * size[2]; row++)
        for (size_t x = 0, start = fos_box_row_start(image, under, row); x < size[0]; x++)
            coloured += *inside++ && image->coloured[start + x];
    if ((double)coloured > MOST_COLOURED * (double)region->count)
        return fos_fail(error,
                        "colour covers %zu%% of the region in the image; export the scan without "
                        "its overlay, or say colour=luma to measure the overlay's brightness",
                        100 * coloured / region->count);
    return 0;
}

FOS_VECTORISED static size_t count_ones(const uint8_t *bytes, size_t size)
{
    uint32_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += bytes[i];
    return count;
}

/* Copies a box of `from` into `to`, whose axes are the image's. */
static void turn(fos_image *to, const fos_image *from, box tight, const overlay *lie)
{
    const size_t strides[3] = {1, to->size[0], to->size[0] * to->size[1]};
    size_t size[3];
    ptrdiff_t step[3];
    uint8_t *first = to->pixels;
    for (int own = 0; own < 3; own++) {
        size[own] = tight.high[own] - tight.low[own];
        step[own] = lie->sign[own] * (ptrdiff_t)strides[lie->axis[own]];
        if (lie->sign[own] < 0)
            first += (size[own] - 1) * strides[lie->axis[own]];
    }
    for (size_t row = 0; row < size[1] * size[2]; row++) {
        const uint8_t *source = (const uint8_t *)from->pixels + fos_box_row_start(from, tight, row);
        uint8_t *target =
            first + (ptrdiff_t)(row % size[1]) * step[1] + (ptrdiff_t)(row / size[1]) * step[2];
        if (step[0] == 1)
            memcpy(target, source, size[0]);
        else
            for (size_t x = 0; x < size[0]; x++)
                target[(ptrdiff_t)x * step[0]] = source[x];
    }
}

static int cut(fos_region *region, const fos_image *mask, const fos_image *image,
               const fos_labels *labels, fos_image *marks, fos_error *error)
{
    overlay lie;
    box loose, tight, marked, under;
    /* Slicer saves an empty segmentation as one voxel, anywhere. */
    if (fos_image_pixels(mask) == 1 && !fos_marks_bounds(mask, &loose))
        return fos_marks_absent(mask, labels, error);
    int fit = fos_overlay_find(&lie, mask, image, error);
    if (fit < 0)
        return -1;
    int status = fos_marks_read(mask, labels, marks, &loose, error);
    if (status)
        return status;
    if (!fos_marks_bounds(marks, &tight))
        return fos_marks_absent(mask, labels, error);
    if (fit == OFF_GRID) {
        if (fos_resample_marks(marks, &loose, mask, image, error))
            return -1;
        if (!fos_marks_bounds(marks, &tight)) {
            fos_error_set(error, "the mask is on another grid, and its region is so small that it "
                                 "holds the centre of none of the image's voxels");
            return FOS_ABSENT;
        }
        lie = NO_MOVE;
    }
    for (int axis = 0; axis < 3; axis++) {
        marked.low[axis] = loose.low[axis] + tight.low[axis];
        marked.high[axis] = loose.low[axis] + tight.high[axis];
    }
    if (fos_overlay_box(&lie, mask, image, marked, &under, error) ||
        fos_box_shape(&region->inside, under, error))
        return -1;
    turn(&region->inside, marks, tight, &lie);

    memcpy(region->corner, under.low, sizeof region->corner);
    region->count = count_ones(region->inside.pixels, fos_image_pixels(&region->inside));
    fos_region_place(region, image);
    if (check_colour(region, under, image, error))
        return -1;
    status = check_frame(region, image, error);
    return status >= 0 && fit == OFF_GRID
               ? fos_remark(error, "the mask was on another grid, and was resampled onto the "
                                   "image's by nearest neighbour")
               : status;
}

int fos_region_from_labels(fos_region *region, const fos_image *mask, const fos_image *image,
                           const fos_labels *labels, fos_error *error)
{
    fos_image marks = {0};
    region->count = 0;
    int status = cut(region, mask, image, labels, &marks, error);
    fos_image_free(&marks);
    return status;
}

int fos_region_from_mask(fos_region *region, const fos_image *mask, const fos_image *image,
                         fos_error *error)
{
    int status = fos_region_from_labels(region, mask, image, NULL, error);
    return status == 0 || status == FOS_REMARK ? 0 : -1;
}
