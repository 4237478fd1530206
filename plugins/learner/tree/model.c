/* The saved form nests. A split has an "input", a "threshold", "missing_go_left", "met_missing" and
 * two nodes, "left" and "right". A leaf has "rows" and "values". */
#include "model.h"

#include "common/numbers.h"

#include <foschia/metrics.h>

#include <float.h>
#include <string.h>

static const node *leaf_of(const decision_tree *self, const fos_table *inputs, size_t row)
{
    const node *at = self->nodes;
    while (at->left)
        at = &self->nodes[child_of(at, fos_table_column(inputs, at->input)[row])];
    return at;
}

/* Writes to whichever of `scores` and `estimates` is not NULL. */
static int predict(const decision_tree *self, const fos_table *table, double *scores,
                   fos_estimate *estimates, fos_error *error)
{
    size_t classes = self->model.classes;
    fos_arena scratch = {0};
    const fos_table *inputs = fos_inputs_encode(&self->inputs, table, &scratch, error);
    for (size_t r = 0; inputs && r < table->rows; r++) {
        const double *values = leaf_of(self, inputs, r)->values;
        if (scores)
            memcpy(scores + r * classes, values, classes * sizeof *values);
        if (estimates)
            estimates[r] = (fos_estimate){*values, *values, *values, 1, .is_covered = true};
    }
    fos_arena_free(&scratch);
    return inputs ? 0 : -1;
}

static int apply(const fos_model *model, const fos_table *table, double *scores, fos_error *error)
{
    return predict((const decision_tree *)model, table, scores, NULL, error);
}

static int estimate(const fos_model *model, const fos_table *table, fos_estimate *estimates,
                    fos_error *error)
{
    return predict((const decision_tree *)model, table, NULL, estimates, error);
}

/* Over the leaves that a row may reach. `unknown` has a flag for each feature. */
static void bound_row(const decision_tree *self, const fos_table *inputs, size_t row,
                      const bool *unknown, double *lower, double *upper)
{
    for (size_t c = 0; c < self->model.classes; c++) {
        lower[c] = 1;
        upper[c] = 0;
    }
    size_t queue[MAX_NODES] = {0};
    for (size_t turn = 0, count = 1; turn < count; turn++) {
        const node *at = &self->nodes[queue[turn]];
        for (size_t c = 0; !at->left && c < self->model.classes; c++) {
            lower[c] = fmin(lower[c], at->values[c]);
            upper[c] = fmax(upper[c], at->values[c]);
        }
        if (at->left && unknown[self->inputs.feature_of[at->input]]) {
            queue[count++] = at->left;
            queue[count++] = at->left + 1;
        } else if (at->left) {
            queue[count++] = child_of(at, fos_table_column(inputs, at->input)[row]);
        }
    }
}

static int bound(const fos_model *model, const fos_table *table, const bool *unknown, double *lower,
                 double *upper, fos_error *error)
{
    const decision_tree *self = (const decision_tree *)model;
    fos_arena scratch = {0};
    const bool *flags = fos_inputs_flags(&self->inputs, table, unknown, &scratch, error);
    const fos_table *inputs =
        flags ? fos_inputs_encode(&self->inputs, table, &scratch, error) : NULL;
    for (size_t r = 0; inputs && r < table->rows; r++)
        bound_row(self, inputs, r, flags + r * self->inputs.features, lower + r * model->classes,
                  upper + r * model->classes);
    fos_arena_free(&scratch);
    return inputs ? 0 : -1;
}

static json_t *save_node(const decision_tree *self, const node *at)
{
    if (!at->left)
        return json_pack("{sI so}", "rows", (json_int_t)at->rows, "values",
                         fos_numbers_save(at->values, value_count(self)));
    return json_pack("{sI sf sb sb so so}", "input", (json_int_t)at->input, "threshold",
                     at->threshold, "missing_go_left", at->missing_go_left, "met_missing",
                     at->met_missing, "left", save_node(self, &self->nodes[at->left]), "right",
                     save_node(self, &self->nodes[at->left + 1]));
}

static json_t *save(const fos_model *model, const char *const *class_names)
{
    (void)class_names;
    const decision_tree *self = (const decision_tree *)model;
    return json_pack("{so so}", "features", fos_inputs_save(&self->inputs), "root",
                     save_node(self, self->nodes));
}

static void print_condition(const fos_inputs *inputs, const node *split, bool is_left, FILE *out)
{
    size_t feature = inputs->feature_of[split->input];
    const char *const *categories = inputs->categories[feature].items;
    fputs(inputs->names[feature], out);
    if (split->threshold == DBL_MAX) {
        fputs(is_left ? " is known" : " is missing", out);
        return;
    }
    size_t category = split->input - inputs->first[feature];
    if (inputs->categories[feature].count == 2)
        fprintf(out, " is %s", categories[is_left ? 1 - category : category]);
    else if (categories)
        fprintf(out, " is %s%s", is_left ? "not " : "", categories[category]);
    else
        fprintf(out, " %s %.15g", is_left ? "≤" : ">", split->threshold);
    if (split->met_missing && split->missing_go_left == is_left)
        fputs(", or is missing", out);
}

static void print_leaf(const decision_tree *self, const node *leaf, const char *const *class_names,
                       FILE *out)
{
    size_t winner = self->model.classes ? fos_winner(leaf->values, self->model.classes) : 0;
    if (self->model.classes)
        fprintf(out, "%s (score %.2f, ", class_names[winner], leaf->values[winner]);
    else
        fprintf(out, "%.5g (", leaf->values[0]);
    fprintf(out, "%zu training row%s)\n", leaf->rows, leaf->rows == 1 ? "" : "s");
}

static void print_split(const decision_tree *self, const node *split, int depth,
                        const char *const *class_names, FILE *out)
{
    for (size_t side = 0; side < 2; side++) {
        const node *child = &self->nodes[split->left + side];
        fprintf(out, "%*s%s ", 2 * depth, "", depth ? "and" : "If");
        print_condition(&self->inputs, split, side == 0, out);
        fputs(child->left ? "\n" : ": ", out);
        if (child->left)
            print_split(self, child, depth + 1, class_names, out);
        else
            print_leaf(self, child, class_names, out);
    }
}

static void describe(const fos_model *model, const char *const *class_names, FILE *out)
{
    const decision_tree *self = (const decision_tree *)model;
    fprintf(out, "A decision tree. Leaves: %zu. Features used: %zu.\n", model->size.rules,
            model->size.features);
    if (self->count > 1) {
        print_split(self, self->nodes, 0, class_names, out);
    } else {
        fputs("Always ", out);
        print_leaf(self, self->nodes, class_names, out);
    }
}

static fos_names features(const fos_model *model)
{
    const fos_inputs *inputs = &((const decision_tree *)model)->inputs;
    return (fos_names){inputs->names, inputs->features};
}

static void free_tree(fos_model *model)
{
    fos_arena_free(&((decision_tree *)model)->arena);
}

decision_tree *decision_tree_new(size_t classes, fos_error *error)
{
    static const fos_model_methods of_classes = {.apply = apply,
                                                 .bound = bound,
                                                 .save = save,
                                                 .describe = describe,
                                                 .features = features,
                                                 .free = free_tree};
    static const fos_model_methods of_numbers = {.estimate = estimate,
                                                 .save = save,
                                                 .describe = describe,
                                                 .features = features,
                                                 .free = free_tree};
    fos_arena arena = {0};
    decision_tree *self = FOS_TAKE(&arena, decision_tree, 1);
    double *values = FOS_TAKE(&arena, double, MAX_NODES *(classes + 1));
    if (arena.failed) {
        fos_arena_free(&arena);
        (void)fos_fail_memory(error);
        return NULL;
    }
    self->model = (fos_model){.methods = classes ? &of_classes : &of_numbers, .classes = classes};
    self->arena = arena;
    for (size_t n = 0; n < MAX_NODES; n++)
        self->nodes[n].values = values + n * value_count(self);
    return self;
}

void decision_tree_measure(decision_tree *self)
{
    size_t splits = self->count / 2;
    self->model.size = (fos_model_size){.rules = splits + 1,
                                        .conditions = splits,
                                        .features = splits ? self->inputs.features : 0,
                                        .parameters = self->count};
}

static int read_leaf(const decision_tree *self, const json_t *saved, node *leaf, fos_error *error)
{
    size_t classes = self->model.classes;
    json_int_t rows = json_integer_value(json_object_get(saved, "rows"));
    if (fos_numbers_load(saved, "values", classes ? 0 : -DBL_MAX, classes ? 1 : DBL_MAX,
                         leaf->values, value_count(self), error))
        return -1;
    double total = classes ? 0 : 1;
    for (size_t c = 0; c < classes; c++)
        total += leaf->values[c];
    if (rows < 1 || fabs(total - 1) > 1e-9)
        return fos_fail(error, "a leaf needs its \"rows\", and its classes' shares must sum to 1");
    leaf->rows = (size_t)rows;
    return 0;
}

static int read_node(decision_tree *self, const json_t *saved, node *at, fos_error *error)
{
    if (!json_object_get(saved, "left"))
        return read_leaf(self, saved, at, error);
    const json_t *input = json_object_get(saved, "input");
    const json_t *threshold = json_object_get(saved, "threshold");
    const json_t *missing_go_left = json_object_get(saved, "missing_go_left");
    const json_t *met_missing = json_object_get(saved, "met_missing");
    at->input = (size_t)json_integer_value(input);
    if (!json_is_integer(input) || at->input >= self->inputs.count || !json_is_number(threshold) ||
        !json_is_boolean(missing_go_left) || !json_is_boolean(met_missing))
        return fos_fail(error, "a split needs one of the inputs, a \"threshold\", "
                               "\"missing_go_left\" and \"met_missing\"");
    if (self->count == MAX_NODES)
        return fos_fail(error, "a tree has at most %d leaves", FOS_CART_MAX_LEAVES);
    at->threshold = json_number_value(threshold);
    at->missing_go_left = json_is_true(missing_go_left);
    at->met_missing = json_is_true(met_missing);
    at->left = self->count;
    self->count += 2;
    if (read_node(self, json_object_get(saved, "left"), &self->nodes[at->left], error))
        return -1;
    return read_node(self, json_object_get(saved, "right"), &self->nodes[at->left + 1], error);
}

fos_model *decision_tree_load(const void *params, const json_t *state, fos_names classes,
                              fos_error *error)
{
    (void)params;
    decision_tree *self = decision_tree_new(classes.count, error);
    if (!self)
        return NULL;
    self->count = 1;
    if (fos_inputs_load(json_object_get(state, "features"), &self->inputs, &self->arena, error) ||
        read_node(self, json_object_get(state, "root"), self->nodes, error)) {
        free_tree(&self->model);
        return NULL;
    }
    decision_tree_measure(self);
    return &self->model;
}
