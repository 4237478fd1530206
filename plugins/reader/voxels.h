/* Turns a file's numbers into an image's pixels, a run at a time. */
#ifndef READER_VOXELS_H
#define READER_VOXELS_H

#include <foschia/image.h>

typedef enum number {
    NUMBER_UINT8,
    NUMBER_INT8,
    NUMBER_UINT16,
    NUMBER_INT16,
    NUMBER_UINT32,
    NUMBER_INT32,
    NUMBER_UINT64,
    NUMBER_INT64,
    NUMBER_FLOAT32,
    NUMBER_FLOAT64
} number;

size_t number_bytes(number type);

/* How the file stores its values. */
typedef struct voxels {
    number type;
    bool swapped;  /* in the other byte order than this processor's */
    bool rescaled; /* then a value is slope * number + intercept */
    double slope, intercept;
    bool as_mask;
} voxels;

/* Shapes the image with the narrowest pixel type that may do. */
int voxels_start(const voxels *stored, fos_image *image, const size_t size[3], size_t channels,
                 fos_error *error);

/* Whether the image's pixels are the file's bytes, once voxels_swap has seen them. */
bool voxels_are_plain(const voxels *stored, const fos_image *image);

/* Whether a value that is still to come could change the image's type. */
bool voxels_may_widen(const voxels *stored, const fos_image *image);

void voxels_swap(const voxels *stored, void *bytes, size_t count);

/* Stores `count` numbers as the values `first`, `first + step` and so on, and widens the image's
 * type if one does not fit. `bytes` is aligned, and is swapped in place. It may lie in
 * the image's own memory, at or after where its values go, if the image cannot widen. */
int voxels_put(const voxels *stored, void *bytes, size_t count, fos_image *image, size_t first,
               size_t step, fos_error *error);

#endif
