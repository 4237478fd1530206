/* Shading from side to side would pass for asymmetry. A ramp a + b x + c y is fitted to the brain
 * by least squares with Tukey's weights, so that neither a lesion nor the ventricles pull on it. */
#include "shading.h"

enum { ROUNDS = 8, STRIDE = 2 };

/* A value this far from the ramp is not normal brain, and the ramp stays this near to 1. */
static const double OUTLIER = 0.12, MOST_SHADING = 0.3;

typedef struct ramp {
    double level, across, down; /* at the head's centre, and for each cell */
} ramp;

static double ramp_at(const ramp *shading, double x, double y)
{
    return shading->level + shading->across * x + shading->down * y;
}

static ramp refit(const fos_sketch *sketch, const float *values, ramp old)
{
    double n = 0, sx = 0, sy = 0, sv = 0, xx = 0, xy = 0, yy = 0, xv = 0, yv = 0;
    for (int row = 0; row < sketch->grid.height; row += STRIDE)
        for (int column = 0; column < sketch->grid.width; column += STRIDE) {
            int i = row * sketch->grid.width + column;
            if (!sketch->brain[i])
                continue;
            double x = column - sketch->centre.x, y = row - sketch->centre.y, v = values[i];
            double miss = (v - ramp_at(&old, x, y)) / OUTLIER;
            double w = fabs(miss) < 1 ? (1 - miss * miss) * (1 - miss * miss) : 0;
            n += w, sx += w * x, sy += w * y, sv += w * v;
            xx += w * x * x, xy += w * x * y, yy += w * y * y, xv += w * x * v, yv += w * y * v;
        }
    if (n < 3)
        return old;
    xx -= sx * sx / n, xy -= sx * sy / n, yy -= sy * sy / n, xv -= sx * sv / n, yv -= sy * sv / n;
    double determinant = xx * yy - xy * xy;
    if (determinant < n * n) /* the points are nearly on a line */
        return old;
    double across = (xv * yy - yv * xy) / determinant, down = (yv * xx - xv * xy) / determinant;
    return (ramp){(sv - across * sx - down * sy) / n, across, down};
}

void remove_shading(const fos_sketch *sketch, float *values)
{
    ramp shading = {.level = 1};
    for (int round = 0; round < ROUNDS; round++)
        shading = refit(sketch, values, shading);
    for (int y = 0; y < sketch->grid.height; y++)
        for (int x = 0; x < sketch->grid.width; x++) {
            double shade = ramp_at(&shading, x - sketch->centre.x, y - sketch->centre.y);
            shade = shade < 1 - MOST_SHADING ? 1 - MOST_SHADING : shade;
            *values++ /= (float)(shade > 1 + MOST_SHADING ? 1 + MOST_SHADING : shade);
        }
}
