/* Elliptical heads of flat tissues: 5 mm of scalp, 6 mm of skull, a brain and one lesion. */
#ifndef TESTS_EXTRACTOR_HEADS_H
#define TESTS_EXTRACTOR_HEADS_H

#include "cases.h"

/* In millimetres from the centre of a field of view of 256. Brightness is 1 in the brain. */
typedef struct scene {
    size_t width, height; /* pixels */
    fos_pixel type;
    double gain, offset, texture;
    bool has_spacing, stripped;
    double head_x, head_y, half_width, half_height;
    double x, y, radius, stretch; /* of the lesion; `stretch` lengthens it along x */
    double brightness, core_radius, cleft_mm;
} scene;

static const double FIELD = 256, SCALP = 1.6, SKULL = 0.1, CORE = 0.5, CLEFT = 0.4;

/* A round head 160 mm wide, with a solid lesion 30 mm across and twice as bright as the brain. */
extern const scene typical;

test_case draw(scene plan);

#endif
