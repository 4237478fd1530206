/* Dilation and erosion by a ball. A pixel changes if its centre is within the distance of the
 * centre of one of the other kind. So a single pixel that grows by 2 becomes 13. The image's edge
 * is no outline. `to` starts as a copy of the region's box. */
#ifndef PERTURBATION_BALL_H
#define PERTURBATION_BALL_H

#include <foschia/image.h>
#include <foschia/random.h>

void ball_dilate(const fos_region *from, double distance, uint8_t *to);

/* Halves the distance until at least a quarter of the region is left. */
void ball_erode(const fos_region *from, double distance, uint8_t *to);

/* Adds and takes away balls of up to that radius, here and there along the outline. */
void ball_fray(const fos_region *from, double distance, fos_random *random, uint8_t *to);

#endif
