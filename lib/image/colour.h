/* Any pixel as red, green, blue and alpha, in the image's own units. */
#ifndef LIB_IMAGE_COLOUR_H
#define LIB_IMAGE_COLOUR_H

#include <foschia/grey.h>
#include <foschia/vector.h>

enum { RED, GREEN, BLUE, ALPHA, COMPONENTS };

typedef struct colour {
    float of[COMPONENTS];
} colour;

static inline float full_scale(const fos_image *image)
{
    static const float scales[] = {[FOS_UINT8] = UINT8_MAX,
                                   [FOS_UINT16] = UINT16_MAX,
                                   [FOS_INT16] = INT16_MAX,
                                   [FOS_FLOAT32] = 1,
                                   [FOS_FLOAT64] = 1};
    return scales[image->type];
}

static inline float value_at(const fos_image *image, size_t index)
{
    if (image->type == FOS_UINT8)
        return ((const uint8_t *)image->pixels)[index];
    float value;
    fos_image_floats(image, index, 1, &value);
    return value;
}

static inline colour colour_at(const fos_image *image, size_t pixel)
{
    size_t channels = image->channels, first = pixel * channels, step = channels >= 3;
    return (colour){{value_at(image, first), value_at(image, first + step),
                     value_at(image, first + 2 * step),
                     channels % 2 ? full_scale(image) : value_at(image, first + channels - 1)}};
}

static inline bool is_grey(colour c)
{
    return c.of[RED] == c.of[GREEN] && c.of[BLUE] == c.of[GREEN];
}

/* ITU-R BT.601, as in JPEG; arranged so that a grey gives exactly its own value. */
FOS_INLINE float luma(colour c)
{
    return c.of[GREEN] + 0.299F * (c.of[RED] - c.of[GREEN]) + 0.114F * (c.of[BLUE] - c.of[GREEN]);
}

#endif
