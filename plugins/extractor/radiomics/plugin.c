/* PyRadiomics' 102 features of a 2D region (van Griethuysen et al. 2017), under its names and with
 * its conventions. One departure: it adds 2^-52 inside logarithms and to some denominators, where
 * this code treats the zero itself. */
#include "radiomics.h"

#include <foschia/extractor.h>

#include <stdio.h>

static const char *const choices[] = {"shape", "firstorder", "glcm",  "gldm",
                                      "glrlm", "glszm",      "ngtdm", NULL};
static const rad_family *const families[] = {&rad_shape, &rad_firstorder, &rad_glcm, &rad_gldm,
                                             &rad_glrlm, &rad_glszm,      &rad_ngtdm};
_Static_assert(FOS_COUNT(choices) == FOS_COUNT(families) + 1, "one choice for each family");

typedef struct workspace {
    const rad_settings *settings;
    const rad_family *chosen[FOS_COUNT(families)];
    size_t chosen_count;
    rad_stage needs;
    const char *names[FOS_COUNT(families) * RAD_MAX_MEASURES];
    size_t name_count;
    double logs[RAD_TABULATED_LOGS];
    rad_scratch scratch;
    fos_arena arena;
} workspace;

static void close_workspace(void *opened)
{
    workspace *work = opened;
    if (!work)
        return;
    rad_scratch_free(&work->scratch);
    fos_arena_free(&work->arena);
    free(work);
}

static void choose(workspace *work, const rad_family *family)
{
    work->chosen[work->chosen_count++] = family;
    if (family->needs > work->needs)
        work->needs = family->needs;
    for (size_t i = 0; i < family->feature_count; i++) {
        char name[80];
        snprintf(name, sizeof name, "original_%s_%s", family->name, family->features[i].name);
        work->names[work->name_count++] = fos_arena_copy(&work->arena, name);
    }
}

static void *open_workspace(const void *params, int dimensions, fos_error *error)
{
    if (dimensions != 2) {
        fos_error_set(error,
                      "radiomics measures 2D images, and this one has %d dimensions; give it one "
                      "slice at a time",
                      dimensions);
        return NULL;
    }
    workspace *work = calloc(1, sizeof *work);
    if (work) {
        work->settings = params;
        for (size_t i = 0; i < FOS_COUNT(families); i++)
            if (work->settings->families >> i & 1)
                choose(work, families[i]);
        for (int count = 1; count < RAD_TABULATED_LOGS; count++)
            work->logs[count] = log2(count);
        if (!work->arena.failed)
            return work;
    }
    close_workspace(work);
    fos_error_set(error, "out of memory");
    return NULL;
}

static fos_names list_features(const void *opened)
{
    const workspace *work = opened;
    return (fos_names){work->names, work->name_count};
}

static int prepare(workspace *work, const fos_image *image, const fos_region *region, rad_case *roi,
                   fos_error *error)
{
    rad_scratch *scratch = &work->scratch;
    scratch->taken = 0;
    scratch->failed = false;
    *roi = (rad_case){.settings = work->settings, .logs = work->logs};
    if (rad_trace_outline(roi, image, region, scratch, error))
        return -1;
    if (work->needs >= RAD_LEVELS &&
        (rad_read_intensities(roi, image, scratch, error) || rad_bin(roi, scratch, error)))
        return -1;
    return work->needs >= RAD_LINKS ? rad_link(roi, scratch, error) : 0;
}

static int extract(void *opened, const fos_image *image, const fos_region *region, double *values,
                   fos_error *error)
{
    workspace *work = opened;
    rad_case roi;
    if (prepare(work, image, region, &roi, error))
        return -1;
    size_t taken = work->scratch.taken;
    for (size_t f = 0; f < work->chosen_count; f++, work->scratch.taken = taken) {
        const rad_family *family = work->chosen[f];
        double measures[RAD_MAX_MEASURES] = {0};
        if (family->measure(&roi, &work->scratch, measures))
            return fos_fail_memory(error);
        for (size_t i = 0; i < family->feature_count; i++)
            *values++ = measures[family->features[i].measure];
    }
    return 0;
}

static const fos_param schema[] = {
    FOS_CHOICES(rad_settings, families, choices, "the families of features to compute"),
    FOS_BOOLEAN(rad_settings, normalize, true,
                "z-score the intensities over the whole image, background included"),
    FOS_NUMBER(rad_settings, normalize_scale, 100, 1e-6, 1e6,
               "the image's standard deviation after normalisation"),
    FOS_NUMBER(rad_settings, bin_width, 5, 1e-9, 1e9,
               "the width of a grey level, in intensity after any normalisation"),
    FOS_NUMBER(rad_settings, shift, 300, -1e9, 1e9,
               "added to intensities in Energy, TotalEnergy and RootMeanSquared"),
};

static const fos_extractor api = {.open = open_workspace,
                                  .features = list_features,
                                  .extract = extract,
                                  .close = close_workspace};

static const fos_plugin plugin = {
    FOS_EXTRACTOR(&api),
    .name = "radiomics",
    .summary = "PyRadiomics' 102 features of shape, intensity and texture in 2D",
    FOS_SCHEMA(rad_settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
