/* Keeps the features whose splits remove the most Gini impurity from decision trees (mean decrease
 * in impurity). One tree sees every row once. Each of several sees a bootstrap sample of patients,
 * since slices of one patient are far from independent.
 *
 * Features that no tree uses are ranked by how well each alone would split the root. */
#include "common/cart.h"
#include "common/order.h"

#include <foschia/selector.h>

typedef struct settings {
    int keep, trees, depth, min_leaf;
} settings;

/* A column's sort key. Gains are subtracted, so that the best column comes first. */
enum { MINUS_GAIN, MINUS_ROOT_GAIN, MERIT };

static int rank_columns(const settings *wanted, const fos_table *training, fos_random *random,
                        fos_arena *arena, size_t *columns, fos_error *error)
{
    fos_cart *cart = fos_cart_new(training, FOS_CART_EXACT, arena, error);
    if (!cart)
        return -1;
    uint32_t *weights = FOS_TAKE(arena, uint32_t, training->rows);
    double *merits = fos_arena_take(arena, training->columns, MERIT * sizeof(double));
    size_t *scratch = FOS_TAKE(arena, size_t, training->columns);
    if (arena->failed)
        return fos_fail_memory(error);
    for (size_t row = 0; row < training->rows; row++)
        weights[row] = 1;

    fos_cart_limits limits = {.depth = (size_t)wanted->depth, .min_leaf = (size_t)wanted->min_leaf};
    for (int t = 0; t < wanted->trees; t++) {
        if (wanted->trees > 1)
            fos_cart_bootstrap(cart, random, weights);
        fos_cart_tree tree = fos_cart_grow(cart, weights, &limits, random);
        for (size_t n = 0; n < tree.count; n++)
            merits[tree.nodes[n].column * MERIT + MINUS_GAIN] -= tree.nodes[n].gain;
        for (size_t c = 0; c < training->columns; c++)
            merits[c * MERIT + MINUS_ROOT_GAIN] -= tree.root_gains[c];
    }
    for (size_t c = 0; c < training->columns; c++)
        columns[c] = c;
    fos_order_by_keys((fos_keys){merits, MERIT, MERIT}, columns, training->columns, scratch);
    return 0;
}

static int select_by_gain(const void *params, const fos_table *training, fos_random *random,
                          size_t *columns, size_t *count, fos_error *error)
{
    const settings *wanted = params;
    *count = (size_t)wanted->keep < training->columns ? (size_t)wanted->keep : training->columns;
    fos_arena arena = {0};
    int status = rank_columns(wanted, training, random, &arena, columns, error);
    fos_arena_free(&arena);
    return status;
}

static const fos_param schema[] = {
    FOS_INTEGER(settings, keep, 15, 1, 1000000, "how many features to keep, or all if fewer"),
    FOS_INTEGER(settings, trees, 16, 1, 10000, "how many trees; several resample the patients"),
    FOS_INTEGER(settings, depth, 4, 1, 1000, "the most splits from a root to a leaf"),
    FOS_INTEGER(settings, min_leaf, 5, 1, 1000000, "the fewest rows in a leaf"),
};

static const fos_selector api = {.learns = true, .select = select_by_gain};

static const fos_plugin plugin = {
    FOS_SELECTOR(&api),
    .name = "tree",
    .summary = "The features that decision trees gain most from",
    .methods = "the {keep} features that removed most Gini impurity in {trees} decision trees "
               "{@Breiman L, Friedman JH, Olshen RA, Stone CJ. Classification and Regression "
               "Trees. Wadsworth, 1984.} of depth {depth} were kept",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
