/* Random changes to a picture that keep its class, and move its mask with it. */
#ifndef TRAINING_AUGMENT_H
#define TRAINING_AUGMENT_H

#include "settings.h"

#include <foschia/random.h>

/* Where a point of the result comes from, as offsets from the centre in shares of the side, and
 * how its grey level changes. */
typedef struct distortion {
    float matrix[2][2], shift[2], gain, power;
} distortion;

bool augments(const settings *with);

/* It changes nothing else. */
distortion distortion_plain(bool is_mirrored);
distortion distortion_draw(const settings *with, fos_random *random);

/* The same within a square of the picture, whose centre and side are shares of the picture's. */
distortion distortion_within(distortion by, const float centre[2], float side);

/* Writes `width` by `width` values from 0 to 255, at every `step`th place of `result`. */
void distort(const distortion *by, const uint8_t *picture, size_t side, float *result, size_t width,
             size_t step);

#endif
