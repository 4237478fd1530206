#include "states.h"

#include <stdlib.h>
#include <string.h>

/* Whether it is free of nulls and empty lists, which Lua cannot hold. */
static bool is_plain(json_t *state)
{
    bool plain = !json_is_null(state) && !(json_is_array(state) && json_array_size(state) == 0);
    for (size_t i = 0; i < json_array_size(state); i++)
        plain &= is_plain(json_array_get(state, i));
    for (void *at = json_object_iter(state); at; at = json_object_iter_next(state, at))
        plain &= is_plain(json_object_iter_value(at));
    return plain;
}

json_t *through_a_file(json_t *state)
{
    char *text = json_dumps(state, JSON_SORT_KEYS);
    MUST(text, "its state is not a JSON object; JSON has no NaN or infinity");
    json_decref(state);
    state = json_loads(text, 0, NULL);
    free(text);
    MUST(state, "its state cannot be read back");
    return state;
}

json_t *keep_fitted_state(subject *on, json_t *state)
{
    MUST_SUCCEED(!state, &on->error);
    MUST(json_is_object(state), "its state is not a JSON object");
    MUST(is_plain(state), "its state holds a null or an empty list");
    return subject_keep_json(on, through_a_file(state));
}

/* A new value to put in place of `old`, or NULL to remove it. */
static json_t *damaged(const json_t *old, fos_random *random)
{
    static const char *const oddities[] = {
        "null",  "true",   "0",      "-1",   "1",  "3",  "0.5",  "255",   "4294967296",
        "1e308", "-1e308", "1e-320", "\"\"", "[]", "{}", "[[]]", "[0,0]", "\"x0\""};
    if (json_string_length(old) > 0 && fos_random_chance(random, 0.7)) {
        static const char letters[] = "0179f LR-";
        char *text = strdup(json_string_value(old));
        MUST(text, "out of memory");
        text[fos_random_below(random, strlen(text))] =
            letters[fos_random_below(random, sizeof letters)];
        json_t *changed = json_string(text);
        free(text);
        return changed;
    }
    if (fos_random_chance(random, 0.2))
        return NULL;
    return json_loads(oddities[fos_random_below(random, FOS_COUNT(oddities))], JSON_DECODE_ANY,
                      NULL);
}

static size_t child_count(const json_t *value)
{
    return json_array_size(value) + json_object_size(value);
}

/* Replaces or removes one value, at a random depth. */
static void mutate(json_t *parent, fos_random *random)
{
    size_t index = fos_random_below(random, child_count(parent));
    void *at = json_object_iter(parent);
    for (size_t i = 0; at && i < index; i++)
        at = json_object_iter_next(parent, at);
    json_t *child = at ? json_object_iter_value(at) : json_array_get(parent, index);
    if (child_count(child) > 0 && fos_random_chance(random, 0.85)) {
        mutate(child, random);
        return;
    }
    json_t *value = damaged(child, random);
    if (at && value)
        json_object_iter_set_new(parent, at, value);
    else if (at)
        json_object_del(parent, json_object_iter_key(at));
    else if (value)
        json_array_set_new(parent, index, value);
    else
        json_array_remove(parent, index);
}

json_t *damaged_copy(const json_t *state, fos_random *random)
{
    json_t *copy = json_deep_copy(state);
    if (child_count(copy) > 0)
        mutate(copy, random);
    return copy;
}
