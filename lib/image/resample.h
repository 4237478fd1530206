/* What a mask marks, on an image of another grid. */
#ifndef LIB_IMAGE_RESAMPLE_H
#define LIB_IMAGE_RESAMPLE_H

#include "overlay.h"

/* `marks` holds 0 and 1 for the box `marked` of the mask. Replaces both by their like on the image,
 * which may hold only 0. Refuses marks that lie outside the image. */
int fos_resample_marks(fos_image *marks, box *marked, const fos_image *mask, const fos_image *image,
                       fos_error *error);

#endif
