/* Maps: each feature in a window around every pixel of the region. */
#ifndef RADIOMICS_MAPS_H
#define RADIOMICS_MAPS_H

#include "columns.h"

#include <foschia/extractor.h>

/* One case's. Start from the first two. */
typedef struct rad_mapping {
    const rad_columns *columns;
    const fos_map_sink *sink;

    rad_outline centres;  /* the region */
    const size_t *before; /* the pixels before each of its spans */
    size_t radius[3];
    fos_image box; /* a map, without its pixels */
    struct rad_mapper *threads;
} rad_mapping;

/* After the case is prepared. Unless windows are masked, this widens its outline to all that they
 * hold. It must be ended even after an error. */
int rad_start_mapping(rad_mapping *mapping, rad_case *roi, const fos_image *image,
                      rad_scratch *scratch, fos_error *error);

/* Gives the sink the maps of one derived image. `roi` is binned, or NULL if they are undefined. */
int rad_map_image(rad_mapping *mapping, const rad_case *roi, size_t image, rad_scratch *scratch,
                  fos_error *error);

void rad_end_mapping(rad_mapping *mapping);

/* What windows.c needs to know. */
typedef struct rad_windows {
    const rad_case *roi;
    const double *intensities; /* of each cell of its grid, if the job reads them; or NULL */
    const size_t *radius;
    rad_job job;
} rad_windows;

/* Writes the job's result around each pixel of a span in the case's box. Fails only for lack of
 * memory. */
int rad_measure_windows(const rad_windows *windows, rad_span centres, rad_scratch *scratch,
                        rad_result *results);

#endif
