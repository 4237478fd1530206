/* Multinomial logistic regression on standard scores, with an L2 penalty on all but the intercepts.
 * The scores are the softmax of one linear function for each class. loss.c has the objective, which
 * is scikit-learn's with C = 1 / penalty; as there, two classes share a single function. A class
 * with no training rows has no function, and scores 0. */
#include "loss.h"

#include "common/inputs.h"
#include "common/numbers.h"

#include <foschia/elementary.h>
#include <foschia/learner.h>

#include <float.h>

enum { COEFFICIENTS_SHOWN = 5 };

typedef struct settings {
    double penalty;
    const json_t *class_weights;
} settings;

typedef struct logistic {
    fos_model model;
    fos_inputs inputs;
    standard scale;
    class_list seen;
    double *coefficients; /* of each class: one for each input, then the intercept */
    bool converged;
    fos_arena arena; /* holds the model too */
} logistic;

static double *coefficients_of(const logistic *self, size_t position)
{
    return self->coefficients + position * (self->inputs.count + 1);
}

static void score_row(const logistic *self, const double *standardised, double *scores)
{
    size_t inputs = self->inputs.count;
    double logits[FOS_MAX_CLASSES], top = -INFINITY, total = 0;
    for (size_t k = 0; k < self->seen.count; k++) {
        const double *coefficients = coefficients_of(self, k);
        double logit = coefficients[inputs];
        for (size_t i = 0; i < inputs; i++)
            logit += coefficients[i] * standardised[i];
        logits[k] = logit;
        top = fmax(top, logit);
    }
    memset(scores, 0, self->model.classes * sizeof *scores);
    for (size_t k = 0; k < self->seen.count; k++) {
        double odds = plain_exp((float)fmax(logits[k] - top, LEAST_EXPONENT));
        scores[self->seen.classes[k]] = odds;
        total += odds;
    }
    for (size_t c = 0; c < self->model.classes; c++)
        scores[c] /= total;
}

static int apply(const fos_model *model, const fos_table *table, double *scores, fos_error *error)
{
    const logistic *self = (const logistic *)model;
    fos_arena scratch = {0};
    double *standardised = FOS_TAKE(&scratch, double, self->inputs.count);
    const fos_table *inputs = fos_inputs_encode(&self->inputs, table, &scratch, error);
    for (size_t r = 0; inputs && r < table->rows; r++) {
        for (size_t i = 0; i < inputs->columns; i++)
            standardised[i] = standard_score(fos_table_column(inputs, i)[r], self->scale.means[i],
                                             self->scale.deviations[i]);
        score_row(self, standardised, scores + r * model->classes);
    }
    fos_arena_free(&scratch);
    return inputs ? 0 : -1;
}

static json_t *save(const fos_model *model, const char *const *class_names)
{
    const logistic *self = (const logistic *)model;
    size_t inputs = self->inputs.count;
    json_t *functions = json_object();
    for (size_t k = 0; k < self->seen.count; k++) {
        if (json_object_set_new(functions, class_names[self->seen.classes[k]],
                                fos_numbers_save(coefficients_of(self, k), inputs + 1))) {
            json_decref(functions);
            return NULL;
        }
    }
    return json_pack("{so so so so sb}", "features", fos_inputs_save(&self->inputs), "means",
                     fos_numbers_save(self->scale.means, inputs), "deviations",
                     fos_numbers_save(self->scale.deviations, inputs), "coefficients", functions,
                     "converged", self->converged);
}

static void describe(const fos_model *model, const char *const *class_names, FILE *out)
{
    const logistic *self = (const logistic *)model;
    size_t pinned = pinned_count(&self->seen);
    fprintf(out, "Logistic regression. Features used: %zu of %zu.\n", model->size.features,
            self->inputs.features);
    if (!self->converged)
        fputs("The fit stopped short of the optimum; a larger penalty would help.\n", out);
    for (size_t k = pinned; k < self->seen.count; k++) {
        const double *coefficients = coefficients_of(self, k);
        size_t best[COEFFICIENTS_SHOWN];
        size_t shown =
            fos_numbers_largest(coefficients, self->inputs.count, best, COEFFICIENTS_SHOWN);
        if (shown)
            fprintf(out, "The largest coefficients for %s%s%s, per standard deviation:\n",
                    class_names[self->seen.classes[k]], pinned ? " against " : "",
                    pinned ? class_names[self->seen.classes[0]] : "");
        for (size_t i = 0; i < shown; i++) {
            fprintf(out, "  %+7.3f  ", coefficients[best[i]]);
            fos_inputs_print(&self->inputs, best[i], out);
            fputc('\n', out);
        }
    }
}

static void free_logistic(fos_model *model)
{
    fos_arena_free(&((logistic *)model)->arena);
}

static const fos_model_methods methods = {
    .apply = apply, .save = save, .describe = describe, .free = free_logistic};

static logistic *logistic_new(size_t classes, fos_error *error)
{
    fos_arena arena = {0};
    logistic *self = FOS_TAKE(&arena, logistic, 1);
    if (self)
        *self = (logistic){.model = {.methods = &methods, .classes = classes}, .arena = arena};
    else
        (void)fos_fail_memory(error);
    return self;
}

/* Once the inputs and classes are known. The minimiser's point ends with padding. */
static int allocate_weights(logistic *self, fos_error *error)
{
    size_t inputs = self->inputs.count;
    self->scale.means = FOS_TAKE(&self->arena, double, inputs);
    self->scale.deviations = FOS_TAKE(&self->arena, double, inputs);
    self->coefficients =
        FOS_TAKE(&self->arena, double, FOS_LANES + (inputs + 1) * self->seen.count);
    return self->arena.failed ? fos_fail_memory(error) : 0;
}

static void measure(logistic *self)
{
    size_t varying = 0;
    for (size_t f = 0; f < self->inputs.features; f++) {
        size_t before = varying;
        for (size_t i = self->inputs.first[f]; i < self->inputs.first[f + 1]; i++)
            varying += self->scale.deviations[i] > 0;
        self->model.size.features += varying > before;
    }
    self->model.size.parameters = (self->seen.count - pinned_count(&self->seen)) * (varying + 1);
}

static class_list classes_in(const fos_table *training)
{
    bool has_rows[FOS_MAX_CLASSES] = {0};
    for (size_t r = 0; r < training->rows; r++)
        has_rows[training->label[r]] = true;
    class_list seen = {0};
    for (uint32_t c = 0; c < training->classes; c++)
        if (has_rows[c])
            seen.classes[seen.count++] = c;
    return seen;
}

static int regress(logistic *self, const settings *with, const fos_table *training,
                   fos_arena *scratch, fos_error *error)
{
    double weights[FOS_MAX_CLASSES];
    self->seen = classes_in(training);
    if (self->seen.count == 0)
        return fos_fail(error, "a regression needs rows with classes");
    if (fos_weigh_classes(with->class_weights, training, weights, error) ||
        fos_inputs_of(training, &self->inputs, &self->arena, error) ||
        allocate_weights(self, error))
        return -1;
    const fos_table *inputs = fos_inputs_encode(&self->inputs, training, scratch, error);
    if (!inputs)
        return -1;
    standard_fit(&self->scale, inputs);
    measure(self);
    double *point = coefficients_of(self, pinned_count(&self->seen));
    self->converged =
        loss_minimise(inputs, &self->scale, &self->seen, weights, with->penalty, point, scratch);
    return scratch->failed ? fos_fail_memory(error) : 0;
}

static int fit_logistic(const void *params, const fos_table *training, fos_random *random,
                        fos_fit *fit, fos_error *error)
{
    (void)random;
    logistic *self = logistic_new(training->classes, error);
    if (!self || fos_fit_add(fit, &self->model, error))
        return -1;
    fos_arena scratch = {0};
    int status = regress(self, params, training, &scratch, error);
    fos_arena_free(&scratch);
    return status;
}

static int read_state(logistic *self, const json_t *state, fos_names classes, fos_error *error)
{
    const json_t *functions = json_object_get(state, "coefficients");
    const json_t *converged = json_object_get(state, "converged");
    for (uint32_t c = 0; c < classes.count; c++)
        if (json_object_get(functions, classes.items[c]))
            self->seen.classes[self->seen.count++] = c;
    if (self->seen.count == 0 || self->seen.count != json_object_size(functions))
        return fos_fail(error, "\"coefficients\" must name some of the classes, and nothing else");
    if (!json_is_boolean(converged))
        return fos_fail(error, "\"converged\" must be true or false");
    self->converged = json_is_true(converged);
    if (fos_inputs_load(json_object_get(state, "features"), &self->inputs, &self->arena, error) ||
        allocate_weights(self, error))
        return -1;
    size_t inputs = self->inputs.count;
    if (fos_numbers_load(state, "means", -DBL_MAX, DBL_MAX, self->scale.means, inputs, error) ||
        fos_numbers_load(state, "deviations", 0, DBL_MAX, self->scale.deviations, inputs, error))
        return -1;
    for (size_t k = 0; k < self->seen.count; k++)
        if (fos_numbers_load(functions, classes.items[self->seen.classes[k]], -FARTHEST, FARTHEST,
                             coefficients_of(self, k), inputs + 1, error))
            return fos_fail_at(error, "coefficients");
    measure(self);
    return 0;
}

static fos_model *load(const void *params, const json_t *state, fos_names classes, fos_error *error)
{
    (void)params;
    logistic *self = logistic_new(classes.count, error);
    if (!self)
        return NULL;
    if (read_state(self, state, classes, error) == 0)
        return &self->model;
    free_logistic(&self->model);
    return NULL;
}

static const fos_param schema[] = {
    FOS_NUMBER(settings, penalty, 1, 1e-6, 1e6,
               "the strength of the L2 penalty; 1 / C in scikit-learn"),
    FOS_CLASS_WEIGHTS(settings),
};

static const fos_learner api = {.fit = fit_logistic, .load = load};

static const fos_plugin plugin = {
    FOS_LEARNER(&api),
    .name = "logistic",
    .summary = "Logistic regression with an L2 penalty: the linear baseline",
    .methods = "logistic regression with an L2 penalty of {penalty} was fitted to standardised "
               "features, with a missing value as the mean",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
