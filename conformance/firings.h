/* Random rules that have fired, for an inference method to score. */
#ifndef CONFORMANCE_FIRINGS_H
#define CONFORMANCE_FIRINGS_H

#include "subject.h"

#include <foschia/inference.h>

enum { FIRED_CLASSES = 3 };

/* Type-1, interval type-2 and general type-2. */
extern const fos_set_layout firings_layouts[3];

/* Both sides of the widths at which kernels change their step. */
extern const size_t firings_lengths[5];

typedef struct firings {
    subject *on;
    const fos_set_layout *layout;
    size_t count, rows;
    fos_fired *rules;
} firings;

/* Row 0 fires nothing, and row 1 fires only upper bounds. The method weighs the rules. */
firings draw_firings(subject *on, const fos_set_layout *layout, size_t count, size_t rows);

const float *firings_scores(const firings *in, size_t class_index);

#endif
