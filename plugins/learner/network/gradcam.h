/* Where in a picture a network found its evidence. */
#ifndef NETWORK_GRADCAM_H
#define NETWORK_GRADCAM_H

#include "feed.h"

/* Its memory is the feed's. */
typedef struct gradcam {
    feed *from;
    size_t layer;
    fos_shape shape; /* of that layer's output */
    float *logit_gradients, *weights, *cells, *fine;
} gradcam;

/* `from` must start at the pictures. Without a name, it looks after the last convolution. */
int gradcam_open(gradcam *camera, feed *from, const char *layer_name, fos_error *error);

/* Writes a map for each row of one batch, for the class that leads its `scores`. */
int gradcam_draw(gradcam *camera, row_list rows, const double *scores, uint8_t *maps,
                 fos_error *error);

#endif
