/* The head of a slice or of a volume, on the image's own pixels. One of the two heads is NULL. */
#ifndef CONTEXT_PIXELS_H
#define CONTEXT_PIXELS_H

#include "hull.h"

/* The pixels of a row whose centres lie at least `depth_mm` inside the head. */
ctx_span ctx_pixel_span(const ctx_head *head, const ctx_hull *hull, const fos_image *image,
                        size_t y, size_t z, double depth_mm);

/* Adds `mark` to the pixels of a slice that lie in the head. */
void ctx_mark_head(const ctx_head *head, const ctx_hull *hull, const fos_image *image, size_t slice,
                   uint8_t mark, uint8_t *marks);

#endif
