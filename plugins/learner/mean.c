/* The floor that every model of a number must clear: the mean of the training rows. For survival
 * that is their mean risk, which is 0. */
#include <foschia/learner.h>

#include <stdlib.h>

typedef struct constant {
    fos_model model;
    double mean;
} constant;

static int estimate(const fos_model *model, const fos_table *table, fos_estimate *estimates,
                    fos_error *error)
{
    (void)error;
    double mean = ((const constant *)model)->mean;
    for (size_t r = 0; r < table->rows; r++)
        estimates[r] = (fos_estimate){mean, mean, mean, .doubt = 1, .is_covered = true};
    return 0;
}

static json_t *save(const fos_model *model, const char *const *class_names)
{
    (void)class_names;
    return json_pack("{sf}", "mean", ((const constant *)model)->mean);
}

static void describe(const fos_model *model, const char *const *class_names, FILE *out)
{
    (void)class_names;
    fprintf(out, "Always %.6g, the mean of the training rows.\n", ((const constant *)model)->mean);
}

static void free_constant(fos_model *model)
{
    free(model);
}

static const fos_model_methods methods = {
    .estimate = estimate, .save = save, .describe = describe, .free = free_constant};

static fos_model *constant_new(double mean, fos_error *error)
{
    constant *made = malloc(sizeof *made);
    if (!made) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    *made = (constant){{&methods, 0, {.parameters = 1}}, mean};
    return &made->model;
}

static int fit_mean(const void *params, const fos_table *training, fos_random *random, fos_fit *fit,
                    fos_error *error)
{
    (void)params;
    (void)random;
    if (!training->target || training->rows == 0)
        return fos_fail(error, "a mean needs training rows with a target");
    double mean = 0;
    for (size_t r = 0; r < training->rows && !training->event; r++)
        mean += training->target[r] / (double)training->rows;
    return fos_fit_add(fit, constant_new(mean, error), error);
}

static fos_model *load(const void *params, const json_t *state, fos_names classes, fos_error *error)
{
    (void)params;
    (void)classes;
    const json_t *mean = json_object_get(state, "mean");
    if (json_is_number(mean))
        return constant_new(json_number_value(mean), error);
    fos_error_set(error, "\"mean\" must be a number");
    return NULL;
}

static unsigned outcomes(const void *params)
{
    (void)params;
    return FOS_OUTCOME_NUMBER | FOS_OUTCOME_SURVIVAL;
}

static const fos_learner api = {.fit = fit_mean, .load = load, .outcomes = outcomes};

static const fos_plugin plugin = {
    FOS_LEARNER(&api),
    .name = "mean",
    .summary = "For a number or a risk: always the mean of the training rows",
    .methods = "the mean of the training rows was taken as the prediction",
    .state_version = 1,
};

FOS_MODULE(&plugin);
