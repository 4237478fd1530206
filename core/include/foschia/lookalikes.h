/* Copies of one image, and images that probably show one patient, for data that does not say. */
#ifndef FOSCHIA_LOOKALIKES_H
#define FOSCHIA_LOOKALIKES_H

#include <foschia/image.h>

#define FOS_THUMBNAIL_SIDE 64
#define FOS_NEAR_DUPLICATE 0.99

/* Area-averaged, from 0 at its darkest to 255 at its brightest. All 0 for a flat image, which
 * correlates with nothing. */
typedef struct fos_thumbnail {
    uint8_t pixels[FOS_THUMBNAIL_SIDE * FOS_THUMBNAIL_SIDE];
} fos_thumbnail;

/* Of an image with one channel. A volume shows the middle third of its planes, averaged. */
FOS_API void fos_thumbnail_of(const fos_image *image, fos_thumbnail *thumbnail);

typedef struct fos_duplicate {
    size_t first, second; /* first < second */
    double correlation;
    bool mirrored; /* left to right */
} fos_duplicate;

/* Start from {0}. The caller frees `pairs`, after a failure too. */
typedef struct fos_duplicates {
    fos_duplicate *pairs;
    size_t count, capacity;
} fos_duplicates;

/* Every pair whose thumbnails correlate by FOS_NEAR_DUPLICATE or more, mirrored or not, in order of
 * `first` and then `second`. This search and the next use the threads granted to the caller. */
FOS_API int fos_find_duplicates(const fos_thumbnail *thumbnails, size_t count,
                                fos_duplicates *found, fos_error *error);

/* Joins the duplicates, and then images that are among each other's two nearest at half the
 * thumbnail's resolution; or three nearest, while the group holds at most 2% of the images. Copies
 * count as one image, so they do not crowd its neighbours out. Writes, for each image, the index of
 * the first image of its group. */
FOS_API int fos_group_lookalikes(const fos_thumbnail *thumbnails, size_t count,
                                 const fos_duplicates *duplicates, size_t *groups,
                                 fos_error *error);

#endif
