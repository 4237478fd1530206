/* An image keeps the file's type where the kernel has it. Rescaled values become floats, as in ITK,
 * so that features agree with PyRadiomics'. Wide integers start as 16 bits and a mask as bytes,
 * since nearly all fit, and the image widens when a value does not. */
#include "voxels.h"

#include <foschia/vector.h>

#include <math.h>
#include <string.h>

enum { RUN = 1024 };
static const double FINE_SLOPE = 0.125;

static const struct {
    size_t bytes;
    fos_pixel exact; /* holds every value, or as nearly as any type does */
    bool native;     /* and has the same bits */
} numbers[] = {
    [NUMBER_UINT8] = {1, FOS_UINT8, true},     [NUMBER_INT8] = {1, FOS_INT16, false},
    [NUMBER_UINT16] = {2, FOS_UINT16, true},   [NUMBER_INT16] = {2, FOS_INT16, true},
    [NUMBER_UINT32] = {4, FOS_FLOAT64, false}, [NUMBER_INT32] = {4, FOS_FLOAT64, false},
    [NUMBER_UINT64] = {8, FOS_FLOAT64, false}, [NUMBER_INT64] = {8, FOS_FLOAT64, false},
    [NUMBER_FLOAT32] = {4, FOS_FLOAT32, true}, [NUMBER_FLOAT64] = {8, FOS_FLOAT64, true},
};

size_t number_bytes(number type)
{
    return numbers[type].bytes;
}

static fos_pixel widest_type(const voxels *stored)
{
    return stored->rescaled && stored->type != NUMBER_FLOAT64 ? FOS_FLOAT32
                                                              : numbers[stored->type].exact;
}

int voxels_start(const voxels *stored, fos_image *image, const size_t size[3], size_t channels,
                 fos_error *error)
{
    fos_pixel type = widest_type(stored);
    if (stored->as_mask)
        type = FOS_UINT8;
    else if (!stored->rescaled && !numbers[stored->type].native)
        type = FOS_INT16;
    if (fos_image_shape(image, type, size, channels, error))
        return -1;
    image->integers = !stored->rescaled && stored->type < NUMBER_FLOAT32;
    return 0;
}

bool voxels_are_plain(const voxels *stored, const fos_image *image)
{
    return !stored->rescaled && numbers[stored->type].native &&
           image->type == numbers[stored->type].exact;
}

bool voxels_may_widen(const voxels *stored, const fos_image *image)
{
    return image->type != widest_type(stored) && !fos_pixel_is_float(image->type);
}

FOS_VECTORISED static void swap_bytes(void *bytes, size_t count, size_t size)
{
    uint16_t *two = bytes;
    uint32_t *four = bytes;
    uint64_t *eight = bytes;
    for (size_t i = 0; size == 2 && i < count; i++)
        two[i] = __builtin_bswap16(two[i]);
    for (size_t i = 0; size == 4 && i < count; i++)
        four[i] = __builtin_bswap32(four[i]);
    for (size_t i = 0; size == 8 && i < count; i++)
        eight[i] = __builtin_bswap64(eight[i]);
}

void voxels_swap(const voxels *stored, void *bytes, size_t count)
{
    if (stored->swapped)
        swap_bytes(bytes, count, number_bytes(stored->type));
}

#define WIDEN(tag, type)                                                                           \
    case tag:                                                                                      \
        for (size_t i = 0; i < count; i++)                                                         \
            values[i] = (double)((const type *)bytes)[i];                                          \
        break;

FOS_VECTORISED static void to_values(const voxels *stored, const void *bytes, size_t count,
                                     double *restrict values)
{
    switch (stored->type) {
        WIDEN(NUMBER_UINT8, uint8_t)
        WIDEN(NUMBER_INT8, int8_t)
        WIDEN(NUMBER_UINT16, uint16_t)
        WIDEN(NUMBER_INT16, int16_t)
        WIDEN(NUMBER_UINT32, uint32_t)
        WIDEN(NUMBER_INT32, int32_t)
        WIDEN(NUMBER_UINT64, uint64_t)
        WIDEN(NUMBER_INT64, int64_t)
        WIDEN(NUMBER_FLOAT32, float)
        WIDEN(NUMBER_FLOAT64, double)
    }
    if (!stored->rescaled)
        return;
    double slope = stored->slope, intercept = stored->intercept;
    for (size_t i = 0; i < count; i++)
        values[i] = values[i] * slope + intercept;
    /* nibabel spreads float labels over an integer type's range, which leaves them nearly whole. */
    if (stored->as_mask && stored->type < NUMBER_FLOAT32 && fabs(slope) < FINE_SLOPE)
        for (size_t i = 0; i < count; i++)
            values[i] = fabs(values[i] - rint(values[i])) < 0.75 * fabs(slope) ? rint(values[i])
                                                                               : values[i];
}

FOS_VECTORISED static bool fits(const double *values, size_t count, fos_pixel type)
{
    double least = type == FOS_INT16 ? INT16_MIN : 0;
    double most = type == FOS_INT16 ? INT16_MAX : UINT8_MAX;
    int64_t all = 1;
    for (size_t i = 0; i < count; i++)
        all &= (values[i] >= least) & (values[i] <= most) & (values[i] == rint(values[i]));
    return all;
}

static void scatter(const void *pixels, size_t count, fos_image *image, size_t first, size_t step)
{
    size_t size = fos_pixel_bytes(image->type);
    char *to = (char *)image->pixels + first * size;
    if (step == 1)
        memmove(to, pixels, count * size);
    for (size_t i = 0; step > 1 && i < count; i++)
        memcpy(to + i * step * size, (const char *)pixels + i * size, size);
}

static int put_run(const voxels *stored, const char *bytes, size_t count, fos_image *image,
                   size_t first, size_t step, fos_error *error)
{
    static const double zeros[RUN];
    if (stored->intercept == 0 && memcmp(bytes, zeros, count * number_bytes(stored->type)) == 0) {
        scatter(zeros, count, image, first, step);
        return 0;
    }
    double values[RUN], pixels[RUN];
    to_values(stored, bytes, count, values);
    if (voxels_may_widen(stored, image) && !fits(values, count, image->type) &&
        fos_image_convert(image, widest_type(stored), error))
        return -1;
    fos_image_put(&(fos_image){.type = image->type, .pixels = pixels}, 0, count, values);
    scatter(pixels, count, image, first, step);
    return 0;
}

int voxels_put(const voxels *stored, void *bytes, size_t count, fos_image *image, size_t first,
               size_t step, fos_error *error)
{
    voxels_swap(stored, bytes, count);
    if (voxels_are_plain(stored, image)) {
        scatter(bytes, count, image, first, step);
        return 0;
    }
    for (size_t done = 0; done < count; done += RUN)
        if (put_run(stored, (char *)bytes + done * number_bytes(stored->type),
                    count - done < RUN ? count - done : RUN, image, first + done * step, step,
                    error))
            return -1;
    return 0;
}
