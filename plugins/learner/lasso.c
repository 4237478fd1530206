/* A signature: the few features that the LASSO or the elastic net keeps, and their coefficients.
 * common/lasso/ has the objective and its solver. The model holds only those features. */
#include "common/lasso/lasso.h"
#include "common/linear.h"

typedef struct signature {
    linear linear; /* its features come by falling size of coefficient */
    double penalty;
    size_t offered; /* the features that it chose among */
    bool is_idle;
} signature;

static void print_term(const linear *self, size_t input, double coefficient, FILE *out)
{
    double mean = self->scale.means[input];
    bool is_category = self->inputs.categories[self->inputs.feature_of[input]].items;
    fprintf(out, "  %+#10.4g × (%s", coefficient, is_category ? "[" : "");
    fos_inputs_print(&self->inputs, input, out);
    fprintf(out, "%s %s %.5g) / %.5g\n", is_category ? "]" : "", mean < 0 ? "+" : "−", fabs(mean),
            self->scale.deviations[input]);
}

static void print_heading(const linear *self, size_t function, const char *const *class_names,
                          FILE *out)
{
    if (self->outcome == FOS_OUTCOME_NUMBER)
        fputs("The prediction is the sum of:\n", out);
    else if (self->outcome == FOS_OUTCOME_SURVIVAL)
        fputs("The risk, as the logarithm of the relative hazard, is the sum of:\n", out);
    else if (pinned_count(&self->seen))
        fprintf(out, "The log odds of %s against %s are the sum of:\n",
                class_names[self->seen.classes[1]], class_names[self->seen.classes[0]]);
    else
        fprintf(out, "The logit of %s is the sum of:\n", class_names[self->seen.classes[function]]);
}

static void describe(const fos_model *model, const char *const *class_names, FILE *out)
{
    const signature *whole = (const signature *)model;
    const linear *self = &whole->linear;
    fprintf(out, "A linear signature. Features kept: %zu of %zu. Penalty: %.4g.\n",
            model->size.features, whole->offered, whole->penalty);
    if (!self->converged)
        fputs("The fit stopped short of the optimum; a larger penalty would help.\n", out);
    if (model->size.features == 0)
        fputs("No feature earned a place, so every case gets the same answer.\n", out);
    else if (whole->is_idle)
        fputs("On the inner folds it did no better than with no features, so it may be noise.\n",
              out);
    for (size_t k = pinned_count(&self->seen); k < function_count(&self->seen); k++) {
        const double *coefficients = coefficients_of(self, k);
        print_heading(self, k, class_names, out);
        if (self->outcome != FOS_OUTCOME_SURVIVAL || model->size.features == 0)
            fprintf(out, "  %+#10.4g\n", coefficients[self->inputs.count]);
        for (size_t i = 0; i < self->inputs.count; i++)
            if (coefficients[i] != 0)
                print_term(self, i, coefficients[i], out);
    }
}

static json_t *save(const fos_model *model, const char *const *class_names)
{
    const signature *self = (const signature *)model;
    json_t *state = linear_save(model, class_names);
    if (json_object_set_new(state, "penalty", json_real(self->penalty)) == 0 &&
        json_object_set_new(state, "idle", json_boolean(self->is_idle)) == 0 &&
        json_object_set_new(state, "offered", json_integer((json_int_t)self->offered)) == 0)
        return state;
    json_decref(state);
    return NULL;
}

static fos_names features_of(const fos_model *model)
{
    const fos_inputs *inputs = &((const linear *)model)->inputs;
    return (fos_names){inputs->names, inputs->features};
}

static signature *signature_new(size_t classes, fos_error *error)
{
    static const fos_model_methods of_classes = {.apply = linear_apply,
                                                 .bound = linear_bound,
                                                 .save = save,
                                                 .describe = describe,
                                                 .features = features_of,
                                                 .free = linear_free};
    static const fos_model_methods of_numbers = {.estimate = linear_estimate,
                                                 .save = save,
                                                 .describe = describe,
                                                 .features = features_of,
                                                 .free = linear_free};
    return (signature *)linear_new(sizeof(signature), classes ? &of_classes : &of_numbers, classes,
                                   error);
}

static void measure(linear *self)
{
    fos_model_size *size = &self->model.size;
    size_t functions = function_count(&self->seen), slopes = 0;
    for (size_t f = 0; f < self->inputs.features; f++) {
        size_t before = slopes;
        for (size_t i = self->inputs.first[f]; i < self->inputs.first[f + 1]; i++)
            for (size_t k = 0; k < functions; k++)
                slopes += coefficients_of(self, k)[i] != 0;
        size->features += slopes > before;
    }
    size->slopes = self->seen.count ? 0 : slopes;
    size->parameters = slopes;
    if (self->outcome != FOS_OUTCOME_SURVIVAL)
        size->parameters += functions - pinned_count(&self->seen);
}

static void copy_numbers(linear *self, const lasso_fit *found, const size_t *features)
{
    size_t count = self->inputs.count, offered = found->inputs.count;
    for (size_t i = 0; i <= count; i++) {
        size_t from = offered;
        if (i < count) {
            size_t f = self->inputs.feature_of[i];
            from = found->inputs.first[features[f]] + (i - self->inputs.first[f]);
            self->scale.means[i] = found->scale.means[from];
            self->scale.deviations[i] = found->scale.deviations[from];
        }
        for (size_t k = 0; k < function_count(&self->seen); k++)
            coefficients_of(self, k)[i] = found->coefficients[k * (offered + 1) + from];
    }
}

static int adopt(signature *whole, const lasso_fit *found, const fos_table *training,
                 fos_arena *scratch, fos_error *error)
{
    linear *self = &whole->linear;
    size_t *features = FOS_TAKE(scratch, size_t, training->columns);
    size_t count = lasso_features(found, features, scratch);
    if (count == 0)
        return fos_fail_memory(error);
    whole->penalty = found->penalty;
    whole->is_idle = found->is_idle;
    whole->offered = training->columns;
    self->outcome = fos_table_outcome(training);
    self->seen = found->seen;
    self->converged = found->converged;
    if (fos_inputs_choose(&found->inputs, features, count, &self->inputs, &self->arena, error) ||
        linear_allocate(self, error))
        return -1;
    copy_numbers(self, found, features);
    measure(self);
    return 0;
}

static int fit_signature(const void *params, const fos_table *training, fos_random *random,
                         fos_fit *fit, fos_error *error)
{
    signature *self = signature_new(training->classes, error);
    if (!self || fos_fit_add(fit, &self->linear.model, error))
        return -1;
    fos_arena scratch = {0};
    lasso_fit found;
    int status = lasso_regress(params, training, random, &found, &scratch, error);
    if (status == 0)
        status = adopt(self, &found, training, &scratch, error);
    fos_arena_free(&scratch);
    return status;
}

static int read_state(signature *self, const json_t *state, fos_names classes, fos_error *error)
{
    const json_t *penalty = json_object_get(state, "penalty");
    json_int_t offered = json_integer_value(json_object_get(state, "offered"));
    if (!json_is_number(penalty) || offered < 1)
        return fos_fail(error, "\"penalty\" must be a number, and \"offered\" a count");
    self->penalty = json_number_value(penalty);
    self->offered = (size_t)offered;
    self->is_idle = json_is_true(json_object_get(state, "idle"));
    if (linear_read(&self->linear, state, classes, error))
        return -1;
    measure(&self->linear);
    return 0;
}

static fos_model *load(const void *params, const json_t *state, fos_names classes, fos_error *error)
{
    (void)params;
    signature *self = signature_new(classes.count, error);
    if (!self)
        return NULL;
    if (read_state(self, state, classes, error) == 0)
        return &self->linear.model;
    linear_free(&self->linear.model);
    return NULL;
}

static unsigned outcomes(const void *params)
{
    (void)params;
    return FOS_OUTCOME_CLASSES | FOS_OUTCOME_NUMBER | FOS_OUTCOME_SURVIVAL;
}

static const fos_param schema[] = {LASSO_SCHEMA};

static const fos_learner api = {.fit = fit_signature, .load = load, .outcomes = outcomes};

static const fos_plugin plugin = {
    FOS_LEARNER(&api),
    .name = "lasso",
    .summary = "A LASSO or elastic net signature: logistic, linear or Cox, as the outcome needs",
    .methods = "the model was " LASSO_METHODS,
    FOS_SCHEMA(lasso_settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
