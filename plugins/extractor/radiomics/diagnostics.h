/* Columns that describe what was measured, and are no features of it: the grid, the image and the
 * region after each step that changes them. */
#ifndef RADIOMICS_DIAGNOSTICS_H
#define RADIOMICS_DIAGNOSTICS_H

#include "radiomics.h"

typedef enum rad_step { RAD_AS_GIVEN, RAD_RESAMPLED, RAD_RESEGMENTED, RAD_STEPS } rad_step;

enum { RAD_DIAGNOSTICS = 26 }; /* of a step */

extern const char *const rad_step_names[RAD_STEPS];
extern const char *const rad_diagnostic_names[RAD_DIAGNOSTICS];
extern const rad_family rad_diagnostics;

/* Each fills its part of a step's values, and fails only for lack of memory. */
int rad_diagnose_image(const rad_volume *volume, rad_scratch *scratch, double *values);
int rad_diagnose_region(const rad_case *roi, const fos_image *image, rad_scratch *scratch,
                        double *values);

#endif
