/* A configured plugin under test, with the memory and the random stream of one check. */
#ifndef CONFORMANCE_SUBJECT_H
#define CONFORMANCE_SUBJECT_H

#include "verdict.h"

#include <foschia/random.h>
#include <foschia/registry.h>

typedef struct subject {
    const fos_registry *registry;
    const fos_component *component; /* from fos_component_new */
    const void *api, *params;
    fos_names samples;                  /* files for a reader */
    const struct fixture_size *example; /* optional: the one size at which to try a layer */
    fos_random random;
    fos_error error;
    fos_arena arena;
    struct holding *holdings;
} subject;

subject subject_open(const fos_registry *registry, const fos_component *component, uint64_t seed);

/* The same plugin, with memory of its own: for one round of a loop, or one thread. */
subject subject_round(const subject *on, uint64_t seed);

/* Also finds any write past the end of a `buffer`. */
void subject_close(subject *on);

/* Memory until the subject is closed. It is aligned to 64 bytes, and every float is NaN. */
#define BUFFER(on, type, count) ((type *)subject_buffer(on, (count) * sizeof(type)))
void *subject_buffer(subject *on, size_t bytes);
void *subject_copy(subject *on, const void *from, size_t bytes);

/* Each returns its resource, and releases it with the subject. NULL fails with `on->error`. */
void *subject_keep(subject *on, void *resource, void (*release)(void *));
json_t *subject_keep_json(subject *on, json_t *value);
const fos_component *subject_keep_component(subject *on, fos_component *component);

/* A parameter's value; NULL if the plugin has none of that name. */
const json_t *subject_setting(const subject *on, const char *name);

/* Gives some parameters other values, from a JSON object that it takes over. */
void subject_change(subject *on, json_t *params);

/* Lowers the budgets among its parameters, and those of the plugins nested in it. */
void subject_economise(subject *on);

/* For a call that should have failed: it must have said why. */
void subject_must_refuse(subject *on, bool has_failed, const char *what);

/* In [0, 1], and often at either end. */
float draw_unit(fos_random *random);

bool same_bits(const void *first, const void *second, size_t size);

/* Adds bytes to a hash. */
uint64_t hashed(uint64_t hash, const void *bytes, size_t size);

#endif
