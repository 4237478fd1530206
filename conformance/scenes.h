/* Synthetic images: a head on a dark ground, with a bright, textured lesion. */
#ifndef CONFORMANCE_SCENES_H
#define CONFORMANCE_SCENES_H

#include "subject.h"

#include <foschia/image.h>

/* Each lives as long as the subject. */
fos_image *empty_image(subject *on);
fos_image *blank_image(subject *on, fos_pixel type, size_t width, size_t height, size_t depth);

typedef struct scene {
    fos_image *image, *mask;
    size_t centre[3], radius; /* of the lesion, in pixels */
} scene;

/* Its values are whole numbers up to 255, so every pixel type holds them. */
scene draw_scene(subject *on, fos_pixel type, size_t width, size_t height, size_t depth);

const fos_region *region_of(subject *on, scene from);

/* Checks an image that a plugin has made, and returns a hash of its size and values. */
uint64_t image_digest(const fos_image *image);

extern const fos_pixel pixel_types[5];

#endif
