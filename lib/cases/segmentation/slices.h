/* From cases to what a segmenter takes. Private to the kernel. */
#ifndef CORE_SLICES_H
#define CORE_SLICES_H

#include "lib/cases/segmentation.h"

#include <foschia/segmenter.h>

/* Rounds a case's hint, and clips a box to the image. Refuses one that lies outside it. */
int fos_hint_of(const fos_segmentation_case *given, const fos_image *image, fos_hint *hint,
                fos_error *error);

/* Segments a volume along the slices that suit it. `hint` may be NULL. */
int fos_segment_volume(const fos_component *segmenter, const fos_image *volume,
                       const fos_hint *hint, uint8_t *mask, fos_error *error);

#endif
