/* Kind "extractor": an image, and perhaps a region, to named features or a picture. Extractors do
 * not learn. */
#ifndef FOSCHIA_EXTRACTOR_H
#define FOSCHIA_EXTRACTOR_H

#include <foschia/image.h>
#include <foschia/plugin.h>

#define FOS_EXTRACTOR_VERSION 4
#define FOS_EXTRACTOR(table) .kind = "extractor", .version = FOS_EXTRACTOR_VERSION, .api = (table)

/* A feature in plain words, for a reader who does not know its name. Each text is one line of
 * UTF-8, with no capital at its start and no full stop, and may be empty. In each, {region} stands
 * for what the region is called, such as "the lesion", and {mm} for the unit of the spacing. */
typedef struct fos_caption {
    char label[256];     /* what a high value has more of: "mean brightness of {region}" */
    char unit[32];       /* written after a value */
    char zone[128];      /* where it is measured: "the outer 2 mm of {region}" */
    char reference[128]; /* what that zone is compared with, or is a share of */
    size_t channel;      /* with `needs_channels`: the one that shows it best, from 1; or 0 */
} fos_caption;

/* The bits of a pixel's mark. */
enum { FOS_IN_ZONE = 1, FOS_IN_REFERENCE = 2 };

/* A feature's value in a window around each pixel of a region. */
typedef struct fos_map {
    fos_image image;       /* the region's box: one FOS_FLOAT32 channel, with its place */
    const uint8_t *inside; /* of each pixel: 1 in the region, and 0 outside */
} fos_map;

/* Where an extractor's maps go. Each function fails with -1, which ends the mapping. */
typedef struct fos_map_sink {
    /* Borrows a finished map. Tiles may call it at once, for different features. */
    int (*take)(void *context, size_t feature, const fos_map *map, fos_error *error);
    /* On the thread that called `map`, whenever no tile runs and more maps have been taken. */
    int (*advance)(void *context, fos_error *error);
    void *context;
} fos_map_sink;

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

    /* Optional. `caption` starts as zeros, and `feature` is an index among the names. */
    void (*caption)(const void *workspace, size_t feature, fos_caption *caption);

    /* Optional; needed if a caption names a zone. Marks that zone, and any reference, on the pixels
     * of one slice across the image's third axis. `marks` has a byte for each, and starts as zeros.
     * It is called after `extract` has succeeded on the same image and region, so it can read what
     * that left in the workspace. It is called for features that have a zone and a value, in any
     * order. A zone may be empty. */
    int (*mark)(void *workspace, const fos_image *image, const fos_region *region, size_t feature,
                size_t slice, uint8_t *marks, fos_error *error);

    /* Optional, together. `map` takes and returns what `extract` does. It gives the sink each
     * feature that has a map, once, as soon as that is finished, and may spread its work with
     * fos_tiles_run. The window's size is an integer parameter named `radius`. */
    bool (*has_map)(const void *workspace, size_t feature);
    int (*map)(void *workspace, const fos_image *image, const fos_region *region,
               const fos_map_sink *sink, fos_error *error);
} fos_extractor;

/* Adds `mark` to the pixels of a slice of the image that lie in the region. */
static inline void fos_mark_region(const fos_image *image, const fos_region *region, size_t slice,
                                   uint8_t mark, uint8_t *marks)
{
    const size_t *size = region->inside.size, *corner = region->corner;
    if (slice < corner[2] || slice - corner[2] >= size[2])
        return;
    const uint8_t *inside = region->inside.pixels;
    inside += (slice - corner[2]) * size[0] * size[1];
    for (size_t y = corner[1]; y < corner[1] + size[1]; y++)
        for (size_t x = corner[0]; x < corner[0] + size[0]; x++)
            marks[y * image->size[0] + x] |= *inside++ ? mark : 0;
}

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
