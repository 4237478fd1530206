/* Images, and the region of one that a mask marks. */
#ifndef FOSCHIA_IMAGE_H
#define FOSCHIA_IMAGE_H

#include <foschia/base.h>

#define FOS_MAX_IMAGE_SIDE 32768
#define FOS_MAX_IMAGE_PIXELS ((size_t)1 << 28)

typedef enum fos_pixel { FOS_UINT8, FOS_UINT16, FOS_FLOAT32 } fos_pixel;

/* Stored values, untouched by gamma or scaling. Channels vary fastest, then x, y and z, with no
 * padding. Start from {0}. An image that is filled again reuses its memory. */
typedef struct fos_image {
    fos_pixel type;
    size_t size[3];    /* size[2] is 1 for a 2D image */
    size_t channels;   /* 1 grey, 2 grey and alpha, 3 RGB, 4 RGBA */
    double spacing[3]; /* millimetres; 1 where the file gives none */
    bool lossy;        /* compression may have changed the values */
    void *pixels;
    size_t capacity; /* bytes */
} fos_image;

/* Makes room for the pixels without clearing them, with a spacing of 1 and `lossy` false. Refuses
 * an empty image, or one past the limits above, before allocating. */
FOS_API int fos_image_shape(fos_image *image, fos_pixel type, const size_t size[3], size_t channels,
                            fos_error *error);
FOS_API void fos_image_free(fos_image *image);
FOS_API size_t fos_image_bytes(const fos_image *image);

static inline size_t fos_image_pixels(const fos_image *image)
{
    return image->size[0] * image->size[1] * image->size[2];
}

/* Leaves one channel, in place, and ignores alpha. Refuses an image in true colour, because no mix
 * of its channels is a measured intensity. A lossy image may have a faint tint, and gives its luma.
 */
FOS_API int fos_image_to_grey(fos_image *image, fos_error *error);

/* The same, whatever the colours. */
FOS_API void fos_image_to_luma(fos_image *image);

/* A region, cropped to its bounding box. Start from {0}; it reuses its memory like an image. */
typedef struct fos_region {
    size_t corner[3]; /* of the box, in the image */
    size_t count;     /* pixels inside; at least 1 */
    fos_image inside; /* the box: FOS_UINT8, 1 inside and 0 outside */
} fos_region;

/* The region that `mask` marks on `image`. Refuses a mask of another size, an empty one, one whose
 * foreground is ambiguous, and one that covers the image's frame, as a full or inverted mask does.
 * May change the mask's pixels, type and channels. */
FOS_API int fos_region_from_mask(fos_region *region, fos_image *mask, const fos_image *image,
                                 fos_error *error);
FOS_API void fos_region_free(fos_region *region);

#endif
