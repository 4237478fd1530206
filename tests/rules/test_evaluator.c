/* The evaluator against plain loops over the table's rows, for every set and inference method. */
#include "examples.h"

static void assert_same_firing(const attempt *in, const fos_fired *first, const fos_fired *second)
{
    assert_memory_equal(first->firing, second->firing,
                        in->view->length * in->logic.layout.planes * sizeof(float));
    assert_memory_equal(first->confidence, second->confidence, CLASSES * sizeof(float));
    assert_true(first->support == second->support && first->weight == second->weight);
}

/* Like a search: small changes to the rules, and returns to old ones, for many times the pools'
 * capacity. */
static void check_cache(attempt *in)
{
    const attempt start = *in;
    for (size_t step = 1; step <= 300; step++) {
        draw_partition(in, step % COLUMNS);
        draw_rule(in, fos_random_below(&in->random, RULES), step % 9 ? 3 : FOS_MAX_CONDITIONS);
        if (step % 40 == 0 || step % 150 == 0) {
            memcpy(in->conditions, start.conditions, sizeof in->conditions);
            memcpy(in->rules, start.rules, sizeof in->rules);
        }
        const fos_fired *cached = fos_evaluator_fire(in->evaluator, in->rules, RULES);
        if (step % 10)
            continue;
        fos_evaluator *other = evaluator_of(in, "balanced");
        const fos_fired *fresh = fos_evaluator_fire(other, in->rules, RULES);
        for (size_t r = 0; r < RULES; r++)
            assert_same_firing(in, &cached[r], &fresh[r]);
        assert_true(fos_evaluator_decide(in->evaluator, cached, RULES) ==
                    fos_evaluator_decide(other, fresh, RULES));
        fos_evaluator_free(other);
    }
}

static void cached_results_have_the_bits_of_fresh_ones(void **state)
{
    (void)state;
    for_each_logic(check_cache);
}

static void check_against_whole_columns(attempt *in, const fos_rule *rule, const fos_fired *fired)
{
    const fos_view *view = in->view;
    const fos_set_layout *layout = &in->logic.layout;
    size_t floats = view->length * layout->planes;
    float *planes = FOS_TAKE(&in->table->arena, float, 4 * floats), *whole = planes + 3 * floats;
    const float *memberships[3];
    for (size_t i = 0; i < rule->length; i++)
        memberships[i] = memcpy(planes + i * floats,
                                fos_evaluator_membership(in->evaluator, &rule->conditions[i]),
                                floats * sizeof *planes);
    const fos_inference *api = in->logic.inference.plugin->api;
    api->fire(in->logic.inference.params, memberships, rule->length, floats, whole);
    assert_int_equal(memcmp(fired->firing, whole, floats * sizeof *whole), 0);
    double sums[CLASSES] = {0}, total = 1e-30;
    for (size_t c = 0; c < CLASSES; c++) {
        for (size_t i = view->start[c]; i < view->start[c] + view->count[c]; i++)
            sums[c] += view->weight[c] * fos_mean_of_planes(whole, i, view->length, layout->planes,
                                                            layout->plane_weight);
        total += sums[c];
    }
    for (size_t c = 0; c < CLASSES; c++)
        assert_close(fired->confidence[c], sums[c] / total, 1e-4, 1e-6);
}

static void a_large_table_s_blocks_have_the_bits_of_whole_columns(void **state)
{
    (void)state;
    uint64_t seed = 0;
    for (const fos_component *const *set = every_set(); *set; set++, seed++) {
        attempt in;
        start_attempt(&in, *set, *every_method(), mixed_table(8300, true, seed), seed);
        const fos_fired *fired = fos_evaluator_fire(in.evaluator, in.rules, RULES);
        for (size_t r = 0; r < RULES; r++)
            check_against_whole_columns(&in, &in.rules[r], &fired[r]);
        end_attempt(&in);
    }
}

static void zero_width_has_the_bits_of_type_1(void **state)
{
    (void)state;
    for (const fos_component *const *set = every_set(); *set; set++) {
        fos_component *base, *flat;
        if (!flatten(*set, &base, &flat))
            continue;
        uint64_t seed = 0;
        for (const fos_component *const *method = every_method(); *method; method++, seed++) {
            attempt plain, blurred;
            start_attempt(&plain, base, *method, mixed_table(ROWS, false, seed), seed);
            start_attempt(&blurred, flat, *method, mixed_table(ROWS, false, seed), seed);
            assert_memory_equal(raw_scores(&plain, plain.evaluator),
                                raw_scores(&blurred, blurred.evaluator),
                                sizeof(double[ROWS][CLASSES]));
            end_attempt(&blurred);
            end_attempt(&plain);
        }
        fos_component_free(flat);
        fos_component_free(base);
    }
}

static const float *planes_of(attempt *in, size_t feature, size_t term, fos_relation relation)
{
    fos_condition condition = fos_condition_of(&in->logic, in->partitions, feature, term, relation);
    size_t floats = in->view->length * in->logic.layout.planes;
    float *copy = FOS_TAKE(&in->table->arena, float, floats);
    assert_non_null(copy);
    return memcpy(copy, fos_evaluator_membership(in->evaluator, &condition), floats * sizeof *copy);
}

static void check_special_rows(attempt *in)
{
    const fos_view *view = in->view;
    size_t planes = in->logic.layout.planes;
    for (size_t f = 0; f < COLUMNS; f++) {
        const float *plane = planes_of(in, f, 1, FOS_AT_LEAST);
        for (size_t p = 0; p < planes; p++, plane += view->length) {
            for (size_t row = 0; row < ROWS; row++) {
                double value = fos_table_column(in->table, f)[row];
                if (isnan(value))
                    assert_close(plane[place_of(in, row)], planes == 1 ? 0.5 : p % 2, 0, 0);
                else if (f == SITE)
                    assert_close(plane[place_of(in, row)], value == 1, 0, 0);
            }
            for (size_t c = 0; c < CLASSES; c++)
                for (size_t i = view->count[c]; i % FOS_LANES; i++)
                    assert_true(plane[view->start[c] + i] == 0);
        }
    }
}

static void missing_values_categories_and_padding_have_fixed_memberships(void **state)
{
    (void)state;
    for_each_logic(check_special_rows);
}

/* Under an uncertain mean or a blur, the lower bound is still rising at the core. */
static void check_relations(attempt *in)
{
    const json_t *height = json_object_get(in->settings, "lower_height");
    const fos_set *set = in->logic.set.plugin->api;
    bool is_full = !set->width_is_footprint && (!height || json_number_value(height) == 1);
    for (size_t term = 0; term < in->logic.layout.terms; term++) {
        const float *is = planes_of(in, 0, term, FOS_IS);
        const float *at_least = planes_of(in, 0, term, FOS_AT_LEAST);
        const float *at_most = planes_of(in, 0, term, FOS_AT_MOST);
        for (size_t row = 0; row < ROWS; row++) {
            if (isnan(in->table->values[row]))
                continue;
            size_t place = place_of(in, row);
            float offset = in->view->values[place] - in->cores[0][term];
            bool is_outside = term == (offset >= 0 ? in->logic.layout.terms - 1 : 0);
            for (size_t p = 0; p < in->logic.layout.planes; p++, place += in->view->length) {
                const float *open = offset >= 0 ? at_least : at_most;
                const float *kept = offset >= 0 ? at_most : at_least;
                assert_true(is_full ? open[place] == 1 : open[place] >= is[place] - 1e-6F);
                if (set->width_is_footprint && p == 0) /* the blur may reach the other side */
                    assert_true(kept[place] >= is[place] - 1e-6F);
                else if (is_full || !is_outside)
                    assert_close(kept[place], is[place], 0, is_full ? 0 : 1e-6);
            }
        }
    }
}

static void at_least_and_at_most_keep_one_side_of_the_term(void **state)
{
    (void)state;
    for_each_logic(check_relations);
}

static double balanced_weight(const attempt *in, size_t row)
{
    size_t alike = 0;
    for (size_t r = 0; r < ROWS; r++)
        alike += in->table->label[r] == in->table->label[row];
    return (double)ROWS / CLASSES / (double)alike;
}

static double plain_firing(const attempt *in, const fos_fired *rule, size_t row)
{
    double firing = 0;
    for (size_t p = 0; p < in->logic.layout.planes; p++)
        firing += (double)in->logic.layout.plane_weight[p] *
                  rule->firing[p * in->view->length + place_of(in, row)];
    return firing;
}

static void check_weighing(attempt *in)
{
    const fos_fired *fired = fos_evaluator_fire(in->evaluator, in->rules, RULES);
    for (const fos_fired *rule = fired; rule < fired + RULES; rule++) {
        double of_class[CLASSES] = {0}, total = 0;
        for (size_t row = 0; row < ROWS; row++) {
            double firing = balanced_weight(in, row) * plain_firing(in, rule, row);
            of_class[in->table->label[row]] += firing;
            total += firing;
        }
        for (size_t c = 0; c < CLASSES; c++)
            assert_close(rule->confidence[c], total > 0 ? of_class[c] / total : 0, 1e-6, 0);
        assert_close(rule->support, of_class[rule->consequent] / ROWS, 1e-6, 0);
    }
}

static void confidence_and_support_count_class_weights(void **state)
{
    (void)state;
    for_each_logic(check_weighing);
}

static void check_decisions(attempt *in)
{
    const double *scores = raw_scores(in, in->evaluator);
    fos_tally plain, fast;
    fos_tally_clear(&plain, CLASSES);
    double wrong = 0;
    for (size_t row = 0; row < ROWS; row++) {
        size_t winner = fos_winner(scores + row * CLASSES, CLASSES);
        fos_tally_add(&plain, in->table->label[row], winner, balanced_weight(in, row));
        wrong += winner == in->table->label[row] ? 0 : balanced_weight(in, row);
    }
    const fos_fired *fired = fos_evaluator_fire(in->evaluator, in->rules, RULES);
    assert_close(fos_evaluator_decide(in->evaluator, fired, RULES), wrong / ROWS, 1e-6, 0);
    fos_evaluator_tally(in->evaluator, &fast);
    assert_close(fast.total, ROWS, 1e-6, 0);
    assert_close(fast.uncovered, plain.uncovered, 1e-6, 0);
    for (size_t c = 0; c < CLASSES; c++) {
        assert_close(fast.of_class[c].actual, plain.of_class[c].actual, 1e-6, 0);
        assert_close(fast.of_class[c].predicted, plain.of_class[c].predicted, 1e-6, 0);
        assert_close(fast.of_class[c].right, plain.of_class[c].right, 1e-6, 0);
        assert_close(fast.of_class[c].covered, plain.of_class[c].covered, 1e-6, 0);
    }
    assert_close(fos_evaluator_decide(in->evaluator, fired, 0), 1, 1e-6, 0);
}

static void decisions_and_tallies_match_row_by_row_ones(void **state)
{
    (void)state;
    for_each_logic(check_decisions);
}

/* The most by which a rule leads the others of its class on a row that is classified rightly. */
static double best_lead(const attempt *in, const fos_fired *fired, size_t index,
                        const double *scores)
{
    double best = -INFINITY;
    size_t own = fired[index].consequent;
    for (size_t row = 0; row < ROWS; row++) {
        double vote = fired[index].weight * plain_firing(in, &fired[index], row), rival = 0;
        if (in->table->label[row] != own || fos_winner(scores + row * CLASSES, CLASSES) != own)
            continue;
        for (size_t r = 0; r < RULES; r++)
            if (r != index && fired[r].consequent == own)
                rival = fmax(rival, fired[r].weight * plain_firing(in, &fired[r], row));
        best = vote > 0 ? fmax(best, 1 - rival / vote) : best;
    }
    return best;
}

static void check_credit(attempt *in)
{
    const double *scores = raw_scores(in, in->evaluator);
    const fos_fired *fired = fos_evaluator_fire(in->evaluator, in->rules, RULES);
    bool credited[RULES];
    fos_evaluator_decide(in->evaluator, fired, RULES);
    fos_evaluator_credit(in->evaluator, fired, RULES, credited);
    for (size_t r = 0; r < RULES; r++) {
        double lead = best_lead(in, fired, r, scores);
        assert_true(credited[r] ? lead > -1e-6 : lead < 1e-6); /* rounding decides a near tie */
    }
}

static void credit_goes_to_the_strongest_rule_of_a_right_row(void **state)
{
    (void)state;
    for_each_logic(check_credit);
}

static void an_empty_class_and_columns_without_information_work(void **state)
{
    (void)state;
    for (const fos_component *const *set = every_set(); *set; set++) {
        fos_table *table = mixed_table(ROWS, false, 1);
        for (size_t row = 0; row < ROWS; row++) {
            table->label[row] = table->label[row] == 1 ? 2 : table->label[row];
            fos_table_column(table, 0)[row] = 7;
            fos_table_column(table, 1)[row] = NAN;
        }
        attempt held;
        start_attempt(&held, *set, every_method()[0], table, 1);
        const fos_fired *fired = fos_evaluator_fire(held.evaluator, held.rules, RULES);
        for (size_t r = 0; r < RULES; r++)
            assert_true(fired[r].confidence[1] == 0 && isfinite(fired[r].weight));
        assert_true(fos_evaluator_decide(held.evaluator, fired, RULES) < 1);
        float sorted[ROWS];
        assert_int_equal(fos_evaluator_sorted(held.evaluator, 0, sorted), ROWS);
        assert_int_equal(fos_evaluator_sorted(held.evaluator, 1, sorted), 0);
        end_attempt(&held);
    }
}

TEST_MAIN(cmocka_unit_test(cached_results_have_the_bits_of_fresh_ones),
          cmocka_unit_test(a_large_table_s_blocks_have_the_bits_of_whole_columns),
          cmocka_unit_test(zero_width_has_the_bits_of_type_1),
          cmocka_unit_test(missing_values_categories_and_padding_have_fixed_memberships),
          cmocka_unit_test(at_least_and_at_most_keep_one_side_of_the_term),
          cmocka_unit_test(confidence_and_support_count_class_weights),
          cmocka_unit_test(decisions_and_tallies_match_row_by_row_ones),
          cmocka_unit_test(credit_goes_to_the_strongest_rule_of_a_right_row),
          cmocka_unit_test(an_empty_class_and_columns_without_information_work))
