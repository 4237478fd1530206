/* Keeps the features to which the LASSO or the elastic net gives a coefficient, the largest first.
 * If it gives none, the one that would enter first is kept, since the next stage needs one. */
#include "common/lasso/lasso.h"

#include <foschia/selector.h>

static int select_by_lasso(const void *params, const fos_table *training, fos_random *random,
                           size_t *columns, size_t *count, fos_error *error)
{
    fos_arena arena = {0};
    lasso_fit found;
    int status = lasso_regress(params, training, random, &found, &arena, error);
    if (status == 0) {
        *count = lasso_features(&found, columns, &arena);
        status = *count ? 0 : fos_fail_memory(error);
    }
    fos_arena_free(&arena);
    return status;
}

static const fos_param schema[] = {LASSO_SCHEMA};

static const fos_selector api = {
    .learns = true, .takes_any_outcome = true, .select = select_by_lasso};

static const fos_plugin plugin = {
    FOS_SELECTOR(&api),
    .name = "lasso",
    .summary = "The features to which the LASSO or the elastic net gives a coefficient",
    .methods = "features were kept if they had a coefficient in " LASSO_METHODS,
    FOS_SCHEMA(lasso_settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
