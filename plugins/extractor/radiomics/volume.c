#include "volume.h"

#include <stdio.h>

rad_volume rad_volume_of(fos_pixel type, const void *pixels, const size_t size[3],
                         const double spacing[3])
{
    return (rad_volume){.stored = {.type = type, .pixels = (void *)pixels},
                        .stride = {1, size[0], size[0] * size[1]},
                        .size = {size[0], size[1], size[2]},
                        .spacing = {spacing[0], spacing[1], spacing[2]},
                        .step = {1, 1, 1},
                        .precision = type};
}

FOS_VECTORISED static void rescale(rad_scaling by, size_t count, double *values)
{
    for (size_t i = 0; i < count; i++) {
        double z = (values[i] - by.centre) * by.gain;
        values[i] = (z > by.limit ? by.limit : z < -by.limit ? -by.limit : z) * by.scale;
    }
}

static size_t place_of(const rad_volume *volume, size_t x, size_t y, size_t z)
{
    return volume->first + x + y * volume->stride[1] + z * volume->stride[2];
}

void rad_read_row(const rad_volume *volume, size_t x, size_t y, size_t z, size_t count,
                  double *intensities)
{
    fos_image_doubles(&volume->stored, place_of(volume, x, y, z), count, intensities);
    if (volume->scaled)
        rescale(volume->scaling, count, intensities);
}

void rad_gather(const rad_volume *volume, const size_t corner[3], const rad_outline *outline,
                double *intensities)
{
    RAD_EACH_SPAN (span, outline) {
        rad_read_row(volume, corner[0] + span->x, corner[1] + span->y, corner[2] + span->z,
                     span->length, intensities);
        intensities += span->length;
    }
}

void rad_crop(rad_volume *volume, rad_outline *outline, size_t margin)
{
    for (int axis = 0; axis < 3; axis++) {
        size_t *corner = &outline->corner[axis];
        size_t first = *corner - rad_least(*corner, margin);
        size_t end = rad_least(*corner + outline->box[axis] + margin, volume->size[axis]);
        volume->first += first * volume->stride[axis];
        volume->start[axis] += (double)first * volume->step[axis];
        volume->size[axis] = end - first;
        *corner -= first;
    }
}

static int refuse_pixel(size_t x, size_t y, size_t z, int dimensions, fos_error *error)
{
    char slice[32] = "";
    if (dimensions == 3)
        snprintf(slice, sizeof slice, ", z = %zu", z);
    return fos_fail(error,
                    "the %s at x = %zu, y = %zu%s is in the region and is not a finite number; "
                    "replace it, or take it out of the mask",
                    dimensions == 3 ? "voxel" : "pixel", x, y, slice);
}

int rad_check_finite(const rad_volume *volume, const rad_outline *outline, int dimensions,
                     rad_scratch *scratch, fos_error *error)
{
    if (!fos_pixel_is_float(volume->stored.type))
        return 0;
    double *row = RAD_TAKE(scratch, double, outline->box[0]);
    if (!row)
        return fos_fail_memory(error);
    const size_t *corner = outline->corner;
    RAD_EACH_SPAN (span, outline) {
        size_t x = corner[0] + span->x, y = corner[1] + span->y, z = corner[2] + span->z;
        fos_image_doubles(&volume->stored, place_of(volume, x, y, z), span->length, row);
        for (size_t i = 0; i < span->length; i++)
            if (!isfinite(row[i]))
                return refuse_pixel(x + i, y, z, dimensions, error);
    }
    return 0;
}
