/* Checks a specification against a schema, and fills the plugin's parameter structure. */
#include <foschia/registry.h>
#include <foschia/suggestion.h>

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 16 };

typedef struct owned_component {
    fos_component component; /* first, so that a pointer to it is a pointer to the whole */
    json_t *spec;
    fos_arena arena;
} owned_component;

typedef struct resolver {
    const fos_registry *registry;
    fos_arena *arena;
    fos_error *error;
    int depth;
} resolver;

static json_t *resolve(resolver *with, const char *kind, const json_t *spec, fos_component *out);

static size_t choice_count(const fos_param *param)
{
    size_t count = 0;
    while (param->choices[count])
        count++;
    return count;
}

void fos_param_domain(const fos_param *param, char *text, size_t size)
{
    switch (param->type) {
    case FOS_TYPE_INTEGER:
        snprintf(text, size, "a whole number from %.0f to %.0f", param->least, param->most);
        break;
    case FOS_TYPE_NUMBER:
        snprintf(text, size, "a number from %g to %g", param->least, param->most);
        break;
    case FOS_TYPE_BOOLEAN:
        snprintf(text, size, "true or false");
        break;
    case FOS_TYPE_CHOICE:
    case FOS_TYPE_CHOICES:
        snprintf(text, size, "%s", param->type == FOS_TYPE_CHOICE ? "one of" : "a list out of");
        for (size_t i = 0; param->choices[i]; i++) {
            size_t used = strlen(text);
            snprintf(text + used, size - used, "%s \"%s\"", i ? "," : "", param->choices[i]);
        }
        break;
    case FOS_TYPE_NAMES:
        snprintf(text, size, "a list of distinct names");
        break;
    case FOS_TYPE_TEXT:
        snprintf(text, size, "text");
        break;
    case FOS_TYPE_DATA:
        snprintf(text, size, "a table");
        break;
    case FOS_TYPE_WEIGHTS:
        snprintf(text, size,
                 "\"auto\", \"equal\", \"balanced\", or a table of positive weights by class");
        break;
    case FOS_TYPE_COMPONENT:
        snprintf(text, size, "a plugin of kind %s", param->kind);
        break;
    case FOS_TYPE_NETWORK:
        snprintf(text, size, "a network from fos.network");
        break;
    case FOS_TYPE_NUMBERS:
        snprintf(text, size, "a list of numbers from %g to %g", param->least, param->most);
        break;
    }
}

static bool is_required(const fos_param *param)
{
    return !param->preset && param->type != FOS_TYPE_CHOICES;
}

bool fos_has_defaults(const fos_plugin *plugin)
{
    for (size_t i = 0; i < plugin->param_count; i++)
        if (is_required(&plugin->params[i]))
            return false;
    return true;
}

/* Its message lists the choices already. */
static fos_suggestion near_choice(const fos_param *param, const char *wanted)
{
    fos_suggestion found = fos_suggest(wanted, param->choices, choice_count(param));
    return found.is_near ? found : (fos_suggestion){0};
}

static json_t *refuse(const fos_param *param, const json_t *value, fos_error *error)
{
    char domain[400];
    fos_param_domain(param, domain, sizeof domain);
    const char *kind = json_string_value(json_object_get(value, "kind"));
    const char *plugin = json_string_value(json_object_get(value, "plugin"));
    char *shown = json_dumps(value, JSON_ENCODE_ANY | JSON_SORT_KEYS | JSON_REAL_PRECISION(15));
    if (kind && plugin)
        fos_error_set(error, "%s must be %s, not %s.%s", param->name, domain, kind, plugin);
    else if (param->choices && json_is_string(value))
        fos_error_set(error, "%s must be %s, not %.200s%s", param->name, domain,
                      shown ? shown : "that", near_choice(param, json_string_value(value)).text);
    else
        fos_error_set(error, "%s must be %s, not %.200s", param->name, domain,
                      shown ? shown : "that");
    free(shown);
    return NULL;
}

static json_t *made(json_t *value, fos_error *error)
{
    if (!value)
        (void)fos_fail_memory(error);
    return value;
}

static int choice_index(const fos_param *param, const json_t *value)
{
    for (int i = 0; json_is_string(value) && param->choices[i]; i++)
        if (strcmp(param->choices[i], json_string_value(value)) == 0)
            return i;
    return -1;
}

static json_t *store_number(const fos_param *param, const json_t *value, void *field,
                            fos_error *error)
{
    double number = json_number_value(value);
    bool whole = param->type == FOS_TYPE_INTEGER;
    if (!json_is_number(value) || number < param->least || number > param->most ||
        (whole && number != floor(number)))
        return refuse(param, value, error);
    if (whole)
        return made(json_integer(*(int *)field = (int)number), error);
    return made(json_real(*(double *)field = number), error);
}

/* NULL stands for every choice. */
static json_t *store_choices(const fos_param *param, const json_t *value, unsigned *bits,
                             fos_error *error)
{
    if (value && json_array_size(value) == 0)
        return refuse(param, value, error);
    for (size_t i = 0; i < json_array_size(value); i++) {
        int index = choice_index(param, json_array_get(value, i));
        if (index < 0)
            return refuse(param, json_array_get(value, i), error);
        *bits |= 1U << index;
    }
    json_t *chosen = json_array();
    for (size_t i = 0; param->choices[i]; i++) {
        *bits |= value ? 0 : 1U << i;
        if (*bits >> i & 1 && json_array_append_new(chosen, json_string(param->choices[i]))) {
            json_decref(chosen);
            return made(NULL, error);
        }
    }
    return chosen;
}

static json_t *store_names(resolver *with, const fos_param *param, const json_t *value,
                           fos_names *names)
{
    size_t count = json_array_size(value);
    if (count == 0)
        return refuse(param, value, with->error);
    const char **items = FOS_TAKE(with->arena, const char *, count);
    json_t *copy = json_deep_copy(value); /* stays in the resolved spec, and owns the text */
    if (!items || !copy) {
        json_decref(copy);
        return made(NULL, with->error);
    }
    for (size_t i = 0; i < count; i++) {
        items[i] = json_string_value(json_array_get(copy, i));
        bool valid = items[i];
        for (size_t j = 0; valid && j < i; j++)
            valid = strcmp(items[i], items[j]) != 0;
        if (!valid) {
            json_decref(copy);
            return refuse(param, value, with->error);
        }
    }
    *names = (fos_names){items, count};
    return copy;
}

static json_t *store_numbers(resolver *with, const fos_param *param, const json_t *value,
                             fos_numbers *numbers)
{
    size_t count = json_array_size(value);
    double *items = FOS_TAKE(with->arena, double, count);
    if (!items)
        return made(NULL, with->error);
    for (size_t i = 0; i < count; i++) {
        const json_t *item = json_array_get(value, i);
        items[i] = json_number_value(item);
        if (!json_is_number(item) || items[i] < param->least || items[i] > param->most)
            return refuse(param, item, with->error);
    }
    *numbers = (fos_numbers){items, count};
    return count ? made(json_deep_copy(value), with->error) : refuse(param, value, with->error);
}

static bool are_weights(const json_t *value)
{
    const char *word = json_string_value(value);
    if (word)
        return strcmp(word, "auto") == 0 || strcmp(word, "equal") == 0 ||
               strcmp(word, "balanced") == 0;
    json_t *object = (json_t *)value;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        if (json_number_value(json_object_iter_value(at)) <= 0)
            return false;
    return json_is_object(value);
}

/* The copy stays in the resolved spec, so the field may point into it. */
static json_t *store_copy(const fos_param *param, const json_t *value, bool valid, void *field,
                          fos_error *error)
{
    json_t *copy = valid ? made(json_deep_copy(value), error) : refuse(param, value, error);
    if (param->type == FOS_TYPE_TEXT)
        *(const char **)field = json_string_value(copy);
    else
        *(const json_t **)field = copy;
    return copy;
}

static json_t *store_network(resolver *with, const fos_param *param, const json_t *value,
                             fos_architecture *architecture)
{
    if (!json_object_get(value, "layers"))
        return refuse(param, value, with->error);
    *architecture = (fos_architecture){with->registry, value};
    json_t *resolved = param->resolve(architecture, with->error);
    if (!resolved)
        fos_error_locate(with->error, "%s", param->name);
    architecture->data = resolved; /* it stays in the resolved spec */
    return resolved;
}

static bool specifies(const json_t *spec, const char *kind)
{
    const char *stated = json_string_value(json_object_get(spec, "kind"));
    return json_is_string(spec) || (json_is_string(json_object_get(spec, "plugin")) &&
                                    (!stated || strcmp(stated, kind) == 0));
}

/* Fills one field, and returns the value as the resolved spec records it. */
static json_t *store(resolver *with, const fos_param *param, const json_t *value, void *field)
{
    fos_error *error = with->error;
    switch (param->type) {
    case FOS_TYPE_INTEGER:
    case FOS_TYPE_NUMBER:
        return store_number(param, value, field, error);
    case FOS_TYPE_BOOLEAN:
        *(bool *)field = json_is_true(value);
        return json_is_boolean(value) ? json_boolean(*(bool *)field) : refuse(param, value, error);
    case FOS_TYPE_CHOICE:
        *(int *)field = choice_index(param, value);
        return *(int *)field < 0 ? refuse(param, value, error) : made(json_deep_copy(value), error);
    case FOS_TYPE_CHOICES:
        return store_choices(param, value, field, error);
    case FOS_TYPE_NAMES:
        return store_names(with, param, value, field);
    case FOS_TYPE_TEXT:
        return store_copy(param, value, json_is_string(value), field, error);
    case FOS_TYPE_DATA:
        return store_copy(param, value, json_is_array(value) || json_is_object(value), field,
                          error);
    case FOS_TYPE_WEIGHTS:
        return store_copy(param, value, are_weights(value), field, error);
    case FOS_TYPE_COMPONENT:
        return specifies(value, param->kind) ? resolve(with, param->kind, value, field)
                                             : refuse(param, value, error);
    case FOS_TYPE_NETWORK:
        return store_network(with, param, value, field);
    case FOS_TYPE_NUMBERS:
        return store_numbers(with, param, value, field);
    }
    fos_error_set(error, "%s has an unknown type in the plugin's schema", param->name);
    return NULL;
}

static int check_names(resolver *with, const fos_plugin *plugin, const json_t *given)
{
    const char **names = FOS_TAKE(with->arena, const char *, plugin->param_count);
    if (!names)
        return fos_fail_memory(with->error);
    for (size_t i = 0; i < plugin->param_count; i++)
        names[i] = plugin->params[i].name;

    json_t *object = (json_t *)given; /* Jansson has no iterator over a constant object */
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        if (plugin->param_count == 0) {
            fos_error_set(with->error, "unknown parameter '%s'; it takes none", key);
            return fos_fail_on(with->error, key);
        }
        size_t known = 0;
        while (known < plugin->param_count && strcmp(names[known], key) != 0)
            known++;
        if (known == plugin->param_count) {
            fos_error_set(with->error, "unknown parameter '%s'%s", key,
                          fos_suggest(key, names, plugin->param_count).text);
            return fos_fail_on(with->error, key);
        }
    }
    return 0;
}

static int fill(resolver *with, const fos_plugin *plugin, const json_t *given, char *params,
                json_t *resolved)
{
    if (given && !json_is_object(given))
        return fos_fail(with->error, "parameters need names, as in { name = value }");
    if (check_names(with, plugin, given))
        return -1;
    for (size_t i = 0; i < plugin->param_count; i++) {
        const fos_param *param = &plugin->params[i];
        const json_t *value = json_object_get(given, param->name);
        json_t *preset = NULL;
        if (!value && param->preset) {
            errno = 0; /* Jansson reports a lack of memory as bad syntax */
            value = preset = json_loads(param->preset, JSON_DECODE_ANY, NULL);
            if (!preset && errno == ENOMEM)
                return fos_fail_memory(with->error);
            if (!preset)
                return fos_fail(with->error,
                                "the plugin's default for %s, %s, is not JSON; write it as a plain "
                                "literal, such as 0.5",
                                param->name, param->preset);
        }
        if (!value && is_required(param))
            return fos_fail(with->error, "%s is required: %s", param->name, param->summary);
        json_t *stored = store(with, param, value, params + param->offset);
        json_decref(preset);
        if (!stored)
            return fos_fail_on(with->error, param->name);
        if (json_object_set_new(resolved, param->name, stored))
            return fos_fail_memory(with->error);
    }
    return plugin->check ? plugin->check(params, with->error) : 0;
}

static json_t *resolve(resolver *with, const char *kind, const json_t *spec, fos_component *out)
{
    if (with->depth == MAX_DEPTH) {
        fos_error_set(with->error, "plugins are nested more than %d deep", MAX_DEPTH);
        return NULL;
    }
    const json_t *name = json_is_string(spec) ? spec : json_object_get(spec, "plugin");
    const fos_plugin *plugin =
        fos_registry_find(with->registry, kind, json_string_value(name), with->error);
    if (!plugin)
        return NULL;
    char *params = FOS_TAKE(with->arena, char, plugin->params_size);
    if (!params)
        return made(NULL, with->error);
    *out = (fos_component){plugin, params};

    json_t *resolved = json_object();
    with->depth++;
    int status = fill(with, plugin, json_object_get(spec, "params"), params, resolved);
    with->depth--;
    if (status) {
        json_decref(resolved);
        fos_error_locate(with->error, "%s.%s", kind, plugin->name);
        return NULL;
    }
    return made(json_pack("{ss ss so}", "kind", kind, "plugin", plugin->name, "params", resolved),
                with->error);
}

fos_component *fos_component_new(const fos_registry *registry, const char *kind, const json_t *spec,
                                 fos_error *error)
{
    if (!specifies(spec, kind)) {
        fos_error_set(error, "expected a plugin of kind %s", kind);
        return NULL;
    }
    owned_component *owned = calloc(1, sizeof *owned);
    if (!owned) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    resolver with = {registry, &owned->arena, error, 0};
    owned->spec = resolve(&with, kind, spec, &owned->component);
    if (!owned->spec) {
        fos_component_free(&owned->component);
        return NULL;
    }
    return &owned->component;
}

void fos_component_free(fos_component *component)
{
    owned_component *owned = (owned_component *)component;
    if (!owned)
        return;
    json_decref(owned->spec);
    fos_arena_free(&owned->arena);
    free(owned);
}

const json_t *fos_component_spec(const fos_component *component)
{
    return ((const owned_component *)component)->spec;
}
