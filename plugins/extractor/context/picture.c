/* A grey square for a learner that looks at pixels. A box is chosen on the image, widened to a
 * square or stretched to one, and resampled: area-averaged where it shrinks and bilinear where it
 * grows. What lies off the image is black.
 *
 * 8-bit values are kept. Any others have no agreed white, so the image's own 0.1th and 99.9th
 * percentiles become 0 and 255, which a few stray pixels cannot move.
 *
 * A volume is shown by one axial slice: the lesion's largest, or without a mask the middle one. */
#include "anatomy.h"
#include "common/head.h"
#include "common/sample.h"
#include "plugins.h"

#include <foschia/vector.h>

#include <math.h>
#include <stdlib.h>

enum { WHOLE, HEAD, LESION };
static const char *const regions[] = {"whole", "head", "lesion", NULL};

enum { SAMPLED = 1 << 16 };
static const double CLIPPED_SHARE = 0.001;

typedef struct settings {
    int size, region;
    double margin;
    bool blank, stretch;
} settings;

typedef struct workspace {
    const settings *settings;
    ctx_head head;
    ctx_slice slice;
    float sample[SAMPLED + 1];
    float cells[]; /* the picture's, then the lesion's share of each */
} workspace;

/* In the unit of the image's spacing. */
typedef struct box {
    double left, top, width, height;
} box;

typedef struct levels {
    float black, white;
} levels;

static void *open_workspace(const void *params, int dimensions, fos_error *error)
{
    (void)dimensions;
    const settings *wanted = params;
    size_t cells = 2 * (size_t)wanted->size * (size_t)wanted->size;
    workspace *work = ctx_open(sizeof *work + cells * sizeof(float), error);
    if (work)
        work->settings = wanted;
    return work;
}

static void close_workspace(void *opened)
{
    ctx_slice_free(&((workspace *)opened)->slice);
    free(opened);
}

static bool needs_region(const void *params)
{
    const settings *wanted = params;
    return wanted->region == LESION || wanted->blank;
}

static size_t picture_side(const void *params)
{
    return (size_t)((const settings *)params)->size;
}

static box box_of(const size_t *corner, const size_t *size, const double *spacing)
{
    return (box){(double)corner[0] * spacing[0], (double)corner[1] * spacing[1],
                 (double)size[0] * spacing[0], (double)size[1] * spacing[1]};
}

static box with_margin(box tight, double share)
{
    double margin = share * fmax(tight.width, tight.height);
    return (box){tight.left - margin, tight.top - margin, tight.width + 2 * margin,
                 tight.height + 2 * margin};
}

static box choose_box(workspace *work, const fos_image *image, const fos_region *region)
{
    const settings *wanted = work->settings;
    const ctx_head *head = &work->head;
    if (wanted->region == LESION)
        return with_margin(box_of(region->corner, region->inside.size, image->spacing),
                           wanted->margin);
    if (wanted->region == HEAD && ctx_find_head(&work->head, image))
        return with_margin(
            (box){head->left, head->top, head->right - head->left, head->bottom - head->top},
            wanted->margin);
    return box_of((size_t[]){0, 0}, image->size, image->spacing);
}

static levels choose_levels(workspace *work, const fos_image *image)
{
    if (image->type == FOS_UINT8)
        return (levels){0, UINT8_MAX};
    size_t pixels = fos_image_pixels(image);
    size_t stride = (pixels + SAMPLED - 1) / SAMPLED | 1; /* odd, so that it visits every column */
    ctx_sample sample = {work->sample, 0};
    float brightest = -INFINITY;
    for (size_t i = 0; i < pixels; i += stride) {
        float value;
        fos_image_floats(image, i, 1, &value);
        if (isfinite(value)) {
            ctx_sample_add(&sample, value);
            brightest = fos_max(brightest, value);
        }
    }
    float black = (float)ctx_quantile(sample, CLIPPED_SHARE);
    float white = (float)ctx_quantile(sample, 1 - CLIPPED_SHARE);
    return (levels){black, white > black ? white : brightest};
}

/* NaN, which is off the image or undefined, is black. */
static uint8_t grey_of(float value, levels range, float cover)
{
    float share = (value - range.black) / (range.white - range.black);
    return share > 0 ? (uint8_t)lrintf(UINT8_MAX * fos_min(share, 1) * fos_min(cover, 1)) : 0;
}

static int draw(void *opened, const fos_image *image, const fos_region *region, uint8_t *picture,
                fos_error *error)
{
    workspace *work = opened;
    const settings *wanted = work->settings;
    if (image->size[2] > 1) {
        if (ctx_cut_slice(&work->slice, image, needs_region(wanted) ? region : NULL, error))
            return -1;
        image = &work->slice.image;
        region = &work->slice.region;
    }
    box shown = choose_box(work, image, region);
    fos_image view = *image;
    if (wanted->stretch) {
        double factor = shown.width / shown.height;
        view.spacing[1] *= factor;
        shown.top *= factor;
        shown.height = shown.width;
    }
    double side = fmax(shown.width, shown.height);
    ctx_grid grid = {
        .corner = {shown.left - (side - shown.width) / 2, shown.top - (side - shown.height) / 2},
        .step = side / wanted->size,
        .width = wanted->size,
        .height = wanted->size};

    size_t area = (size_t)wanted->size * (size_t)wanted->size;
    float *cover = work->cells + area;
    ctx_resample(&view, &grid, work->cells, work->head.line);
    if (wanted->blank)
        ctx_resample_region(region, &view, &grid, cover, work->head.line);
    levels range = choose_levels(work, image);
    for (size_t i = 0; i < area; i++)
        picture[i] = grey_of(work->cells[i], range, wanted->blank ? cover[i] : 1);
    return 0;
}

static const fos_param schema[] = {
    FOS_INTEGER(settings, size, 224, 8, CTX_MAX_GRID_SIDE, "the side of the square, in pixels"),
    FOS_CHOICE(settings, region, "whole", regions,
               "what to show; \"head\" is the whole image where no head is found"),
    FOS_NUMBER(settings, margin, 0.1, 0, 4,
               "added on each side of the head or lesion, as a share of its longer side"),
    FOS_BOOLEAN(settings, blank, false, "make all but the lesion black"),
    FOS_BOOLEAN(settings, stretch, false, "fill the square, instead of keeping proportions"),
};

static const fos_extractor api = {.open = open_workspace,
                                  .close = close_workspace,
                                  .takes_any_pixel = fos_takes_any_pixel,
                                  .needs_region = needs_region,
                                  .picture_side = picture_side,
                                  .draw = draw};

const fos_plugin ctx_picture_plugin = {
    FOS_EXTRACTOR(&api),
    .name = "picture",
    .summary = "A grey square of the image, the head or the lesion, for a network",
    .methods = "a grey picture of the {region=whole?image|{region}}, {size} pixels square",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};
