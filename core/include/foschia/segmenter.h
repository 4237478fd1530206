/* Kind "segmenter": consecutive slices to the outline of a lesion. Segmenters do not learn, and
 * never see a true mask. */
#ifndef FOSCHIA_SEGMENTER_H
#define FOSCHIA_SEGMENTER_H

#include <foschia/image.h>
#include <foschia/plugin.h>

#define FOS_SEGMENTER_VERSION 1
#define FOS_SEGMENTER(table) .kind = "segmenter", .version = FOS_SEGMENTER_VERSION, .api = (table)

/* Where a user says that the lesion is, in pixels from 0, inside the image. Both ends count. */
typedef struct fos_hint {
    bool is_box; /* otherwise a seed point, and `high` equals `low` */
    size_t low[3], high[3];
} fos_hint;

typedef struct fos_series {
    const fos_image *slices; /* one channel: a slice, a stack of slices, or a volume */
    const fos_hint *hints;   /* no two share a slice; with none, the lesion must be found */
    size_t hint_count;
} fos_series;

typedef struct fos_segmenter {
    /* `mask` has a byte for each pixel, and starts at 0. Writes 1 on the lesion, and nothing where
     * there is none, as on a blank slice. Any thread may call it. The caller names the files. */
    int (*segment)(const void *params, const fos_series *series, uint8_t *mask, fos_error *error);
} fos_segmenter;

#endif
