/* The forest, against trees worked by hand and problems whose best accuracy is known. */
#include "models.h"

#include <math.h>

/* A forest over a number and a categorical feature, whose inputs are x0, x1 = a and x1 = b. */
static fos_model *written_forest(const char *first, const char *second, fos_error *error)
{
    fos_component *learner = test_component("learner", "forest", "{}");
    json_t *state = json_pack("{s[{ss}{ss s[ss]}] s[ff] s[fff] s[ss]}", "features", "name", "x0",
                              "name", "x1", "categories", "a", "b", "importances", 0.25, 0.75,
                              "vote_weights", 1.0, 1.0, 3.0, "trees", first, second);
    fos_model *model = restore(learner, state, 3, error);
    json_decref(state);
    fos_component_free(learner);
    return model;
}

static void written_trees_vote_as_worked_by_hand(void **state)
{
    (void)state;
    /* Class 0 if x0 <= 2.5 or is missing, else 1. Class 2 if x1 is b or missing, else 0 or 1 by
     * x0 <= -1. */
    fos_error error;
    fos_model *model = written_forest("0L4004 0 1", "2R3fe 0Rbff 2 0 1", &error);
    assert_succeeds(!model, error);
    fos_table *table = blobs(5, 2, 3, 0, 1);
    categorise(table, 1, (const char *const[]){"b", "unseen", "a"}, 3);
    const double values[] = {2.5, 2.6, -1, NAN, 3, /* x1 */ 0, 1, 2, 2, NAN};
    const double expected[][3] = {
        {0.25, 0, 0.75}, {0, 1, 0}, {1, 0, 0}, {0.5, 0.5, 0}, {0, 0.25, 0.75}};
    memcpy(table->values, values, sizeof values);
    assert_memory_equal(predict(model, table), expected, sizeof expected);
    fos_model_size size = {.rules = 5, .conditions = 3, .features = 2, .parameters = 8};
    assert_memory_equal(&model->size, &size, sizeof size);
    char *words = words_of(model);
    assert_contains(words, " 75.0%  x1\n   25.0%  x0\n");
    free(words);
    discard(model);
    fos_table_free(table);
}

static void malformed_trees_are_refused(void **state)
{
    (void)state;
    const char *const trees[] = {"",
                                 "3",
                                 "0 1",
                                 "0L4",
                                 "0L4 0",
                                 "0L4 0 1 2",
                                 "0L4 0 1 ",
                                 "0L4  0",
                                 "3L4 0 1",
                                 "0L7ff 0 1",
                                 "0Lfff8 0 1",
                                 "0X4 0 1",
                                 "L4 0 1",
                                 "0 0L4 1",
                                 "-1",
                                 "0L4 0L4 0L4",
                                 "18446744073709551616",
                                 "0L40000000000000000 0 1"};
    for (size_t i = 0; i < FOS_COUNT(trees); i++) {
        fos_error error;
        assert_null(written_forest("0", trees[i], &error));
        assert_contains(error.message, "tree 2");
    }
}

static double accuracy(const char *params, const fos_table *training, fos_table *test)
{
    fos_component *learner = test_component("learner", "forest", "%s", params);
    fos_model *model = train(learner, training, 1);
    double total = 0;
    for (uint32_t c = 0; c < test->classes; c++)
        total += recall(model, test, c);
    discard(model);
    fos_component_free(learner);
    return total / (double)test->classes;
}

/* So wide a table goes through the trees in several batches. */
static void a_row_scores_the_same_alone_as_in_a_large_table(void **state)
{
    (void)state;
    fos_table *table = blobs(1100, 100, 3, 1, 1);
    fos_component *learner = test_component("learner", "forest", "{'trees': 5}");
    fos_model *model = train(learner, table, 1);
    const double *scores = predict(model, table);
    for (size_t row = table->rows - 1; row < table->rows; row -= 13) {
        fos_error error;
        fos_table *alone = fos_table_take(table, &row, 1, NULL, 0, &error);
        assert_memory_equal(predict(model, alone), scores + 3 * row, 3 * sizeof *scores);
        fos_table_free(alone);
    }
    discard(model);
    fos_component_free(learner);
    fos_table_free(table);
}

static void it_nears_the_bayes_accuracy(void **state)
{
    (void)state;
    /* Unit normals 2 apart allow Phi(1) = 0.841. More than 4096 rows reach a second block of the
     * ranking's bitmap. */
    fos_table *training = blobs(5000, 5, 2, 2, 1), *test = blobs(4000, 5, 2, 2, 2);
    double forest = accuracy("{'trees': 40}", training, test);
    assert_close(forest, 0.841, 0, 0.02);
    assert_true(accuracy("{'trees': 1}", training, test) < forest - 0.04);
    fos_table_free(training);
    fos_table_free(test);
}

static void it_finds_an_interaction_among_constant_columns(void **state)
{
    (void)state;
    fos_table *tables[2];
    for (size_t t = 0; t < 2; t++) {
        fos_table *table = tables[t] = blobs(400, 60, 2, 0, t);
        memset(fos_table_column(table, 2), 0, 58 * table->rows * sizeof(double));
        for (size_t r = 0; r < table->rows; r++)
            table->label[r] = table->values[r] * fos_table_column(table, 1)[r] > 0;
    }
    assert_true(accuracy("{'trees': 50}", tables[0], tables[1]) > 0.95);
    fos_table_free(tables[0]);
    fos_table_free(tables[1]);
}

static void shortened_thresholds_still_part_close_values(void **state)
{
    (void)state;
    const double gaps[] = {1, 1e-3, 1e-9, 0x1p-52};
    for (size_t i = 0; i < 2 * FOS_COUNT(gaps); i++) {
        fos_table *table = blobs(40, 1, 2, 0, 1);
        for (size_t r = 0; r < table->rows; r++)
            table->values[r] = (i % 2 ? -1 : 1) * (1.1 + gaps[i / 2] * table->label[r]);
        assert_close(accuracy("{'trees': 3}", table, table), 1, 0, 0);
        fos_table_free(table);
    }
}

static void the_bootstrap_leaves_out_whole_patients(void **state)
{
    (void)state;
    /* Each of four patients is a class, and is in 1 - (3/4)^4 of the samples. */
    fos_table *table = blobs(80, 1, 4, 100, 1);
    memcpy(table->group, table->label, table->rows * sizeof *table->group);
    fos_component *learner = test_component("learner", "forest", "{'trees': 2000}");
    fos_model *model = train(learner, table, 1);
    const double *scores = predict(model, table);
    for (size_t r = 0; r < table->rows; r++)
        assert_close(scores[4 * r + table->label[r]], 175.0 / 256, 0, 0.035);
    discard(model);
    fos_component_free(learner);
    fos_table_free(table);
}

static void one_split_isolates_a_middle_category(void **state)
{
    (void)state;
    fos_table *table = blobs(90, 3, 2, 0, 1);
    categorise(table, 1, (const char *const[]){"a", "b", "c"}, 3);
    for (size_t r = 0; r < table->rows; r++)
        table->label[r] = r % 3 == 1;
    fos_component *learner =
        test_component("learner", "forest", "{'trees': 7, 'depth': 1, 'tried': 99}");
    fos_model *model = train(learner, table, 1);
    assert_close(recall(model, table, 0) + recall(model, table, 1), 2, 0, 0);
    fos_model_size size = {.rules = 14, .conditions = 7, .features = 1, .parameters = 21};
    assert_memory_equal(&model->size, &size, sizeof size);
    char *words = words_of(model);
    assert_contains(words, "100.0%  x1\n");
    free(words);
    discard(model);
    fos_component_free(learner);
    fos_table_free(table);
}

TEST_MAIN(cmocka_unit_test(written_trees_vote_as_worked_by_hand),
          cmocka_unit_test(malformed_trees_are_refused),
          cmocka_unit_test(a_row_scores_the_same_alone_as_in_a_large_table),
          cmocka_unit_test(it_nears_the_bayes_accuracy),
          cmocka_unit_test(it_finds_an_interaction_among_constant_columns),
          cmocka_unit_test(shortened_thresholds_still_part_close_values),
          cmocka_unit_test(the_bootstrap_leaves_out_whole_patients),
          cmocka_unit_test(one_split_isolates_a_middle_category))
