/* A synthetic cohort: each patient has two slices of a bright or a dark disc in noise.
 * The contract is in foschia/cohort.h. */
#include <foschia/cohort.h>
#include <foschia/random.h>

#include <math.h>

enum { SIDE = 48, SLICES = 2 };

typedef struct settings {
    int patients, seed;
} settings;

static size_t count(const void *params)
{
    return SLICES * (size_t)((const settings *)params)->patients;
}

static fos_cohort_case describe(const void *params, size_t index)
{
    (void)params;
    size_t patient = index / SLICES;
    return (fos_cohort_case){patient, patient % 2 ? "dark" : "bright"};
}

/* Each case has a random stream of its own, so any thread may draw any case. */
static int draw(const void *params, size_t index, fos_image *image, fos_image *mask,
                fos_error *error)
{
    const settings *with = params;
    const size_t size[3] = {SIDE, SIDE, 1};
    if (fos_image_shape(image, FOS_UINT8, size, 1, error) ||
        fos_image_shape(mask, FOS_UINT8, size, 1, error))
        return -1;
    fos_random random = fos_random_start(fos_seed_derive((uint64_t)with->seed, "case", index));
    double radius = 5 + 5 * fos_random_unit(&random);
    double lesion = describe(params, index).patient % 2 ? 70 : 170;
    for (size_t y = 0; y < SIDE; y++) {
        for (size_t x = 0; x < SIDE; x++) {
            bool is_inside = hypot((double)x - SIDE / 2.0, (double)y - SIDE / 2.0) < radius;
            double value = (is_inside ? lesion : 120) + 20 * fos_random_normal(&random);
            fos_image_put(image, y * SIDE + x, 1, &value);
            ((uint8_t *)mask->pixels)[y * SIDE + x] = is_inside;
        }
    }
    return 0;
}

/* Each row declares a parameter: its field, default, range and meaning. */
static const fos_param schema[] = {
    FOS_INTEGER(settings, patients, 30, 2, 100000, "how many patients there are"),
    FOS_INTEGER(settings, seed, 1, 0, 2000000000, "chooses the cases"),
};

static const fos_cohort api = {.count = count, .describe = describe, .draw = draw};

static const fos_plugin plugin = {
    FOS_COHORT(&api),
    .name = "PLUGIN_NAME",
    .summary = "Bright and dark discs in noise",
    FOS_SCHEMA(settings, schema),
    .state_version = 1, /* raise it when saved models would no longer mean the same */
};

FOS_MODULE(&plugin);
