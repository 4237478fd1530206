/* Another extractor's features, with the head for their region: what can be measured without a
 * mask. The region is every pixel whose centre lies at least `depth_mm` inside the head's outline.
 * Each name gains the prefix "head_", so that it cannot pass for a feature of a lesion. */
#include "pixels.h"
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
    ctx_hull hull;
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
    workspace *work = ctx_open(sizeof *work, error);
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
static void trace(workspace *work, const fos_image *image, ctx_span *spans, size_t size[3])
{
    fos_region *region = &work->region;
    size_t *low = memcpy(region->corner, image->size, sizeof region->corner), high[3] = {0};
    const ctx_hull *hull = image->size[2] > 1 ? &work->hull : NULL;
    const ctx_head *head = hull ? NULL : &work->head;
    region->count = 0;
    for (size_t z = 0; z < image->size[2]; z++)
        for (size_t y = 0; y < image->size[1]; y++) {
            ctx_span span = *spans++ =
                ctx_pixel_span(head, hull, image, y, z, work->settings->depth_mm);
            if (span.first >= span.end)
                continue;
            region->count += (size_t)(span.end - span.first);
            const size_t first[] = {(size_t)span.first, y, z},
                         end[] = {(size_t)span.end, y + 1, z + 1};
            for (int axis = 0; axis < 3; axis++) {
                low[axis] = first[axis] < low[axis] ? first[axis] : low[axis];
                high[axis] = end[axis] > high[axis] ? end[axis] : high[axis];
            }
        }
    for (int axis = 0; axis < 3; axis++)
        size[axis] = high[axis] - low[axis];
}

static int fill(fos_region *region, const fos_image *image, const ctx_span *spans,
                const size_t size[3], fos_error *error)
{
    if (fos_image_shape(&region->inside, FOS_UINT8, size, 1, error))
        return -1;
    fos_region_place(region, image);
    const size_t *corner = region->corner;
    uint8_t *row = memset(region->inside.pixels, 0, fos_image_bytes(&region->inside));
    for (size_t z = corner[2]; z < corner[2] + size[2]; z++)
        for (size_t y = corner[1]; y < corner[1] + size[1]; y++, row += size[0]) {
            ctx_span span = spans[z * image->size[1] + y];
            if (span.first < span.end)
                memset(row + ((size_t)span.first - corner[0]), 1, (size_t)(span.end - span.first));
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
    bool is_volume = image->size[2] > 1;
    if (!(is_volume ? ctx_find_hull(&work->hull, image) : ctx_find_head(&work->head, image)))
        return 0;
    ctx_span *spans = calloc(image->size[1] * image->size[2], sizeof *spans);
    if (!spans)
        return fos_fail_memory(error);
    size_t size[3];
    trace(work, image, spans, size);
    int status = work->region.count ? fill(&work->region, image, spans, size, error) : 0;
    free(spans);
    if (status || !work->region.count)
        return status;
    return work->inner->extract(work->inner_workspace, image, &work->region, values, error);
}

static fos_caption inner_caption(const workspace *work, size_t feature)
{
    fos_caption caption = {0};
    if (work->inner->caption)
        work->inner->caption(work->inner_workspace, feature, &caption);
    return caption;
}

static void name_region(const char *text, const char *name, char *named, size_t size)
{
    static const char MARK[] = "{region}";
    size_t used = 0;
    while (*text && used < size) {
        const char *mark = strstr(text, MARK);
        size_t before = mark ? (size_t)(mark - text) : strlen(text);
        used += (size_t)snprintf(named + used, size - used, "%.*s%s", (int)before, text,
                                 mark ? name : "");
        text += before + (mark ? strlen(MARK) : 0);
    }
}

/* A feature with no zone of its own has the region that it was handed. */
static void write_caption(const void *opened, size_t feature, fos_caption *caption)
{
    const workspace *work = opened;
    fos_caption own = inner_caption(work, feature);
    char peeled[64] = "the head";
    if (work->settings->depth_mm > 0)
        snprintf(peeled, sizeof peeled, "the head from %g mm below the skin",
                 work->settings->depth_mm);
    name_region(own.label, "the head", caption->label, sizeof caption->label);
    name_region(own.unit, "the head", caption->unit, sizeof caption->unit);
    name_region(*own.zone ? own.zone : "{region}", peeled, caption->zone, sizeof caption->zone);
    name_region(own.reference, peeled, caption->reference, sizeof caption->reference);
}

static int mark_zone(void *opened, const fos_image *image, const fos_region *lesion, size_t feature,
                     size_t slice, uint8_t *marks, fos_error *error)
{
    (void)lesion;
    workspace *work = opened;
    if (work->inner->mark && *inner_caption(work, feature).zone)
        return work->inner->mark(work->inner_workspace, image, &work->region, feature, slice, marks,
                                 error);
    fos_mark_region(image, &work->region, slice, FOS_IN_ZONE, marks);
    return 0;
}

static bool takes_any_pixel(const void *params)
{
    return fos_extractor_takes_any_pixel(&((const settings *)params)->of);
}

static int check(const void *params, fos_error *error)
{
    const fos_plugin *inner = ((const settings *)params)->of.plugin;
    if (((const fos_extractor *)inner->api)->draw)
        return fos_fail(error,
                        "%s draws a picture, and only features can be measured on the head; use "
                        "fos.extractor.picture { region = \"head\" }",
                        inner->name);
    if (fos_extractor_needs_channels(&((const settings *)params)->of))
        return fos_fail(error, "%s reads several channels, and the head is found on one",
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
                                  .takes_any_pixel = takes_any_pixel,
                                  .needs_region = fos_needs_no_region,
                                  .caption = write_caption,
                                  .mark = mark_zone};

const fos_plugin ctx_head_plugin = {
    FOS_EXTRACTOR(&api),
    .name = "head",
    .summary = "Another extractor's features of the whole head, for images without masks",
    .methods = "{of}. The region was the whole head",
    FOS_SCHEMA(settings, schema),
    .check = check,
    .state_version = 1,
    .companion = "extractor/context/companion/head.lua",
};
