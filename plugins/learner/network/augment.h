/* Random changes to a picture that keep its class. */
#ifndef NETWORK_AUGMENT_H
#define NETWORK_AUGMENT_H

#include "settings.h"

/* Where a pixel of the result comes from, as offsets from the centre, and how much brighter it is.
 */
typedef struct distortion {
    float matrix[2][2], shift[2], gain;
} distortion;

bool augments(const settings *with);

distortion distortion_draw(const settings *with, size_t side, uint64_t seed);

/* Writes one line of the result, from 0 to 255, at every `stride`th place of `line`. */
void distort_line(const distortion *by, const uint8_t *picture, size_t side, size_t y, float *line,
                  size_t stride);

#endif
