/* Runs of values in and out of an image. The only loops that are written for each pixel type. */
#include <foschia/image.h>

#include <foschia/vector.h>

#include <math.h>

#define EACH_TYPE(DO)                                                                              \
    switch (image->type) {                                                                         \
        DO(FOS_UINT8, uint8_t, nearest(values[i], 0, UINT8_MAX))                                   \
        DO(FOS_UINT16, uint16_t, nearest(values[i], 0, UINT16_MAX))                                \
        DO(FOS_INT16, int16_t, nearest(values[i], INT16_MIN, INT16_MAX))                           \
        DO(FOS_FLOAT32, float, values[i])                                                          \
        DO(FOS_FLOAT64, double, values[i])                                                         \
    }

#define GET(tag, stored, unused)                                                                   \
    case tag:                                                                                      \
        for (size_t i = 0; i < count; i++)                                                         \
            values[i] = (wanted)((const stored *)pixels)[first + i];                               \
        break;

#define PUT(tag, stored, value)                                                                    \
    case tag:                                                                                      \
        for (size_t i = 0; i < count; i++)                                                         \
            ((stored *)pixels)[first + i] = (stored)(value);                                       \
        break;

FOS_INLINE int32_t nearest(double value, double least, double most)
{
    value = isnan(value) ? 0 : value;
    value = value < least ? least : value;
    return (int32_t)rint(value > most ? most : value);
}

FOS_VECTORISED static void get_doubles(const fos_image *image, size_t first, size_t count,
                                       double *restrict values)
{
    typedef double wanted;
    const void *pixels = image->pixels;
    EACH_TYPE(GET)
}

FOS_VECTORISED static void get_floats(const fos_image *image, size_t first, size_t count,
                                      float *restrict values)
{
    typedef float wanted;
    const void *pixels = image->pixels;
    EACH_TYPE(GET)
}

FOS_VECTORISED static void put_doubles(fos_image *image, size_t first, size_t count,
                                       const double *restrict values)
{
    void *pixels = image->pixels;
    EACH_TYPE(PUT)
}

void fos_image_doubles(const fos_image *image, size_t first, size_t count, double *values)
{
    get_doubles(image, first, count, values);
}

void fos_image_floats(const fos_image *image, size_t first, size_t count, float *values)
{
    get_floats(image, first, count, values);
}

void fos_image_put(fos_image *image, size_t first, size_t count, const double *values)
{
    put_doubles(image, first, count, values);
}
