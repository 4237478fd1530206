/* Images, and regions of them. */
#ifndef FOSCHIA_IMAGE_H
#define FOSCHIA_IMAGE_H

#include <foschia/base.h>

#define FOS_MAX_IMAGE_SIDE 32768
#define FOS_MAX_IMAGE_PIXELS ((size_t)1 << 28)
#define FOS_MAX_IMAGE_CHANNELS 256
#define FOS_MAX_IMAGE_BYTES ((size_t)1 << 31)

typedef enum fos_pixel { FOS_UINT8, FOS_UINT16, FOS_FLOAT32, FOS_INT16, FOS_FLOAT64 } fos_pixel;

static inline size_t fos_pixel_bytes(fos_pixel type)
{
    return type == FOS_UINT8 ? 1 : type == FOS_FLOAT32 ? 4 : type == FOS_FLOAT64 ? 8 : 2;
}

static inline bool fos_pixel_is_float(fos_pixel type)
{
    return type == FOS_FLOAT32 || type == FOS_FLOAT64;
}

/* A named part of a mask: the pixels that hold `label` in one channel. */
typedef struct fos_segment {
    char name[128];
    size_t channel; /* from 0 */
    double label;
} fos_segment;

/* Measured values: a file's own rescaling is applied, and gamma and windows are not. Channels vary
 * fastest, then x, y and z, with no padding. Start from {0}. An image that is filled again reuses
 * its memory. */
typedef struct fos_image {
    fos_pixel type;
    size_t size[3];    /* size[2] is 1 for a 2D image */
    size_t channels;   /* 1 grey, 2 grey and alpha, 3 RGB, 4 RGBA; but see `stacked` */
    double spacing[3]; /* millimetres; 1 where the file gives none */
    bool lossy;        /* compression may have changed the values */
    bool integers;     /* the file holds integers, even where they need FOS_FLOAT64 */
    void *pixels;
    size_t capacity; /* bytes */

    /* The centre of pixel i is at origin + the sum over axes of i[a] spacing[a] direction[a], in
     * millimetres towards the patient's left, posterior and superior (LPS, as in DICOM). Each
     * direction has unit length. Without a place, they are the identity and the origin is 0. */
    double origin[3], direction[3][3];
    bool has_spacing, has_place; /* whether the file gave them */
    uint32_t frame; /* a hash of the frame of reference that the place is in; 0 if none is named */

    /* Another place that the file gives too, as a NIfTI qform may, in fos_image_place's terms. A
     * mask may have been drawn by a program that went by this one. */
    struct {
        bool given;
        double origin[3], steps[9];
    } rival;

    bool stacked;          /* the channels are separate images or layers, and not colours */
    bool has_depth;        /* the file gives it a third axis, even if that holds one slice */
    fos_segment *segments; /* from malloc, and owned by the image; NULL if the file names none */
    size_t segment_count;
    uint8_t *coloured; /* NULL, or likewise owned: not 0 at each pixel that was a coloured mark */
} fos_image;

/* Makes room for the pixels without clearing them, and resets everything else: a spacing of 1, no
 * place, no flags and no segments. Refuses an empty image, or one past the limits above, before
 * allocating. */
FOS_API int fos_image_shape(fos_image *image, fos_pixel type, const size_t size[3], size_t channels,
                            fos_error *error);
FOS_API void fos_image_free(fos_image *image);
FOS_API size_t fos_image_bytes(const fos_image *image);

static inline size_t fos_image_pixels(const fos_image *image)
{
    return image->size[0] * image->size[1] * image->size[2];
}

/* `count` values in storage order, from value `first`, whatever the pixel type. */
FOS_API void fos_image_doubles(const fos_image *image, size_t first, size_t count, double *values);
FOS_API void fos_image_floats(const fos_image *image, size_t first, size_t count, float *values);

/* The reverse. An integer type takes the nearest value that it can hold, and 0 for NaN. */
FOS_API void fos_image_put(fos_image *image, size_t first, size_t count, const double *values);

/* Changes the pixel type in place, as fos_image_put would. */
FOS_API int fos_image_convert(fos_image *image, fos_pixel type, fos_error *error);

/* One channel, counted from 1, with the image's geometry. `to` may be `from`. */
FOS_API int fos_image_take_channel(fos_image *to, const fos_image *from, size_t channel,
                                   fos_error *error);

/* Copies the spacing, origin and direction, and their flags. */
FOS_API void fos_image_copy_geometry(fos_image *to, const fos_image *from);

/* Where a pixel's centre is. The index need not be whole. */
FOS_API void fos_image_locate(const fos_image *image, const double index[3], double point[3]);

/* For readers. Sets the place and the spacing from the first pixel's centre and the step to the
 * next along each axis, in LPS millimetres: nine numbers. A single slice's third step may be 0.
 * Refuses steps that are not at right angles, and then leaves the image as it was. */
FOS_API int fos_image_place(fos_image *image, const double origin[3], const double *steps,
                            fos_error *error);

/* A region, cropped to its bounding box. Start from {0}; it reuses its memory like an image. */
typedef struct fos_region {
    size_t corner[3]; /* of the box, in the image */
    size_t count;     /* pixels inside; at least 1 */
    fos_image inside; /* the box: FOS_UINT8, 1 inside and 0 outside, with its own geometry */
} fos_region;

/* Which part of a mask is meant: the union of some label values and some named segments. */
typedef struct fos_labels {
    const double *values;
    size_t count;
    fos_names segments;
} fos_labels;

/* A status, from the functions that say so: nothing that was asked for is marked. */
enum { FOS_ABSENT = 1 };

/* For a region made by hand: gives its box the geometry of that part of the image. */
FOS_API void fos_region_place(fos_region *region, const fos_image *image);
FOS_API void fos_region_free(fos_region *region);

#endif
