/* Tables and models for the tests of learners. A call that goes wrong fails the test. */
#ifndef TESTS_LEARNER_MODELS_H
#define TESTS_LEARNER_MODELS_H

#include "../support.h"

#include <foschia/learner.h>
#include <foschia/metrics.h>

#include <stdlib.h>
#include <string.h>

static const char *const class_names[] = {"glioma", "meningioma", "pituitary", "other"};

static inline void name_classes(fos_table *table, size_t classes)
{
    fos_error error;
    assert_succeeds(fos_table_set_classes(table, (fos_names){class_names, classes}, &error), error);
}

/* Standard normal columns "x0", "x1", ..., of which the first moves by `gap` from class to class.
 * Rows take the classes in turn, and each is its own patient. */
static inline fos_table *blobs(size_t rows, size_t columns, size_t classes, double gap,
                               uint64_t seed)
{
    char text[1000][24];
    const char *names[FOS_COUNT(text)] = {0};
    assert_true(columns <= FOS_COUNT(text));
    for (size_t c = 0; c < columns; c++) {
        snprintf(text[c], sizeof text[c], "x%zu", c);
        names[c] = text[c];
    }
    fos_error error;
    fos_table *table = fos_table_new(rows, columns, names, &error);
    assert_non_null(table);
    name_classes(table, classes);
    fos_random random = fos_random_start(seed);
    for (size_t i = 0; i < rows * columns; i++)
        table->values[i] = fos_random_normal(&random);
    for (uint32_t r = 0; r < rows; r++) {
        table->group[r] = r;
        table->label[r] = (uint32_t)(r % classes);
        table->values[r] += gap * table->label[r];
    }
    return table;
}

/* Row r gets category r % count. */
static inline void categorise(fos_table *table, size_t column, const char *const *names,
                              size_t count)
{
    fos_error error;
    assert_succeeds(fos_table_set_categories(table, column, (fos_names){names, count}, &error),
                    error);
    for (size_t r = 0; r < table->rows; r++)
        fos_table_column(table, column)[r] = (double)(r % count);
}

static inline const fos_learner *api_of(const fos_component *learner)
{
    return learner->plugin->api;
}

/* The chosen model. Free it with `discard`. */
static inline fos_model *train(const fos_component *learner, const fos_table *table, uint64_t seed)
{
    fos_error error;
    fos_fit fit = {0};
    fos_random random = fos_random_start(seed);
    assert_succeeds(api_of(learner)->fit(learner->params, table, &random, &fit, &error), error);
    assert_true(fit.chosen < fit.count);
    fos_model *chosen = fit.models[fit.chosen];
    fit.models[fit.chosen] = fit.models[--fit.count];
    fos_fit_free(&fit);
    return chosen;
}

static inline void discard(fos_model *model)
{
    model->methods->free(model);
}

/* The scores live as long as the table. They are checked to be a distribution, or all 0. */
static inline const double *predict(const fos_model *model, fos_table *table)
{
    size_t classes = model->classes;
    double *scores = fos_arena_take(&table->arena, table->rows, classes * sizeof *scores);
    assert_non_null(scores);
    memset(scores, 0xff, table->rows * classes * sizeof *scores); /* NaN until written */
    fos_error error;
    assert_succeeds(model->methods->apply(model, table, scores, &error), error);
    for (size_t r = 0; r < table->rows; r++) {
        double total = 0;
        for (size_t c = 0; c < classes; c++) {
            assert_true(scores[r * classes + c] >= 0);
            total += scores[r * classes + c];
        }
        assert_close(total, total == 0 ? 0 : 1, 0, 1e-6);
    }
    return scores;
}

/* The share of a class's rows that the model gives that class. */
static inline double recall(const fos_model *model, fos_table *table, uint32_t label)
{
    const double *scores = predict(model, table);
    double found = 0, total = 0;
    for (size_t r = 0; r < table->rows; r++) {
        if (table->label[r] != label)
            continue;
        total++;
        found += fos_winner(scores + r * model->classes, model->classes) == label;
    }
    return found / total;
}

/* The state as it comes back from a file. */
static inline json_t *state_of(const fos_model *model)
{
    json_t *state = model->methods->save(model, class_names);
    char *text = json_dumps(state, JSON_SORT_KEYS);
    assert_non_null(text);
    json_decref(state);
    state = json_loads(text, 0, NULL);
    free(text);
    assert_non_null(state);
    return state;
}

static inline fos_model *restore(const fos_component *learner, const json_t *state, size_t classes,
                                 fos_error *error)
{
    return api_of(learner)->load(learner->params, state, (fos_names){class_names, classes}, error);
}

/* The caller frees the text. */
static inline char *words_of(const fos_model *model)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    assert_non_null(out);
    model->methods->describe(model, class_names, out);
    assert_int_equal(fclose(out), 0);
    return text;
}

#endif
