/* The names in a Lua table. They arrive in an order that changes from run to run. */
#ifndef LEARNER_WRITTEN_KEYS_H
#define LEARNER_WRITTEN_KEYS_H

#include <foschia/base.h>
#include <jansson.h>

/* The object's first key, by strcmp, after `previous` or of all; NULL past the last. */
const char *key_after(const json_t *object, const char *previous);

/* NOLINTBEGIN(bugprone-macro-parentheses): `key` is declared */
#define EACH_KEY(key, object)                                                                      \
    for (const char *key = key_after(object, NULL); (key); (key) = key_after(object, key))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Fails with the nearest name unless `wanted` is among `names`, of which there is at least one. */
int require_name(const char *what, const char *wanted, fos_names names, fos_error *error);

/* The same among an object's keys, or a list's strings. */
int require_member(const char *what, const char *wanted, const json_t *among, fos_error *error);

#endif
