/* An extractor of three features of the intensities inside the mask, for slices and volumes. Values
 * of 1, 1 and 4 have a mean of 2, a deviation of sqrt(2), and a bright share of 1/3.
 * The contract is in foschia/extractor.h. */
#include <foschia/extractor.h>

#include <math.h>
#include <stdlib.h>

typedef struct settings {
    double bright;
} settings;

enum { MEAN, DEVIATION, BRIGHT_SHARE, FEATURES };

static const char *const names[FEATURES] = {"PLUGIN_NAME_mean", "PLUGIN_NAME_deviation",
                                            "PLUGIN_NAME_bright_share"};

/* What `foschia explain` calls each feature, and where it is measured. */
static const fos_caption captions[FEATURES] = {
    {.label = "mean brightness of {region}", .zone = "{region}"},
    {.label = "unevenness of the brightness in {region}", .zone = "{region}"},
    {.label = "bright share of {region}", .zone = "the bright part", .reference = "{region}"},
};

/* Each thread opens one, and uses it for many cases. */
typedef struct workspace {
    const settings *with;
    double *inside;
    double threshold; /* of the last case: a pixel is bright above it */
} workspace;

static void *open_workspace(const void *params, int dimensions, fos_error *error)
{
    (void)dimensions;
    workspace *self = calloc(1, sizeof *self);
    if (self)
        self->with = params;
    else
        fos_error_set(error, "out of memory");
    return self;
}

static void close_workspace(void *state)
{
    free(((workspace *)state)->inside);
    free(state);
}

static fos_names features(const void *state)
{
    (void)state;
    return (fos_names){names, FEATURES};
}

/* A region is a box within the image, with a byte for each of its pixels. Returns the count. */
static size_t gather(const fos_image *image, const fos_region *region, double *inside)
{
    const size_t *corner = region->corner, *size = region->inside.size;
    const uint8_t *marked = region->inside.pixels;
    size_t count = 0;
    for (size_t z = corner[2]; z < corner[2] + size[2]; z++)
        for (size_t y = corner[1]; y < corner[1] + size[1]; y++)
            for (size_t x = corner[0]; x < corner[0] + size[0]; x++)
                if (*marked++)
                    fos_image_doubles(image, x + image->size[0] * (y + image->size[1] * z), 1,
                                      &inside[count++]);
    return count;
}

/* Write NaN for a feature that is undefined. */
static int extract(void *state, const fos_image *image, const fos_region *region, double *values,
                   fos_error *error)
{
    workspace *self = state;
    double *inside = realloc(self->inside, region->count * sizeof *inside);
    if (!inside)
        return fos_fail_memory(error);
    self->inside = inside;
    size_t count = gather(image, region, inside);

    double sum = 0, squares = 0, bright = 0;
    for (size_t i = 0; i < count; i++)
        sum += inside[i];
    double mean = sum / (double)count;
    self->threshold = self->with->bright * mean;
    for (size_t i = 0; i < count; i++) {
        squares += (inside[i] - mean) * (inside[i] - mean);
        bright += inside[i] > self->threshold;
    }
    values[MEAN] = mean;
    values[DEVIATION] = sqrt(squares / (double)count);
    values[BRIGHT_SHARE] = bright / (double)count;
    return 0;
}

static void caption(const void *state, size_t feature, fos_caption *written)
{
    (void)state;
    *written = captions[feature];
}

/* Marks a feature's zone on one slice of the case that `extract` has just measured. */
static int mark(void *state, const fos_image *image, const fos_region *region, size_t feature,
                size_t slice, uint8_t *marks, fos_error *error)
{
    (void)error;
    fos_mark_region(image, region, slice, feature == BRIGHT_SHARE ? FOS_IN_REFERENCE : FOS_IN_ZONE,
                    marks);
    size_t area = image->size[0] * image->size[1];
    for (size_t i = 0; feature == BRIGHT_SHARE && i < area; i++) {
        double value;
        fos_image_doubles(image, slice * area + i, 1, &value);
        if (marks[i] && value > ((workspace *)state)->threshold)
            marks[i] |= FOS_IN_ZONE;
    }
    return 0;
}

/* Each row declares a parameter: its field, default, range and meaning. */
static const fos_param schema[] = {
    FOS_NUMBER(settings, bright, 1.1, 0, 100, "a pixel is bright above this many times the mean"),
};

static const fos_extractor api = {.open = open_workspace,
                                  .features = features,
                                  .extract = extract,
                                  .close = close_workspace,
                                  .caption = caption,
                                  .mark = mark};

static const fos_plugin plugin = {
    FOS_EXTRACTOR(&api), .name = "PLUGIN_NAME",
    .summary = "The lesion's mean and deviation, and its bright share",
    /* Its words in a report. Cite a paper as {@Author A. Title. Journal 2020;1:2.} */
    .methods = "the lesion's mean and deviation, and its share above {bright} times the mean",
    FOS_SCHEMA(settings, schema),
    .state_version = 1, /* raise it when saved models would no longer mean the same */
};

FOS_MODULE(&plugin);
