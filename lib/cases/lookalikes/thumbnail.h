/* What the tones share with the thumbnail. */
#ifndef LIB_CASES_LOOKALIKES_THUMBNAIL_H
#define LIB_CASES_LOOKALIKES_THUMBNAIL_H

#include "lib/cases/lookalikes.h"

enum { FOS_DETAIL_SIDE = 2 * FOS_THUMBNAIL_SIDE };

/* `detail` is NULL, or gets the same picture with FOS_DETAIL_SIDE cells a side. */
void fos_draw_thumbnail(const fos_image *image, fos_thumbnail *thumbnail, uint8_t *detail);

/* Takes the unit circle to an ellipse, in cells, by a symmetric matrix. */
typedef struct frame {
    double x, y, xx, xy, yy;
} frame;

/* The ellipse with the head's moments. */
frame fos_frame_of_head(const fos_thumbnail *thumbnail);

#endif
