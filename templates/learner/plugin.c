/* A learner that predicts the class whose mean is nearest. A class scores in proportion to
 * exp(-d / 2), where d is the sum over numeric features of ((value - mean) / deviation)^2. Missing
 * values are left out of the sum. The contract is in foschia/learner.h.
 *
 * The model is its own saved state: a list of { name, deviation, means }, and each class's rows.
 * Sums are long double, so that no finite value overflows them. */
#include <foschia/learner.h>

#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef struct settings {
    double temperature;
} settings;

typedef struct centroids {
    fos_model model; /* first, so that a pointer to it is a pointer to the whole */
    const settings *with;
    json_t *state;
} centroids;

static double number_at(const json_t *object, const char *key, size_t index)
{
    return json_number_value(json_array_get(json_object_get(object, key), index));
}

/* Features are found by name: a table may hold them in any order, among others. */
static int add_distances(const json_t *feature, const fos_table *table, size_t classes,
                         long double *distances, fos_error *error)
{
    const char *name = json_string_value(json_object_get(feature, "name"));
    double deviation = json_number_value(json_object_get(feature, "deviation"));
    size_t column;
    if (fos_table_find(table, &name, 1, &column, error))
        return -1;
    if (table->categories[column].items)
        return fos_fail(error, "'%s' holds categories, and the model learnt from numbers", name);
    const double *values = fos_table_column(table, column);
    for (size_t c = 0; c < classes; c++) {
        long double mean = number_at(feature, "means", c);
        for (size_t r = 0; r < table->rows; r++) {
            long double z = isnan(values[r]) ? 0 : (values[r] - mean) / deviation;
            distances[r * classes + c] += z * z;
        }
    }
    return 0;
}

static void score_row(const centroids *self, const long double *distances, double *scores)
{
    size_t classes = self->model.classes;
    long double least = INFINITY;
    double total = 0;
    for (size_t c = 0; c < classes; c++)
        if (number_at(self->state, "rows", c) > 0)
            least = fminl(least, distances[c]);
    for (size_t c = 0; c < classes; c++) {
        bool has_rows = number_at(self->state, "rows", c) > 0;
        scores[c] =
            has_rows ? (double)expl((least - distances[c]) / 2 / self->with->temperature) : 0;
        total += scores[c];
    }
    for (size_t c = 0; total > 0 && c < classes; c++)
        scores[c] /= total;
}

static int apply(const fos_model *model, const fos_table *table, double *scores, fos_error *error)
{
    const centroids *self = (const centroids *)model;
    const json_t *features = json_object_get(self->state, "features");
    fos_arena arena = {0};
    long double *distances = FOS_TAKE(&arena, long double, table->rows * model->classes);
    int status = distances ? 0 : fos_fail_memory(error);
    for (size_t f = 0; status == 0 && f < json_array_size(features); f++)
        status =
            add_distances(json_array_get(features, f), table, model->classes, distances, error);
    for (size_t r = 0; status == 0 && r < table->rows; r++)
        score_row(self, distances + r * model->classes, scores + r * model->classes);
    fos_arena_free(&arena);
    return status;
}

static json_t *save(const fos_model *model, const char *const *class_names)
{
    (void)class_names;
    return json_deep_copy(((const centroids *)model)->state);
}

static void describe(const fos_model *model, const char *const *class_names, FILE *out)
{
    (void)class_names;
    fprintf(out, "The nearest of %zu means, over %zu features.\n", model->classes,
            model->size.features);
}

static void free_model(fos_model *model)
{
    json_decref(((centroids *)model)->state);
    free(model);
}

static const fos_model_methods methods = {
    .apply = apply, .save = save, .describe = describe, .free = free_model};

/* The state may come from a damaged file. */
static fos_model *load(const void *params, const json_t *state, fos_names classes, fos_error *error)
{
    const json_t *features = json_object_get(state, "features");
    size_t count = json_array_size(features);
    bool is_valid = json_array_size(json_object_get(state, "rows")) == classes.count;
    for (size_t f = 0; is_valid && f < count; f++) {
        const json_t *feature = json_array_get(features, f);
        is_valid = json_is_string(json_object_get(feature, "name")) &&
                   json_number_value(json_object_get(feature, "deviation")) > 0 &&
                   json_array_size(json_object_get(feature, "means")) == classes.count;
    }
    centroids *self = is_valid ? malloc(sizeof *self) : NULL;
    if (!self) {
        fos_error_set(error, is_valid ? "out of memory" : "the saved means are damaged");
        return NULL;
    }
    fos_model_size size = {.features = count, .parameters = count * (classes.count + 1)};
    *self = (centroids){{&methods, classes.count, size}, params, json_deep_copy(state)};
    return &self->model;
}

/* NULL for a column that does not vary. */
static json_t *measure(const fos_table *training, size_t column)
{
    const double *values = fos_table_column(training, column);
    long double sums[FOS_MAX_CLASSES] = {0}, counts[FOS_MAX_CLASSES] = {0};
    long double sum = 0, count = 0, squares = 0;
    for (size_t r = 0; r < training->rows; r++) {
        if (isnan(values[r]))
            continue;
        sums[training->label[r]] += values[r];
        counts[training->label[r]]++;
        sum += values[r];
        count++;
    }
    for (size_t r = 0; r < training->rows; r++)
        squares += isnan(values[r]) ? 0 : (values[r] - sum / count) * (values[r] - sum / count);
    double deviation = squares > 0 ? (double)fminl(sqrtl(squares / count), DBL_MAX) : 0;
    if (deviation == 0)
        return NULL;
    json_t *means = json_array();
    for (size_t c = 0; c < training->classes; c++)
        json_array_append_new(
            means, json_real((double)(counts[c] > 0 ? sums[c] / counts[c] : sum / count)));
    return json_pack("{ss sf so}", "name", training->names[column], "deviation", deviation, "means",
                     means);
}

/* `training` is a copy of the training rows, so nothing here can reach a test row. */
static int fit_means(const void *params, const fos_table *training, fos_random *random,
                     fos_fit *fit, fos_error *error)
{
    (void)random;
    json_int_t counts[FOS_MAX_CLASSES] = {0};
    json_t *features = json_array(), *rows = json_array();
    for (size_t r = 0; r < training->rows; r++)
        counts[training->label[r]]++;
    for (size_t c = 0; c < training->classes; c++)
        json_array_append_new(rows, json_integer(counts[c]));
    for (size_t column = 0; column < training->columns; column++)
        if (!training->categories[column].items)
            json_array_append_new(features, measure(training, column)); /* ignores NULL */
    json_t *state = json_pack("{so so}", "features", features, "rows", rows);
    fos_model *model =
        load(params, state, (fos_names){training->class_names, training->classes}, error);
    json_decref(state);
    return fos_fit_add(fit, model, error);
}

/* Each row declares a parameter: its field, default, range and meaning. */
static const fos_param schema[] = {
    FOS_NUMBER(settings, temperature, 1, 0.001, 1000, "more makes the scores less extreme"),
};

static const fos_learner api = {.fit = fit_means, .load = load};

static const fos_plugin plugin = {
    FOS_LEARNER(&api), .name = "PLUGIN_NAME",
    .summary = "The class whose mean is nearest, in standard deviations",
    /* Its words in a report. Cite a paper as {@Author A. Title. Journal 2020;1:2.} */
    .methods = "each case was given the class with the nearest mean", FOS_SCHEMA(settings, schema),
    .state_version = 1, /* raise it when saved models would no longer mean the same */
};

FOS_MODULE(&plugin);
