/* One affine map, so the picture is resampled once: bilinearly, with its edge repeated outwards.
 * The angle, each shift, the zoom, the gain and the logarithm of the power are uniform within their
 * ranges. */
#include "augment.h"
#include "bilinear.h"

#include <foschia/vector.h>

#include <math.h>

bool augments(const settings *with)
{
    return with->rotation_degrees > 0 || with->shift > 0 || with->zoom > 0 ||
           with->brightness > 0 || with->gamma > 0 || with->mirror;
}

static double within(fos_random *random, double reach)
{
    return reach * (2 * fos_random_unit(random) - 1);
}

distortion distortion_plain(bool is_mirrored)
{
    return (distortion){.matrix = {{is_mirrored ? -1 : 1, 0}, {0, 1}}, .gain = 1, .power = 1};
}

distortion distortion_draw(const settings *with, fos_random *random)
{
    double angle = within(random, with->rotation_degrees) * M_PI / 180;
    double scale = 1 + within(random, with->zoom);
    float cosine = (float)(cos(angle) / scale), sine = (float)(sin(angle) / scale);
    float hand = fos_random_chance(random, 0.5) && with->mirror ? -1 : 1;
    distortion drawn = {.matrix = {{hand * cosine, -sine}, {hand * sine, cosine}}};
    for (size_t axis = 0; axis < 2; axis++)
        drawn.shift[axis] = (float)within(random, with->shift);
    drawn.gain = (float)(1 + within(random, with->brightness));
    drawn.power = (float)exp(within(random, with->gamma));
    return drawn;
}

distortion distortion_within(distortion by, const float centre[2], float side)
{
    for (size_t axis = 0; axis < 2; axis++) {
        by.matrix[axis][0] *= side;
        by.matrix[axis][1] *= side;
        by.shift[axis] = by.shift[axis] * side + centre[axis] - 0.5F;
    }
    return by;
}

void distort(const distortion *by, const uint8_t *picture, size_t side, float *result, size_t width,
             size_t stride)
{
    float tones[UINT8_MAX + 1];
    for (size_t grey = 0; grey <= UINT8_MAX; grey++) {
        float bent =
            by->power == 1 ? (float)grey : UINT8_MAX * powf((float)grey / UINT8_MAX, by->power);
        tones[grey] = by->gain * bent;
    }
    float step = (float)side / (float)width, middle = (float)(width - 1) / 2;
    for (size_t y = 0; y < width; y++)
        for (size_t x = 0; x < width; x++, result += stride) {
            float across = ((float)x - middle) * step, down = ((float)y - middle) * step, from[2];
            for (size_t axis = 0; axis < 2; axis++)
                from[axis] = (float)(side - 1) / 2 + by->shift[axis] * (float)side +
                             by->matrix[axis][0] * across + by->matrix[axis][1] * down;
            bilinear at = bilinear_at(from[0], from[1], side, side);
            float grey = 0;
            for (size_t i = 0; i < FOS_COUNT(at.places); i++)
                grey += at.shares[i] * tones[picture[at.places[i]]];
            *result = fos_min(grey, UINT8_MAX);
        }
}
