/* Ex-Fuzzy's classifier and its fitness, on tables whose answer is known. */
#include "../support.h"

#include <foschia/fitness.h>
#include <foschia/learner.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 240, CLASSES = 4 };
enum { X, Y, NOISE, CONSTANT, EMPTY, COLOUR, COLUMNS };

static const char *const class_names[CLASSES] = {"left", "absent", "low", "high"};

/* Class "left" if x < 0.3; otherwise "high" if y > 0.6, or else "low". No row is "absent". */
static fos_table *boxes(uint64_t seed)
{
    static const char *const names[] = {"x", "y", "noise", "constant", "empty", "colour"};
    static const char *const colours[] = {"red", "green", "blue"};
    fos_error error;
    fos_table *table = fos_table_new(ROWS, COLUMNS, names, &error);
    assert_non_null(table);
    assert_succeeds(fos_table_set_classes(table, (fos_names){class_names, CLASSES}, &error), error);
    assert_succeeds(fos_table_set_categories(table, COLOUR, (fos_names){colours, 3}, &error),
                    error);
    fos_random random = fos_random_start(seed);
    for (size_t r = 0; r < ROWS; r++) {
        double row[COLUMNS] = {[CONSTANT] = 7, [EMPTY] = NAN, [COLOUR] = (double)(r % 3)};
        for (size_t c = X; c <= NOISE; c++)
            row[c] = c == NOISE && r % 7 == 0 ? NAN : fos_random_unit(&random);
        for (size_t c = 0; c < COLUMNS; c++)
            fos_table_column(table, c)[r] = row[c];
        table->label[r] = row[X] < 0.3 ? 0 : row[Y] > 0.6 ? 3 : 2;
    }
    return table;
}

typedef struct fitted {
    fos_component *learner;
    fos_fit fit;
    int status;
    fos_error error;
} fitted;

static fitted attempt(const fos_table *table, const char *params, uint64_t seed)
{
    fitted made = {.learner = test_component("learner", "exfuzzy", "{%s}", params)};
    fos_random random = fos_random_start(seed);
    const fos_learner *api = made.learner->plugin->api;
    made.status = api->fit(made.learner->params, table, &random, &made.fit, &made.error);
    return made;
}

static fitted fit(const fos_table *table, const char *params, uint64_t seed)
{
    fitted made = attempt(table, params, seed);
    assert_succeeds(made.status, made.error);
    return made;
}

static void release(fitted *made)
{
    fos_fit_free(&made->fit);
    fos_component_free(made->learner);
}

static const fos_model *chosen(const fitted *made)
{
    return made->fit.models[made->fit.chosen];
}

static json_t *state_of(const fitted *made)
{
    return chosen(made)->methods->save(chosen(made), class_names);
}

static double measure(const fos_model *model, const fos_table *table, fos_metric metric)
{
    double scores[ROWS * CLASSES], metrics[FOS_METRIC_COUNT];
    fos_error error;
    assert_succeeds(model->methods->apply(model, table, scores, &error), error);
    fos_tally tally;
    fos_tally_scores(&tally, scores, table);
    fos_tally_metrics(&tally, 0, metrics);
    return metrics[metric];
}

static void finds_a_rule_for_each_box(void **state)
{
    (void)state;
    fos_table *training = boxes(1), *test = boxes(2);
    fitted made = fit(training, "'fitness': {'plugin': 'mcc', 'params': {'fewer_rules': 1}}", 1);
    assert_false(made.fit.is_front);
    assert_true(measure(chosen(&made), test, FOS_ACCURACY) > 0.92);
    assert_int_equal(chosen(&made)->size.rules, 3);
    release(&made);
    fos_table_free(training);
    fos_table_free(test);
}

static const fos_plugin *member(const char *kind, size_t index)
{
    for (size_t i = 0; i < fos_registry_count(test_registry()); i++) {
        const fos_plugin *plugin = fos_registry_plugin(test_registry(), i);
        if (strcmp(plugin->kind, kind) == 0 && fos_has_defaults(plugin) && index-- == 0)
            return plugin;
    }
    return NULL;
}

static const char *small_budget(const fos_plugin *search)
{
    for (size_t p = 0; p < search->param_count; p++)
        if (strcmp(search->params[p].name, "evaluations") == 0)
            return "'evaluations': 330";
    return "'generations': 10";
}

static void learns_and_reloads(const fos_table *table, const char *params)
{
    fitted made = fit(table, params, 2);
    double mcc = measure(chosen(&made), table, FOS_MCC);
    if (mcc < 0.5)
        fail_msg("an MCC of %g with %s", mcc, params);
    json_t *saved = state_of(&made);
    const fos_learner *api = made.learner->plugin->api;
    fos_model *loaded =
        api->load(made.learner->params, saved, (fos_names){class_names, CLASSES}, &made.error);
    if (!loaded) {
        fail_msg("%s", made.error.message);
        return;
    }
    assert_true(measure(loaded, table, FOS_MCC) == mcc);
    for (size_t i = 1; i < made.fit.count; i++)
        assert_true(made.fit.models[i]->size.conditions < made.fit.models[i - 1]->size.conditions);
    loaded->methods->free(loaded);
    json_decref(saved);
    release(&made);
}

static void works_with_every_set_inference_and_search(void **state)
{
    (void)state;
    fos_table *table = boxes(3);
    const fos_plugin *set, *inference, *search;
    for (size_t s = 0; (set = member("set", s)); s++)
        for (size_t i = 0; (inference = member("inference", i)); i++)
            for (size_t m = 0; (search = member("moea", m)); m++) {
                char params[256];
                snprintf(
                    params, sizeof params,
                    "'sets': '%s', 'inference': '%s', 'search': {'plugin': '%s', 'params': {%s}}",
                    set->name, inference->name, search->name, small_budget(search));
                learns_and_reloads(table, params);
            }
    learns_and_reloads(table, "'start': 'random'");
    learns_and_reloads(table, "'partition': 'quantiles', 'antecedents': 32");
    fos_table_free(table);
}

#define LUA(code) "'fitness': {'plugin': 'lua', 'params': {'file': 'f.lua', 'code': '" code "'}}"

/* The second fitness scores alike, and reports its best in an error at the last evaluation. */
static void the_model_is_the_one_that_was_scored(void **state)
{
    (void)state;
    fos_table *table = boxes(4);
    for (size_t r = 0; r < ROWS; r += 5)
        table->label[r] = 2;
    for (uint64_t seed = 0; seed < 3; seed++) {
        fitted made = fit(table, LUA("return function(s) return s.mcc end"), seed);
        fitted spied = attempt(table,
                               LUA("local calls, best = 0, -1 return function(s) "
                                   "calls, best = calls + 1, math.max(best, s.mcc) "
                                   "assert(calls < 1530, ([[best=%.17g]]):format(best)) "
                                   "return s.mcc end"),
                               seed);
        assert_int_equal(spied.status, -1);
        assert_contains(spied.error.message, "f.lua:1: best=");
        double best = strtod(strchr(spied.error.message, '=') + 1, NULL);
        assert_close(measure(chosen(&made), table, FOS_MCC), best, 1e-12, 0);
        release(&made);
        release(&spied);
    }
    fos_table_free(table);
}

static double number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

/* The fitness asks for as many rules and conditions as it can get. */
static void pruning_and_limits_hold(void **state)
{
    (void)state;
    fos_table *table = boxes(5);
    fitted made = fit(table,
                      "'rules': 7, 'antecedents': 2, 'tolerance': 0.05, " LUA(
                          "return function(s) return s.conditions end"),
                      1);
    json_t *saved = state_of(&made), *rules = json_object_get(saved, "rules");
    assert_in_range(json_array_size(rules), 5, 7);
    for (size_t r = 0; r < json_array_size(rules); r++) {
        const json_t *rule = json_array_get(rules, r), *conditions = json_object_get(rule, "if");
        assert_true(number(rule, "weight") >= 0.05);
        assert_in_range(json_array_size(conditions), 1, 2);
        for (size_t other = 0; other < r; other++)
            assert_false(
                json_equal(conditions, json_object_get(json_array_get(rules, other), "if")));
    }
    json_decref(saved);
    release(&made);
    fos_table_free(table);
}

static void one_rule_is_always_left(void **state)
{
    (void)state;
    fos_table *table = boxes(6);
    const char *const starved[] = {"'tolerance': 1",
                                   "'rules': 1, 'antecedents': 1, 'start': 'random'",
                                   LUA("return function(s) return -s.rules end")};
    for (size_t i = 0; i < FOS_COUNT(starved); i++) {
        fitted made = fit(table, starved[i], i);
        assert_int_equal(chosen(&made)->size.rules, 1);
        release(&made);
    }
    fos_table_free(table);
}

static void class_weights_decide_when_features_cannot(void **state)
{
    (void)state;
    fos_error error;
    fos_table *table = boxes(7);
    fos_table *blank = fos_table_take(table, NULL, 0, (size_t[]){CONSTANT, EMPTY}, 2, &error);
#define BY_ACCURACY LUA("return function(s) return s.accuracy end")
    fitted equal = fit(blank, BY_ACCURACY, 1);
    fitted weighed = fit(blank, "'class_weights': {'left': 5}, " BY_ACCURACY, 1);
    assert_true(measure(chosen(&equal), blank, FOS_SENSITIVITY) == 0);
    assert_true(measure(chosen(&weighed), blank, FOS_SENSITIVITY) == 1);
    release(&equal);
    release(&weighed);
    fos_table_free(blank);
    fos_table_free(table);
}

static void categories_become_rules(void **state)
{
    (void)state;
    fos_table *table = boxes(8);
    for (size_t r = 0; r < ROWS; r++)
        table->label[r] = (uint32_t[]){3, 0, 2}[r % 3];
    fitted made = fit(table, "", 1);
    assert_true(measure(chosen(&made), table, FOS_ACCURACY) == 1);
    assert_int_equal(chosen(&made)->size.conditions, 3);
    release(&made);
    fos_table_free(table);
}

/* Two triangles over [0, 1] cross at 0.5, and the boundary is at 0.3. */
static void tuning_moves_a_boundary_that_fixed_terms_miss(void **state)
{
    (void)state;
    fos_error error;
    fos_table *table = boxes(9), *line = fos_table_take(table, NULL, 0, (size_t[]){X}, 1, &error);
    double between = 0;
    for (size_t r = 0; r < ROWS; r++) {
        line->label[r] = line->values[r] < 0.3 ? 0 : 2;
        between += line->values[r] >= 0.3 && line->values[r] < 0.5;
    }
#define HALVES(weights)                                                                            \
    "'sets': {'plugin': 'triangle', 'params': {'terms': 2}}, "                                     \
    "'inference': {'plugin': 'dominance', 'params': {'weights': '" weights "'}}"
    fitted made[] = {fit(line, HALVES("none") ", 'partition': 'uniform'", 1),
                     fit(line, HALVES("none"), 1),
                     fit(line, HALVES("tuned") ", 'partition': 'uniform'", 1)};
    const double expected[] = {1 - between / ROWS, 1, 1};
    for (size_t i = 0; i < FOS_COUNT(made); i++) {
        assert_close(measure(chosen(&made[i]), line, FOS_ACCURACY), expected[i], 0, 0.015);
        release(&made[i]);
    }
    fos_table_free(line);
    fos_table_free(table);
}

static void depends_on_the_seed_alone(void **state)
{
    (void)state;
    fos_table *table = boxes(10);
    json_t *saved[3];
    for (size_t i = 0; i < FOS_COUNT(saved); i++) {
        fitted made = fit(table, LUA("return function(s) return s.mcc + math.random() end"), i / 2);
        saved[i] = state_of(&made);
        release(&made);
    }
    assert_true(json_equal(saved[0], saved[1]));
    assert_false(json_equal(saved[0], saved[2]));
    for (size_t i = 0; i < FOS_COUNT(saved); i++)
        json_decref(saved[i]);
    fos_table_free(table);
}

/* Three of four rows of each class are right: MCC = (9 - 1) / 16. */
static void mcc_fitness_on_paper(void **state)
{
    (void)state;
    fos_tally tally;
    fos_tally_clear(&tally, 2);
    for (size_t cell = 0; cell < 4; cell++)
        fos_tally_add(&tally, cell / 2, cell % 2, cell / 2 == cell % 2 ? 3 : 1);
    fos_component *mcc =
        test_component("fitness", "mcc", "{'fewer_antecedents': 0.1, 'fewer_rules': 0.01}");
    const fos_fitness *api = mcc->plugin->api;
    fos_rule_counts counts = {.rules = 2, .conditions = 2, .max_rules = 10, .max_antecedents = 4};
    double fitness;
    fos_error error;
    assert_succeeds(api->score(mcc->params, NULL, &tally, &counts, &fitness, &error), error);
    assert_close(fitness, 0.5 + 0.075 + 0.008, 1e-12, 0);
    fos_component_free(mcc);
}

TEST_MAIN(cmocka_unit_test(finds_a_rule_for_each_box),
          cmocka_unit_test(works_with_every_set_inference_and_search),
          cmocka_unit_test(the_model_is_the_one_that_was_scored),
          cmocka_unit_test(pruning_and_limits_hold), cmocka_unit_test(one_rule_is_always_left),
          cmocka_unit_test(class_weights_decide_when_features_cannot),
          cmocka_unit_test(categories_become_rules),
          cmocka_unit_test(tuning_moves_a_boundary_that_fixed_terms_miss),
          cmocka_unit_test(depends_on_the_seed_alone), cmocka_unit_test(mcc_fitness_on_paper))
