/* Masks that are more than one value on zeros. */
#ifndef LIB_IMAGE_PAINT_H
#define LIB_IMAGE_PAINT_H

#include "overlay.h"

/* Every byte of the mask outside `marked` is zero. Widens that box, and fills `inside` with 1 where
 * it is painted and 0 elsewhere, or refuses the mask as ambiguous. */
int fos_paint_threshold(const fos_image *mask, fos_image *inside, box *marked, fos_error *error);

#endif
