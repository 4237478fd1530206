/* A volume's axes by the patient's directions, and the axial slice that stands for the volume. */
#ifndef CONTEXT_ANATOMY_H
#define CONTEXT_ANATOMY_H

#include <foschia/image.h>

enum { CTX_LEFT, CTX_POSTERIOR, CTX_SUPERIOR };

/* For each direction, the image's nearest axis. Without a place, they are taken in order. */
typedef struct ctx_anatomy {
    int axis[3];
    bool reversed[3];
} ctx_anatomy;

ctx_anatomy ctx_anatomy_of(const fos_image *image);

/* Start from {0}. */
typedef struct ctx_slice {
    fos_image image, mask;
    fos_region region;
} ctx_slice;

/* The slice where the region is largest or, if that is NULL, the middle one. It is shown as a
 * radiologist sees it: the face at the top, and the patient's left on the right. */
int ctx_cut_slice(ctx_slice *slice, const fos_image *volume, const fos_region *region,
                  fos_error *error);

/* Takes the marks of the middle slice's pixels back to the volume, where it meets the slice `z`
 * across the volume's third axis. */
void ctx_return_marks(const fos_image *volume, const uint8_t *of_middle, size_t z, uint8_t *marks);

void ctx_slice_free(ctx_slice *slice);

#endif
