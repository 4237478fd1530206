/* Masks that are more than one byte value on zeros. Private to the kernel. */
#ifndef CORE_PAINT_H
#define CORE_PAINT_H

#include <foschia/image.h>

/* From `low` up to, but without, `high`. */
typedef struct box {
    size_t low[3], high[3];
} box;

/* Rewrites the mask with one byte a pixel, 1 where it is painted and 0 elsewhere, or refuses it as
 * ambiguous. Every byte outside `marked` is zero. */
int fos_paint_threshold(fos_image *mask, box marked, fos_error *error);

#endif
