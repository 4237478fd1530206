/* What a mask marks on an image. */
#ifndef FOSCHIA_MASK_H
#define FOSCHIA_MASK_H

#include <foschia/image.h>

/* The region that `mask` marks on `image`, in the image's axes. When both have a place, the mask
 * may be any flipped, permuted, cropped or padded part of the image's grid; otherwise the sizes
 * must agree. Refuses a mask on another grid, and one that covers the image's frame, as a full or
 * inverted mask does. Without `labels` (NULL, or none listed) the mask must mark just one thing.
 *
 * Returns 0, -1, or FOS_ABSENT if nothing that was asked for is marked; the message then says so,
 * and the region's count is 0. */
FOS_API int fos_region_from_labels(fos_region *region, const fos_image *mask,
                                   const fos_image *image, const fos_labels *labels,
                                   fos_error *error);

/* The same without labels, where an empty mask is an error. */
FOS_API int fos_region_from_mask(fos_region *region, const fos_image *mask, const fos_image *image,
                                 fos_error *error);

/* The labels that a mask holds, from the one that keeps closest to the middle of all that is marked
 * to the one that lies furthest out. None for a mask of layers, or of too many labels to list. */
enum { FOS_MOST_NESTED = 15 };
typedef struct fos_nesting {
    uint16_t labels[FOS_MOST_NESTED], count;
} fos_nesting;

FOS_API int fos_mask_nesting(const fos_image *mask, fos_nesting *nesting, fos_error *error);

#endif
