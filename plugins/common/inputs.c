/* One-hot coding. The saved form is a list of {"name": ..., "categories": [...]}, in which a
 * numeric feature has no categories. */
#include "inputs.h"

#include <math.h>
#include <string.h>

static int start(fos_inputs *inputs, size_t features, fos_arena *arena, fos_error *error)
{
    if (features == 0)
        return fos_fail(error, "the model needs a list of at least one feature");
    *inputs = (fos_inputs){.features = features};
    inputs->names = FOS_TAKE(arena, const char *, features);
    inputs->categories = FOS_TAKE(arena, fos_names, features);
    inputs->first = FOS_TAKE(arena, size_t, features + 1);
    return arena->failed ? fos_fail_memory(error) : 0;
}

/* Features are added in order. Check the arena for failure. */
static void add(fos_inputs *inputs, size_t feature, const char *name, fos_names categories,
                fos_arena *arena)
{
    inputs->names[feature] = fos_arena_copy(arena, name);
    inputs->count += categories.items ? categories.count : 1;
    inputs->first[feature + 1] = inputs->count;
    if (!categories.items)
        return;
    const char **copies = FOS_TAKE(arena, const char *, categories.count);
    for (size_t k = 0; k < categories.count && copies; k++)
        copies[k] = fos_arena_copy(arena, categories.items[k]);
    inputs->categories[feature] = (fos_names){copies, categories.count};
}

static int finish(fos_inputs *inputs, fos_arena *arena, fos_error *error)
{
    inputs->feature_of = FOS_TAKE(arena, size_t, inputs->count);
    if (arena->failed)
        return fos_fail_memory(error);
    for (size_t f = 0; f < inputs->features; f++)
        for (size_t i = inputs->first[f]; i < inputs->first[f + 1]; i++)
            inputs->feature_of[i] = f;
    return 0;
}

int fos_inputs_of(const fos_table *training, fos_inputs *inputs, fos_arena *arena, fos_error *error)
{
    if (start(inputs, training->columns, arena, error))
        return -1;
    for (size_t f = 0; f < inputs->features; f++)
        add(inputs, f, training->names[f], training->categories[f], arena);
    return finish(inputs, arena, error);
}

int fos_inputs_choose(const fos_inputs *all, const size_t *features, size_t count,
                      fos_inputs *inputs, fos_arena *arena, fos_error *error)
{
    if (start(inputs, count, arena, error))
        return -1;
    for (size_t f = 0; f < count; f++)
        add(inputs, f, all->names[features[f]], all->categories[features[f]], arena);
    return finish(inputs, arena, error);
}

static bool read_categories(const json_t *list, const char **items)
{
    size_t count = json_array_size(list);
    if (count == 0 || count > FOS_MAX_CATEGORIES)
        return false;
    for (size_t k = 0; k < count; k++) {
        items[k] = json_string_value(json_array_get(list, k));
        if (!items[k])
            return false;
    }
    return true;
}

int fos_inputs_load(const json_t *saved, fos_inputs *inputs, fos_arena *arena, fos_error *error)
{
    if (start(inputs, json_array_size(saved), arena, error))
        return -1;
    for (size_t f = 0; f < inputs->features; f++) {
        const json_t *feature = json_array_get(saved, f);
        const json_t *list = json_object_get(feature, "categories");
        const char *name = json_string_value(json_object_get(feature, "name"));
        const char *items[FOS_MAX_CATEGORIES] = {0};
        if (!name)
            return fos_fail(error, "feature %zu needs a \"name\"", f + 1);
        if (list && !read_categories(list, items))
            return fos_fail(error, "the \"categories\" of '%s' must be a list of 1 to %d names",
                            name, FOS_MAX_CATEGORIES);
        add(inputs, f, name, (fos_names){list ? items : NULL, json_array_size(list)}, arena);
    }
    return finish(inputs, arena, error);
}

json_t *fos_inputs_save(const fos_inputs *inputs)
{
    json_t *saved = json_array();
    int status = 0;
    for (size_t f = 0; f < inputs->features; f++) {
        fos_names categories = inputs->categories[f];
        json_t *feature = json_pack("{ss}", "name", inputs->names[f]);
        if (categories.items) {
            json_t *list = json_array();
            for (size_t k = 0; k < categories.count; k++)
                status |= json_array_append_new(list, json_string(categories.items[k]));
            status |= json_object_set_new(feature, "categories", list);
        }
        status |= json_array_append_new(saved, feature);
    }
    if (status == 0)
        return saved;
    json_decref(saved);
    return NULL;
}

static int encode_feature(fos_names known, const fos_table *table, size_t column, double *values,
                          fos_error *error)
{
    size_t rows = table->rows;
    if (!known.items && !table->categories[column].items) {
        memcpy(values, fos_table_column(table, column), rows * sizeof *values);
        return 0;
    }
    fos_table *codes = fos_table_take(table, NULL, 0, &column, 1, error);
    int status = codes ? fos_table_recode(codes, 0, known, error) : -1;
    for (size_t k = 0; k < known.count && status == 0; k++)
        for (size_t r = 0; r < rows; r++)
            values[k * rows + r] =
                isnan(codes->values[r]) ? NAN : (double)(codes->values[r] == (double)k);
    fos_table_free(codes);
    return status;
}

static bool is_encoded(const fos_inputs *inputs, const fos_table *table, const size_t *columns)
{
    for (size_t f = 0; f < inputs->features; f++)
        if (columns[f] != f || inputs->categories[f].items || table->categories[f].items)
            return false;
    return true;
}

static int encode(const fos_inputs *inputs, const fos_table *table, fos_table *encoded,
                  fos_arena *arena, fos_error *error)
{
    size_t *columns = FOS_TAKE(arena, size_t, inputs->features);
    if (arena->failed)
        return fos_fail_memory(error);
    if (fos_table_find(table, inputs->names, inputs->features, columns, error))
        return -1;
    *encoded = *table;
    encoded->columns = inputs->count;
    encoded->names = NULL;
    encoded->categories = NULL;
    encoded->arena = (fos_arena){0};
    if (is_encoded(inputs, table, columns))
        return 0;
    encoded->values = fos_arena_take(arena, inputs->count, table->rows * sizeof(double));
    if (arena->failed)
        return fos_fail_memory(error);
    for (size_t f = 0; f < inputs->features; f++)
        if (encode_feature(inputs->categories[f], table, columns[f],
                           fos_table_column(encoded, inputs->first[f]), error))
            return -1;
    return 0;
}

const fos_table *fos_inputs_encode(const fos_inputs *inputs, const fos_table *table,
                                   fos_arena *arena, fos_error *error)
{
    fos_table *encoded = FOS_TAKE(arena, fos_table, 1);
    return encode(inputs, table, encoded, arena, error) ? NULL : encoded;
}

const bool *fos_inputs_flags(const fos_inputs *inputs, const fos_table *table, const bool *flags,
                             fos_arena *arena, fos_error *error)
{
    size_t *columns = FOS_TAKE(arena, size_t, inputs->features);
    bool *own = fos_arena_take(arena, table->rows, inputs->features * sizeof(bool));
    if (arena->failed ? fos_fail_memory(error)
                      : fos_table_find(table, inputs->names, inputs->features, columns, error))
        return NULL;
    for (size_t f = 0; f < inputs->features; f++)
        for (size_t r = 0; r < table->rows; r++)
            own[r * inputs->features + f] = flags[columns[f] * table->rows + r];
    return own;
}

void fos_inputs_print(const fos_inputs *inputs, size_t input, FILE *out)
{
    size_t feature = inputs->feature_of[input];
    fputs(inputs->names[feature], out);
    if (inputs->categories[feature].items)
        fprintf(out, " = %s", inputs->categories[feature].items[input - inputs->first[feature]]);
}
