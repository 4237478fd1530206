/* Random rules that have fired, for an inference method to score. */
#ifndef CONFORMANCE_ELECTIONS_H
#define CONFORMANCE_ELECTIONS_H

#include "subject.h"

#include <foschia/inference.h>

enum { ELECTION_CLASSES = 3 };

/* Type-1, interval type-2 and general type-2. */
extern const fos_set_layout election_layouts[3];

/* Both sides of the widths at which kernels change their step. */
extern const size_t election_lengths[5];

typedef struct election {
    subject *on;
    const fos_set_layout *layout;
    size_t count, rows;
    fos_fired *rules;
} election;

/* Row 0 fires nothing, and row 1 fires only upper bounds. The method weighs the rules. */
election draw_election(subject *on, const fos_set_layout *layout, size_t count, size_t rows);

const float *election_scores(const election *in, size_t class_index);

#endif
