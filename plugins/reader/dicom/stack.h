/* Frames as the slices of a volume. */
#ifndef DICOM_STACK_H
#define DICOM_STACK_H

#include "shim.h"

#include <foschia/image.h>

typedef struct dicom_slice {
    dicom_frame frame;
    const char *name; /* of its file */
    size_t z;         /* set by dicom_stack */
    double height;    /* set by dicom_stack: along the normal */
} dicom_slice;

bool dicom_has_place(const dicom_frame *frame);
bool dicom_are_parallel(const dicom_frame *a, const dicom_frame *b);
bool dicom_are_spaced_alike(const dicom_frame *a, const dicom_frame *b);

/* Orders doubles, for qsort. */
int dicom_by_value(const void *first, const void *second);

/* Orders the slices, one for each z of the shaped image, and gives that its geometry. Refuses
 * slices that are not parallel, alike and evenly spaced. */
int dicom_stack(dicom_slice *slices, fos_image *image, fos_error *error);

#endif
