/* Grey images that are stored with several channels. */
#include "colour.h"

#include <foschia/vector.h>

#include <math.h>

/* How far apart the channels of a lossy image's pixel may be, out of full scale. Compression leaves
 * a faint tint anywhere. A viewer's frame or a ringing edge leaves a dull one on a few pixels. A
 * colour map is everywhere, and an overlay is vivid. */
static const float FAINT_TINT = 1.0F / 16, DULL_TINT = 3.0F / 16;
enum { PIXELS_PER_DULL_ONE = 32 };

static float tint(colour c)
{
    return fos_max(c.of[RED], fos_max(c.of[GREEN], c.of[BLUE])) -
           fos_min(c.of[RED], fos_min(c.of[GREEN], c.of[BLUE]));
}

static void store(fos_image *image, size_t index, float value)
{
    if (image->type == FOS_UINT8)
        ((uint8_t *)image->pixels)[index] = (uint8_t)lrintf(value);
    else
        fos_image_put(image, index, 1, &(double){value});
}

void fos_image_to_luma(fos_image *image)
{
    if (image->stacked)
        return;
    /* A local copy, which stores to the pixels cannot alias. */
    fos_image grey = *image;
    for (size_t i = 0; grey.channels > 1 && i < fos_image_pixels(&grey); i++)
        store(&grey, i, luma(colour_at(&grey, i)));
    image->channels = 1;
}

int fos_image_to_grey(fos_image *image, fos_error *error)
{
    if (image->stacked)
        return fos_fail(
            error,
            "the file holds %zu images on one grid; choose one with channel=, counted from 1",
            image->channels);
    float scale = image->lossy ? full_scale(image) : 0;
    size_t pixels = fos_image_pixels(image), dull = 0;
    for (size_t i = 0; image->channels >= 3 && i < pixels; i++) {
        colour c = colour_at(image, i);
        if (tint(c) > FAINT_TINT * scale &&
            (tint(c) > DULL_TINT * scale || ++dull > pixels / PIXELS_PER_DULL_ONE))
            return fos_fail(
                error,
                "the image is in colour: the pixel at x=%zu, y=%zu is rgb(%g, %g, %g); "
                "export the scan in grey, without a colour map or overlay, or say "
                "colour=luma to use its brightness, or channel=N if each channel is a sequence",
                i % image->size[0], i / image->size[0] % image->size[1], c.of[RED], c.of[GREEN],
                c.of[BLUE]);
    }
    fos_image_to_luma(image);
    return 0;
}
