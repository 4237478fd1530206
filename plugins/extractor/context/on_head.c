/* Another extractor's features, with the head for their region: what can be measured without a
 * mask. The region is every pixel whose centre lies at least `depth_mm` inside the head's outline.
 * Each name gains the prefix "head_", so that it cannot pass for a feature of a lesion. */
#include "common/head.h"
#include "plugins.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "head_"

typedef struct settings {
    fos_component of;
    double depth_mm;
} settings;

typedef struct workspace {
    const settings *settings;
    const fos_extractor *inner;
    void *inner_workspace;
    fos_names names;
    fos_arena arena;
    fos_region region;
    ctx_head head;
    ctx_span spans[FOS_MAX_IMAGE_SIDE];
} workspace;

static void close_workspace(void *opened)
{
    workspace *work = opened;
    if (work->inner_workspace)
        work->inner->close(work->inner_workspace);
    fos_region_free(&work->region);
    fos_arena_free(&work->arena);
    free(work);
}

static int name_features(workspace *work, fos_error *error)
{
    fos_names own = work->inner->features(work->inner_workspace);
    const char **names = FOS_TAKE(&work->arena, const char *, own.count);
    for (size_t i = 0; i < own.count && !work->arena.failed; i++) {
        size_t bytes = sizeof PREFIX + strlen(own.items[i]);
        char *name = FOS_TAKE(&work->arena, char, bytes);
        if (name)
            snprintf(name, bytes, PREFIX "%s", own.items[i]);
        names[i] = name;
    }
    work->names = (fos_names){names, own.count};
    return work->arena.failed ? fos_fail_memory(error) : 0;
}

static void *open_workspace(const void *params, int dimensions, fos_error *error)
{
    workspace *work = ctx_open("head", sizeof *work, dimensions, error);
    if (!work)
        return NULL;
    work->settings = params;
    work->inner = work->settings->of.plugin->api;
    work->inner_workspace = work->inner->open(work->settings->of.params, dimensions, error);
    if (!work->inner_workspace || name_features(work, error)) {
        close_workspace(work);
        return NULL;
    }
    return work;
}

static fos_names list_features(const void *opened)
{
    return ((const workspace *)opened)->names;
}

/* Writes each row's span, and the size of their box. The region's count may come out as 0. */
static void trace(workspace *work, const fos_image *image, size_t size[3])
{
    fos_region *region = &work->region;
    double depth = work->settings->depth_mm * work->head.millimetre;
    size_t left = image->size[0], right = 0, top = image->size[1], bottom = 0;
    region->count = 0;
    for (size_t y = 0; y < image->size[1]; y++) {
        /* A grid has square cells, and pixels need not, so each row is a grid of its own. */
        ctx_grid row = {.corner.y = ((double)y + 0.5) * image->spacing[1] - image->spacing[0] / 2,
                        .step = image->spacing[0],
                        .width = (int)image->size[0],
                        .height = 1};
        ctx_span span = work->spans[y] = ctx_head_span(&work->head, &row, 0, depth);
        if (span.first >= span.end)
            continue;
        region->count += (size_t)(span.end - span.first);
        left = (size_t)span.first < left ? (size_t)span.first : left;
        right = (size_t)span.end > right ? (size_t)span.end : right;
        top = y < top ? y : top;
        bottom = y + 1;
    }
    region->corner[0] = left;
    region->corner[1] = top;
    size[0] = right - left;
    size[1] = bottom - top;
    size[2] = 1;
}

static int fill(workspace *work, const size_t size[3], fos_error *error)
{
    fos_region *region = &work->region;
    if (fos_image_shape(&region->inside, FOS_UINT8, size, 1, error))
        return -1;
    uint8_t *row = memset(region->inside.pixels, 0, size[0] * size[1]);
    for (size_t y = 0; y < size[1]; y++, row += size[0]) {
        ctx_span span = work->spans[region->corner[1] + y];
        if (span.first < span.end)
            memset(row + ((size_t)span.first - region->corner[0]), 1,
                   (size_t)(span.end - span.first));
    }
    return 0;
}

static int extract(void *opened, const fos_image *image, const fos_region *lesion, double *values,
                   fos_error *error)
{
    (void)lesion;
    workspace *work = opened;
    for (size_t i = 0; i < work->names.count; i++)
        values[i] = NAN;
    if (!ctx_find_head(&work->head, image))
        return 0;
    size_t size[3];
    trace(work, image, size);
    if (work->region.count == 0)
        return 0;
    if (fill(work, size, error))
        return -1;
    return work->inner->extract(work->inner_workspace, image, &work->region, values, error);
}

static int check(const void *params, fos_error *error)
{
    const fos_plugin *inner = ((const settings *)params)->of.plugin;
    if (((const fos_extractor *)inner->api)->draw)
        return fos_fail(error,
                        "%s draws a picture, and only features can be measured on the head; use "
                        "fos.extractor.picture { region = \"head\" }",
                        inner->name);
    return 0;
}

static const fos_param schema[] = {
    FOS_COMPONENT(settings, of, "extractor", "radiomics", "what to measure on the head"),
    FOS_NUMBER(settings, depth_mm, 0, 0, 80, "how much to peel off, from the skin inwards"),
};

static const fos_extractor api = {.open = open_workspace,
                                  .features = list_features,
                                  .extract = extract,
                                  .close = close_workspace,
                                  .needs_region = fos_needs_no_region};

const fos_plugin ctx_head_plugin = {
    FOS_EXTRACTOR(&api),
    .name = "head",
    .summary = "Another extractor's features of the whole head, for images without masks",
    FOS_SCHEMA(settings, schema),
    .check = check,
    .state_version = 1,
};
