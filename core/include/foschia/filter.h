/* Kind "filter": an image to another of the same size and geometry. Filters do not learn. */
#ifndef FOSCHIA_FILTER_H
#define FOSCHIA_FILTER_H

#include <foschia/image.h>
#include <foschia/plugin.h>

#define FOS_FILTER_VERSION 1
#define FOS_FILTER(table) .kind = "filter", .version = FOS_FILTER_VERSION, .api = (table)

typedef struct fos_filter {
    /* Rewrites a slice or a volume of one channel, and may change its pixel type. After a failure
     * its values are undefined. Any thread may call it. The caller names the file. */
    int (*apply)(const void *params, fos_image *image, fos_error *error);
} fos_filter;

static inline int fos_filter_apply(const fos_component *filter, fos_image *image, fos_error *error)
{
    return ((const fos_filter *)filter->plugin->api)->apply(filter->params, image, error);
}

#endif
