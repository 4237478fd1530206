/* Logistic regression, against scikit-learn, closed forms, and the conditions for a minimum. */
#include "../selector/tables.h"
#include "models.h"

#include <foschia/elementary.h>

#include <math.h>

static const double *fitted_scores(const char *params, fos_table *table)
{
    fos_component *learner = test_component("learner", "logistic", "%s", params);
    fos_model *model = train(learner, table, 1);
    const double *scores = predict(model, table);
    discard(model);
    fos_component_free(learner);
    return scores;
}

static void assert_all_close(const double *actual, const double *expected, size_t count)
{
    for (size_t i = 0; i < count; i++)
        assert_close(actual[i], expected[i], 0, 2e-5);
}

/* scikit-learn 1.9.1: SimpleImputer, StandardScaler and LogisticRegression(solver="newton-cg",
 * tol=1e-12), then predict_proba of the first three rows. For the weighted fit, C is the rows over
 * their total weight, since our weights are scaled to a mean of 1. */
static void scores_equal_scikit_learns(void **state)
{
    (void)state;
    const double plain[] = {0.0045956, 0.7292252, 0.2661792, 0.0065460, 0.7485544,
                            0.2448996, 0.0209251, 0.6615793, 0.3174956};
    const double weighted[] = {0.1070955, 0.4266344, 0.4662701, 0.1178006, 0.4955523,
                               0.3866471, 0.2102329, 0.4385650, 0.3512020};
    const double binary[] = {0.9836000, 0.0164000, 0.9771216, 0.0228784, 0.9487758, 0.0512242};
    fos_table *table = formula_table();
    name_classes(table, 3);
    for (size_t c = 0; c < table->columns; c++)
        for (size_t r = 0; r < table->rows; r++)
            if ((r + 3 * c) % 11 == 0)
                fos_table_column(table, c)[r] = NAN;
    assert_all_close(fitted_scores("{}", table), plain, FOS_COUNT(plain));
    assert_all_close(fitted_scores("{'class_weights': {'glioma': 5}}", table), weighted,
                     FOS_COUNT(weighted));
    name_classes(table, 2);
    for (size_t r = 0; r < table->rows; r++)
        table->label[r] = table->label[r] == 0;
    assert_all_close(fitted_scores("{'penalty': 10}", table), binary, FOS_COUNT(binary));
    fos_table_free(table);
}

static double saved_number(const json_t *object, const char *key, size_t index)
{
    const json_t *number = json_array_get(json_object_get(object, key), index);
    assert_true(json_is_number(number));
    return json_number_value(number);
}

/* Of the mean loss, by one class's coefficient of an input, or by its intercept. */
static double derivative(const fos_table *table, const double *scores, const json_t *saved,
                         uint32_t label, size_t input, double penalty)
{
    bool is_intercept = input == table->columns;
    const json_t *functions = json_object_get(saved, "coefficients");
    double sum = is_intercept ? 0 : penalty * saved_number(functions, class_names[label], input);
    for (size_t r = 0; r < table->rows; r++) {
        double x = 1;
        if (!is_intercept)
            x = (fos_table_column(table, input)[r] - saved_number(saved, "means", input)) /
                saved_number(saved, "deviations", input);
        sum += x * (scores[r * table->classes + label] - (table->label[r] == label));
    }
    return sum / (double)table->rows;
}

static void the_gradient_vanishes_at_the_answer(void **state)
{
    (void)state;
    /* Around the edges of a tile and of a partial sum; wide; separable; barely or much penalised.
     */
    const struct {
        size_t rows, columns, classes;
        double gap, penalty;
    } cases[] = {{63, 15, 2, 1, 1},     {64, 16, 3, 1, 1},  {65, 1, 4, 1, 1},
                 {2049, 7, 3, 1, 1},    {7, 60, 3, 1, 1},   {200, 5, 4, 50, 1e-6},
                 {300, 40, 3, 2, 1e-3}, {101, 5, 3, 1, 1e6}};
    for (size_t i = 0; i < FOS_COUNT(cases); i++) {
        fos_table *table =
            blobs(cases[i].rows, cases[i].columns, cases[i].classes, cases[i].gap, i);
        fos_component *learner =
            test_component("learner", "logistic", "{'penalty': %g}", cases[i].penalty);
        fos_model *model = train(learner, table, 1);
        json_t *saved = state_of(model);
        assert_true(json_is_true(json_object_get(saved, "converged")));
        const double *scores = predict(model, table);
        for (uint32_t label = table->classes == 2; label < table->classes; label++)
            for (size_t input = 0; input <= table->columns; input++)
                assert_close(derivative(table, scores, saved, label, input, cases[i].penalty), 0, 0,
                             2e-6);
        json_decref(saved);
        discard(model);
        fos_component_free(learner);
        fos_table_free(table);
    }
}

static void categories_score_their_frequencies(void **state)
{
    (void)state;
    fos_table *table = blobs(30, 1, 2, 0, 1);
    categorise(table, 0, (const char *const[]){"a", "b", "c"}, 3);
    const size_t tenths[] = {2, 9, 4};
    for (size_t r = 0; r < table->rows; r++)
        table->label[r] = r / 3 < tenths[r % 3];
    fos_component *learner = test_component("learner", "logistic", "{'penalty': 1e-6}");
    fos_model *model = train(learner, table, 1);
    assert_all_close(predict(model, table), (const double[]){0.8, 0.2, 0.1, 0.9, 0.6, 0.4}, 6);
    char *words = words_of(model);
    /* The log odds of b less the mean of the three, times the indicator's deviation. */
    assert_contains(words, "meningioma against glioma, per standard deviation:\n   +0.972  x0 = b");
    free(words);
    discard(model);
    fos_component_free(learner);
    fos_table_free(table);
}

static void units_and_constant_columns_change_nothing(void **state)
{
    (void)state;
    fos_table *plain = blobs(60, 3, 3, 1, 1), *odd = blobs(60, 4, 3, 1, 1);
    for (size_t r = 0; r < odd->rows; r++) {
        fos_table_column(odd, 0)[r] *= 1e300;
        fos_table_column(odd, 1)[r] *= -1e-300;
        fos_table_column(odd, 2)[r] += 1e7;
        fos_table_column(odd, 3)[r] = 0.1;
    }
    assert_all_close(fitted_scores("{}", odd), fitted_scores("{}", plain), 3 * odd->rows);
    fos_table_free(plain);
    fos_table_free(odd);
}

static void exp_and_log_match_the_c_librarys(void **state)
{
    (void)state;
    for (int i = 0; i <= 6000; i++) {
        float x = (float)i / 100;
        assert_close(plain_exp(-x), exp(-(double)x), 2e-7, 0);
        assert_close(plain_log(1 + 5 * x), log((double)(1 + 5 * x)), 2e-7, 1e-7);
    }
    assert_close(plain_exp(-INFINITY), exp(-60), 2e-7, 0);
}

TEST_MAIN(cmocka_unit_test(scores_equal_scikit_learns),
          cmocka_unit_test(the_gradient_vanishes_at_the_answer),
          cmocka_unit_test(categories_score_their_frequencies),
          cmocka_unit_test(units_and_constant_columns_change_nothing),
          cmocka_unit_test(exp_and_log_match_the_c_librarys))
