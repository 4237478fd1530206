/* What learner.h promises, checked on every registered learner that has no required parameter. */
#include "models.h"

#include <float.h>
#include <math.h>

enum { ROWS = 90, COLUMNS = 4, CLASSES = 3, LOBE = 2 };

static const char *const lobes[] = {"frontal", "sellar", "temporal"};

static bool has_parameter(const fos_plugin *plugin, const char *name)
{
    for (size_t i = 0; i < plugin->param_count; i++)
        if (strcmp(plugin->params[i].name, name) == 0)
            return true;
    return false;
}

static bool has_defaults(const fos_plugin *plugin)
{
    for (size_t i = 0; i < plugin->param_count; i++)
        if (!plugin->params[i].preset && plugin->params[i].type != FOS_TYPE_CHOICES)
            return false;
    return true;
}

/* Lowers the budgets in a specification, and in those nested in it. */
static void economise(json_t *spec)
{
    static const struct {
        const char *name;
        json_int_t most;
    } budgets[] = {{"evaluations", 2000}, {"generations", 20}, {"trees", 25}};
    for (size_t i = 0; i < FOS_COUNT(budgets); i++) {
        json_t *budget = json_object_get(spec, budgets[i].name);
        if (json_integer_value(budget) > budgets[i].most)
            json_integer_set(budget, budgets[i].most);
    }
    for (void *at = json_object_iter(spec); at; at = json_object_iter_next(spec, at))
        economise(json_object_iter_value(at));
}

static fos_component *cheap_learner(const fos_plugin *plugin, const char *params)
{
    fos_component *usual = test_component("learner", plugin->name, "%s", params);
    json_t *spec = json_deep_copy(fos_component_spec(usual));
    economise(spec);
    fos_error error;
    fos_component *cheap = fos_component_new(test_registry(), "learner", spec, &error);
    assert_succeeds(!cheap, error);
    json_decref(spec);
    fos_component_free(usual);
    return cheap;
}

/* Numbers with gaps, and a categorical column that is usually right about the class. */
static fos_table *mixed_table(uint64_t seed)
{
    fos_table *table = blobs(ROWS, COLUMNS, CLASSES, 3, seed);
    categorise(table, LOBE, lobes, FOS_COUNT(lobes));
    for (size_t r = 0; r < ROWS; r += 7)
        fos_table_column(table, LOBE)[r] = 0;
    for (size_t i = 5; i < table->rows * table->columns; i += 13)
        table->values[i] = NAN;
    return table;
}

/* A learner, with a model that it fitted on one mixed table, and another such table. */
typedef struct subject {
    const fos_plugin *plugin;
    fos_component *learner;
    fos_table *training, *test;
    fos_model *model;
} subject;

static int set_up(void **state)
{
    subject *self = *state;
    self->learner = cheap_learner(self->plugin, "{}");
    self->training = mixed_table(1);
    self->test = mixed_table(2);
    self->model = train(self->learner, self->training, 1);
    return 0;
}

static int tear_down(void **state)
{
    subject *self = *state;
    discard(self->model);
    fos_table_free(self->test);
    fos_table_free(self->training);
    fos_component_free(self->learner);
    return 0;
}

static void assert_same_scores(const fos_model *first, fos_table *first_table,
                               const fos_model *second, fos_table *second_table)
{
    assert_memory_equal(predict(first, first_table), predict(second, second_table),
                        first_table->rows * first->classes * sizeof(double));
}

static void assert_survives_saving(const fos_component *learner, const fos_model *model,
                                   fos_table *table)
{
    fos_error error;
    json_t *saved = state_of(model);
    fos_model *loaded = restore(learner, saved, model->classes, &error);
    assert_succeeds(!loaded, error);
    json_decref(saved);
    assert_same_scores(model, table, loaded, table);
    assert_memory_equal(&model->size, &loaded->size, sizeof model->size);
    char *before = words_of(model), *after = words_of(loaded);
    assert_string_equal(before, after);
    assert_true(strlen(before) > 0 && before[strlen(before) - 1] == '\n');
    free(before);
    free(after);
    discard(loaded);
}

/* A model that uses no feature has nothing to show in some checks. */
static bool reads_features(const subject *self)
{
    return self->model->size.features > 0;
}

static void a_seed_fixes_the_scores(void **state)
{
    subject *self = *state;
    fos_model *again = train(self->learner, self->training, 1);
    assert_same_scores(self->model, self->test, again, self->test);
    discard(again);
}

static void it_learns_an_easy_table(void **state)
{
    subject *self = *state;
    double total = 0;
    for (uint32_t c = 0; c < CLASSES; c++)
        total += recall(self->model, self->test, c);
    assert_true(total / CLASSES > (reads_features(self) ? 0.7 : 0.3));
}

static void a_loaded_model_predicts_the_same_bits(void **state)
{
    subject *self = *state;
    assert_survives_saving(self->learner, self->model, self->test);
}

static void a_row_scores_the_same_alone(void **state)
{
    subject *self = *state;
    const double *together = predict(self->model, self->test);
    for (size_t row = 0; row < ROWS; row++) {
        fos_error error;
        fos_table *alone = fos_table_take(self->test, &row, 1, NULL, 0, &error);
        assert_memory_equal(predict(self->model, alone), together + row * CLASSES,
                            CLASSES * sizeof(double));
        fos_table_free(alone);
    }
}

static void columns_and_categories_may_come_in_any_order(void **state)
{
    subject *self = *state;
    const size_t columns[] = {3, LOBE, 0, 1};
    const char *const shuffled[] = {"Temporal", "unused", "FRONTAL", "sellar"};
    fos_error error;
    fos_table *other = fos_table_take(self->test, NULL, 0, columns, COLUMNS, &error);
    assert_succeeds(fos_table_recode(other, 1, (fos_names){shuffled, 4}, &error), error);
    assert_same_scores(self->model, self->test, self->model, other);
    fos_table_free(other);
}

static void a_missing_feature_is_an_error(void **state)
{
    subject *self = *state;
    if (!reads_features(self))
        skip();
    self->test->names[0] = "y0";
    self->test->names[LOBE] = "y2";
    double scores[ROWS * CLASSES];
    fos_error error;
    assert_int_equal(self->model->methods->apply(self->model, self->test, scores, &error), -1);
    assert_contains(error.message, "'x");
}

static void numbers_and_categories_cannot_swap(void **state)
{
    subject *self = *state;
    if (!reads_features(self))
        skip();
    self->test->names[0] = "x2";
    self->test->names[LOBE] = "x0";
    double scores[ROWS * CLASSES];
    fos_error error;
    assert_int_equal(self->model->methods->apply(self->model, self->test, scores, &error), -1);
    assert_contains(error.message, "'x");
}

static void strange_cases_get_valid_scores(void **state)
{
    subject *self = *state;
    const double strange[] = {DBL_MAX, -DBL_MAX, 1e30, -1e-300, NAN};
    const char *const unseen[] = {"occipital", "sellar"};
    for (size_t c = 0; c < COLUMNS; c++)
        for (size_t r = 0; r < ROWS; r++)
            fos_table_column(self->test, c)[r] = strange[(r + c * (r / 5)) % FOS_COUNT(strange)];
    categorise(self->test, LOBE, unseen, FOS_COUNT(unseen));
    assert_survives_saving(self->learner, self->model, self->test);
}

/* Frees the table. */
static void assert_copes(const subject *self, fos_table *table)
{
    fos_model *model = train(self->learner, table, 1);
    assert_int_equal(model->classes, table->classes);
    assert_survives_saving(self->learner, model, table);
    discard(model);
    fos_table_free(table);
}

static void constant_and_empty_columns_work(void **state)
{
    for (size_t informative = 0; informative < 2; informative++) {
        fos_table *table = blobs(30, 3, 2, 3, 1);
        for (size_t i = informative * table->rows; i < 3 * table->rows; i++)
            table->values[i] = i < 2 * table->rows ? 0.1 : NAN;
        assert_copes(*state, table);
    }
}

static void huge_and_tiny_columns_work(void **state)
{
    const double scales[] = {DBL_MAX, 1e160, 1e-160, 1e-310};
    for (size_t s = 0; s < FOS_COUNT(scales); s++) {
        fos_table *table = blobs(30, 2, 2, 3, 1);
        for (size_t i = 0; i < 2 * table->rows; i++)
            table->values[i] = tanh(table->values[i] - 1.5) * scales[s];
        assert_copes(*state, table);
    }
}

static void few_rows_work(void **state)
{
    assert_copes(*state, blobs(10, 60, 2, 3, 1));
    assert_copes(*state, blobs(2, 1, 2, 3, 1));
}

static void a_class_without_rows_is_never_predicted(void **state)
{
    subject *self = *state;
    fos_table *table = blobs(60, 3, 2, 3, 1);
    name_classes(table, 4);
    for (size_t r = 0; r < table->rows; r++)
        table->label[r] = 2 * table->label[r] + 1;
    fos_model *model = train(self->learner, table, 1);
    const double *scores = predict(model, table);
    for (size_t r = 0; r < table->rows; r++) {
        size_t winner = fos_winner(scores + 4 * r, 4);
        assert_true(winner != 0 && winner != 2);
    }
    discard(model);
    assert_copes(self, table);
}

static void rows_of_a_single_class_work(void **state)
{
    fos_table *table = blobs(20, 2, 1, 0, 1);
    name_classes(table, 2);
    assert_copes(*state, table);
}

/* One row in ten is of class 1, which overlaps class 0. */
static fos_table *lopsided_table(uint64_t seed)
{
    fos_table *table = blobs(500, 2, 2, 0, seed);
    for (size_t r = 0; r < table->rows; r++) {
        table->label[r] = r % 10 == 0;
        table->values[r] += 1.2 * table->label[r];
    }
    return table;
}

static void balanced_weights_raise_a_rare_class(void **state)
{
    subject *self = *state;
    if (!has_parameter(self->plugin, "class_weights") || !reads_features(self))
        skip();
    fos_table *training = lopsided_table(1), *test = lopsided_table(2);
    const char *const params[] = {"{'class_weights': 'equal'}", "{'class_weights': 'balanced'}"};
    double recalls[2];
    for (size_t i = 0; i < 2; i++) {
        fos_component *learner = cheap_learner(self->plugin, params[i]);
        fos_model *model = train(learner, training, 1);
        recalls[i] = recall(model, test, 1);
        discard(model);
        fos_component_free(learner);
    }
    fos_table_free(training);
    fos_table_free(test);
    assert_true(recalls[1] > recalls[0] + 0.1);
}

/* A new value to put in place of `old`, or NULL to remove it. */
static json_t *damaged(const json_t *old, fos_random *random)
{
    static const char *const oddities[] = {
        "null",  "true",   "0",      "-1",   "1",  "3",  "0.5",  "255",   "4294967296",
        "1e308", "-1e308", "1e-320", "\"\"", "[]", "{}", "[[]]", "[0,0]", "\"x0\""};
    if (json_string_length(old) > 0 && fos_random_chance(random, 0.7)) {
        static const char letters[] = "0179f LR-";
        char *text = strdup(json_string_value(old));
        assert_non_null(text);
        text[fos_random_below(random, strlen(text))] =
            letters[fos_random_below(random, sizeof letters)];
        json_t *changed = json_string(text);
        free(text);
        return changed;
    }
    if (fos_random_chance(random, 0.2))
        return NULL;
    return json_loads(oddities[fos_random_below(random, FOS_COUNT(oddities))], JSON_DECODE_ANY,
                      NULL);
}

static size_t child_count(const json_t *value)
{
    return json_array_size(value) + json_object_size(value);
}

/* Replaces or removes one value, at a random depth. */
static void mutate(json_t *parent, fos_random *random)
{
    size_t index = fos_random_below(random, child_count(parent));
    void *at = json_object_iter(parent);
    for (size_t i = 0; at && i < index; i++)
        at = json_object_iter_next(parent, at);
    json_t *child = at ? json_object_iter_value(at) : json_array_get(parent, index);
    if (child_count(child) > 0 && fos_random_chance(random, 0.85)) {
        mutate(child, random);
        return;
    }
    json_t *value = damaged(child, random);
    if (at && value)
        json_object_iter_set_new(parent, at, value);
    else if (at)
        json_object_del(parent, json_object_iter_key(at));
    else if (value)
        json_array_set_new(parent, index, value);
    else
        json_array_remove(parent, index);
}

static void damaged_state_is_refused_or_harmless(void **state)
{
    subject *self = *state;
    json_t *saved = state_of(self->model);
    fos_random random = fos_random_start(1);
    size_t refused = 0;
    for (size_t round = 0; round < 1500; round++) {
        json_t *copy = json_deep_copy(saved);
        mutate(copy, &random);
        fos_error error = {0};
        fos_model *model = restore(self->learner, copy, CLASSES, &error);
        json_decref(copy);
        if (!model) {
            assert_true(strlen(error.message) > 0);
            refused++;
            continue;
        }
        double scores[ROWS * CLASSES];
        if (model->methods->apply(model, self->test, scores, &error) == 0)
            predict(model, self->test);
        free(words_of(model));
        discard(model);
    }
    json_decref(saved);
    assert_true(refused > 0);
}

static const struct CMUnitTest checks[] = {
    cmocka_unit_test(a_seed_fixes_the_scores),
    cmocka_unit_test(it_learns_an_easy_table),
    cmocka_unit_test(a_loaded_model_predicts_the_same_bits),
    cmocka_unit_test(a_row_scores_the_same_alone),
    cmocka_unit_test(columns_and_categories_may_come_in_any_order),
    cmocka_unit_test(a_missing_feature_is_an_error),
    cmocka_unit_test(numbers_and_categories_cannot_swap),
    cmocka_unit_test(strange_cases_get_valid_scores),
    cmocka_unit_test(constant_and_empty_columns_work),
    cmocka_unit_test(huge_and_tiny_columns_work),
    cmocka_unit_test(few_rows_work),
    cmocka_unit_test(a_class_without_rows_is_never_predicted),
    cmocka_unit_test(rows_of_a_single_class_work),
    cmocka_unit_test(balanced_weights_raise_a_rare_class),
    cmocka_unit_test(damaged_state_is_refused_or_harmless),
};

int main(void)
{
    enum { MAX_LEARNERS = 32, MAX_TESTS = MAX_LEARNERS * FOS_COUNT(checks) };
    static subject subjects[MAX_TESTS];
    static struct CMUnitTest tests[MAX_TESTS];
    static char names[MAX_TESTS][128];
    size_t count = 0;
    for (size_t p = 0; p < fos_registry_count(test_registry()); p++) {
        const fos_plugin *plugin = fos_registry_plugin(test_registry(), p);
        if (strcmp(plugin->kind, "learner") != 0 || !has_defaults(plugin))
            continue;
        assert_true(count < MAX_TESTS);
        for (size_t c = 0; c < FOS_COUNT(checks); c++, count++) {
            subjects[count].plugin = plugin;
            snprintf(names[count], sizeof names[count], "%s: %s", plugin->name, checks[c].name);
            tests[count] = (struct CMUnitTest){names[count], checks[c].test_func, set_up, tear_down,
                                               &subjects[count]};
        }
    }
    cmocka_set_message_output(CM_OUTPUT_TAP);
    return count == 0 || _cmocka_run_group_tests("learners", tests, count, NULL, NULL) != 0;
}
