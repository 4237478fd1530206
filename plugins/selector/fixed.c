/* Keeps the features that the recipe lists. */
#include <foschia/selector.h>

typedef struct settings {
    fos_names features;
} settings;

static int select_listed(const void *params, const fos_table *training, fos_random *random,
                         size_t *columns, size_t *count, fos_error *error)
{
    (void)random;
    const fos_names *wanted = &((const settings *)params)->features;
    /* The names are distinct, so the search fails before `columns` can overflow. */
    *count = wanted->count;
    return fos_table_find(training, wanted->items, wanted->count, columns, error);
}

static const fos_param schema[] = {
    FOS_NAMES(settings, features, "the features to keep", .role = FOS_ROLE_GIVEN),
};

static const fos_selector api = {.learns = false, .select = select_listed};

static const fos_plugin plugin = {
    FOS_SELECTOR(&api),
    .name = "fixed",
    .summary = "A fixed list of features",
    .methods = "only the features {features} were kept",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
