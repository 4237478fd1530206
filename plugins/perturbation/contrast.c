/* Another contrast: each value's share of the image's range is raised to a power, whose logarithm
 * is uniform from 1 / gamma to gamma. With a power of 2, 50 in an image from 0 to 100 is 25. */
#include "levels.h"

#include <foschia/perturbation.h>

typedef struct settings {
    double gamma;
} settings;

static int perturb(const void *params, fos_image *image, fos_random *random, fos_error *error)
{
    (void)error;
    double power = pow(((const settings *)params)->gamma, 2 * fos_random_unit(random) - 1);
    levels_bend(image, power);
    return 0;
}

static const fos_param schema[] = {
    FOS_NUMBER(settings, gamma, 1.5, 1, 10, "each image draws its power from 1 / gamma to gamma"),
};

static const fos_perturbation api = {.image = perturb};

static const fos_plugin plugin = {
    FOS_PERTURBATION(&api),
    .name = "contrast",
    .summary = "Bends an image's intensities by a random power",
    .methods = "a gamma curve whose power was drawn log-uniformly from 1/{gamma} to {gamma}",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
