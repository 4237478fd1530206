/* A coil's uneven gain: the signal is multiplied by a quadratic in the pixel's place, with normal
 * coefficients. It is scaled to span the tissue exactly, so a strength of 0.4 gives gains from 0.8
 * to 1.2 there. Elsewhere it is kept within the same limits. */
#include "levels.h"

#include <foschia/perturbation.h>
#include <foschia/vector.h>

typedef struct settings {
    double strength;
} settings;

enum { X, Y, Z, XX, YY, ZZ, XY, XZ, YZ, COEFFICIENTS };

/* The field along one row, at pixel i: a + u (b + u c), where u = i step - 1. */
typedef struct parabola {
    float a, b, c, step;
} parabola;

/* From -1 to 1 along an axis, and 0 on one of a single pixel. */
static float place(size_t index, size_t size)
{
    return size > 1 ? 2 * (float)index / (float)(size - 1) - 1 : 0;
}

static parabola along_row(const float *k, const size_t size[3], size_t row)
{
    float y = place(row % size[1], size[1]), z = place(row / size[1], size[2]);
    return (parabola){y * (k[Y] + y * k[YY] + z * k[YZ]) + z * (k[Z] + z * k[ZZ]),
                      k[X] + y * k[XY] + z * k[XZ], k[XX], place(1, size[0]) + 1};
}

FOS_INLINE float field_at(parabola field, int i)
{
    float u = (float)i * field.step - 1;
    return field.a + u * (field.b + u * field.c);
}

static void widen_span(const float *pixels, int width, parabola field, float threshold,
                       float span[2])
{
    float low = span[0], high = span[1];
    for (int i = 0; i < width; i++)
        if (pixels[i] >= threshold) {
            low = fos_min(low, field_at(field, i));
            high = fos_max(high, field_at(field, i));
        }
    span[0] = low;
    span[1] = high;
}

FOS_VECTORISED static void amplify(float *pixels, int width, parabola field, float zero, float low,
                                   float high, float strength)
{
    for (int i = 0; i < width; i++) {
        float share = (fos_min(fos_max(field_at(field, i), low), high) - low) / (high - low);
        pixels[i] += (pixels[i] - zero) * strength * (share - 0.5F);
    }
}

static int perturb(const void *params, fos_image *image, fos_random *random, fos_error *error)
{
    (void)error;
    float k[COEFFICIENTS], span[2] = {INFINITY, -INFINITY}, *pixels = image->pixels;
    for (size_t c = 0; c < COEFFICIENTS; c++)
        k[c] = (float)fos_random_normal(random);
    levels of = levels_of(image);
    size_t width = image->size[0], rows = image->size[1] * image->size[2];
    for (size_t row = 0; row < rows; row++)
        widen_span(pixels + row * width, (int)width, along_row(k, image->size, row), of.threshold,
                   span);
    for (size_t row = 0; span[1] > span[0] && row < rows; row++)
        amplify(pixels + row * width, (int)width, along_row(k, image->size, row), of.zero, span[0],
                span[1], (float)((const settings *)params)->strength);
    return 0;
}

static const fos_param schema[] = {
    FOS_NUMBER(settings, strength, 0.4, 0, 2,
               "the highest gain on the tissue less the lowest; 0.4 runs from 0.8 to 1.2"),
};

static const fos_perturbation api = {.image = perturb};

static const fos_plugin plugin = {
    FOS_PERTURBATION(&api),
    .name = "bias_field",
    .summary = "Multiplies an image by a smooth, uneven gain",
    .methods = "a random quadratic bias field whose gain spanned {strength} over the tissue",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
