/* The floor that every model must clear. Each class scores its share of the training rows, so the
 * commonest is always predicted. */
#include <foschia/learner.h>
#include <foschia/metrics.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct settings {
    const json_t *class_weights;
} settings;

typedef struct majority {
    fos_model model;
    double shares[FOS_MAX_CLASSES];
} majority;

static int apply(const fos_model *model, const fos_table *table, double *scores, fos_error *error)
{
    (void)error;
    for (size_t r = 0; r < table->rows; r++)
        memcpy(scores + r * model->classes, ((const majority *)model)->shares,
               model->classes * sizeof *scores);
    return 0;
}

static int bound(const fos_model *model, const fos_table *table, const bool *unknown, double *lower,
                 double *upper, fos_error *error)
{
    (void)unknown;
    return apply(model, table, lower, error) || apply(model, table, upper, error) ? -1 : 0;
}

static json_t *save(const fos_model *model, const char *const *class_names)
{
    json_t *shares = json_object();
    int status = 0;
    for (size_t c = 0; c < model->classes; c++)
        status |= json_object_set_new(shares, class_names[c],
                                      json_real(((const majority *)model)->shares[c]));
    json_t *state = status ? NULL : json_pack("{sO}", "shares", shares);
    json_decref(shares);
    return state;
}

static void describe(const fos_model *model, const char *const *class_names, FILE *out)
{
    const double *shares = ((const majority *)model)->shares;
    size_t winner = fos_winner(shares, model->classes);
    fprintf(out, "Always %s, the class of %.0f%% of the training rows.\n", class_names[winner],
            100 * shares[winner]);
}

static void free_majority(fos_model *model)
{
    free(model);
}

static const fos_model_methods methods = {
    .apply = apply, .save = save, .describe = describe, .free = free_majority, .bound = bound};

static fos_model *majority_new(const double *weights, size_t classes, double total,
                               fos_error *error)
{
    majority *made = calloc(1, sizeof *made);
    if (!made) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    made->model = (fos_model){&methods, classes, {.parameters = 1}};
    for (size_t c = 0; c < classes; c++)
        made->shares[c] = weights[c] / total;
    return &made->model;
}

static int fit_shares(const void *params, const fos_table *training, fos_random *random,
                      fos_fit *fit, fos_error *error)
{
    (void)random;
    double weights[FOS_MAX_CLASSES], counts[FOS_MAX_CLASSES] = {0};
    if (fos_weigh_classes(((const settings *)params)->class_weights, training, weights, error))
        return -1;
    for (size_t r = 0; r < training->rows; r++)
        counts[training->label[r]] += weights[training->label[r]];
    return fos_fit_add(fit, majority_new(counts, training->classes, (double)training->rows, error),
                       error);
}

static fos_model *load(const void *params, const json_t *state, fos_names classes, fos_error *error)
{
    (void)params;
    double shares[FOS_MAX_CLASSES], total = 0;
    for (size_t c = 0; c < classes.count; c++) {
        const json_t *share = json_object_get(json_object_get(state, "shares"), classes.items[c]);
        shares[c] = json_number_value(share);
        total += json_is_number(share) && shares[c] >= 0 ? shares[c] : NAN;
    }
    if (fabs(total - 1) < 1e-9)
        return majority_new(shares, classes.count, 1, error);
    fos_error_set(error, "\"shares\" needs a share for each class, and they must sum to 1");
    return NULL;
}

static const fos_param schema[] = {
    /* Balanced classes have no majority, so a rare class does not change the default. */
    FOS_PARAM(settings, class_weights, FOS_TYPE_WEIGHTS, "how much a row of each class counts",
              .preset = "\"equal\""),
};

static const fos_learner api = {.fit = fit_shares, .load = load};

static const fos_plugin plugin = {
    FOS_LEARNER(&api),
    .name = "majority",
    .summary = "Always the commonest class of the training rows",
    .methods = "the commonest class was taken as the prediction",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
