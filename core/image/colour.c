/* Grey images that are stored with several channels. */
#include "colour.h"

#include <foschia/vector.h>

#include <math.h>

/* How far apart lossy compression may leave the channels of a grey pixel, out of full scale. */
static const float FAINT_TINT = 1.0F / 16;

static float tint(colour c)
{
    return fos_max(c.of[RED], fos_max(c.of[GREEN], c.of[BLUE])) -
           fos_min(c.of[RED], fos_min(c.of[GREEN], c.of[BLUE]));
}

static void store(fos_image *image, size_t index, float value)
{
    if (image->type == FOS_UINT8)
        ((uint8_t *)image->pixels)[index] = (uint8_t)lrintf(value);
    else if (image->type == FOS_UINT16)
        ((uint16_t *)image->pixels)[index] = (uint16_t)lrintf(value);
    else
        ((float *)image->pixels)[index] = value;
}

int fos_image_to_grey(fos_image *image, fos_error *error)
{
    if (image->channels == 1)
        return 0;
    /* A local copy, which stores to the pixels cannot alias. */
    fos_image grey = *image;
    float allowed = grey.lossy ? FAINT_TINT * full_scale(&grey) : 0;
    for (size_t i = 0; i < fos_image_pixels(&grey); i++) {
        colour c = colour_at(&grey, i);
        if (tint(c) > allowed)
            return fos_fail(error,
                            "the image is in colour: the pixel at x=%zu, y=%zu is rgb(%g, %g, %g); "
                            "export the scan in grey, without a colour map or overlay",
                            i % grey.size[0], i / grey.size[0] % grey.size[1], c.of[RED],
                            c.of[GREEN], c.of[BLUE]);
        store(&grey, i, luma(c));
    }
    image->channels = 1;
    return 0;
}
