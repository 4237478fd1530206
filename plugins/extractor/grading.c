/* The signs by which an astrocytoma is graded, from T1 before contrast, FLAIR, and T1 after it.
 * Each T1 is first divided by its median over the brain outside the lesion.
 *
 *     enhancement  the share of the lesion where after - before > 0.25
 *     cysts        the share that does not enhance, and where after < 0.6
 *     ring         the enhancing share of the cysts' rim: the other pixels within 2 of a cyst
 *     mass_effect  the lesion's area over the brain's, which stands in for a shift of the midline
 *
 * A sequence that the image lacks, or that is a copy of FLAIR as in the TCGA-LGG slices, leaves
 * the signs that need it missing. So does one that was standardised, since a ratio to its median
 * means nothing. The thresholds are our own, and have not been validated. */
#include "common/brain.h"
#include "common/sample.h"

#include <foschia/extractor.h>

#include <stdlib.h>
#include <string.h>

enum { ENHANCEMENT, CYSTS, RING, MASS_EFFECT, FEATURE_COUNT };
static const char *const names[] = {"enhancement", "cysts", "ring", "mass_effect"};

enum { BRAIN = 1, LESION = 2, ENHANCES = 4, CYST = 8, RIM = 16, RIM_WIDTH = 2 };

/* Each sign is the share of the pixels marked `among` that are also marked `wanted`. */
static const struct {
    uint8_t wanted, among;
    fos_caption caption;
} signs[FEATURE_COUNT] = {
    [ENHANCEMENT] = {ENHANCES,
                     LESION,
                     {.label = "share of {region} that takes up contrast",
                      .zone = "the part that enhances",
                      .reference = "{region}"}},
    [CYSTS] = {CYST,
               LESION,
               {.label = "share of {region} that is as dark as a cyst",
                .zone = "the part that is dark and does not enhance",
                .reference = "{region}"}},
    [RING] = {ENHANCES,
              RIM,
              {.label = "share of the walls of cysts that takes up contrast",
               .zone = "the part that enhances",
               .reference = "the 2 pixels around each cyst"}},
    [MASS_EFFECT] = {LESION,
                     BRAIN,
                     {.label = "share of the brain that {region} takes up",
                      .zone = "{region}",
                      .reference = "the brain"}},
};

/* Interpolation can leave this much of the brain below 0. */
static const double STRAY_SHARE = 0.02;

typedef struct settings {
    int before, flair, after;
    double enhancing, cystic;
} settings;

typedef struct workspace {
    const settings *with;
    fos_image flair, before, after, marks, sample;
} workspace;

static void *open_workspace(const void *params, int dimensions, fos_error *error)
{
    (void)dimensions;
    workspace *self = calloc(1, sizeof *self);
    if (self)
        self->with = params;
    else
        (void)fos_fail_memory(error);
    return self;
}

static void close_workspace(void *opened)
{
    workspace *self = opened;
    fos_image *images[] = {&self->flair, &self->before, &self->after, &self->marks, &self->sample};
    for (size_t i = 0; i < FOS_COUNT(images); i++)
        fos_image_free(images[i]);
    free(self);
}

static fos_names list_features(const void *opened)
{
    (void)opened;
    return (fos_names){names, FEATURE_COUNT};
}

static uint8_t *slice_of(const fos_image *marks, size_t slice)
{
    return (uint8_t *)marks->pixels + slice * marks->size[0] * marks->size[1];
}

static void mark_lesion(fos_image *marks, const fos_region *region)
{
    for (size_t z = 0; z < marks->size[2]; z++)
        fos_mark_region(marks, region, z, BRAIN | LESION, slice_of(marks, z));
}

static double share(const fos_image *marks, int sign)
{
    const uint8_t *mark = marks->pixels, wanted = signs[sign].wanted, among = signs[sign].among;
    size_t part = 0, whole = 0;
    for (size_t i = 0; i < fos_image_pixels(marks); i++) {
        whole += (mark[i] & among) != 0;
        part += (mark[i] & among) && (mark[i] & wanted);
    }
    return whole ? (double)part / (double)whole : 0;
}

/* Writes NaN for the median of a sequence that is absent. */
static int take_t1(workspace *self, const fos_image *image, int channel, fos_image *t1,
                   double *median, fos_error *error)
{
    *median = NAN;
    if (channel == 0 || image->channels == 1)
        return 0;
    if (fos_image_take_channel(t1, image, (size_t)channel, error))
        return -1;
    if (memcmp(t1->pixels, self->flair.pixels, fos_image_bytes(t1)) == 0)
        return 0;
    if (fos_image_convert(t1, FOS_FLOAT32, error) ||
        fos_image_shape(&self->sample, FOS_FLOAT32, image->size, 1, error))
        return -1;
    ctx_sample healthy = {self->sample.pixels, 0};
    for (size_t i = 0; i < fos_image_pixels(t1); i++)
        if (((uint8_t *)self->marks.pixels)[i] == BRAIN)
            ctx_sample_add(&healthy, ((float *)t1->pixels)[i]);
    double middle = ctx_quantile(healthy, 0.5);
    *median = middle > 0 && ctx_quantile(healthy, STRAY_SHARE) >= 0 ? middle : NAN;
    return 0;
}

static void mark_rim(fos_image *marks, size_t at)
{
    uint8_t *mark = marks->pixels;
    ptrdiff_t width = (ptrdiff_t)marks->size[0], height = (ptrdiff_t)marks->size[1];
    ptrdiff_t x = (ptrdiff_t)at % width, y = (ptrdiff_t)at / width % height;
    for (ptrdiff_t dy = -RIM_WIDTH; dy <= RIM_WIDTH; dy++)
        for (ptrdiff_t dx = -RIM_WIDTH; dx <= RIM_WIDTH; dx++) {
            ptrdiff_t near = (ptrdiff_t)at + dy * width + dx;
            if (x + dx >= 0 && x + dx < width && y + dy >= 0 && y + dy < height &&
                !(mark[near] & CYST))
                mark[near] |= RIM;
        }
}

static void measure(workspace *self, double before, double after, double *values)
{
    const float *early = self->before.pixels, *late = self->after.pixels;
    uint8_t *mark = self->marks.pixels;
    size_t count = fos_image_pixels(&self->marks);
    for (size_t i = 0; i < count; i++) {
        if (!isnan(before) && late[i] / after - early[i] / before > self->with->enhancing)
            mark[i] |= ENHANCES;
        else if (mark[i] & LESION && late[i] / after < self->with->cystic)
            mark[i] |= CYST;
    }
    values[CYSTS] = share(&self->marks, CYSTS);
    if (isnan(before))
        return;
    for (size_t i = 0; i < count; i++)
        if (mark[i] & CYST)
            mark_rim(&self->marks, i);
    values[ENHANCEMENT] = share(&self->marks, ENHANCEMENT);
    values[RING] = share(&self->marks, RING);
}

static int extract(void *opened, const fos_image *image, const fos_region *region, double *values,
                   fos_error *error)
{
    workspace *self = opened;
    size_t flair = image->channels == 1 ? 1 : (size_t)self->with->flair;
    for (size_t f = 0; f < FEATURE_COUNT; f++)
        values[f] = NAN;
    if (fos_image_take_channel(&self->flair, image, flair, error) ||
        fos_image_shape(&self->marks, FOS_UINT8, image->size, 1, error) ||
        fos_find_brain(&self->flair, self->marks.pixels, error))
        return -1;
    if (!memchr(self->marks.pixels, BRAIN, fos_image_pixels(image)))
        return 0;
    mark_lesion(&self->marks, region);
    values[MASS_EFFECT] = share(&self->marks, MASS_EFFECT);

    double before, after;
    if (take_t1(self, image, self->with->before, &self->before, &before, error) ||
        take_t1(self, image, self->with->after, &self->after, &after, error))
        return -1;
    if (!isnan(after))
        measure(self, before, after, values);
    return 0;
}

static void write_caption(const void *opened, size_t feature, fos_caption *caption)
{
    const settings *with = ((const workspace *)opened)->with;
    *caption = signs[feature].caption;
    caption->channel = (size_t)(feature == MASS_EFFECT ? with->flair : with->after);
}

static int mark_zone(void *opened, const fos_image *image, const fos_region *region, size_t feature,
                     size_t slice, uint8_t *marks, fos_error *error)
{
    (void)region, (void)error;
    const uint8_t *mark = slice_of(&((workspace *)opened)->marks, slice);
    for (size_t i = 0; i < image->size[0] * image->size[1]; i++)
        if (mark[i] & signs[feature].among)
            marks[i] = FOS_IN_REFERENCE | (mark[i] & signs[feature].wanted ? FOS_IN_ZONE : 0);
    return 0;
}

static const fos_param schema[] = {
    FOS_INTEGER(settings, before, 1, 0, FOS_MAX_IMAGE_CHANNELS,
                "the channel of T1 before contrast; 0 if there is none"),
    FOS_INTEGER(settings, flair, 2, 1, FOS_MAX_IMAGE_CHANNELS,
                "the channel of FLAIR; a grey image is FLAIR alone"),
    FOS_INTEGER(settings, after, 3, 0, FOS_MAX_IMAGE_CHANNELS,
                "the channel of T1 after contrast; 0 if there is none"),
    FOS_NUMBER(settings, enhancing, 0.25, 0, 10, "the rise that counts, in medians of the brain"),
    FOS_NUMBER(settings, cystic, 0.6, 0, 1, "a cyst is darker than this, in medians of the brain"),
};

static const fos_extractor api = {.open = open_workspace,
                                  .features = list_features,
                                  .extract = extract,
                                  .close = close_workspace,
                                  .needs_channels = fos_needs_all_channels,
                                  .takes_any_pixel = fos_takes_any_pixel,
                                  .caption = write_caption,
                                  .mark = mark_zone};

static const fos_plugin plugin = {
    FOS_EXTRACTOR(&api),
    .name = "grading",
    .summary = "Enhancement, cysts, ring and mass effect, from FLAIR and T1 around contrast",
    .methods = "the lesion's enhancing and cystic shares, its ring of enhancement, and its area "
               "over the brain's",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
    .companion = "extractor/grading.lua",
};

FOS_MODULE(&plugin);
