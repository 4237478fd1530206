/* The noise of a magnitude image. With normal noise n1 and n2 of deviation s in the scanner's two
 * channels, a signal A is seen as sqrt((A + n1)^2 + n2^2). So air has the mean 1.253 s. */
#include "levels.h"

#include <foschia/perturbation.h>

typedef struct settings {
    double level;
} settings;

static int perturb(const void *params, fos_image *image, fos_random *random, fos_error *error)
{
    (void)error;
    levels_add_noise(image, levels_of(image), ((const settings *)params)->level, random);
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
    .methods = "Rician noise {@Gudbjartsson H, Patz S. The Rician distribution of noisy MRI data. "
               "Magnetic Resonance in Medicine 1995;34(6):910–914.} of {level} times the mean of "
               "the image's tissue",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
