/* A rule base as a model: applied, weighed, saved and loaded. */
#include "examples.h"

static const fos_names classes = {class_names, CLASSES};

static fos_model *model_of(attempt *in)
{
    fos_error error;
    fos_model *model = fos_rulebase_new(in->evaluator, in->partitions, in->rules, RULES, &error);
    assert_succeeds(!model, error);
    return model;
}

static void assert_same_scores(const double *first, const double *second, size_t rows)
{
    assert_memory_equal(first, second, rows * CLASSES * sizeof *first);
}

static void assert_agreement(attempt *in, double tolerance)
{
    fos_model *model = model_of(in);
    const double *applied = predict(model, in->table), *raw = raw_scores(in, in->evaluator);
    for (size_t i = 0; i < in->table->rows * CLASSES; i++) {
        const double *row = raw + i - i % CLASSES;
        double total = row[0] + row[1] + row[2];
        assert_close(applied[i], total > 0 ? raw[i] / total : 0, 0, tolerance);
    }
    discard(model);
}

static void check_agreement(attempt *in)
{
    assert_agreement(in, 0);
}

static void a_model_scores_exactly_as_its_evaluator_did(void **state)
{
    (void)state;
    for_each_logic(check_agreement);
}

static void so_it_does_on_a_table_of_several_tiles(void **state)
{
    (void)state;
    attempt held;
    start_attempt(&held, every_set()[1], every_method()[0], mixed_table(4100, true, 1), 1);
    check_agreement(&held);
    end_attempt(&held);
}

/* A model keeps its points in the feature's own unit, where doubles near 1e9 are 1e-7 apart. */
static void a_huge_offset_costs_only_the_rounding_of_the_points(void **state)
{
    (void)state;
    fos_table *table = mixed_table(ROWS, true, 1);
    for (size_t row = 0; row < ROWS; row++)
        table->values[row] += 1e9;
    attempt held;
    start_attempt(&held, every_set()[0], every_method()[0], table, 1);
    assert_agreement(&held, 1e-6);
    end_attempt(&held);
}

static void check_round_trip(attempt *in)
{
    fos_error error;
    fos_model *model = model_of(in);
    json_t *saved = state_of(model);
    fos_model *loaded = fos_rulebase_load(&in->logic, saved, classes, &error);
    assert_succeeds(!loaded, error);
    fos_table *test = mixed_table(ROWS, true, 1000);
    assert_same_scores(predict(loaded, test), predict(model, test), ROWS);
    assert_memory_equal(&loaded->size, &model->size, sizeof model->size);

    json_t *balanced = json_string("balanced");
    assert_succeeds(fos_rulebase_weigh(loaded, in->table, balanced, &error), error);
    json_t *again = state_of(loaded);
    assert_true(json_equal(again, saved));
    json_decref(again);
    json_decref(balanced);
    json_decref(saved);
    fos_table_free(test);
    discard(loaded);
    discard(model);
}

static void loading_and_weighing_again_change_nothing(void **state)
{
    (void)state;
    for_each_logic(check_round_trip);
}

static void check_default(attempt *in)
{
    fos_rule *last = &in->rules[RULES - 1];
    last->length = 0;
    const fos_fired *fired = fos_evaluator_fire(in->evaluator, last, 1);
    for (size_t p = 0; p < in->logic.layout.planes; p++)
        for (size_t row = 0; row < ROWS; row++)
            assert_close(fired->firing[p * in->view->length + place_of(in, row)], 1, 0, 0);
    /* The classes are balanced, and the padding must not count. */
    for (size_t c = 0; c < CLASSES; c++)
        assert_close(fired->confidence[c], 1.0 / CLASSES, 0, 1e-6);
    assert_close(fired->support, 1.0 / CLASSES, 0, 1e-6);
    check_agreement(in);
    check_round_trip(in);

    fos_model *model = model_of(in);
    size_t conditions = 0;
    for (size_t r = 0; r < RULES; r++)
        conditions += in->rules[r].length;
    assert_int_equal(model->size.rules, RULES);
    assert_int_equal(model->size.conditions, conditions);
    char *words = words_of(model), expected[100];
    snprintf(expected, sizeof expected, "\nR%d   OTHERWISE %s  (weight ", RULES,
             class_names[last->consequent]);
    assert_contains(words, expected);
    free(words);
    discard(model);
}

static void a_rule_with_no_conditions_fires_on_every_row(void **state)
{
    (void)state;
    for_each_logic(check_default);
}

static void check_other_orders(attempt *in)
{
    static const char *const shuffled[] = {"Occipital", "temporal", "SELLAR", "frontal"};
    static const size_t reversed[COLUMNS] = {6, 5, 4, 3, 2, 1, 0};
    fos_error error;
    fos_model *model = model_of(in);
    fos_table *other = fos_table_take(in->table, NULL, 0, reversed, COLUMNS, &error);
    assert_succeeds(!other, error);
    size_t site = COLUMNS - 1 - SITE;
    assert_succeeds(fos_table_set_categories(other, site, (fos_names){shuffled, 4}, &error), error);
    for (size_t row = 0; row < ROWS; row++)
        fos_table_column(other, site)[row] = 3 - fos_table_column(other, site)[row];
    assert_same_scores(predict(model, other), predict(model, in->table), ROWS);
    fos_table_free(other);
    discard(model);
}

static void columns_and_categories_are_found_by_name(void **state)
{
    (void)state;
    for_each_logic(check_other_orders);
}

/* Rule r says that one feature's r-th term, counted round, means class r, counted round. */
static fos_model *model_on(attempt *in, size_t feature)
{
    for (size_t r = 0; r < RULES; r++) {
        in->conditions[r][0] = fos_condition_of(&in->logic, in->partitions, feature,
                                                r % in->partitions[feature].terms, FOS_IS);
        in->rules[r].length = 1;
    }
    return model_of(in);
}

static void check_unseen_category(attempt *in)
{
    static const char *const others[] = {"cerebellar", "frontal"};
    fos_model *model = model_on(in, SITE);
    fos_table *test = mixed_table(2, false, 1);
    categorise(test, SITE, others, FOS_COUNT(others));
    const double *scores = predict(model, test);
    assert_int_equal(fos_winner(scores, CLASSES), CLASSES);
    assert_true(fos_winner(scores + CLASSES, CLASSES) < CLASSES);
    fos_table_free(test);
    discard(model);
}

static void an_unseen_category_matches_no_condition(void **state)
{
    (void)state;
    for_each_logic(check_unseen_category);
}

static void check_far_values(attempt *in)
{
    fos_model *model = model_on(in, 0);
    fos_table *near = mixed_table(2, false, 1), *far = mixed_table(2, false, 1);
    near->values[0] = -1e3;
    near->values[1] = 1e3;
    far->values[0] = -1.7e308;
    far->values[1] = 1.7e308;
    const double *scores = predict(model, far);
    assert_same_scores(scores, predict(model, near), 2);
    assert_true(fos_winner(scores, CLASSES) < CLASSES);
    fos_table_free(far);
    fos_table_free(near);
    discard(model);
}

static void values_outside_the_training_range_fall_on_the_shoulders(void **state)
{
    (void)state;
    for_each_logic(check_far_values);
}

static void tables_that_do_not_fit_are_refused(void **state)
{
    (void)state;
    attempt held;
    start_attempt(&held, every_set()[0], every_method()[0], mixed_table(ROWS, false, 1), 1);
    fos_model *model = model_on(&held, SITE);
    fos_table *narrow = blobs(1, SITE, CLASSES, 0, 1), *numeric = blobs(1, COLUMNS, CLASSES, 0, 1);
    fos_error error;
    double scores[CLASSES];
    assert_int_equal(model->methods->apply(model, narrow, scores, &error), -1);
    assert_contains(error.message, "no feature 'x2'");
    assert_int_equal(model->methods->apply(model, numeric, scores, &error), -1);
    assert_contains(error.message, "needs categories in 'x2'");
    name_classes(held.table, CLASSES + 1);
    assert_int_equal(fos_rulebase_weigh(model, held.table, NULL, &error), -1);
    assert_contains(error.message, "the model's 3 classes");
    fos_table_free(numeric);
    fos_table_free(narrow);
    discard(model);
    end_attempt(&held);
}

static const char sound_state[] =
    "{'variables': [{'name': 'x0', 'origin': 0, 'unit': 1, 'parameters': 3,"
    "                'terms': [{'name': 'low', 'points': ['-inf', 0, 2]}]}],"
    " 'rules': [{'if': [['x0', 'low']], 'then': 'glioma', 'weight': 0.5, 'support': 0.25,"
    "            'confidence': [0.5, 0.5, 0]}]}";

static fos_model *load_changed(const fos_logic *logic, const char *old, const char *replacement,
                               fos_error *error)
{
    char text[2 * sizeof sound_state];
    const char *at = strstr(sound_state, old);
    assert_non_null(at);
    snprintf(text, sizeof text, "%.*s%s%s", (int)(at - sound_state), sound_state, replacement,
             at + strlen(old));
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    json_t *saved = json_loads(text, 0, NULL);
    assert_non_null(saved);
    fos_model *model = fos_rulebase_load(logic, saved, classes, error);
    json_decref(saved);
    return model;
}

#define DEFAULT_RULE "{'otherwise': 'glioma', 'weight': 1, 'support': 0, 'confidence': [1, 0, 0]}"

static void damaged_state_is_refused(void **state)
{
    (void)state;
    static const char *const damage[][3] = {
        {"'rules'", "'rulez'", "needs lists"},
        {"'unit': 1", "'unit': 0", "variable 1: the unit must be above 0"},
        {"'origin': 0", "'origin': 'zero'", "variable 1"},
        {"0, 2]", "0]", "needs 3 points"},
        {"0, 2]", "0, 'two']", "point 3 of the term 'low'"},
        {"0, 2]", "0, 1e300]", "point 3 of the term 'low'"},
        {"[['x0', 'low']]", "[]", "rule 1: \"if\" needs"},
        {"'if': [['x0', 'low']], 'then'", "'otherwise'", "rule 1: only the last of several"},
        {"0.5, 0]}", "0.5, 0]}, " DEFAULT_RULE ", " DEFAULT_RULE, "rule 2: only the last"},
        {"['x0', 'low']", "['x0']", "a variable and a term"},
        {"['x0', 'low']", "['x0', 'high']", "has a term 'high'"},
        {"'parameters'", "'input_width': -1, 'parameters'", "input_width must be a number"},
        {"'parameters'", "'input_width': 1, 'parameters'", "set.triangle takes no input_width"},
        {"'glioma'", "'lymphoma'", "one of the model's classes"},
        {"'weight': 0.5", "'weight': -1", "the weight must be"},
        {"'weight': 0.5", "'weight': 3e38", "the weight must be"},
        {"0.25", "null", "the support must be"},
        {"0.5, 0]", "0.5]", "each of the 3 classes"},
        {"0.5, 0]", "0.5, 0, 0]", "each of the 3 classes"},
        {"0.5, 0]", "0.5, 2]", "confidence must be a number from 0 to 1"},
    };
    fos_component *set = test_component("set", "triangle", "{}");
    fos_logic logic = fos_logic_of(*set, *every_method()[0]);
    fos_error error;
    fos_model *sound = load_changed(&logic, "", "", &error);
    assert_succeeds(!sound, error);
    discard(sound);
    for (size_t i = 0; i < FOS_COUNT(damage); i++) {
        assert_null(load_changed(&logic, damage[i][0], damage[i][1], &error));
        assert_contains(error.message, damage[i][2]);
    }
    fos_component_free(set);
}

/* The kernel cannot judge a stranger's points, so the sets must bear any. */
static void points_out_of_order_still_give_valid_scores(void **state)
{
    (void)state;
    static const char *const points[] = {"[2, 0, -1]", "['inf', 'inf', 'inf']", "[0, '-inf', 0]",
                                         "['inf', 0, '-inf']", "['-inf', 'inf', 'inf']"};
    fos_table *table = mixed_table(ROWS, true, 1);
    for (const fos_component *const *set = every_set(); *set; set++) {
        fos_logic logic = fos_logic_of(**set, *every_method()[0]);
        for (size_t i = 0; logic.layout.points == 3 && i < FOS_COUNT(points); i++) {
            fos_error error;
            fos_model *model = load_changed(&logic, "['-inf', 0, 2]", points[i], &error);
            assert_succeeds(!model, error);
            predict(model, table); /* which checks them */
            discard(model);
        }
    }
    fos_table_free(table);
}

TEST_MAIN(cmocka_unit_test(a_model_scores_exactly_as_its_evaluator_did),
          cmocka_unit_test(so_it_does_on_a_table_of_several_tiles),
          cmocka_unit_test(a_huge_offset_costs_only_the_rounding_of_the_points),
          cmocka_unit_test(loading_and_weighing_again_change_nothing),
          cmocka_unit_test(a_rule_with_no_conditions_fires_on_every_row),
          cmocka_unit_test(columns_and_categories_are_found_by_name),
          cmocka_unit_test(an_unseen_category_matches_no_condition),
          cmocka_unit_test(values_outside_the_training_range_fall_on_the_shoulders),
          cmocka_unit_test(tables_that_do_not_fit_are_refused),
          cmocka_unit_test(damaged_state_is_refused),
          cmocka_unit_test(points_out_of_order_still_give_valid_scores))
