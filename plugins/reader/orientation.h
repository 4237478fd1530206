/* The orientation of TIFF and Exif: a number from 1 to 8 that tells a viewer how to mirror and turn
 * the stored pixels. Masks are drawn on what a viewer shows, so the readers do the same. */
#ifndef READER_ORIENTATION_H
#define READER_ORIENTATION_H

#include <foschia/image.h>

enum { UPRIGHT = 1 };

/* Whether the bytes open with the label that Exif data has in a JPEG file. */
bool starts_as_exif(const uint8_t *bytes, size_t size);

/* The data may have that label or not. It is UPRIGHT unless it says otherwise. */
int orientation_from_exif(const uint8_t *bytes, size_t size, unsigned *orientation,
                          fos_error *error);

/* Turns each slice of an image without geometry. Like viewers, it ignores an unknown number. */
int orientation_apply(fos_image *image, unsigned orientation, fos_error *error);

#endif
