/* Normal noise on a feature. It needs no image, and treats the features as independent, which those
 * of one image are not. */
#include <foschia/perturbation.h>

typedef struct settings {
    double level;
} settings;

static void perturb(const void *params, double *values, size_t count, double deviation,
                    fos_random *random)
{
    double scale = ((const settings *)params)->level * deviation;
    for (size_t i = 0; i < count; i++)
        values[i] += scale * fos_random_normal(random);
}

static const fos_param schema[] = {
    FOS_NUMBER(settings, level, 0.25, 0, 100,
               "the noise's standard deviation, in those of each feature on the training rows"),
};

static const fos_perturbation api = {.feature = perturb};

static const fos_plugin plugin = {
    FOS_PERTURBATION(&api),
    .name = "noise",
    .summary = "Adds normal noise to every numeric feature",
    .methods = "normal noise on every numeric feature, of {level} standard deviations of the "
               "training rows",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
