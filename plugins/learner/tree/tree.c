/* A decision tree that is small enough to read. It takes the split that removes the most impurity,
 * wherever in the tree that is, until it has its leaves. A leaf scores each class by its share of
 * the weight there, or gives the mean of the target. */
#include "model.h"

#include "common/standard.h"

#include <float.h>
#include <stdlib.h>

enum { FINEST_WEIGHT = 1000 };

typedef struct settings {
    int leaves, min_leaf;
    const json_t *class_weights;
} settings;

/* The grower counts in whole numbers. Writes each row's, and returns that of an average row. */
static uint32_t count_rows(const fos_table *training, const double *class_weights, uint32_t *counts)
{
    bool are_equal = true;
    for (size_t r = 0; r < training->rows; r++)
        are_equal &= class_weights[training->label[r]] == class_weights[training->label[0]];
    double unit = fmax(1, fmin(FINEST_WEIGHT, floor(1e9 / (double)training->rows)));
    unit = are_equal ? 1 : unit;
    for (size_t r = 0; r < training->rows; r++)
        counts[r] = (uint32_t)fmax(1, round(unit * class_weights[training->label[r]]));
    return (uint32_t)unit;
}

/* Any threshold in the gap between two values parts the training rows alike. This is the one near
 * the middle with the fewest digits, so that the tree can be printed exactly as it is. */
static double round_threshold(const fos_cart_node *split)
{
    for (int digits = 1; digits <= DBL_DIG; digits++) {
        char text[32];
        snprintf(text, sizeof text, "%.*g", digits, split->threshold);
        double rounded = strtod(text, NULL);
        if (fabs(rounded - split->threshold) < split->margin / 4)
            return rounded;
    }
    return split->threshold;
}

static void fill_leaves(decision_tree *self, const fos_table *inputs, const double *class_weights,
                        const standard *of_target)
{
    double weights[MAX_NODES] = {0};
    for (size_t r = 0; r < inputs->rows; r++) {
        node *at = self->nodes;
        while (at->left) {
            double value = fos_table_column(inputs, at->input)[r];
            at->met_missing |= isnan(value);
            at = &self->nodes[child_of(at, value)];
        }
        double weight = class_weights[inputs->label[r]];
        at->rows++;
        at->values[inputs->label[r]] += inputs->target ? inputs->target[r] : weight;
        weights[at - self->nodes] += weight;
    }
    for (size_t n = 0; n < self->count; n++)
        for (size_t c = 0; c < value_count(self) && weights[n] > 0; c++) {
            double *value = &self->nodes[n].values[c];
            *value /= weights[n];
            if (inputs->target) /* in halves, which cannot overflow */
                *value = 2 * (*of_target->means / 2 + *value / 2 * *of_target->deviations);
        }
}

/* Keeps only the features that the splits use, and numbers their inputs again. */
static int narrow(decision_tree *self, const fos_inputs *all, fos_error *error)
{
    size_t features[FOS_CART_MAX_LEAVES] = {0}, count = 0;
    for (node *at = self->nodes; at < self->nodes + self->count; at++) {
        if (!at->left)
            continue;
        size_t feature = all->feature_of[at->input], place = 0, first = 0;
        for (; place < count && features[place] != feature; place++)
            first += all->first[features[place] + 1] - all->first[features[place]];
        features[place] = feature;
        count += place == count;
        at->input = first + (at->input - all->first[feature]);
    }
    return fos_inputs_choose(all, features, count ? count : 1, &self->inputs, &self->arena, error);
}

static int grow(decision_tree *self, const settings *with, const fos_table *training,
                fos_arena *scratch, fos_error *error)
{
    double class_weights[FOS_MAX_CLASSES] = {1}, mean = 0, deviation = 0;
    uint32_t *counts = FOS_TAKE(scratch, uint32_t, training->rows);
    double *scores = FOS_TAKE(scratch, double, training->rows);
    uint32_t *zeros = FOS_TAKE(scratch, uint32_t, training->rows);
    fos_inputs all;
    if (fos_inputs_of(training, &all, scratch, error) ||
        (!training->target &&
         fos_weigh_classes(with->class_weights, training, class_weights, error)))
        return -1;
    const fos_table *encoded = fos_inputs_encode(&all, training, scratch, error);
    if (!encoded)
        return -1;
    fos_table inputs = *encoded;
    if (training->target) {
        standard_fit_column(training->target, training->rows, &mean, &deviation);
        for (size_t r = 0; r < training->rows; r++)
            scores[r] = standard_score(training->target[r], mean, deviation);
        inputs.target = scores;
        inputs.label = zeros;
    }
    fos_cart *cart = fos_cart_new(&inputs, FOS_CART_EXACT, scratch, error);
    if (!cart)
        return -1;
    size_t unit = count_rows(&inputs, class_weights, counts);
    fos_cart_limits limits = {.depth = SIZE_MAX,
                              .min_leaf = unit * (size_t)with->min_leaf,
                              .leaves = (size_t)with->leaves};
    fos_cart_tree grown = fos_cart_grow(cart, counts, &limits, NULL);
    self->count = grown.count;
    for (size_t n = 0; n < grown.count; n++) {
        const fos_cart_node *from = &grown.nodes[n];
        self->nodes[n] = (node){from->left, from->column, round_threshold(from),
                                from->missing_go_left, .values = self->nodes[n].values};
    }
    fill_leaves(self, &inputs, class_weights, &(standard){&mean, &deviation});
    return narrow(self, &all, error);
}

static int fit_tree(const void *params, const fos_table *training, fos_random *random, fos_fit *fit,
                    fos_error *error)
{
    (void)random;
    decision_tree *self = decision_tree_new(training->classes, error);
    if (!self || fos_fit_add(fit, &self->model, error))
        return -1;
    fos_arena scratch = {0};
    int status = grow(self, params, training, &scratch, error);
    fos_arena_free(&scratch);
    decision_tree_measure(self);
    return status;
}

static unsigned outcomes(const void *params)
{
    (void)params;
    return FOS_OUTCOME_CLASSES | FOS_OUTCOME_NUMBER;
}

static const fos_param schema[] = {
    FOS_INTEGER(settings, leaves, 8, 2, FOS_CART_MAX_LEAVES, "the most leaves"),
    FOS_INTEGER(settings, min_leaf, 5, 1, 1000000,
                "the fewest rows in a leaf, each counted by its class's weight"),
    FOS_CLASS_WEIGHTS(settings),
};

static const fos_learner api = {.fit = fit_tree, .load = decision_tree_load, .outcomes = outcomes};

static const fos_plugin plugin = {
    FOS_LEARNER(&api),
    .name = "tree",
    .summary = "A small decision tree: the readable baseline",
    .methods = "a decision tree {@Breiman L, Friedman JH, Olshen RA, Stone CJ. Classification and "
               "Regression Trees. Wadsworth, 1984.} of up to {leaves} leaves was grown, taking "
               "the best split first, with at least {min_leaf} rows in a leaf",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
