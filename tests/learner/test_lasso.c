/* The LASSO and the small tree, against scikit-learn 1.9.1 and scikit-survival 0.28.0, and the
 * LASSO against the conditions for a minimum. */
#include "../selector/tables.h"
#include "models.h"

#include "common/folds.h"

#include <foschia/caller.h>

#include <math.h>

enum { TWO_CLASSES, THREE_CLASSES, NUMBER, SURVIVAL, OUTCOMES };

/* Turns three classes into another outcome. Times have many ties. */
static fos_table *with_outcome(fos_table *table, int outcome)
{
    fos_error error;
    name_classes(table, outcome == TWO_CLASSES ? 2 : 3);
    if (outcome >= NUMBER) {
        table->classes = 0;
        assert_succeeds(fos_table_set_target(table, "y", &error), error);
    }
    if (outcome == SURVIVAL)
        assert_succeeds(fos_table_add_events(table, &error), error);
    for (size_t r = 0; r < table->rows && outcome != THREE_CLASSES; r++) {
        size_t time = 1 + 3 * (size_t)table->label[r] + r * 37 % 101 / 20;
        if (table->target)
            table->target[r] = (double)time;
        if (table->event)
            table->event[r] = r % 3 > 0;
        table->label[r] = outcome == TWO_CLASSES && table->label[r] == 0;
    }
    return table;
}

static int try_fitting(const char *name, const char *params, const fos_table *table, fos_fit *fit,
                       fos_error *error)
{
    fos_component *learner = test_component("learner", name, "%s", params);
    fos_random random = fos_random_start(1);
    int status = api_of(learner)->fit(learner->params, table, &random, fit, error);
    fos_component_free(learner);
    return status;
}

static fos_fit fitted(const char *name, const char *params, const fos_table *table)
{
    fos_fit fit = {0};
    fos_error error;
    assert_succeeds(try_fitting(name, params, table, &fit, &error), error);
    return fit;
}

/* Of a table's column, or past them all the intercept. Of two classes, function 0 is the second's.
 */
static double coefficient(const json_t *state, const fos_table *table, size_t function,
                          size_t column)
{
    const json_t *features = json_object_get(state, "features");
    const char *name = table->event    ? "log_hazard"
                       : table->target ? "number"
                                       : table->class_names[function + (table->classes == 2)];
    const json_t *list = json_object_get(json_object_get(state, "coefficients"), name);
    assert_non_null(list);
    for (size_t f = 0; f < json_array_size(list); f++) {
        const char *own = json_string_value(json_object_get(json_array_get(features, f), "name"));
        if (column == table->columns ? !own : own && strcmp(own, table->names[column]) == 0)
            return json_number_value(json_array_get(list, f));
    }
    return 0;
}

/* After StandardScaler: LogisticRegression(C = 1 / (400 penalty), solver="saga"), ElasticNet and
 * CoxnetSurvivalAnalysis, each run to convergence. */
static void coefficients_equal_the_peers(void **state)
{
    (void)state;
    static const struct {
        int outcome;
        const char *params;
        double expected[3][7];
    } cases[] = {
        {TWO_CLASSES,
         "{'penalty': 0.03}",
         {{0.041207, 0.267453, 0.127198, 0, 1.330055, 0, -1.044431}}},
        {TWO_CLASSES,
         "{'penalty': 0.03, 'l1_ratio': 0.5, 'class_weights': 'balanced'}",
         {{0.115010, 0.314964, 0.157456, 0, 1.291169, 0, -0.371642}}},
        {THREE_CLASSES,
         "{'penalty': 0.03}",
         {{0.019257, 0.205028, 0.130036, 0, 1.109054, 0, -0.176802},
          {-0.071877, -0.210726, 0, 0, -0.689473, 0.125513, -0.229149},
          {0, 0, 0, 0, 0, -0.013208, 0.405952}}},
        {NUMBER, "{'penalty': 0.1}", {{0, -0.123254, -0.129605, 0, -0.807340, 0, 6.25}}},
        {NUMBER,
         "{'penalty': 0.1, 'l1_ratio': 0.3}",
         {{-0.052903, -0.175778, -0.177531, 0.027427, -0.822277, -0.051025, 6.25}}},
        {SURVIVAL, "{'penalty': 0.02}", {{0.027941, 0.110199, 0.019736, -0.012013, 0.293626}}},
        {SURVIVAL,
         "{'penalty': 0.02, 'l1_ratio': 0.3}",
         {{0.048010, 0.134780, 0.043163, -0.034761, 0.325797, 0.000248}}},
    };
    for (size_t i = 0; i < FOS_COUNT(cases); i++) {
        fos_table *table = with_outcome(formula_table(), cases[i].outcome);
        fos_fit fit = fitted("lasso", cases[i].params, table);
        json_t *saved = state_of(fit.models[0]);
        for (size_t k = 0; k < (table->classes > 2 ? table->classes : 1); k++)
            for (size_t c = 0; c <= table->columns; c++) {
                double expected = cases[i].expected[k][c];
                assert_close(coefficient(saved, table, k, c), expected, 0, expected ? 2e-6 : 0);
            }
        json_decref(saved);
        fos_fit_free(&fit);
        fos_table_free(table);
    }
}

/* Each column is mostly the one before it, as in radiomics, and all are in standard scores. */
static fos_table *correlated_table(size_t rows, size_t columns, uint64_t seed)
{
    fos_table *table = blobs(rows, columns, 3, 1.5, seed);
    for (size_t c = 0; c < columns; c++) {
        double *x = fos_table_column(table, c), mean = 0, squares = 0;
        for (size_t r = 0; r < rows; r++)
            mean += (x[r] += c % 8 ? (double)(c % 5 * 6) * (x - rows)[r] : 0) / (double)rows;
        for (size_t r = 0; r < rows; r++)
            squares += (x[r] - mean) * (x[r] - mean);
        for (size_t r = 0; r < rows; r++)
            x[r] = (x[r] - mean) / sqrt(squares / (double)rows);
    }
    for (size_t r = 0; r < rows; r++) /* or else one class would have every censored row */
        table->label[r] = r % 7 ? table->label[r] : (uint32_t)(r / 7 % 3);
    return table;
}

/* The summed loss's derivative by one function's value on each row, from the definitions. */
static void find_slopes(const fos_model *model, fos_table *table, size_t function, double *slopes)
{
    size_t rows = table->rows, own = function + (table->classes == 2);
    const double *scores = table->classes ? predict(model, table) : NULL;
    fos_estimate *made = FOS_TAKE(&table->arena, fos_estimate, rows);
    fos_error error;
    assert_succeeds(!scores && model->methods->estimate(model, table, made, &error), error);
    for (size_t r = 0; r < rows; r++)
        slopes[r] = scores         ? scores[r * table->classes + own] - (table->label[r] == own)
                    : table->event ? -(double)table->event[r]
                                   : made[r].value - table->target[r];
    for (size_t e = 0; table->event && e < rows; e++) {
        double at_risk = 0;
        for (size_t r = 0; r < rows; r++)
            at_risk += table->target[r] >= table->target[e] ? exp(made[r].value) : 0;
        for (size_t r = 0; table->event[e] && r < rows; r++)
            slopes[r] += table->target[r] >= table->target[e] ? exp(made[r].value) / at_risk : 0;
    }
}

static void check_minimum(fos_table *table, const char *params, double ratio)
{
    fos_fit fit = fitted("lasso", params, table);
    json_t *saved = fit.models[0]->methods->save(fit.models[0], table->class_names);
    assert_true(json_is_true(json_object_get(saved, "converged")));
    double penalty = json_number_value(json_object_get(saved, "penalty"));
    double *slopes = FOS_TAKE(&table->arena, double, table->rows);
    for (size_t k = 0; k < (table->classes == 3 ? 3 : 1); k++) {
        find_slopes(fit.models[0], table, k, slopes);
        for (size_t c = 0; c <= table->columns; c++) {
            double b = coefficient(saved, table, k, c), gradient = 0;
            double own = c < table->columns ? penalty : 0;
            for (size_t r = 0; r < table->rows; r++)
                gradient += slopes[r] * (c < table->columns ? fos_table_column(table, c)[r] : 1);
            gradient = gradient / (double)table->rows + own * (1 - ratio) * b;
            assert_close(gradient, b ? -copysign(own * ratio, b) : 0, 0,
                         3e-6 + (b ? 0 : own * ratio));
        }
    }
    json_decref(saved);
    fos_fit_free(&fit);
}

static void no_slope_is_left_at_the_answer(void **state)
{
    (void)state;
    static const size_t shapes[][2] = {{17, 1}, {31, 300}, {64, 40}, {333, 9}};
    for (size_t s = 0; s < FOS_COUNT(shapes); s++)
        for (int outcome = 0; outcome < OUTCOMES; outcome++) {
            fos_table *table =
                with_outcome(correlated_table(shapes[s][0], shapes[s][1], s + 1), outcome);
            check_minimum(table, "{}", 1);
            check_minimum(table, "{'penalty': 0.002}", 1);
            check_minimum(table, "{'penalty': 100}", 1);
            check_minimum(table, "{'penalty': 0.05, 'l1_ratio': 0.1}", 0.1);
            fos_table_free(table);
        }
}

static void many_classes_reach_the_same_minimum(void **state)
{
    (void)state;
    static const size_t shapes[][2] = {{150, 6}, {60, 40}};
    for (size_t s = 0; s < FOS_COUNT(shapes); s++) {
        fos_table *table = correlated_table(shapes[s][0], shapes[s][1], s + 1);
        static const char *const names[] = {"a", "b", "c", "d", "e", "f",
                                            "g", "h", "i", "j", "k", "l"};
        fos_error error;
        assert_int_equal(fos_table_set_classes(table, (fos_names){names, FOS_COUNT(names)}, &error),
                         0);
        for (size_t r = 0; r < table->rows; r++)
            table->label[r] = 4 * table->label[r] + (unsigned)(r % 5 ? r / 3 % 2 : 2) +
                              (fos_table_column(table, 1)[r] > 0);
        check_minimum(table, "{'class_weights': 'equal'}", 1);
        check_minimum(table, "{'class_weights': 'equal', 'penalty': 0.002}", 1);
        check_minimum(table, "{'class_weights': 'equal', 'penalty': 0.02, 'l1_ratio': 0.1}", 0.1);
        fos_table_free(table);
    }
}

static size_t features_kept(const char *params, const fos_table *table)
{
    fos_fit fit = fitted("lasso", params, table);
    size_t kept = fit.models[0]->size.features;
    fos_fit_free(&fit);
    return kept;
}

/* Noise names each patient, so folds that split a patient would reward learning it by heart. */
static void the_penalty_is_chosen_on_whole_patients(void **state)
{
    (void)state;
    fos_table *patients = blobs(40, 100, 2, 0, 1);
    size_t rows[200];
    for (size_t r = 0; r < FOS_COUNT(rows); r++)
        rows[r] = r % patients->rows;
    fos_error error;
    fos_table *slices = fos_table_take(patients, rows, FOS_COUNT(rows), NULL, 0, &error);
    assert_in_range(features_kept("{'choose': 'simplest'}", slices), 0, 3);
    for (uint32_t r = 0; r < slices->rows; r++)
        slices->group[r] = r;
    assert_in_range(features_kept("{'choose': 'simplest'}", slices), 15, 100);
    fos_table_free(slices);
    fos_table_free(patients);
}

static void folds_are_even_and_leave_each_class_to_learn_from(void **state)
{
    (void)state;
    fos_table *table = noise_table(104, 1, 3, 1);
    for (uint32_t r = 0; r < table->rows; r++) {
        table->group[r] = 4000000000U - 7 * (r / 2);
        table->label[r] = r < 2 ? 2 : r < 22;
    }
    fos_random random = fos_random_start(1);
    const uint32_t *fold = fos_folds_draw(table, 5, &random, &table->arena);
    size_t rare[6] = {0};
    for (size_t r = 0; r < table->rows; r++) {
        assert_int_equal(fold[r], fold[r ^ 1]);
        assert_int_equal(fold[r] == 5, table->label[r] == 2);
        rare[fold[r]] += table->label[r] == 1;
    }
    for (size_t f = 0; f < 5; f++)
        assert_int_equal(rare[f], 4);
    fos_table_free(table);
}

static void of_copies_only_the_first_is_kept(void **state)
{
    (void)state;
    fos_table *table = blobs(50, 4, 2, 2, 1);
    for (size_t c = 1; c < table->columns; c++)
        for (size_t r = 0; r < table->rows; r++)
            fos_table_column(table, c)[r] = 7 + table->values[r] * (c % 2 ? -0.3 : 1e6);
    fos_fit fit = fitted("lasso", "{}", table);
    fos_names kept = fit.models[0]->methods->features(fit.models[0]);
    assert_int_equal(kept.count, 1);
    assert_string_equal(kept.items[0], "x0");
    assert_int_equal(features_kept("{'l1_ratio': 0.5}", table), 4);
    fos_fit_free(&fit);
    fos_table_free(table);
}

static void an_outcome_that_does_not_vary_keeps_nothing(void **state)
{
    (void)state;
    for (int outcome = NUMBER; outcome < OUTCOMES; outcome++) {
        fos_table *table = with_outcome(blobs(30, 5, 1, 0, 1), outcome);
        for (size_t r = 0; r < table->rows; r++) {
            table->target[r] = 3;
            if (table->event)
                table->event[r] = false;
        }
        assert_int_equal(features_kept("{}", table), 0);
        assert_int_equal(features_kept("{'penalty': 1e-9}", table), 0);
        fos_table_free(table);
    }
}

static void too_many_coefficients_are_refused(void **state)
{
    (void)state;
    fos_table *table = blobs(12, 1000, 4, 0, 1);
    fos_fit fit = {0};
    fos_error error;
    assert_true(try_fitting("lasso", "{'penalty': 0.01, 'l1_ratio': 0.01}", table, &fit, &error));
    assert_contains(error.message, "over 2048 coefficients");
    fos_fit_free(&fit);
    fos_table_free(table);
}

static bool has_interrupted(fos_caller *caller)
{
    (void)caller;
    return true;
}

static void an_interrupted_path_gives_no_model(void **state)
{
    (void)state;
    fos_table *table = with_outcome(formula_table(), THREE_CLASSES);
    fos_fit fit = {0};
    fos_error error;
    fos_caller caller = {.has_interrupted = has_interrupted};
    fos_caller_set(&caller);
    int status = try_fitting("lasso", "{}", table, &fit, &error);
    fos_caller_set(NULL);
    assert_int_equal(status, -1);
    assert_contains(error.message, "interrupted");
    fos_fit_free(&fit);
    fos_table_free(table);
}

/* DecisionTreeClassifier and DecisionTreeRegressor, with max_leaf_nodes=6, min_samples_leaf=5. */
static void the_tree_equals_scikit_learns(void **state)
{
    (void)state;
    fos_table *table = with_outcome(formula_table(), THREE_CLASSES);
    fos_fit fit = fitted("tree", "{'leaves': 6}", table);
    const double shares[] = {0.129630, 0.870370, 0, 0.073394, 0.201835, 0.724771, 0.778761};
    const double *scores = predict(fit.models[0], table);
    for (size_t i = 0; i < FOS_COUNT(shares); i++)
        assert_close(scores[6 + i], shares[i], 0, 1e-6);
    char *words = words_of(fit.models[0]);
    assert_contains(words, "Leaves: 6. Features used: 2.\nIf e ≤ 243\n  and e ≤ 135\n"
                           "    and b ≤ 178: meningioma (score 0.87, 54 training rows)\n");
    assert_int_equal(fit.models[0]->size.rules, 6);
    assert_int_equal(fit.models[0]->size.conditions, 5);
    free(words);
    fos_fit_free(&fit);

    fit = fitted("tree", "{'leaves': 6}", with_outcome(table, NUMBER));
    fos_estimate made[400];
    fos_error error;
    assert_succeeds(fit.models[0]->methods->estimate(fit.models[0], table, made, &error), error);
    double squares = 0;
    for (size_t r = 0; r < table->rows; r++)
        squares += (made[r].value - table->target[r]) * (made[r].value - table->target[r]);
    assert_close(made[0].value, 5.482759, 0, 1e-6);
    assert_close(squares, 2051.9937493173593, 1e-12, 0);
    fos_fit_free(&fit);
    fos_table_free(table);
}

TEST_MAIN(cmocka_unit_test(coefficients_equal_the_peers),
          cmocka_unit_test(no_slope_is_left_at_the_answer),
          cmocka_unit_test(many_classes_reach_the_same_minimum),
          cmocka_unit_test(the_penalty_is_chosen_on_whole_patients),
          cmocka_unit_test(folds_are_even_and_leave_each_class_to_learn_from),
          cmocka_unit_test(of_copies_only_the_first_is_kept),
          cmocka_unit_test(an_outcome_that_does_not_vary_keeps_nothing),
          cmocka_unit_test(too_many_coefficients_are_refused),
          cmocka_unit_test(an_interrupted_path_gives_no_model),
          cmocka_unit_test(the_tree_equals_scikit_learns))
