/* Images that probably show one patient, for data that does not say. */
#ifndef FOSCHIA_LOOKALIKES_H
#define FOSCHIA_LOOKALIKES_H

#include <foschia/image.h>

#define FOS_THUMBNAIL_SIDE 32

/* Area-averaged, with a mean of 0 and a norm of 1, so that a dot product is a correlation. All 0
 * for a flat image. */
typedef struct fos_thumbnail {
    float pixels[FOS_THUMBNAIL_SIDE * FOS_THUMBNAIL_SIDE];
} fos_thumbnail;

/* Of a 2D image with one channel. */
FOS_API void fos_thumbnail_of(const fos_image *image, fos_thumbnail *thumbnail);

/* Joins near-duplicates (a correlation of 0.99, mirrored or not), and images that are among each
 * other's two nearest. Writes, for each image, the index of the first image of its group. */
FOS_API int fos_group_lookalikes(const fos_thumbnail *thumbnails, size_t count, size_t *groups,
                                 fos_error *error);

#endif
