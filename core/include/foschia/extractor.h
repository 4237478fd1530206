/* Kind "extractor": an image, and perhaps a region, to named features or a picture. Extractors do
 * not learn. */
#ifndef FOSCHIA_EXTRACTOR_H
#define FOSCHIA_EXTRACTOR_H

#include <foschia/image.h>
#include <foschia/plugin.h>

#define FOS_EXTRACTOR_VERSION 1
#define FOS_EXTRACTOR(table) .kind = "extractor", .version = FOS_EXTRACTOR_VERSION, .api = (table)

typedef struct fos_extractor {
    /* A workspace for images of 2 or 3 dimensions. Each thread opens its own, and uses it for
     * many cases. `params` outlives it. */
    void *(*open)(const void *params, int dimensions, fos_error *error);
    /* The names live as long as the workspace. One that only draws omits this and `extract`. */
    fos_names (*features)(const void *workspace);
    /* Writes a value for each name, NaN where a feature is undefined. `image` has one channel.
     * The values never depend on the cases that came before. The caller names the files. */
    int (*extract)(void *workspace, const fos_image *image, const fos_region *region,
                   double *values, fos_error *error);
    void (*close)(void *workspace);

    /* Optional; without it the answer is yes. After a no, `region` may be NULL. */
    bool (*needs_region)(const void *params);

    /* Optional, together. `draw` writes the square that a table carries for the case. */
    size_t (*picture_side)(const void *params);
    int (*draw)(void *workspace, const fos_image *image, const fos_region *region, uint8_t *picture,
                fos_error *error);
} fos_extractor;

static inline bool fos_extractor_needs_region(const fos_component *extractor)
{
    const fos_extractor *api = extractor->plugin->api;
    return !api->needs_region || api->needs_region(extractor->params);
}

/* A `needs_region` for an extractor that never does. */
static inline bool fos_needs_no_region(const void *params)
{
    (void)params;
    return false;
}

#endif
