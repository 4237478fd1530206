/* Kind "extractor": an image and a region to named features. Extractors do not learn. */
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
    /* The names live as long as the workspace. */
    fos_names (*features)(const void *workspace);
    /* Writes a value for each name, NaN where a feature is undefined. `image` has one channel.
     * The values never depend on the cases that came before. The caller names the files. */
    int (*extract)(void *workspace, const fos_image *image, const fos_region *region,
                   double *values, fos_error *error);
    void (*close)(void *workspace);
} fos_extractor;

#endif
