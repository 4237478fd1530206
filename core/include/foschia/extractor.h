/* Kind "extractor": an image, and perhaps a region, to named features or a picture. Extractors do
 * not learn. */
#ifndef FOSCHIA_EXTRACTOR_H
#define FOSCHIA_EXTRACTOR_H

#include <foschia/image.h>
#include <foschia/plugin.h>

#define FOS_EXTRACTOR_VERSION 2
#define FOS_EXTRACTOR(table) .kind = "extractor", .version = FOS_EXTRACTOR_VERSION, .api = (table)

typedef struct fos_extractor {
    /* A workspace for images of 2 or 3 dimensions. Each thread opens its own, and uses it for
     * many cases. `params` outlives it. */
    void *(*open)(const void *params, int dimensions, fos_error *error);
    /* The names live as long as the workspace. One that only draws omits this and `extract`. */
    fos_names (*features)(const void *workspace);
    /* Writes a value for each name, NaN where a feature is undefined. `image` has one channel,
     * and one slice if `dimensions` is 2. The values never depend on the cases that came
     * before. The caller names the files. For a region that is too small to measure, it may set
     * the message and return FOS_ABSENT. After writing the values, it may return FOS_REMARK. */
    int (*extract)(void *workspace, const fos_image *image, const fos_region *region,
                   double *values, fos_error *error);
    void (*close)(void *workspace);

    /* Optional; without it the answer is yes. After a no, `region` may be NULL. */
    bool (*needs_region)(const void *params);

    /* Optional, together. `draw` writes the square that a table carries for the case. */
    size_t (*picture_side)(const void *params);
    int (*draw)(void *workspace, const fos_image *image, const fos_region *region, uint8_t *picture,
                fos_error *error);

    /* Optional; without it the answer is no. After a yes, `image` has all its channels as they are
     * stored, or a FOS_FLOAT32 channel for each of a case's named sequences, in their order. */
    bool (*needs_channels)(const void *params);

    /* Optional; without it the answer is no, and `image` is FOS_UINT8, FOS_UINT16 or FOS_FLOAT32,
     * which may cost a copy of it. */
    bool (*takes_any_pixel)(const void *params);
} fos_extractor;

static inline bool fos_extractor_needs_region(const fos_component *extractor)
{
    const fos_extractor *api = extractor->plugin->api;
    return !api->needs_region || api->needs_region(extractor->params);
}

static inline bool fos_extractor_needs_channels(const fos_component *extractor)
{
    const fos_extractor *api = extractor->plugin->api;
    return api->needs_channels && api->needs_channels(extractor->params);
}

static inline bool fos_extractor_takes_any_pixel(const fos_component *extractor)
{
    const fos_extractor *api = extractor->plugin->api;
    return api->takes_any_pixel && api->takes_any_pixel(extractor->params);
}

/* A `needs_channels` for an extractor that always does. */
static inline bool fos_needs_all_channels(const void *params)
{
    (void)params;
    return true;
}

/* A `takes_any_pixel` for an extractor that always does. */
static inline bool fos_takes_any_pixel(const void *params)
{
    (void)params;
    return true;
}

/* A `needs_region` for an extractor that never does. */
static inline bool fos_needs_no_region(const void *params)
{
    (void)params;
    return false;
}

#endif
