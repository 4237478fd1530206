/* Saved state, as a file gives it back: whole, or damaged. */
#ifndef CONFORMANCE_STATES_H
#define CONFORMANCE_STATES_H

#include <foschia/random.h>
#include <jansson.h>

/* Whether it is free of nulls and empty lists, which Lua cannot hold. */
bool is_plain(json_t *state);

/* Takes the state over, and returns what its text reads back as. */
json_t *through_a_file(json_t *state);

/* A copy with one value replaced or removed, at a random depth. */
json_t *damaged_copy(const json_t *state, fos_random *random);

#endif
