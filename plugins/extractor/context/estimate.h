/* Stands in for the parts of a head that an image lacks, so that its features keep their meaning.
 */
#ifndef CONTEXT_ESTIMATE_H
#define CONTEXT_ESTIMATE_H

#include "hull.h"

/* From the brain's surface to the skin. */
static const double CTX_SCALP_MM = 13;

/* Takes a line that was drawn along an edge of the image off the thumbnail. */
void ctx_erase_border(ctx_head *head);

/* Continues the skin where the frame cuts it. False if too little of it shows. */
bool ctx_complete_head(ctx_head *head, const fos_image *image);

/* Turns the outline of a stripped brain into that of its head. */
void ctx_add_scalp(ctx_head *head, const fos_image *image);

/* For a crop with no outline to go by: all that it shows is inside the head. Each needs the
 * thumbnail to have been drawn. The first is false if there is no spacing and too small a lesion.
 */
bool ctx_assume_inside(ctx_head *head, const fos_image *image, const fos_region *region);
void ctx_assume_inside_hull(ctx_hull *hull);

#endif
