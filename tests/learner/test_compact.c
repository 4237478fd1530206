/* The compact learner, beyond the contract that every learner keeps. */
#include "models.h"

#include <foschia/rulebase.h>

#include <math.h>

#define QUICK "'search': {'plugin': 'anneal', 'params': {'evaluations': 5000}}"

/* A fit, with the learner whose parameters its models borrow. */
typedef struct fitted {
    fos_component *learner;
    fos_fit fit;
    const fos_model *chosen;
} fitted;

static fitted fit_with(const char *params, const fos_table *table)
{
    fitted made = {.learner = test_component("learner", "compact", "{%s}", params)};
    fos_random random = fos_random_start(1);
    fos_error error;
    assert_succeeds(
        api_of(made.learner)->fit(made.learner->params, table, &random, &made.fit, &error), error);
    made.chosen = made.fit.models[made.fit.chosen];
    return made;
}

static void release(fitted *made)
{
    fos_fit_free(&made->fit);
    fos_component_free(made->learner);
}

static fos_tally tally_of(const fos_model *model, fos_table *table)
{
    fos_tally tally;
    fos_tally_scores(&tally, predict(model, table), table);
    return tally;
}

static double accuracy(const fos_model *model, fos_table *table)
{
    fos_tally tally = tally_of(model, table);
    double metrics[FOS_METRIC_COUNT];
    fos_tally_metrics(&tally, FOS_NO_POSITIVE, metrics);
    return metrics[FOS_ACCURACY];
}

static const char *text_at(const json_t *array, size_t index)
{
    return json_string_value(json_array_get(array, index));
}

static const char *name_of(const json_t *named)
{
    return json_string_value(json_object_get(named, "name"));
}

static const char *consequent_of(const json_t *rule)
{
    return json_string_value(
        json_object_get(rule, json_object_get(rule, "if") ? "then" : "otherwise"));
}

/* Whether the model's description holds the text. */
static bool says(const fos_model *model, const char *text)
{
    char *words = words_of(model);
    bool found = strstr(words, text);
    free(words);
    return found;
}

/* Class 1 if x3 is high and x7 is low, class 2 if x3 is low, and otherwise class 0. */
static fos_table *planted(size_t rows, uint64_t seed)
{
    fos_table *table = blobs(rows, 20, 3, 0, seed);
    const double *x3 = fos_table_column(table, 3), *x7 = fos_table_column(table, 7);
    for (size_t r = 0; r < rows; r++)
        table->label[r] = x3[r] < -0.5 ? 2 : x3[r] > 0 && x7[r] < 0.2;
    return table;
}

/* The class is the quarter in which the sum of six features lies: no few rules fit it exactly. */
static fos_table *oblique(size_t rows, uint64_t seed)
{
    fos_table *table = blobs(rows, 8, 4, 0, seed);
    for (size_t r = 0; r < rows; r++) {
        double sum = 0;
        for (size_t c = 0; c < 6; c++)
            sum += fos_table_column(table, c)[r];
        table->label[r] = (uint32_t)((sum > -1.65) + (sum > 0) + (sum > 1.65));
    }
    return table;
}

static void recovers_a_planted_rule_base(void **state)
{
    (void)state;
    fos_table *training = planted(500, 1), *test = planted(1000, 2);
    fitted made = fit_with("", training);
    assert_true(accuracy(made.chosen, test) > 0.93);
    assert_true(tally_of(made.chosen, test).uncovered == 0);
    assert_in_range(made.chosen->size.features, 2, 3);
    assert_true(says(made.chosen, "x3 is") && says(made.chosen, "x7 is"));
    assert_in_range(made.chosen->size.conditions, 3, 12);
    release(&made);
    fos_table_free(training);
    fos_table_free(test);
}

static void the_front_trades_accuracy_for_size(void **state)
{
    (void)state;
    fos_table *table = oblique(300, 1);
    fitted made = fit_with(QUICK, table);
    assert_true(made.fit.is_front && made.fit.count >= 4);
    for (size_t i = 1; i < made.fit.count; i++) {
        const fos_model *larger = made.fit.models[i - 1], *smaller = made.fit.models[i];
        assert_true(smaller->size.conditions < larger->size.conditions);
        assert_true(accuracy(smaller, table) < accuracy(larger, table));
    }
    release(&made);
    fos_table_free(table);
}

static void assert_plain_rules(const json_t *rules, size_t longest)
{
    for (size_t r = 0; r < json_array_size(rules); r++) {
        const json_t *rule = json_array_get(rules, r), *conditions = json_object_get(rule, "if");
        bool may_be_default = r > 0 && r + 1 == json_array_size(rules);
        assert_in_range(json_array_size(conditions), !may_be_default, longest);
        for (size_t i = 0; i < json_array_size(conditions); i++)
            for (size_t j = 0; j < i; j++)
                assert_string_not_equal(text_at(json_array_get(conditions, i), 0),
                                        text_at(json_array_get(conditions, j), 0));
        for (size_t earlier = 0; earlier < r; earlier++) {
            const json_t *other = json_array_get(rules, earlier);
            assert_false(json_equal(conditions, json_object_get(other, "if")) &&
                         json_equal(json_object_get(rule, "then"), json_object_get(other, "then")));
        }
    }
}

static void every_search_keeps_within_the_limits(void **state)
{
    (void)state;
    const char *const searches[] = {
        "'anneal', 'params': {'evaluations': 3000}", "'paes', 'params': {'evaluations': 3000}",
        "'nsga2', 'params': {'evaluations': 3000}", "'ga', 'params': {'generations': 100}"};
    const size_t limits[][3] = {{5, 30, 2}, {10, 7, 4}, {4, 4, 1}};
    fos_table *table = planted(200, 1);
    for (size_t s = 0; s < FOS_COUNT(searches); s++)
        for (size_t l = 0; l < FOS_COUNT(limits); l++) {
            char params[200];
            snprintf(params, sizeof params,
                     "'search': {'plugin': %s}, 'parsimony': 0, "
                     "'rules': %zu, 'conditions': %zu, 'length': %zu",
                     searches[s], limits[l][0], limits[l][1], limits[l][2]);
            fitted made = fit_with(params, table);
            for (size_t i = 0; i < made.fit.count; i++) {
                assert_in_range(made.fit.models[i]->size.rules, 1, limits[l][0]);
                assert_in_range(made.fit.models[i]->size.conditions, 1, limits[l][1]);
                json_t *saved = state_of(made.fit.models[i]);
                assert_plain_rules(json_object_get(saved, "rules"), limits[l][2]);
                json_decref(saved);
            }
            assert_true(accuracy(made.chosen, table) > 0.65);
            release(&made);
        }
    fos_table_free(table);
}

/* The terms of a partition come first in its variable. A triangle's core is its second point. */
static void assert_ordered_terms(const json_t *variable, const fos_table *table)
{
    size_t column;
    fos_error error;
    assert_succeeds(fos_table_find(table, (const char *[]){name_of(variable)}, 1, &column, &error),
                    error);
    const json_t *terms = json_object_get(variable, "terms");
    double last = -INFINITY;
    for (size_t t = 0; t < json_array_size(terms); t++) {
        const json_t *term = json_array_get(terms, t);
        if (strncmp(name_of(term), "at ", 3) == 0)
            break;
        double core = json_number_value(json_array_get(json_object_get(term, "points"), 1));
        double below = 0;
        for (size_t r = 0; r < table->rows; r++)
            below += (fos_table_column(table, column)[r] < core) / (double)table->rows;
        assert_true(core > last + 0.1);
        assert_true(!strstr(name_of(term), "low") || below < 0.55);
        assert_true(!strstr(name_of(term), "high") || below > 0.45);
        last = core;
    }
}

static void terms_stay_ordered_apart_and_true_to_their_names(void **state)
{
    (void)state;
    fos_table *table = oblique(400, 1);
    for (int terms = 2; terms <= FOS_MAX_TERMS; terms++) {
        char params[200];
        snprintf(params, sizeof params,
                 QUICK ", 'parsimony': 0, 'sets': {'plugin': 'triangle', 'params': {'terms': %d}}",
                 terms);
        fitted made = fit_with(params, table);
        json_t *saved = state_of(made.chosen), *variables = json_object_get(saved, "variables");
        assert_true(json_array_size(variables) > 0);
        for (size_t v = 0; v < json_array_size(variables); v++)
            assert_ordered_terms(json_array_get(variables, v), table);
        json_decref(saved);
        release(&made);
    }
    fos_table_free(table);
}

static void no_rule_concludes_an_unlikely_class(void **state)
{
    (void)state;
    /* Rules for rare classes that nothing sets apart would hedge the loss. */
    fos_table *table = blobs(400, 6, 2, 2, 1);
    name_classes(table, 4);
    for (size_t r = 0; r < table->rows; r += 5)
        table->label[r] = 2 + r % 2;
    fitted made = fit_with("", table);
    json_t *saved = state_of(made.chosen), *rules = json_object_get(saved, "rules");
    assert_true(json_array_size(rules) >= 2);
    for (size_t r = 0; r < json_array_size(rules); r++) {
        const json_t *rule = json_array_get(rules, r);
        double own = 0, most = 0;
        for (size_t c = 0; c < table->classes; c++) {
            double share =
                json_number_value(json_array_get(json_object_get(rule, "confidence"), c));
            most = fmax(most, share);
            if (strcmp(consequent_of(rule), class_names[c]) == 0)
                own = share;
        }
        assert_true(own > 0.45 * most);
    }
    json_decref(saved);
    release(&made);
    fos_table_free(table);
}

static void every_set_works_with_every_inference_method(void **state)
{
    (void)state;
    fos_table *training = planted(150, 1), *test = planted(300, 2);
    const fos_registry *registry = test_registry();
    size_t count = fos_registry_count(registry), pairs = 0;
    for (size_t i = 0; i < count * count; i++) {
        const fos_plugin *set = fos_registry_plugin(registry, i / count);
        const fos_plugin *inference = fos_registry_plugin(registry, i % count);
        if (strcmp(set->kind, "set") != 0 || strcmp(inference->kind, "inference") != 0 ||
            !fos_has_defaults(set))
            continue;
        char params[200];
        snprintf(params, sizeof params, QUICK ", 'sets': '%s', 'inference': '%s'", set->name,
                 inference->name);
        fitted made = fit_with(params, training);
        double reached = accuracy(made.chosen, test);
        if (reached < 0.8)
            fail_msg("%s with %s reached %.2f", set->name, inference->name, reached);
        release(&made);
        pairs++;
    }
    assert_true(pairs > 0);
    fos_table_free(training);
    fos_table_free(test);
}

static void finds_a_category_among_gaps_and_constants(void **state)
{
    (void)state;
    const char *const lobes[] = {"frontal", "sellar", "temporal"};
    fos_table *table = blobs(240, 5, 2, 0, 1);
    categorise(table, 4, lobes, FOS_COUNT(lobes));
    for (size_t r = 0; r < table->rows; r++) {
        table->label[r] = r % 3 == 1 && fos_table_column(table, 3)[r] > 0;
        fos_table_column(table, 0)[r] = 7;
        fos_table_column(table, 1)[r] = NAN;
        if (r % 20 == 0)
            fos_table_column(table, 3)[r] = NAN;
    }
    fitted made = fit_with("", table);
    assert_true(accuracy(made.chosen, table) > 0.95);
    assert_true(says(made.chosen, "x4 is sellar") && says(made.chosen, "x3 is"));
    assert_false(says(made.chosen, "x0 is") || says(made.chosen, "x1 is"));
    release(&made);
    fos_table_free(table);
}

/* Class 1 is four of twelve categories of x0, and x1 is noise. */
static fos_table *by_category(void)
{
    const char *const sites[] = {"a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l"};
    fos_table *table = blobs(360, 2, 2, 0, 1);
    categorise(table, 0, sites, FOS_COUNT(sites));
    for (size_t r = 0; r < table->rows; r++)
        table->label[r] = r % 3 == 1;
    return table;
}

static void a_default_takes_the_place_of_rules_on_noise(void **state)
{
    (void)state;
    const char *const logics[] = {
        "", "'sets': 'interval'", "'search': 'nsga2'",
        "'inference': {'plugin': 'dominance', 'params': {'weights': 'tuned'}}"};
    fos_table *table = by_category();
    for (size_t i = 0; i < FOS_COUNT(logics); i++) {
        fitted made = fit_with(logics[i], table);
        assert_close(accuracy(made.chosen, table), 1, 0, 0);
        assert_true(says(made.chosen, "R5   OTHERWISE"));
        assert_int_equal(made.chosen->size.conditions, 4);
        assert_false(says(made.chosen, "x1 is") || says(made.chosen, "The points"));
        release(&made);
    }
    fos_table_free(table);
}

static void there_is_no_default_without_tuned_weights(void **state)
{
    (void)state;
    fos_table *table = by_category();
    fitted made = fit_with(QUICK ", 'inference': 'karnik_mendel'", table);
    for (size_t i = 0; i < made.fit.count; i++)
        assert_false(says(made.fit.models[i], "OTHERWISE"));
    release(&made);
    fos_table_free(table);
}

static void guesses_the_commonest_class_if_nothing_varies(void **state)
{
    (void)state;
    fos_table *table = blobs(40, 2, 2, 0, 1);
    memset(table->values, 0, 2 * table->rows * sizeof *table->values);
    for (size_t r = 0; r < table->rows; r++)
        table->label[r] = r % 4 > 0;
    fitted made = fit_with(QUICK, table);
    assert_close(accuracy(made.chosen, table), 0.75, 0, 0);
    release(&made);
    fos_table_free(table);
}

static void more_classes_than_rules_get_a_rule_each(void **state)
{
    (void)state;
    fos_table *table = blobs(200, 4, 4, 0, 1);
    for (size_t r = 0; r < table->rows; r++)
        fos_table_column(table, table->label[r])[r] += 6;
    fitted made = fit_with(QUICK ", 'rules': 2, 'conditions': 3", table);
    assert_int_equal(made.chosen->size.rules, 4);
    assert_in_range(made.chosen->size.conditions, 3, 6);
    assert_true(accuracy(made.chosen, table) > 0.97);
    release(&made);
    fos_table_free(table);
}

static void learns_from_fewer_rows_than_features(void **state)
{
    (void)state;
    fos_table *training = blobs(24, 60, 2, 5, 1), *test = blobs(200, 60, 2, 5, 2);
    fitted made = fit_with("", training);
    assert_true(accuracy(made.chosen, test) > 0.9);
    assert_in_range(made.chosen->size.conditions, 1, 4);
    release(&made);
    fos_table_free(training);
    fos_table_free(test);
}

static void chance_conditions_stay_out_of_a_wide_table(void **state)
{
    (void)state;
    fos_table *tables[] = {blobs(64, 1000, 2, 0, 1), blobs(200, 1000, 2, 0, 2)};
    for (size_t t = 0; t < FOS_COUNT(tables); t++)
        for (size_t r = 0; r < tables[t]->rows; r++)
            fos_table_column(tables[t], 7)[r] += 2.5 * tables[t]->label[r];
    fitted made = fit_with(QUICK, tables[0]);
    assert_true(says(made.chosen, "x7 is"));
    assert_int_equal(made.chosen->size.features, 1);
    assert_true(accuracy(made.chosen, tables[1]) > 0.8);
    release(&made);
    fos_table_free(tables[0]);
    fos_table_free(tables[1]);
}

/* Two common classes, and `rare` rows of a third that stand out in x1. */
static fos_table *with_rare_class(size_t rows, size_t rare, uint64_t seed)
{
    fos_table *table = blobs(rows, 5, 2, 4, seed);
    name_classes(table, 3);
    for (size_t r = 0; r < rare; r++) {
        table->label[r] = 2;
        fos_table_column(table, 1)[r] += 8;
    }
    return table;
}

static void finds_a_class_of_five_rows(void **state)
{
    (void)state;
    fos_table *training = with_rare_class(300, 5, 1), *test = with_rare_class(300, 50, 2);
    fitted made = fit_with("", training);
    assert_true(recall(made.chosen, test, 2) > 0.7);
    assert_true(accuracy(made.chosen, test) > 0.9);
    release(&made);
    fos_table_free(training);
    fos_table_free(test);
}

static void a_sample_keeps_rare_rows_and_rules_are_weighed_on_all(void **state)
{
    (void)state;
    fos_table *table = with_rare_class(3000, 40, 1);
    fitted made = fit_with("'sample': 200, 'class_weights': 'balanced'", table);
    assert_true(recall(made.chosen, table, 2) > 0.9);
    assert_true(accuracy(made.chosen, table) > 0.93);

    json_t *saved = state_of(made.chosen);
    fos_error error;
    fos_model *again = restore(made.learner, saved, table->classes, &error);
    json_t *balanced = json_string("balanced");
    assert_succeeds(!again || fos_rulebase_weigh(again, table, balanced, &error), error);
    json_t *weighed = state_of(again);
    assert_true(json_equal(saved, weighed));
    json_decref(weighed);
    json_decref(balanced);
    json_decref(saved);
    discard(again);
    release(&made);
    fos_table_free(table);
}

static void conditions_cost_more_with_fewer_patients(void **state)
{
    (void)state;
    enum { TABLES = 3 };
    size_t conditions[2] = {0};
    for (uint64_t seed = 1; seed <= TABLES; seed++) {
        fos_table *table = oblique(400, seed);
        for (size_t i = 0; i < 2; i++) {
            for (uint32_t r = 0; r < table->rows; r++)
                table->group[r] = i ? r : r % 8;
            fitted made = fit_with("", table);
            conditions[i] += made.chosen->size.conditions;
            release(&made);
        }
        fos_table_free(table);
    }
    assert_true(conditions[0] / TABLES + 4 < conditions[1] / TABLES);
}

/* Three classes, of which none has a majority anywhere: x0 raises one's chance to 48%. */
static fos_table *noisy_classes(size_t rows, uint64_t seed)
{
    fos_table *table = blobs(rows, 4, 3, 0, seed);
    fos_random random = fos_random_start(seed);
    for (size_t r = 0; r < rows; r++) {
        double x0 = fos_table_column(table, 0)[r], unit = fos_random_unit(&random);
        uint32_t likeliest = (uint32_t)((x0 > -0.43) + (x0 > 0.43));
        table->label[r] = (likeliest + (unit > 0.48) + (unit > 0.74)) % 3;
    }
    return table;
}

static void noisy_classes_do_not_end_in_a_tie(void **state)
{
    (void)state;
    fos_table *training = noisy_classes(1500, 1), *test = noisy_classes(4000, 2);
    fitted made = fit_with(QUICK, training);
    assert_true(accuracy(made.chosen, test) > 0.43);
    release(&made);
    fos_table_free(training);
    fos_table_free(test);
}

static void many_classes_get_the_conditions_that_they_need(void **state)
{
    (void)state;
    /* The classes are the sixteen orthants of four features, with a gap between them. */
    fos_table *table = blobs(480, 4, 2, 0, 1);
    const char *const names[] = {"a", "b", "c", "d", "e", "f", "g", "h",
                                 "i", "j", "k", "l", "m", "n", "o", "p"};
    fos_error error;
    assert_succeeds(fos_table_set_classes(table, (fos_names){names, 16}, &error), error);
    for (size_t r = 0; r < table->rows; r++) {
        table->label[r] = r % 16;
        for (size_t c = 0; c < 4; c++)
            fos_table_column(table, c)[r] += r >> c & 1 ? 4 : -4;
    }
    fitted made =
        fit_with("'search': {'plugin': 'anneal', 'params': {'evaluations': 20000}}", table);
    assert_true(accuracy(made.chosen, table) > 0.95);
    assert_in_range(made.chosen->size.conditions, 32, 56);
    release(&made);
    fos_table_free(table);
}

/* The mean distance of the second class's scores from its chances, which for blobs are the logistic
 * of gap (x - gap / 2), summed over the first `moved` columns. */
static double miscalibration(const fos_model *model, fos_table *table, size_t moved, double gap)
{
    const double *scores = predict(model, table);
    double sum = 0;
    for (size_t r = 0; r < table->rows; r++) {
        double odds = 0;
        for (size_t c = 0; c < moved; c++)
            odds += gap * (fos_table_column(table, c)[r] - gap / 2);
        sum += fabs(scores[2 * r + 1] - 1 / (1 + exp(-odds)));
    }
    return sum / (double)table->rows;
}

static void scores_are_the_true_chances_also_after_loading(void **state)
{
    (void)state;
    fos_table *training = blobs(1500, 3, 2, 2, 1), *test = blobs(500, 3, 2, 2, 2);
    fitted made = fit_with(QUICK, training);
    double distance = miscalibration(made.chosen, test, 1, 2);
    assert_true(distance < 0.03);

    json_t *saved = state_of(made.chosen);
    fos_error error;
    fos_model *again = restore(made.learner, saved, 2, &error);
    assert_close(miscalibration(again, test, 1, 2), distance, 0, 0);
    discard(again);
    json_object_set_new(saved, "sharpness", json_real(-1));
    assert_null(restore(made.learner, saved, 2, &error));
    assert_non_null(strstr(error.message, "sharpness"));
    json_decref(saved);
    release(&made);
    fos_table_free(training);
    fos_table_free(test);
}

/* The first 20 of 300 features move a little with the class. */
static fos_table *weak_signs(size_t rows, double gap, uint64_t seed)
{
    fos_table *table = blobs(rows, 300, 2, 0, seed);
    for (size_t c = 0; c < 20; c++)
        for (size_t r = 0; r < rows; r++)
            fos_table_column(table, c)[r] += gap * table->label[r];
    return table;
}

static void weak_signs_in_a_wide_table_give_one_signature_under_any_seed(void **state)
{
    (void)state;
    fos_table *training = weak_signs(100, 0.7, 1), *test = weak_signs(1000, 0.7, 2);
    fitted made = fit_with(QUICK, training),
           searched = fit_with(QUICK ", 'signature': 0", training);
    assert_int_equal(made.chosen->size.conditions, 12);
    assert_int_equal(made.chosen->size.rules, 13);
    assert_true(accuracy(made.chosen, test) > 0.8);
    assert_true(accuracy(made.chosen, test) > accuracy(searched.chosen, test) + 0.03);

    fos_model *other = train(made.learner, training, 2);
    json_t *first = state_of(made.chosen), *second = state_of(other);
    assert_true(json_equal(first, second));
    assert_plain_rules(json_object_get(first, "rules"), 1);
    json_decref(first);
    json_decref(second);
    discard(other);
    release(&made);
    release(&searched);
    fos_table_free(training);
    fos_table_free(test);
}

static void on_noise_the_scores_stay_near_the_base_rate(void **state)
{
    (void)state;
    enum { TABLES = 4 };
    fos_table *test = weak_signs(200, 0, 9);
    double distance = 0;
    for (uint64_t seed = 1; seed <= TABLES; seed++) {
        /* Each patient has two equal rows, which would pass for skill if folds parted them. */
        fos_table *patients = weak_signs(60, 0, seed);
        size_t rows[120];
        for (size_t r = 0; r < FOS_COUNT(rows); r++)
            rows[r] = r % 60;
        fos_error error;
        fos_table *training = fos_table_take(patients, rows, FOS_COUNT(rows), NULL, 0, &error);
        fitted made = fit_with(QUICK, training);
        distance += miscalibration(made.chosen, test, 0, 0) / TABLES;
        release(&made);
        fos_table_free(training);
        fos_table_free(patients);
    }
    assert_true(distance < 0.08);
    fos_table_free(test);
}

static void on_noise_three_classes_lose_little_to_a_guess(void **state)
{
    (void)state;
    enum { TABLES = 3, ROWS = 200 };
    fos_table *test = blobs(ROWS, 200, 3, 0, 9);
    double loss = 0;
    for (uint64_t seed = 1; seed <= TABLES; seed++) {
        fos_table *training = blobs(70, 200, 3, 0, seed);
        fitted made = fit_with("", training);
        const double *scores = predict(made.chosen, test);
        for (size_t i = 0; i < 3 * test->rows; i++)
            loss -= log(scores[i]) / (3 * ROWS * TABLES);
        release(&made);
        fos_table_free(training);
    }
    assert_true(loss < log(3) + 0.25);
    fos_table_free(test);
}

/* The signature draws nothing at random, so only the count of the evidence could change it. */
static void exact_copies_change_no_score(void **state)
{
    (void)state;
    enum { CASES = 60, COPIES = 120, TESTS = 50 };
    fos_table *cases = weak_signs(CASES, 0.5, 1), *test = weak_signs(TESTS, 0.5, 2);
    size_t rows[CASES + COPIES];
    for (size_t r = 0; r < FOS_COUNT(rows); r++)
        rows[r] = r % CASES;
    fos_error error;
    fos_table *all = fos_table_take(cases, rows, FOS_COUNT(rows), NULL, 0, &error);
    for (size_t r = CASES; r < all->rows; r++)
        all->is_copy[r] = true;
    fitted plain = fit_with(QUICK, cases), taught = fit_with(QUICK, all);
    double expected[2 * TESTS];
    memcpy(expected, predict(plain.chosen, test), sizeof expected);
    const double *scores = predict(taught.chosen, test);
    for (size_t i = 0; i < FOS_COUNT(expected); i++)
        assert_close(scores[i], expected[i], 0.005, 0);
    release(&plain);
    release(&taught);
    fos_table_free(all);
    fos_table_free(cases);
    fos_table_free(test);
}

TEST_MAIN(cmocka_unit_test(recovers_a_planted_rule_base),
          cmocka_unit_test(the_front_trades_accuracy_for_size),
          cmocka_unit_test(every_search_keeps_within_the_limits),
          cmocka_unit_test(terms_stay_ordered_apart_and_true_to_their_names),
          cmocka_unit_test(no_rule_concludes_an_unlikely_class),
          cmocka_unit_test(every_set_works_with_every_inference_method),
          cmocka_unit_test(finds_a_category_among_gaps_and_constants),
          cmocka_unit_test(a_default_takes_the_place_of_rules_on_noise),
          cmocka_unit_test(there_is_no_default_without_tuned_weights),
          cmocka_unit_test(guesses_the_commonest_class_if_nothing_varies),
          cmocka_unit_test(more_classes_than_rules_get_a_rule_each),
          cmocka_unit_test(learns_from_fewer_rows_than_features),
          cmocka_unit_test(chance_conditions_stay_out_of_a_wide_table),
          cmocka_unit_test(finds_a_class_of_five_rows),
          cmocka_unit_test(a_sample_keeps_rare_rows_and_rules_are_weighed_on_all),
          cmocka_unit_test(conditions_cost_more_with_fewer_patients),
          cmocka_unit_test(noisy_classes_do_not_end_in_a_tie),
          cmocka_unit_test(many_classes_get_the_conditions_that_they_need),
          cmocka_unit_test(scores_are_the_true_chances_also_after_loading),
          cmocka_unit_test(weak_signs_in_a_wide_table_give_one_signature_under_any_seed),
          cmocka_unit_test(on_noise_the_scores_stay_near_the_base_rate),
          cmocka_unit_test(on_noise_three_classes_lose_little_to_a_guess),
          cmocka_unit_test(exact_copies_change_no_score))
