/* Multinomial logistic regression on standard scores, with an L2 penalty on all but the intercepts.
 * loss.c has the objective, which is scikit-learn's with C = 1 / penalty; as there, two classes
 * share a single function. */
#include "loss.h"

#include "common/linear.h"
#include "common/numbers.h"

enum { COEFFICIENTS_SHOWN = 5 };

typedef struct settings {
    double penalty;
    const json_t *class_weights;
} settings;

static void describe(const fos_model *model, const char *const *class_names, FILE *out)
{
    const linear *self = (const linear *)model;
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

static const fos_model_methods methods = {.apply = linear_apply,
                                          .bound = linear_bound,
                                          .save = linear_save,
                                          .describe = describe,
                                          .free = linear_free};

static void measure(linear *self)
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

static int regress(linear *self, const settings *with, const fos_table *training,
                   fos_arena *scratch, fos_error *error)
{
    double weights[FOS_MAX_CLASSES];
    self->seen = classes_in(training);
    if (self->seen.count == 0)
        return fos_fail(error, "a regression needs rows with classes");
    if (fos_weigh_classes(with->class_weights, training, weights, error) ||
        fos_inputs_of(training, &self->inputs, &self->arena, error) || linear_allocate(self, error))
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
    linear *self = linear_new(sizeof *self, &methods, training->classes, error);
    if (!self || fos_fit_add(fit, &self->model, error))
        return -1;
    fos_arena scratch = {0};
    int status = regress(self, params, training, &scratch, error);
    fos_arena_free(&scratch);
    return status;
}

static fos_model *load(const void *params, const json_t *state, fos_names classes, fos_error *error)
{
    (void)params;
    linear *self = linear_new(sizeof *self, &methods, classes.count, error);
    if (!self)
        return NULL;
    if (linear_read(self, state, classes, error)) {
        linear_free(&self->model);
        return NULL;
    }
    measure(self);
    return &self->model;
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
               "features{missing=false?|, with the mean for a missing value}",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
