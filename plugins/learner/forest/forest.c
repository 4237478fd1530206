/* A random forest. Each tree grows on a bootstrap sample of patients, since slices of one patient
 * are far from independent, and each node chooses among a few inputs drawn at random. A class
 * scores its share of the trees' votes.
 *
 * Class weights scale the votes. Weighing rows instead would change little, because a tree grows
 * until its leaves are pure whatever their rows weigh.
 *
 * For survival, a row's risk is the mean of its leaves'; see risk.h. */
#include "risk.h"

#include "common/inputs.h"
#include "common/numbers.h"

#include <foschia/caller.h>
#include <foschia/learner.h>

#include <float.h>
#include <string.h>

enum { FEATURES_SHOWN = 8, LEAF_FOR_SURVIVAL = 10 };

typedef struct settings {
    int trees, tried, depth, min_leaf;
    const json_t *class_weights;
} settings;

typedef struct forest {
    fos_model model;
    fos_inputs inputs;
    tree *trees;
    size_t count;
    double *importances; /* of each feature: its share of the impurity that splits removed */
    double vote_weights[FOS_MAX_CLASSES];
    fos_arena arena; /* holds the forest too */
} forest;

static void share_out(double *amounts, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += amounts[i];
    for (size_t i = 0; i < count && total > 0; i++)
        amounts[i] /= total;
}

typedef struct ballot {
    size_t classes;
    double *votes;
} ballot;

static void add_votes(void *context, size_t first, size_t count, const uint32_t *labels)
{
    const ballot *box = context;
    for (size_t r = 0; r < count; r++)
        box->votes[(first + r) * box->classes + labels[r]]++;
}

static void add_risks(void *context, size_t first, size_t count, const uint32_t *labels)
{
    fos_estimate *estimates = context;
    for (size_t r = 0; r < count; r++)
        estimates[first + r].value += risk_of_level(labels[r]);
}

static int apply(const fos_model *model, const fos_table *table, double *scores, fos_error *error)
{
    const forest *self = (const forest *)model;
    size_t classes = model->classes;
    fos_arena scratch = {0};
    const fos_table *inputs = fos_inputs_encode(&self->inputs, table, &scratch, error);
    if (inputs) {
        memset(scores, 0, table->rows * classes * sizeof *scores);
        trees_count(self->trees, self->count, inputs, add_votes, &(ballot){classes, scores});
        for (size_t r = 0; r < table->rows; r++) {
            for (size_t c = 0; c < classes; c++)
                scores[r * classes + c] *= self->vote_weights[c];
            share_out(scores + r * classes, classes);
        }
    }
    fos_arena_free(&scratch);
    return inputs ? 0 : -1;
}

static int estimate(const fos_model *model, const fos_table *table, fos_estimate *estimates,
                    fos_error *error)
{
    const forest *self = (const forest *)model;
    fos_arena scratch = {0};
    const fos_table *inputs = fos_inputs_encode(&self->inputs, table, &scratch, error);
    for (size_t r = 0; r < table->rows; r++)
        estimates[r] = (fos_estimate){.doubt = 1, .is_covered = true};
    if (inputs)
        trees_count(self->trees, self->count, inputs, add_risks, estimates);
    for (size_t r = 0; r < table->rows; r++)
        estimates[r].left = estimates[r].right = estimates[r].value /= (double)self->count;
    fos_arena_free(&scratch);
    return inputs ? 0 : -1;
}

static int bound_in(const forest *self, const fos_table *table, const bool *unknown, double *lower,
                    double *upper, fos_arena *scratch, fos_error *error)
{
    size_t classes = self->model.classes, largest = 0;
    for (size_t t = 0; t < self->count; t++)
        largest = self->trees[t].count > largest ? self->trees[t].count : largest;
    uint32_t *queue = FOS_TAKE(scratch, uint32_t, largest);
    size_t *columns = FOS_TAKE(scratch, size_t, self->inputs.features);
    bool *is_unknown = FOS_TAKE(scratch, bool, self->inputs.count);
    if (scratch->failed)
        return fos_fail_memory(error);
    const fos_table *inputs = fos_inputs_encode(&self->inputs, table, scratch, error);
    if (!inputs || fos_table_find(table, self->inputs.names, self->inputs.features, columns, error))
        return -1;
    for (size_t r = 0; r < table->rows; r++, lower += classes, upper += classes) {
        for (size_t i = 0; i < self->inputs.count; i++)
            is_unknown[i] = unknown[columns[self->inputs.feature_of[i]] * table->rows + r];
        for (size_t c = 0; c < classes; c++)
            lower[c] = upper[c] = 0;
        for (size_t t = 0; t < self->count; t++)
            tree_bound(&self->trees[t], inputs, r, is_unknown, queue, lower, upper);
        for (size_t c = 0; c < classes; c++) {
            lower[c] *= self->vote_weights[c];
            upper[c] *= self->vote_weights[c];
        }
    }
    return 0;
}

static int bound(const fos_model *model, const fos_table *table, const bool *unknown, double *lower,
                 double *upper, fos_error *error)
{
    fos_arena scratch = {0};
    int status = bound_in((const forest *)model, table, unknown, lower, upper, &scratch, error);
    fos_arena_free(&scratch);
    return status;
}

static json_t *save(const fos_model *model, const char *const *class_names)
{
    (void)class_names;
    const forest *self = (const forest *)model;
    json_t *trees = json_array();
    for (size_t t = 0; t < self->count; t++) {
        if (json_array_append_new(trees, tree_save(&self->trees[t]))) {
            json_decref(trees);
            return NULL;
        }
    }
    return json_pack("{so so so so}", "features", fos_inputs_save(&self->inputs), "importances",
                     fos_numbers_save(self->importances, self->inputs.features), "vote_weights",
                     fos_numbers_save(self->vote_weights, model->classes), "trees", trees);
}

static void describe(const fos_model *model, const char *const *class_names, FILE *out)
{
    (void)class_names;
    const forest *self = (const forest *)model;
    fprintf(out, "A random forest. Trees: %zu. Leaves: %zu. Features used: %zu of %zu.\n",
            self->count, model->size.rules, model->size.features, self->inputs.features);
    size_t best[FEATURES_SHOWN];
    size_t shown =
        fos_numbers_largest(self->importances, self->inputs.features, best, FEATURES_SHOWN);
    if (shown)
        fputs("The most important, by their share of the impurity that splits removed:\n", out);
    for (size_t i = 0; i < shown; i++)
        fprintf(out, "  %5.1f%%  %s\n", 100 * self->importances[best[i]],
                self->inputs.names[best[i]]);
}

static void free_forest(fos_model *model)
{
    fos_arena_free(&((forest *)model)->arena);
}

static const fos_model_methods methods = {
    .apply = apply, .save = save, .describe = describe, .free = free_forest, .bound = bound};

static const fos_model_methods of_survival = {
    .estimate = estimate, .save = save, .describe = describe, .free = free_forest};

static forest *forest_new(size_t classes, fos_error *error)
{
    fos_arena arena = {0};
    forest *self = FOS_TAKE(&arena, forest, 1);
    if (self)
        *self =
            (forest){.model = {.methods = classes ? &methods : &of_survival, .classes = classes},
                     .arena = arena};
    else
        (void)fos_fail_memory(error);
    return self;
}

/* Once the inputs are known. */
static int allocate_trees(forest *self, size_t trees, fos_error *error)
{
    if (self->inputs.count > TREE_MAX_INPUTS)
        return fos_fail(error, "%zu inputs; the limit is %u", self->inputs.count, TREE_MAX_INPUTS);
    self->count = trees;
    self->trees = FOS_TAKE(&self->arena, tree, trees);
    self->importances = FOS_TAKE(&self->arena, double, self->inputs.features);
    return self->arena.failed ? fos_fail_memory(error) : 0;
}

static int measure(forest *self, fos_error *error)
{
    bool *used = FOS_TAKE(&self->arena, bool, self->inputs.features);
    if (!used)
        return fos_fail_memory(error);
    fos_model_size *size = &self->model.size;
    for (const tree *each = self->trees; each < self->trees + self->count; each++) {
        size->conditions += each->count / 2;
        size->rules += each->count / 2 + 1;
        size->parameters += each->count; /* a threshold or a class */
        for (size_t n = 0; n < each->count; n++)
            used[self->inputs.feature_of[each->nodes[n].input]] |= tree_splits_at(each, n);
    }
    for (size_t f = 0; f < self->inputs.features; f++)
        size->features += used[f];
    return 0;
}

static int grow(forest *self, const settings *with, const fos_table *training, fos_random *random,
                fos_arena *scratch, fos_error *error)
{
    if ((!training->event &&
         fos_weigh_classes(with->class_weights, training, self->vote_weights, error)) ||
        fos_inputs_of(training, &self->inputs, &self->arena, error) ||
        allocate_trees(self, (size_t)with->trees, error))
        return -1;
    const fos_table *inputs = fos_inputs_encode(&self->inputs, training, scratch, error);
    if (!inputs)
        return -1;
    const risk_grower *risks = training->event ? risk_grower_new(training, inputs, scratch) : NULL;
    if (scratch->failed)
        return fos_fail_memory(error);
    fos_cart *cart = fos_cart_new(risks ? &risks->table : inputs, FOS_CART_BINNED, scratch, error);
    if (!cart)
        return -1;
    uint32_t *draws = FOS_TAKE(scratch, uint32_t, inputs->rows);
    if (!draws)
        return fos_fail_memory(error);

    fos_cart_limits limits = {
        .depth = with->depth ? (size_t)with->depth : SIZE_MAX,
        .min_leaf = with->min_leaf ? (size_t)with->min_leaf
                    : risks        ? LEAF_FOR_SURVIVAL
                                   : 1,
        .tried = with->tried ? (size_t)with->tried : (size_t)sqrt((double)inputs->columns),
    };
    for (size_t t = 0; t < self->count; t++) {
        fos_cart_bootstrap(cart, random, draws);
        fos_cart_tree grown = fos_cart_grow(cart, draws, &limits, random);
        if (risks)
            risk_label(risks, training->event, draws, grown);
        if (fos_check_interrupt(error) || tree_copy(grown, &self->trees[t], &self->arena, error))
            return -1;
        for (size_t n = 0; n < grown.count; n++)
            self->importances[self->inputs.feature_of[grown.nodes[n].column]] +=
                grown.nodes[n].gain;
    }
    share_out(self->importances, self->inputs.features);
    return measure(self, error);
}

static int fit_forest(const void *params, const fos_table *training, fos_random *random,
                      fos_fit *fit, fos_error *error)
{
    forest *self = forest_new(training->classes, error);
    if (!self || fos_fit_add(fit, &self->model, error))
        return -1;
    fos_arena scratch = {0};
    int status = grow(self, params, training, random, &scratch, error);
    fos_arena_free(&scratch);
    return status;
}

static int read_state(forest *self, const json_t *state, fos_error *error)
{
    const json_t *trees = json_object_get(state, "trees");
    size_t classes = self->model.classes;
    if (json_array_size(trees) == 0)
        return fos_fail(error, "\"trees\" must be a list of at least one tree");
    double heaviest = DBL_MAX / 2 / (double)json_array_size(trees); /* keeps the sum finite */
    if (fos_inputs_load(json_object_get(state, "features"), &self->inputs, &self->arena, error) ||
        allocate_trees(self, json_array_size(trees), error) ||
        fos_numbers_load(state, "vote_weights", 0, heaviest, self->vote_weights, classes, error) ||
        fos_numbers_load(state, "importances", 0, 1, self->importances, self->inputs.features,
                         error))
        return -1;
    for (size_t t = 0; t < self->count; t++)
        if (tree_load(json_array_get(trees, t), self->inputs.count, classes ? classes : RISK_LEVELS,
                      &self->trees[t], &self->arena, error))
            return fos_fail_at(error, "tree %zu", t + 1);
    return measure(self, error);
}

static fos_model *load(const void *params, const json_t *state, fos_names classes, fos_error *error)
{
    (void)params;
    forest *self = forest_new(classes.count, error);
    if (!self)
        return NULL;
    if (read_state(self, state, error) == 0)
        return &self->model;
    free_forest(&self->model);
    return NULL;
}

static const fos_param schema[] = {
    FOS_INTEGER(settings, trees, 200, 1, 10000, "how many trees vote"),
    FOS_INTEGER(settings, tried, 0, 0, 1000000,
                "how many inputs a split chooses among; 0 for the square root of their number"),
    FOS_INTEGER(settings, depth, 0, 0, 1000, "the most splits on a path; 0 for no limit"),
    FOS_INTEGER(settings, min_leaf, 0, 0, 1000000,
                "the fewest drawn rows in a leaf; 0 for 1 with classes, and 10 with survival"),
    FOS_CLASS_WEIGHTS(settings),
};

static unsigned outcomes(const void *params)
{
    (void)params;
    return FOS_OUTCOME_CLASSES | FOS_OUTCOME_SURVIVAL;
}

static const fos_learner api = {.fit = fit_forest, .load = load, .outcomes = outcomes};

static const fos_plugin plugin = {
    FOS_LEARNER(&api),
    .name = "forest",
    .summary =
        "A random forest: the baseline for accuracy without readability, for classes or survival",
    .methods = "a random forest {@Breiman L. Random forests. Machine Learning 2001;45(1):5–32.} of "
               "{trees} trees was grown on bootstrap samples of the {units}"
               "{outcome=survival?, with splits on the martingale residuals of a model without "
               "features}",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
