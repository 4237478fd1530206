/* Random rules with firing intervals and consequents, for a type reducer. */
#ifndef CONFORMANCE_REDUCTIONS_H
#define CONFORMANCE_REDUCTIONS_H

#include "subject.h"

#include <foschia/reducer.h>

/* Flags for the forms of consequent. Each number below CONSEQUENT_FORMS is one form. */
enum { INTERVAL_CONSEQUENTS = 1, CONSEQUENTS_BY_ROW = 2, CONSEQUENT_FORMS = 4 };

/* Row 0 fires nothing, and rows 1 and 2 only upper bounds, which in row 2 differ a billionfold.
 * Consequents lie from -2 to 3, with ties. The columns may be written to. */
fos_reduction draw_reduction(subject *on, size_t rules, size_t rows, unsigned form);

/* A reducer without an interval gets its output as both ends. */
fos_reduced reduced(subject *on, const fos_reduction *of);

#endif
