/* learner.written, on four cases that can be worked on paper. */
#include "../learner/models.h"

#include <foschia/registry.h>

#include <math.h>

#define SIZE "'x0': {'small': ['-inf', 10, 30], 'large': [10, 30, 'inf']}"
#define SITE "'x1': ['sellar', 'convexity']"
#define SMALL "{'when': {'x0': 'small'}, 'class': 'glioma'}"
#define LARGE "{'when': {'x0': 'large', 'x1': 'convexity'}, 'class': 'meningioma'}"
#define BOTH "'variables': {" SIZE ", " SITE "}, 'rules': [" SMALL ", " LARGE "]"

/* Small fires 1, 0.75, 0.25 and 0; large and convexity fires 0, 0.25, 0.75 and 0. */
static fos_table *cases(void)
{
    static const char *const sites[] = {"convexity", "sellar"};
    static const double values[] = {0, 15, 25, 40, 0, 0, 0, 1};
    static const uint32_t labels[] = {0, 1, 1, 1};
    fos_table *table = blobs(4, 2, 2, 0, 1);
    categorise(table, 1, sites, FOS_COUNT(sites));
    memcpy(table->values, values, sizeof values);
    memcpy(table->label, labels, sizeof labels);
    return table;
}

/* Glioma's share of each case's score, or NaN where the case is uncovered. */
static void assert_shares(const char *params, const double shares[4])
{
    fos_component *learner = test_component("learner", "written", "%s", params);
    fos_table *table = cases();
    fos_model *fitted = train(learner, table, 1);
    json_t *saved = state_of(fitted);
    fos_error error;
    fos_model *loaded = restore(learner, saved, 2, &error);
    assert_succeeds(!loaded, error);
    const double *scores = predict(fitted, table);
    assert_memory_equal(predict(loaded, table), scores, sizeof(double[4][2]));
    for (size_t row = 0; row < 4; row++) {
        assert_close(scores[2 * row], isnan(shares[row]) ? 0 : shares[row], 0, 1e-6);
        assert_close(scores[2 * row + 1], isnan(shares[row]) ? 0 : 1 - shares[row], 0, 1e-6);
    }
    json_decref(saved);
    discard(loaded);
    discard(fitted);
    fos_table_free(table);
    fos_component_free(learner);
}

static void fitting_weighs_the_rules(void **state)
{
    (void)state;
    /* The certainty factors are 1/2 and 1. With balanced classes, the first is 3/4. */
    assert_shares("{" BOTH "}", (const double[]){1, 3 / 5.0, 1 / 7.0, NAN});
    assert_shares("{" BOTH ", 'class_weights': 'balanced'}",
                  (const double[]){1, 9 / 13.0, 1 / 5.0, NAN});
}

static void tuned_weights_are_the_written_ones(void **state)
{
    (void)state;
    assert_shares("{'variables': {" SIZE ", " SITE "},"
                  " 'rules': [{'when': {'x0': 'small'}, 'class': 'glioma', 'weight': 0.25}, " LARGE
                  "], 'inference': {'plugin': 'dominance', 'params': {'weights': 'tuned'}}}",
                  (const double[]){1, 3 / 7.0, 1 / 13.0, NAN});
}

static void type_2_terms_have_two_bounds(void **state)
{
    (void)state;
    /* Small fires 1, [0.5, 0.875], [0, 0.625] and [0, 0.25]; any always fires 1. */
    assert_shares("{'variables': {'x0': {"
                  "   'small': {'lower': ['-inf', 10, 20], 'upper': ['-inf', 10, 50]},"
                  "   'any': {'lower': ['-inf', 0, 'inf'], 'upper': ['-inf', 0, 'inf']}}},"
                  " 'rules': [" SMALL ", {'when': {'x0': 'any'}, 'class': 'meningioma'}],"
                  " 'sets': 'interval',"
                  " 'inference': {'plugin': 'dominance', 'params': {'weights': 'none'}}}",
                  (const double[]){1 / 2.0, 11 / 27.0, 5 / 21.0, 1 / 9.0});
}

static void a_gaussian_may_have_an_uncertain_mean(void **state)
{
    (void)state;
    /* The mean lies from 15 to 25, and the term halves 5 from it. At 0 and 40 it fires
     * [0, 2^-9], and at 15 and 25 [2^-4 / 2, 1]. */
    assert_shares("{'variables': {'x0': {"
                  "   'small': {'lower': [20, 25, 15, 20], 'upper': [10, 15, 25, 30]},"
                  "   'any': {'lower': ['-inf', 0, 0, 'inf'], 'upper': ['-inf', 0, 0, 'inf']}}},"
                  " 'rules': [" SMALL ", {'when': {'x0': 'any'}, 'class': 'meningioma'}],"
                  " 'sets': {'plugin': 'interval', 'params': {'over': 'gaussian',"
                  "          'uncertain': 'mean', 'lower_height': 0.5}},"
                  " 'inference': {'plugin': 'dominance', 'params': {'weights': 'none'}}}",
                  (const double[]){1 / 769.0, 33 / 81.0, 33 / 81.0, 1 / 769.0});
}

static void a_variable_that_no_rule_uses_need_not_be_in_the_table(void **state)
{
    (void)state;
    assert_shares("{'variables': {" SIZE ", 'age': {'old': [50, 70, 'inf']}}, 'rules': [" SMALL
                  "]}",
                  (const double[]){1, 1, 1, NAN});
}

static void the_order_of_a_tables_keys_does_not_matter(void **state)
{
    (void)state;
    fos_component *first = test_component("learner", "written", "{" BOTH "}");
    fos_component *second = test_component(
        "learner", "written",
        "{'variables': {" SITE ", 'x0': {'large': [10, 30, 'inf'], 'small': ['-inf', 10, 30]}},"
        " 'rules': [" SMALL
        ", {'class': 'meningioma', 'when': {'x1': 'convexity', 'x0': 'large'}}]}");
    fos_table *table = cases();
    fos_model *one = train(first, table, 1), *other = train(second, table, 2);
    json_t *one_state = state_of(one), *other_state = state_of(other);
    assert_true(json_equal(one_state, other_state));
    json_decref(other_state);
    json_decref(one_state);
    discard(other);
    discard(one);
    fos_table_free(table);
    fos_component_free(second);
    fos_component_free(first);
}

static void assert_refused(const char *sets, const char *variables, const char *rules,
                           const char *parameter, const char *message)
{
    char text[1024];
    snprintf(text, sizeof text,
             "{'plugin': 'written', 'params': {'sets': '%s', 'variables': {%s}, 'rules': [%s]}}",
             sets, variables, rules);
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    json_t *spec = json_loads(text, 0, NULL);
    assert_non_null(spec);
    fos_error error;
    assert_null(fos_component_new(test_registry(), "learner", spec, &error));
    assert_contains(error.message, message);
    assert_string_equal(error.parameter, parameter);
    json_decref(spec);
}

static void mistakes_in_the_variables_are_refused(void **state)
{
    (void)state;
    static const char *const mistakes[][3] = {
        {"triangle", "", "each feature's terms"},
        {"triangle", "'x0': 3", "variable 'x0': a variable is a table"},
        {"triangle", "'x0': [1, 2, 3]", "terms need names"},
        {"triangle", "'x0': ['a', 'A']", "'A' is listed twice"},
        {"trapezoid", SIZE, "term 'large': these sets need a list of 4 points"},
        {"triangle", "'x0': {'small': [1, 3, 2]}", "must ascend, but 2 follows 3"},
        {"trapezoid", "'x0': {'small': [1, 3, 2, 4]}", "must ascend, but 2 follows 3"},
        {"triangle", "'x0': {'small': [1, 2, 'infinity']}", "point 3 must be a number"},
        {"gaussian", "'x0': {'small': [1, 'inf', 'inf']}", "point 2 cannot be inf"},
        {"interval", SIZE, "need { lower = POINTS, upper = POINTS }"},
        {"interval", "'x0': {'small': {'lower': [1, 2, 3], 'upper': [0, 2]}}", "upper: these sets"},
        {"general", "'x0': {'small': {'lower': [1, 2, 5], 'upper': [0, 2, 4]}}", "point 3 is 5"},
        {"general", "'x0': {'small': {'lower': [1, 2, 4], 'upper': [0, 3, 5]}}", "point 2 is 2"},
    };
    for (size_t i = 0; i < FOS_COUNT(mistakes); i++)
        assert_refused(mistakes[i][0], mistakes[i][1], SMALL, "variables", mistakes[i][2]);
}

static void mistakes_in_the_rules_are_refused(void **state)
{
    (void)state;
    static const char *const mistakes[][2] = {
        {"", "rules needs a list"},
        {SMALL ", 3", "rule 2: when needs"},
        {"{'wehn': {'x0': 'small'}, 'class': 'a'}", "no field 'wehn'; did you mean 'when'?"},
        {"{'when': {'X1': 'small'}, 'class': 'a'}", "no variable 'X1'; did you mean 'x1'?"},
        {"{'when': {'x0': 'smal'}, 'class': 'a'}", "no term 'smal'; did you mean 'small'?"},
        {"{'when': {'x1': 'selar'}, 'class': 'a'}", "no category 'selar'; did you mean 'sellar'?"},
        {"{'when': {'x0': 1}, 'class': 'a'}", "x0 needs the name of a term"},
        {"{'when': {'x0': 'small'}}", "class needs"},
        {"{'when': {'x0': 'small'}, 'class': 'a', 'weight': 1}", "would ignore the weight"},
    };
    for (size_t i = 0; i < FOS_COUNT(mistakes); i++)
        assert_refused("triangle", SIZE ", " SITE, mistakes[i][0], "rules", mistakes[i][1]);
}

static void names_that_the_table_lacks_are_refused_by_the_fit(void **state)
{
    (void)state;
    static const char *const mistakes[][3] = {
        {"x0", "'gloima'", "rule 1: there is no class 'gloima'; did you mean 'glioma'?"},
        {"x0", "2", "no class '2'"},
        {"X0", "'glioma'", "no feature 'X0'; did you mean 'x0'?"},
        {"x1", "'glioma'", "needs numbers in 'x1'"},
    };
    fos_table *table = cases();
    for (size_t i = 0; i < FOS_COUNT(mistakes); i++) {
        fos_component *learner = test_component("learner", "written",
                                                "{'variables': {'%s': {'a': [0, 1, 2]}}, 'rules': "
                                                "[{'when': {'%s': 'a'}, 'class': %s}]}",
                                                mistakes[i][0], mistakes[i][0], mistakes[i][1]);
        fos_fit fit = {0};
        fos_error error;
        fos_random random = fos_random_start(1);
        assert_int_equal(api_of(learner)->fit(learner->params, table, &random, &fit, &error), -1);
        assert_contains(error.message, mistakes[i][2]);
        fos_fit_free(&fit);
        fos_component_free(learner);
    }
    fos_table_free(table);
}

TEST_MAIN(cmocka_unit_test(fitting_weighs_the_rules),
          cmocka_unit_test(tuned_weights_are_the_written_ones),
          cmocka_unit_test(type_2_terms_have_two_bounds),
          cmocka_unit_test(a_gaussian_may_have_an_uncertain_mean),
          cmocka_unit_test(a_variable_that_no_rule_uses_need_not_be_in_the_table),
          cmocka_unit_test(the_order_of_a_tables_keys_does_not_matter),
          cmocka_unit_test(mistakes_in_the_variables_are_refused),
          cmocka_unit_test(mistakes_in_the_rules_are_refused),
          cmocka_unit_test(names_that_the_table_lacks_are_refused_by_the_fit))
