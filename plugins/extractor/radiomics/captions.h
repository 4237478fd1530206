/* The columns in plain words, and the pixels that they were measured on. */
#ifndef RADIOMICS_CAPTIONS_H
#define RADIOMICS_CAPTIONS_H

#include "columns.h"

#include <foschia/extractor.h>

void rad_caption(const rad_meaning *column, const rad_settings *settings, fos_caption *caption);

/* `roi` is the case as it was measured, so resampling and resegmentation show in the marks. */
void rad_mark(const rad_meaning *column, const rad_case *roi, const fos_image *image, size_t slice,
              uint8_t *marks);

#endif
