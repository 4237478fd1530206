/* A ghost, as motion leaves one: each row gains a faint copy of the row half the image away. Each
 * image draws the ghost's strength. The contract is in foschia/perturbation.h, which also has the
 * functions for masks and for features. */
#include <foschia/perturbation.h>

typedef struct settings {
    double strength;
} settings;

static int perturb(const void *params, fos_image *image, fos_random *random, fos_error *error)
{
    (void)error;
    const settings *with = params;
    float share = (float)(with->strength * fos_random_unit(random));
    size_t area = image->size[0] * image->size[1], half = image->size[0] * (image->size[1] / 2);
    for (size_t z = 0; z < image->size[2]; z++) {
        float *slice = (float *)image->pixels + z * area;
        for (size_t i = 0; i < half; i++) {
            float step = share * (slice[i + half] - slice[i]);
            slice[i] += step;
            slice[i + half] -= step;
        }
    }
    return 0;
}

/* Each row declares a parameter: its field, default, range and meaning. */
static const fos_param schema[] = {
    FOS_NUMBER(settings, strength, 0.2, 0, 0.5, "the largest share of a pixel that is the ghost's"),
};

static const fos_perturbation api = {.image = perturb};

static const fos_plugin plugin = {
    FOS_PERTURBATION(&api),
    .name = "PLUGIN_NAME",
    .summary = "Adds a ghost of the image, half its height away",
    /* Its words in a report. Cite a paper as {@Author A. Title. Journal 2020;1:2.} */
    .methods = "a ghost of up to {strength} of the signal",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
