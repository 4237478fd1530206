/* A segmentation or a structure set as a mask. */
#ifndef DICOM_MASK_H
#define DICOM_MASK_H

#include "drawing.h"

#include <foschia/reader.h>

/* Returns as a reader's `read_mask` does. */
int dicom_make_mask(const dicom_header *header, const dicom_drawing *drawing,
                    const fos_mask_use *use, fos_image *mask, fos_error *error);

#endif
