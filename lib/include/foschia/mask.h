/* What a mask marks on an image. */
#ifndef FOSCHIA_MASK_H
#define FOSCHIA_MASK_H

#include <foschia/image.h>

/* The region that `mask` marks on `image`, in the image's axes. When both have a place, the mask
 * may be any flipped, permuted, cropped or padded part of the image's grid, and one on another grid
 * is resampled; otherwise the sizes must agree. Refuses a mask that lies elsewhere or looks
 * inverted. Without `labels` (NULL, or none listed) the mask must mark just one thing.
 *
 * Returns 0; -1; FOS_REMARK if the mask was resampled or covers the whole image; or FOS_ABSENT if
 * nothing that was asked for is marked, and then the message says so and the region's count is 0.
 */
FOS_API int fos_region_from_labels(fos_region *region, const fos_image *mask,
                                   const fos_image *image, const fos_labels *labels,
                                   fos_error *error);

/* The same without labels, where an empty mask is an error and a remark is dropped. */
FOS_API int fos_region_from_mask(fos_region *region, const fos_image *mask, const fos_image *image,
                                 fos_error *error);

/* Fails, saying that one of these segments has to be chosen. */
FOS_API int fos_refuse_segments(const fos_segment *segments, size_t count, fos_error *error);

/* The labels that a mask holds, from the one that keeps closest to the middle of all that is marked
 * to the one that lies furthest out. None for a mask of layers, or of too many labels to list. */
enum { FOS_MOST_NESTED = 15 };
typedef struct fos_nesting {
    uint16_t labels[FOS_MOST_NESTED], count;
} fos_nesting;

FOS_API int fos_mask_nesting(const fos_image *mask, fos_nesting *nesting, fos_error *error);

#endif
