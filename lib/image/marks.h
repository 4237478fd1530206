/* What a mask marks, in its own axes. */
#ifndef LIB_IMAGE_MARKS_H
#define LIB_IMAGE_MARKS_H

#include "overlay.h"

/* The box around every byte that is not zero. False if there is none. */
bool fos_marks_bounds(const fos_image *mask, box *marked);

/* Fills `inside` with 0 and 1 for a box that holds the marks, but need not be tight. Returns 0, -1
 * or FOS_ABSENT, which a box of zeros may also stand for. */
int fos_marks_read(const fos_image *mask, const fos_labels *labels, fos_image *inside, box *marked,
                   fos_error *error);

/* Says that nothing is marked, and returns FOS_ABSENT. */
int fos_marks_absent(const fos_image *mask, const fos_labels *labels, fos_error *error);

#endif
