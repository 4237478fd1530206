#include "keys.h"

#include <foschia/suggestion.h>

#include <stdlib.h>
#include <string.h>

const char *key_after(const json_t *object, const char *previous)
{
    json_t *own = (json_t *)object; /* Jansson has no iterator over a constant object */
    const char *next = NULL;
    for (void *at = json_object_iter(own); at; at = json_object_iter_next(own, at)) {
        const char *key = json_object_iter_key(at);
        if ((!previous || strcmp(key, previous) > 0) && (!next || strcmp(key, next) < 0))
            next = key;
    }
    return next;
}

int require_name(const char *what, const char *wanted, fos_names names, fos_error *error)
{
    for (size_t i = 0; i < names.count; i++)
        if (strcmp(names.items[i], wanted) == 0)
            return 0;
    return fos_fail(error, "there is no %s '%s'%s", what, wanted,
                    fos_suggest(wanted, names.items, names.count).text);
}

int require_member(const char *what, const char *wanted, const json_t *among, fos_error *error)
{
    if (json_object_get(among, wanted))
        return 0;
    const char **names = calloc(json_object_size(among) + json_array_size(among), sizeof *names);
    if (!names)
        return fos_fail_memory(error);
    size_t count = 0;
    for (; count < json_array_size(among); count++)
        names[count] = json_string_value(json_array_get(among, count));
    EACH_KEY (key, among)
        names[count++] = key;
    int status = require_name(what, wanted, (fos_names){names, count}, error);
    free(names);
    return status;
}
