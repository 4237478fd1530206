/* The chosen segments of a drawing, as runs of pixels on one grid. */
#ifndef DICOM_SKETCH_H
#define DICOM_SKETCH_H

#include "drawing.h"

#include <foschia/image.h>

/* Start from {0}. The runs are from malloc, and may overlap. */
typedef struct sketch {
    double origin[3], steps[9]; /* as fos_image_place takes them */
    dicom_run *runs;
    size_t count, capacity;
} sketch;

int sketch_add(sketch *onto, dicom_run run, fos_error *error);

/* A segmentation's frames, on a grid of their own. The image, which may be NULL, tells the step
 * between them where they lie on its slices. */
int sketch_frames(sketch *onto, const dicom_drawing *drawing, const bool *chosen,
                  const fos_image *image, fos_error *error);

/* A structure set's contours, on the image's grid. Returns 0, -1, or FOS_REMARK if they were not
 * drawn on its slices. */
int sketch_contours(sketch *onto, const dicom_drawing *drawing, const bool *chosen,
                    const fos_image *image, fos_error *error);

/* Planes that are so many of the image's slices apart were drawn on a coarser series. */
#define SKETCH_COARSER 1.5

#endif
