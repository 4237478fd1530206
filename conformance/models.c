#include "models.h"

#include "states.h"
#include "verdict.h"

#include <foschia/metrics.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const class_names[] = {"glioma", "meningioma", "pituitary", "other"};

void name_classes(fos_table *table, size_t classes)
{
    fos_error error;
    MUST(classes <= FOS_COUNT(class_names), "too many classes");
    MUST_SUCCEED(fos_table_set_classes(table, (fos_names){class_names, classes}, &error), &error);
}

fos_table *blobs(size_t rows, size_t columns, size_t classes, double gap, uint64_t seed)
{
    char text[1000][24];
    const char *names[FOS_COUNT(text)] = {0};
    MUST(columns <= FOS_COUNT(text), "too many columns");
    for (size_t c = 0; c < columns; c++) {
        snprintf(text[c], sizeof text[c], "x%zu", c);
        names[c] = text[c];
    }
    fos_error error;
    fos_table *table = fos_table_new(rows, columns, names, &error);
    MUST_SUCCEED(!table, &error);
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

void categorise(fos_table *table, size_t column, const char *const *names, size_t count)
{
    fos_error error;
    MUST_SUCCEED(fos_table_set_categories(table, column, (fos_names){names, count}, &error),
                 &error);
    for (size_t r = 0; r < table->rows; r++)
        fos_table_column(table, column)[r] = (double)(r % count);
}

fos_table *gappy_table(uint64_t seed)
{
    static const char *const lobes[] = {"frontal", "sellar", "temporal"};
    fos_table *table = blobs(MIXED_ROWS, MIXED_COLUMNS, MIXED_CLASSES, 3, seed);
    categorise(table, MIXED_LOBE, lobes, FOS_COUNT(lobes));
    for (size_t r = 0; r < table->rows; r += 7)
        fos_table_column(table, MIXED_LOBE)[r] = 0;
    for (size_t i = 5; i < table->rows * table->columns; i += 13)
        table->values[i] = NAN;
    return table;
}

void release_table(void *table)
{
    fos_table_free(table);
}

void ignore_progress(void *context, const char *stage, size_t done, size_t total, const char *note)
{
    (void)context, (void)stage, (void)done, (void)total, (void)note;
}

static bool is_of_numbers(const fos_component *learner)
{
    return !fos_learner_predicts(learner, FOS_OUTCOME_CLASSES);
}

/* A learner of survival alone gets an earlier time for a higher class, so that the risk rises with
 * the class. Every fourth row is censored. */
static fos_table *with_target(const fos_component *learner, const fos_table *table)
{
    fos_error error = {0};
    fos_table *copy = fos_table_take(table, NULL, 0, NULL, 0, &error);
    MUST_SUCCEED(!copy || fos_table_set_target(copy, "y", &error), &error);
    if (!fos_learner_predicts(learner, FOS_OUTCOME_NUMBER))
        MUST_SUCCEED(fos_table_add_events(copy, &error), &error);
    copy->classes = 0;
    for (size_t r = 0; r < copy->rows; r++) {
        copy->target[r] = copy->event ? MIXED_CLASSES - (double)copy->label[r] : copy->label[r];
        if (copy->event)
            copy->event[r] = r % 4 != 3;
        copy->label[r] = 0;
    }
    return copy;
}

fos_model *train(const fos_component *learner, const fos_table *table, uint64_t seed)
{
    static const fos_resources resources = {.report = ignore_progress};
    const fos_learner *api = learner->plugin->api;
    fos_error error = {0};
    fos_fit fit = {0};
    fos_random random = fos_random_start(seed);
    fos_table *own = is_of_numbers(learner) ? with_target(learner, table) : NULL;
    table = own ? own : table;
    MUST_SUCCEED(
        fos_learner_large(learner)
            ? CALL(api->large, fit)(learner->params, table, &resources, &random, &fit, &error)
            : CALL(api, fit)(learner->params, table, &random, &fit, &error),
        &error);
    MUST(fit.chosen < fit.count, "it chose model %zu of %zu", fit.chosen, fit.count);
    for (size_t m = 0; m < fit.count; m++)
        MUST(fit.models[m]->methods && fit.models[m]->classes == table->classes,
             "a model lacks its methods, or has other classes than the table's %zu",
             table->classes);
    fos_model *chosen = fit.models[fit.chosen];
    fit.models[fit.chosen] = fit.models[--fit.count];
    calling("free", chosen->methods->free);
    fos_fit_free(&fit);
    fos_table_free(own);
    return chosen;
}

void discard(fos_model *model)
{
    CALL(model->methods, free)(model);
}

size_t score_count(const fos_model *model)
{
    return model->classes ? model->classes : MIXED_CLASSES;
}

static void share_out(fos_estimate made, size_t row, double *scores)
{
    MUST(isfinite(made.value) && isfinite(made.left) && isfinite(made.right) &&
             isfinite(made.doubt) && made.doubt > 0,
         "row %zu gets %g, from %g to %g, with a doubt of %g", row, made.value, made.left,
         made.right, made.doubt);
    double place = fmin(fmax(made.value, 0), MIXED_CLASSES - 1);
    for (size_t c = 0; c < MIXED_CLASSES; c++)
        scores[c] = made.is_covered ? fmax(1 - fabs(place - (double)c), 0) : 0;
}

int try_scoring(const fos_model *model, const fos_table *table, double *scores, fos_error *error)
{
    if (model->classes)
        return CALL(model->methods, apply)(model, table, scores, error);
    fos_estimate *estimates = calloc(table->rows + 1, sizeof *estimates);
    MUST(estimates, "out of memory");
    int status = CALL(model->methods, estimate)(model, table, estimates, error);
    MUST(estimates[table->rows].doubt == 0, "`estimate` wrote past the last row");
    for (size_t r = 0; r < table->rows && status == 0; r++)
        share_out(estimates[r], r, scores + r * MIXED_CLASSES);
    free(estimates);
    return status;
}

const double *predict(const fos_model *model, fos_table *table)
{
    size_t classes = score_count(model), count = table->rows * classes;
    double *scores = FOS_TAKE(&table->arena, double, count + classes);
    MUST(scores, "out of memory");
    memset(scores, 0xff, (count + classes) * sizeof *scores); /* NaN until written */
    fos_table unlabelled = *table;
    unlabelled.label = FOS_TAKE(&table->arena, uint32_t, table->rows);
    fos_error error = {0};
    MUST_SUCCEED(try_scoring(model, &unlabelled, scores, &error), &error);
    MUST(isnan(scores[count]), "`apply` wrote past the last row");
    for (size_t r = 0; r < table->rows; r++) {
        double total = 0;
        for (size_t c = 0; c < classes; c++) {
            MUST(scores[r * classes + c] >= 0, "row %zu scores %g for class %zu", r,
                 scores[r * classes + c], c);
            total += scores[r * classes + c];
        }
        MUST(total == 0 || fabs(total - 1) <= 1e-6, "the scores of row %zu sum to %g", r, total);
    }
    return scores;
}

double recall(const fos_model *model, fos_table *table, uint32_t label)
{
    const double *scores = predict(model, table);
    double found = 0, total = 0;
    for (size_t r = 0; r < table->rows; r++) {
        if (table->label[r] != label)
            continue;
        total++;
        found += fos_winner(scores + r * score_count(model), score_count(model)) == label;
    }
    return found / total;
}

json_t *state_of(const fos_model *model)
{
    return through_a_file(CALL(model->methods, save)(model, model->classes ? class_names : NULL));
}

fos_model *restore(const fos_component *learner, const json_t *state, size_t classes,
                   fos_error *error)
{
    const fos_learner *api = learner->plugin->api;
    fos_names names = is_of_numbers(learner) ? (fos_names){0} : (fos_names){class_names, classes};
    return CALL(api, load)(learner->params, state, names, error);
}

char *words_of(const fos_model *model)
{
    char *text = NULL;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    MUST(out, "out of memory");
    CALL(model->methods, describe)(model, model->classes ? class_names : NULL, out);
    MUST(fclose(out) == 0, "out of memory");
    return text;
}
