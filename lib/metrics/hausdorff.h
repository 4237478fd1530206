/* The 95% Hausdorff distance between two masks, as MedPy's hd95 defines it. */
#ifndef LIB_METRICS_HAUSDORFF_H
#define LIB_METRICS_HAUSDORFF_H

#include <foschia/image.h>

/* A mask's surface is its pixels that share a face with the background or with the image's frame; a
 * slice has four such faces, and a volume six. Each pixel of either surface has a distance, centre
 * to centre, to the nearest of the other. The answer is the 95th percentile of all those together,
 * interpolated linearly, in the unit of `found`'s spacing. It is NaN if either mask is empty.
 *
 * `found` is FOS_UINT8 and holds 0 and 1, and `truth` lies on its grid. Fails only for want of
 * memory. */
FOS_API int fos_hd95(const fos_image *found, const fos_region *truth, double *distance,
                     fos_error *error);

#endif
