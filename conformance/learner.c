/* What learner.h promises. */
#include "models.h"
#include "states.h"
#include "suite.h"

#include <foschia/metrics.h>
#include <foschia/network.h>

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = MIXED_ROWS, COLUMNS = MIXED_COLUMNS, CLASSES = MIXED_CLASSES, LOBE = MIXED_LOBE };

static bool is_large(const subject *on)
{
    return fos_learner_large(on->component);
}

static size_t picture_side(const subject *on)
{
    const fos_plugin *plugin = on->component->plugin;
    for (size_t p = 0; p < plugin->param_count; p++)
        if (plugin->params[p].type == FOS_TYPE_NETWORK)
            return fos_architecture_input(
                       (const void *)((const char *)on->params + plugin->params[p].offset))
                .width;
    return 16;
}

/* A large learner's rows also get pictures, whose brightness tells the class. */
static fos_table *kept(subject *on, fos_table *table)
{
    subject_keep(on, table, release_table);
    if (!is_large(on) || table->picture_side)
        return table;
    size_t side = picture_side(on);
    uint8_t *pixel = fos_table_add_pictures(table, side, &on->error);
    MUST_SUCCEED(!pixel, &on->error);
    for (size_t r = 0; r < table->rows; r++)
        for (size_t i = 0; i < side * side; i++)
            *pixel++ = (uint8_t)(60 * (size_t)table->label[r] + fos_random_below(&on->random, 60));
    return table;
}

static void release_model(void *model)
{
    discard(model);
}

static const fos_model *fitted(subject *on, const fos_table *table)
{
    subject_economise(on);
    return subject_keep(on, train(on->component, table, 1), release_model);
}

static const fos_model *usual_model(subject *on)
{
    return fitted(on, kept(on, gappy_table(1)));
}

static const fos_model *model_with_features(subject *on)
{
    const fos_model *model = usual_model(on);
    if (is_large(on) || model->size.features == 0)
        excused("its model uses no features");
    return model;
}

static void check_same_scores(const fos_model *first, fos_table *first_table,
                              const fos_model *second, fos_table *second_table, const char *when)
{
    MUST(same_bits(predict(first, first_table), predict(second, second_table),
                   first_table->rows * score_count(first) * sizeof(double)),
         "the scores differ %s", when);
}

/* A large learner's model is saved through its resources, which a study provides. */
static void check_saving(subject *on, const fos_model *model, fos_table *table)
{
    predict(model, table);
    char *before = subject_keep(on, words_of(model), free);
    MUST(*before && before[strlen(before) - 1] == '\n', "`describe` does not write whole lines");
    json_t *saved = state_of(model);
    fos_model *loaded =
        is_large(on) ? NULL : restore(on->component, saved, model->classes, &on->error);
    json_decref(saved);
    if (is_large(on))
        return;
    subject_keep(on, loaded, release_model);
    check_same_scores(model, table, loaded, table, "after saving and loading");
    MUST(same_bits(&model->size, &loaded->size, sizeof model->size) &&
             strcmp(before, subject_keep(on, words_of(loaded), free)) == 0,
         "the model has another size or description after saving and loading");
}

static void learns_to(subject *on, double wanted)
{
    const fos_model *model = usual_model(on);
    fos_table *test = kept(on, gappy_table(2));
    double mean = 0;
    for (uint32_t c = 0; c < CLASSES; c++)
        mean += recall(model, test, c) / CLASSES;
    /* A risk has no unit, so it tells only of the outer classes. */
    if (!fos_learner_predicts(on->component, FOS_OUTCOME_CLASSES | FOS_OUTCOME_NUMBER))
        mean = (recall(model, test, 0) + recall(model, test, CLASSES - 1)) / 2;
    if (model->size.features == 0 && !is_large(on))
        wanted = 0.3; /* chance */
    MUST(mean > wanted, "it gets %.0f%% of new rows right, in %d classes that hardly overlap",
         100 * mean, CLASSES);
}

static void beats_chance(subject *on)
{
    learns_to(on, 0.5);
}

static void learns_well(subject *on)
{
    learns_to(on, 0.7);
}

static void survives_saving(subject *on)
{
    check_saving(on, usual_model(on), kept(on, gappy_table(2)));
}

/* If each class may have some common multiple of its share, then share a times class b's lower
 * bound is at most share b times class a's upper bound. */
static void bounds_its_scores(subject *on)
{
    const fos_model *model = usual_model(on);
    if (!model->methods->bound)
        excused("its model has no `bound`");
    fos_table *test = kept(on, gappy_table(2));
    bool unknown[ROWS * COLUMNS];
    for (size_t i = 0; i < FOS_COUNT(unknown); i++)
        unknown[i] = fos_random_below(&on->random, 4) == 0;
    double lower[ROWS * CLASSES], upper[ROWS * CLASSES];
    MUST_SUCCEED(CALL(model->methods, bound)(model, test, unknown, lower, upper, &on->error),
                 &on->error);
    for (int draw = 0; draw < 20; draw++) {
        for (size_t i = 0; i < FOS_COUNT(unknown); i++)
            if (unknown[i])
                test->values[i] = i / ROWS == LOBE ? (double)fos_random_below(&on->random, 3)
                                                   : 3 + 4 * fos_random_normal(&on->random);
        const double *shares = predict(model, test);
        for (size_t a = 0; a < FOS_COUNT(lower); a++)
            for (size_t b = a - a % CLASSES; b < a - a % CLASSES + CLASSES; b++)
                MUST(shares[a] * lower[b] <= shares[b] * upper[a] * (1 + 1e-5),
                     "some values take the scores of row %zu out of their bounds", a / CLASSES);
    }
}

static void scores_rows_apart(subject *on)
{
    const fos_model *model = usual_model(on);
    fos_table *test = kept(on, gappy_table(2));
    const double *together = predict(model, test);
    for (size_t row = 0; row < ROWS; row++) {
        const double *alone =
            predict(model, kept(on, fos_table_take(test, &row, 1, NULL, 0, &on->error)));
        for (size_t c = 0; c < CLASSES; c++) /* a matrix product rounds by the size of its batch */
            MUST(fabs(alone[c] - together[row * CLASSES + c]) <= (is_large(on) ? 1e-5 : 0),
                 "row %zu scores %g alone, and %g among others", row, alone[c],
                 together[row * CLASSES + c]);
    }
}

static void finds_columns_by_name(subject *on)
{
    const size_t columns[] = {3, LOBE, 0, 1};
    const fos_model *model = usual_model(on);
    fos_table *test = kept(on, gappy_table(2));
    check_same_scores(model, test, model,
                      kept(on, fos_table_take(test, NULL, 0, columns, COLUMNS, &on->error)),
                      "when the columns come in another order");
}

static void finds_categories_by_name(subject *on)
{
    const char *const shuffled[] = {"Temporal", "unused", "FRONTAL", "sellar"};
    const fos_model *model = model_with_features(on);
    fos_table *other = kept(on, gappy_table(2));
    MUST_SUCCEED(fos_table_recode(other, LOBE, (fos_names){shuffled, 4}, &on->error), &on->error);
    check_same_scores(model, kept(on, gappy_table(2)), model, other,
                      "when the categories come in another order");
}

static void check_refusal(subject *on, const char *first, const char *lobe, const char *what)
{
    const fos_model *model = model_with_features(on);
    fos_table *test = kept(on, gappy_table(2));
    test->names[0] = first;
    test->names[LOBE] = lobe;
    double *scores = BUFFER(on, double, (size_t)ROWS *CLASSES);
    int status = try_scoring(model, test, scores, &on->error);
    MUST(!status || strchr(on->error.message, 'x'), "its message does not name the feature: %s",
         on->error.message);
    subject_must_refuse(on, status, what);
}

static void misses_a_feature(subject *on)
{
    check_refusal(on, "y0", "y2", "a table without the features that tell the classes apart");
}

static void tells_numbers_from_categories(subject *on)
{
    check_refusal(on, "x2", "x0", "categories where it learnt from numbers");
}

static void takes_strange_cases(subject *on)
{
    const double strange[] = {DBL_MAX, -DBL_MAX, 1e30, -1e-300, NAN};
    const char *const unseen[] = {"occipital", "sellar"};
    fos_table *test = kept(on, gappy_table(2));
    for (size_t c = 0; c < COLUMNS; c++)
        for (size_t r = 0; r < ROWS; r++)
            fos_table_column(test, c)[r] = strange[(r + c * (r / 5)) % FOS_COUNT(strange)];
    categorise(test, LOBE, unseen, FOS_COUNT(unseen));
    check_saving(on, usual_model(on), test);
}

static const fos_model *check_copes(subject *on, fos_table *table)
{
    const fos_model *model = fitted(on, kept(on, table));
    check_saving(on, model, table);
    return model;
}

static void takes_barren_columns(subject *on)
{
    for (size_t informative = 0; informative < 2; informative++) {
        fos_table *table = blobs(30, 3, 2, 3, 1);
        for (size_t i = informative * table->rows; i < 3 * table->rows; i++)
            table->values[i] = i < 2 * table->rows ? 0.1 : NAN;
        check_copes(on, table);
    }
}

static void takes_any_scale(subject *on)
{
    const double scales[] = {DBL_MAX, 1e160, 1e-160, 1e-310};
    for (size_t s = 0; s < FOS_COUNT(scales); s++) {
        fos_table *table = blobs(30, 2, 2, 3, 1);
        for (size_t i = 0; i < 2 * table->rows; i++)
            table->values[i] = tanh(table->values[i] - 1.5) * scales[s];
        check_copes(on, table);
    }
}

static void takes_few_rows(subject *on)
{
    check_copes(on, blobs(10, 60, 2, 3, 1));
    if (!is_large(on)) /* which may need rows to hold out */
        check_copes(on, blobs(2, 1, 2, 3, 1));
    fos_table *one_class = blobs(20, 2, 1, 0, 1);
    name_classes(one_class, 2);
    check_copes(on, one_class);
}

static void ignores_a_class_without_rows(subject *on)
{
    if (!fos_learner_predicts(on->component, FOS_OUTCOME_CLASSES))
        excused("it predicts a number");
    fos_table *table = blobs(60, 3, 2, 3, 1);
    name_classes(table, 4);
    for (size_t r = 0; r < table->rows; r++)
        table->label[r] = 2 * table->label[r] + 1;
    const double *scores = predict(check_copes(on, table), table);
    for (size_t r = 0; r < table->rows; r++) {
        size_t winner = fos_winner(scores + 4 * r, 4);
        MUST(winner != 0 && winner != 2, "it predicts class %zu, which had no rows", winner);
    }
}

/* One row in ten is of class 1, which overlaps class 0. */
static fos_table *lopsided_table(subject *on, uint64_t seed)
{
    fos_table *table = blobs(500, 2, 2, 0, seed);
    for (size_t r = 0; r < table->rows; r++) {
        table->label[r] = r % 10 == 0;
        table->values[r] += 1.2 * table->label[r];
    }
    return kept(on, table);
}

static void heeds_class_weights(subject *on)
{
    if (!subject_setting(on, "class_weights"))
        excused("it takes no class_weights");
    model_with_features(on);
    double recalls[2];
    for (size_t i = 0; i < 2; i++) {
        subject_change(on, json_pack("{ss}", "class_weights", i ? "balanced" : "equal"));
        recalls[i] = recall(fitted(on, lopsided_table(on, 1)), lopsided_table(on, 2), 1);
    }
    MUST(recalls[1] > recalls[0] + 0.1,
         "the rare class's recall is %.2f with equal weights, and "
         "%.2f with balanced ones",
         recalls[0], recalls[1]);
}

static void checks_its_state(subject *on)
{
    if (is_large(on))
        excused("its models are loaded through a study");
    json_t *saved = subject_keep_json(on, state_of(usual_model(on)));
    fos_table *test = kept(on, gappy_table(2));
    double *scores = BUFFER(on, double, (size_t)ROWS *CLASSES);
    size_t refused = 0;
    for (size_t round = 0; round < 1500; round++) {
        json_t *copy = damaged_copy(saved, &on->random);
        fos_model *model = restore(on->component, copy, CLASSES, &on->error);
        json_decref(copy);
        if (!model) {
            subject_must_refuse(on, true, "a damaged state");
            refused++;
            continue;
        }
        if (try_scoring(model, test, scores, &on->error) == 0)
            predict(model, test);
        free(words_of(model));
        discard(model);
    }
    MUST(refused > 0, "it accepted every damaged state");
}

static uint64_t digest(subject *on)
{
    fos_table *table = kept(on, gappy_table(fos_random_bits(&on->random)));
    return hashed(0, predict(fitted(on, table), table), sizeof(double[ROWS * CLASSES]));
}

static const promise promises[] = {
    PROMISE(beats_chance, "gives scores that sum to 1, and beats chance on an easy table"),
    PROMISE(survives_saving, "predicts the same bits after saving and loading"),
    PROMISE(scores_rows_apart, "scores a row the same on its own"),
    PROMISE(bounds_its_scores, "keeps its scores within their bounds, whatever is unknown"),
    PROMISE(finds_columns_by_name, "finds its features by name"),
    PROMISE(misses_a_feature, "refuses a table that lacks a feature, and names it"),
    PROMISE(takes_barren_columns, "takes constant and empty columns"),
    PROMISE(checks_its_state, "refuses a damaged state, or still gives valid scores"),
    AIM(learns_well, "learns an easy table well"),
    AIM(finds_categories_by_name, "finds categories by name, in any order or letter case"),
    AIM(tells_numbers_from_categories, "refuses categories in place of numbers"),
    AIM(takes_strange_cases, "scores extreme values and unseen categories"),
    AIM(takes_any_scale, "learns from huge and tiny values"),
    AIM(takes_few_rows, "takes few rows, and rows of one class"),
    AIM(ignores_a_class_without_rows, "never predicts a class that had no rows"),
    AIM(heeds_class_weights, "raises a rare class under balanced weights"),
};

SUITE(learner, promises, digest);
