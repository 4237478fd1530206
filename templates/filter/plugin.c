/* A filter that bends intensities by a power, and keeps the darkest and the brightest. With a gamma
 * of 0.5, 25 in an image from 0 to 100 becomes 50. The contract is in foschia/filter.h. */
#include <foschia/filter.h>

#include <math.h>

typedef struct settings {
    double gamma;
} settings;

static int apply(const void *params, fos_image *image, fos_error *error)
{
    const settings *with = params;
    if (fos_image_convert(image, FOS_FLOAT32, error))
        return -1;
    float *pixels = image->pixels, low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < fos_image_pixels(image); i++) {
        low = fminf(low, pixels[i]);
        high = fmaxf(high, pixels[i]);
    }
    for (size_t i = 0; high > low && i < fos_image_pixels(image); i++)
        pixels[i] = low + (high - low) * powf((pixels[i] - low) / (high - low), (float)with->gamma);
    return 0;
}

/* Each row declares a parameter: its field, default, range and meaning. */
static const fos_param schema[] = {
    FOS_NUMBER(settings, gamma, 0.5, 0.01, 100, "below 1 brightens, and above 1 darkens"),
};

static const fos_filter api = {.apply = apply};

static const fos_plugin plugin = {
    FOS_FILTER(&api), .name = "PLUGIN_NAME",
    .summary = "Gamma correction within the image's own range",
    /* Its words in a report. Cite a paper as {@Author A. Title. Journal 2020;1:2.} */
    .methods = "gamma correction with γ = {gamma}", FOS_SCHEMA(settings, schema),
    .state_version = 1, /* raise it when saved models would no longer mean the same */
};

FOS_MODULE(&plugin);
