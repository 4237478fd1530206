/* One intensity for each pixel of an image that was saved in colour. */
#ifndef FOSCHIA_GREY_H
#define FOSCHIA_GREY_H

#include <foschia/image.h>

/* Leaves one channel, in place, and ignores alpha. Refuses a stack, and an image in true colour,
 * because no mix of its channels is a measured intensity. A grey scan with a tint or a few coloured
 * marks gives its luma and returns FOS_REMARK, or 0 if lossy compression explains the tint. */
FOS_API int fos_image_to_grey(fos_image *image, fos_error *error);

/* The same, whatever the colours. Leaves a stack as it is. */
FOS_API void fos_image_to_luma(fos_image *image);

#endif
