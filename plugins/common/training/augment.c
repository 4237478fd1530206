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

enum { AT_ONCE = 64 }; /* pixels */

/* Where neighbours in a line come from. Kept apart from the reading, which vectors cannot do. */
typedef struct origins {
    uint32_t places[4][AT_ONCE];
    float shares[4][AT_ONCE];
} origins;

FOS_VECTORISED static void trace(const distortion *by, size_t side, size_t width, int first, int y,
                                 origins *restrict found)
{
    float step = (float)side / (float)width, middle = (float)(width - 1) / 2;
    for (int x = 0; x < AT_ONCE; x++) {
        float across = ((float)(first + x) - middle) * step, down = ((float)y - middle) * step;
        float from[2];
        for (size_t axis = 0; axis < 2; axis++)
            from[axis] = (float)(side - 1) / 2 + by->shift[axis] * (float)side +
                         by->matrix[axis][0] * across + by->matrix[axis][1] * down;
        bilinear at = bilinear_at(from[0], from[1], side, side);
        for (size_t i = 0; i < FOS_COUNT(at.places); i++) {
            found->places[i][x] = (uint32_t)at.places[i];
            found->shares[i][x] = at.shares[i];
        }
    }
}

void distort(const distortion *by, const uint8_t *picture, size_t side, float *result, size_t width,
             size_t step)
{
    float tones[UINT8_MAX + 1];
    for (size_t grey = 0; grey <= UINT8_MAX; grey++) {
        float bent =
            by->power == 1 ? (float)grey : UINT8_MAX * powf((float)grey / UINT8_MAX, by->power);
        tones[grey] = by->gain * bent;
    }
    origins from;
    for (size_t y = 0; y < width; y++)
        for (size_t x = 0; x < width; x++, result += step) {
            size_t lane = x % AT_ONCE;
            if (lane == 0)
                trace(by, side, width, (int)x, (int)y, &from);
            float grey = 0;
            for (size_t i = 0; i < FOS_COUNT(from.places); i++)
                grey += from.shares[i][lane] * tones[picture[from.places[i][lane]]];
            *result = fos_min(grey, UINT8_MAX);
        }
}
