/* The noise of a magnitude image. With normal noise n1 and n2 of deviation s in the scanner's two
 * channels, a signal A is seen as sqrt((A + n1)^2 + n2^2). So air has the mean 1.253 s. */
#include "levels.h"

#include <foschia/elementary.h>
#include <foschia/perturbation.h>

enum { RUN = 1024, BITS = 24 };

typedef struct settings {
    double level;
} settings;

/* Taylor's series, within 4e-6 for |x| <= pi / 2. */
FOS_INLINE float sine(float x)
{
    float square = x * x;
    return x * (1 - square * (1.0F / 6 -
                              square * (1.0F / 120 - square * (1.0F / 5040 - square / 362880))));
}

/* The noise has Rayleigh's length r and a uniform angle, and only its part along the signal needs
 * that angle. Values are in units of the tissue's, so that no square overflows. */
FOS_VECTORISED static void add_noise(float *restrict pixels, const uint64_t *restrict draws,
                                     size_t count, levels of, float level)
{
    for (size_t i = 0; i < count; i++) {
        float first = (float)(int32_t)(draws[i] >> (64 - BITS));
        float second = (float)(int32_t)(draws[i] & ((1 << BITS) - 1));
        float r = level * sqrtf(2 * plain_log((1 << BITS) / (first + 1)));
        float along = r * sine((second / (1 << BITS) - 0.5F) * (float)M_PI);
        float signal = (pixels[i] - of.zero) / of.tissue;
        pixels[i] = of.zero + of.tissue * sqrtf(fos_max(signal * (signal + 2 * along) + r * r, 0));
    }
}

static int perturb(const void *params, fos_image *image, fos_random *random, fos_error *error)
{
    (void)error;
    float level = (float)((const settings *)params)->level;
    levels of = levels_of(image);
    size_t pixels = level > 0 && of.tissue > 0 ? fos_image_pixels(image) : 0;
    for (size_t first = 0; first < pixels; first += RUN) {
        uint64_t draws[RUN];
        size_t count = pixels - first < RUN ? pixels - first : RUN;
        for (size_t i = 0; i < count; i++)
            draws[i] = fos_random_bits(random);
        add_noise((float *)image->pixels + first, draws, count, of, level);
    }
    return 0;
}

static const fos_param schema[] = {
    FOS_NUMBER(settings, level, 0.05, 0, 10,
               "the noise's standard deviation, as a share of the tissue's mean"),
};

static const fos_perturbation api = {.image = perturb};

static const fos_plugin plugin = {
    FOS_PERTURBATION(&api),
    .name = "rician",
    .summary = "Adds the noise of a magnitude image",
    .methods = "Rician noise of {level} times the mean of the image's tissue",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
