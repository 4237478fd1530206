#include "body.h"

#include <foschia/suggestion.h>

#include <stdlib.h>
#include <string.h>

static const char *name_at(const json_t *layers, size_t position)
{
    return json_string_value(json_object_get(json_array_get(layers, position), "name"));
}

static bool find(const json_t *layers, const char *name, size_t *position)
{
    for (*position = 0; *position < json_array_size(layers); ++*position)
        if (strcmp(name_at(layers, *position), name) == 0)
            return true;
    return false;
}

int body_find_layer(const json_t *network, const char *name, size_t *position, fos_error *error)
{
    const json_t *layers = json_object_get(network, "layers");
    if (find(layers, name, position))
        return 0;
    size_t count = json_array_size(layers);
    const char **names = (const char **)calloc(count, sizeof *names);
    if (!names)
        return fos_fail_memory(error);
    for (size_t l = 0; l < count; l++)
        names[l] = name_at(layers, l);
    fos_error_set(error, "the network has no layer '%s'%s", name,
                  fos_suggest(name, names, count).text);
    free((void *)names);
    return -1;
}

/* A layer without `from` reads the one before it, and the images are no layer. */
static void mark_inputs(const json_t *layers, size_t position, bool *is_needed)
{
    const json_t *from = json_object_get(json_array_get(layers, position), "from");
    if (!from && position > 0)
        is_needed[position - 1] = true;
    for (size_t k = 0, input; k < json_array_size(from); k++)
        if (find(layers, json_string_value(json_array_get(from, k)), &input))
            is_needed[input] = true;
}

json_t *body_up_to(const json_t *network, const char *name, fos_error *error)
{
    size_t last;
    if (body_find_layer(network, name, &last, error))
        return NULL;
    json_t *body = json_deep_copy(network), *layers = json_object_get(body, "layers");
    bool *is_needed = calloc(json_array_size(layers) + 1, sizeof *is_needed);
    if (!layers || !is_needed) {
        json_decref(body);
        free(is_needed);
        (void)fos_fail_memory(error);
        return NULL;
    }
    is_needed[last] = true;
    for (size_t l = json_array_size(layers); l-- > 0;)
        if (is_needed[l])
            mark_inputs(layers, l, is_needed);
        else
            json_array_remove(layers, l);
    free(is_needed);
    return body;
}
