/* One affine map, so the picture is resampled once: bilinearly, with its edge repeated outwards.
 * The angle, each shift, the zoom and the gain are uniform within their ranges. */
#include "augment.h"
#include "bilinear.h"

#include <foschia/random.h>
#include <foschia/vector.h>

#include <math.h>

bool augments(const settings *with)
{
    return with->rotation_degrees > 0 || with->shift > 0 || with->zoom > 0 ||
           with->brightness > 0 || with->mirror;
}

static double within(fos_random *random, double reach)
{
    return reach * (2 * fos_random_unit(random) - 1);
}

distortion distortion_draw(const settings *with, size_t side, uint64_t seed)
{
    fos_random random = fos_random_start(seed);
    double angle = within(&random, with->rotation_degrees) * M_PI / 180;
    double scale = 1 + within(&random, with->zoom);
    float cosine = (float)(cos(angle) / scale), sine = (float)(sin(angle) / scale);
    float hand = fos_random_chance(&random, 0.5) && with->mirror ? -1 : 1;
    distortion drawn = {.matrix = {{hand * cosine, -sine}, {hand * sine, cosine}}};
    for (size_t axis = 0; axis < 2; axis++)
        drawn.shift[axis] = (float)within(&random, with->shift * (double)side);
    drawn.gain = (float)(1 + within(&random, with->brightness));
    return drawn;
}

void distort_line(const distortion *by, const uint8_t *picture, size_t side, size_t y, float *line,
                  size_t stride)
{
    float centre = (float)(side - 1) / 2, down = (float)y - centre;
    for (size_t x = 0; x < side; x++) {
        float across = (float)x - centre, from[2];
        for (size_t axis = 0; axis < 2; axis++)
            from[axis] = centre + by->shift[axis] + by->matrix[axis][0] * across +
                         by->matrix[axis][1] * down;
        bilinear at = bilinear_at(from[0], from[1], side, side);
        float grey = 0;
        for (size_t i = 0; i < FOS_COUNT(at.places); i++)
            grey += at.shares[i] * (float)picture[at.places[i]];
        line[x * stride] = fos_min(by->gain * grey, UINT8_MAX);
    }
}
