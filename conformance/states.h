/* Saved state, as a file gives it back: whole, or damaged. */
#ifndef CONFORMANCE_STATES_H
#define CONFORMANCE_STATES_H

#include "subject.h"

/* Takes the state over, and returns what its text reads back as. */
json_t *through_a_file(json_t *state);

/* The same for what a `fit` returned, which must be plain data. It lives as long as the subject. */
json_t *keep_fitted_state(subject *on, json_t *state);

/* A copy with one value replaced or removed, at a random depth. */
json_t *damaged_copy(const json_t *state, fos_random *random);

#endif
