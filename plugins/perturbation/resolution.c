/* A coarser scan: on its own grid, or brought back to the image's. */
#include "coarse.h"

#include <foschia/perturbation.h>

typedef struct settings {
    double factor;
} settings;

static int blur(const void *params, fos_image *image, fos_random *random, fos_error *error)
{
    return coarse_blur(image, ((const settings *)params)->factor, random, error);
}

static int downsample(const void *params, fos_image *image, fos_random *random, fos_error *error)
{
    (void)random;
    return coarse_regrid(image, ((const settings *)params)->factor, error);
}

static const fos_param schema[] = {
    FOS_NUMBER(settings, factor, 2, 1, 32, "how many times as wide the coarser pixels are"),
};

static const fos_perturbation resolution_api = {.image = blur};
static const fos_perturbation downsample_api = {.regrid = downsample};

static const fos_plugin resolution_plugin = {
    FOS_PERTURBATION(&resolution_api),
    .name = "resolution",
    .summary = "Averages an image over coarser pixels, and interpolates it back",
    .methods = "averaging over pixels {factor} times as wide, and linear interpolation back",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

static const fos_plugin downsample_plugin = {
    FOS_PERTURBATION(&downsample_api),
    .name = "downsample",
    .summary = "Makes an image and its masks smaller, as a file of fewer pixels would be",
    .methods = "images and masks resampled to pixels {factor} times as wide",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&resolution_plugin, &downsample_plugin);
