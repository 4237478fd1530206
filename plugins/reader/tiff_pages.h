/* What the pages of a TIFF file stand for. Only a writer's own description says so. */
#ifndef READER_TIFF_PAGES_H
#define READER_TIFF_PAGES_H

#include <foschia/base.h>

typedef struct page_order {
    size_t channels, depth;
    bool channels_together; /* a slice's channels are consecutive pages */
} page_order;

/* From the first page's description, as ImageJ, OME and tifffile write it. Without one of theirs,
 * every page is a slice. `samples` is the values in a pixel of one page. */
int tiff_order_pages(const char *description, size_t pages, size_t samples, page_order *order,
                     fos_error *error);

#endif
