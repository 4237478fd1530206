#include "../support.h"

#include "common/partitions.h"
#include "learner/rcs/genome.h"
#include "learner/rcs/race.h"

#include <foschia/candidates.h>
#include <foschia/learner.h>

#include <math.h>
#include <string.h>

static const char *const names[] = {"a", "b", "c"};

/* Three features, uniform on [0, 1]. */
static fos_table *random_table(size_t rows, uint32_t (*class_of)(double a, double b))
{
    fos_error error;
    fos_table *table = fos_table_new(rows, 3, names, &error);
    assert_succeeds(fos_table_set_classes(table, (fos_names){names, 3}, &error), error);
    fos_random random = fos_random_start(rows);
    for (size_t i = 0; i < 3 * rows; i++)
        table->values[i] = fos_random_unit(&random);
    for (size_t r = 0; r < rows; r++)
        table->label[r] = class_of(table->values[r], table->values[rows + r]);
    return table;
}

static uint32_t bands(double a, double b)
{
    (void)b;
    return (a > 0.2) + (a > 0.7);
}

static uint32_t corners(double a, double b)
{
    return a < 0.5 ? 0 : b < 0.5 ? 1 : 2;
}

static uint32_t speck(double a, double b)
{
    return fabs(a - 0.6) + fabs(b - 0.3) < 0.06 ? 2 : a > 0.5;
}

/* A table, the tree's candidates on it, and their encoding. */
typedef struct bench {
    fos_component *set, *inference, *tree;
    fos_logic logic;
    fos_table *table;
    fos_evaluator *evaluator;
    fos_partition *partitions;
    encoding code;
    fos_arena arena;
} bench;

static void set_up(bench *self, const char *set, const char *params, const char *tree_params)
{
    fos_error error;
    self->set = test_component("set", set, "%s", params);
    self->inference = test_component("inference", "max_matching", "{}");
    self->tree = test_component("candidates", "fuzzy_tree", "%s", tree_params);
    self->logic = fos_logic_of(*self->set, *self->inference);
    self->evaluator = fos_evaluator_new(&self->logic, self->table, NULL, 8, &error);
    const fos_view *view = fos_evaluator_view(self->evaluator);
    float *floats = FOS_TAKE(&self->arena, float, partition_floats(view));
    self->partitions = partitions_start(self->evaluator, SPACING_UNIFORM, floats, &self->arena);
    self->code = (encoding){.max_rules = 8,
                            .classes = 3,
                            .tunes_weights = true,
                            .first_floats = floats,
                            .float_count = partition_floats(view),
                            .chance = {0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5}};
    fos_random random = fos_random_start(1);
    const fos_candidates *api = self->tree->plugin->api;
    assert_succeeds(api->propose(self->tree->params, self->evaluator, self->partitions, &random,
                                 &self->arena, &self->code.candidates, &self->code.candidate_count,
                                 &error),
                    error);
    encoding_finish(&self->code, view, self->partitions, &self->arena);
}

static void tear_down(bench *self)
{
    fos_arena_free(&self->arena);
    fos_evaluator_free(self->evaluator);
    fos_table_free(self->table);
    fos_component_free(self->set);
    fos_component_free(self->inference);
    fos_component_free(self->tree);
}

static void the_tree_splits_on_the_most_telling_feature_first(void **state)
{
    (void)state;
    bench self = {.table = random_table(900, corners)};
    set_up(&self, "triangle", "{'terms': 2}", "{'depth': 2}");
    /* a is low or high, and then b is low or high; c is noise. */
    static const size_t consequents[] = {0, 0, 1, 2};
    assert_int_equal(self.code.candidate_count, 4);
    for (size_t i = 0; i < 4; i++) {
        const fos_rule *rule = &self.code.candidates[i];
        assert_int_equal(rule->length, 2);
        assert_true(rule->conditions[0].feature == 0 && rule->conditions[0].term == i / 2);
        assert_true(rule->conditions[1].feature == 1 && rule->conditions[1].term == i % 2);
        assert_int_equal(rule->consequent, consequents[i]);
    }
    tear_down(&self);
}

static void a_class_that_wins_no_leaf_still_gets_its_best_one(void **state)
{
    (void)state;
    bench self = {.table = random_table(2000, speck)};
    set_up(&self, "triangle", "{'terms': 3}", "{'depth': 1}");
    assert_int_equal(self.code.candidate_count, 4);
    assert_int_equal(self.code.candidates[3].consequent, 2);
    assert_int_equal(self.code.candidates[3].conditions[0].term, 1);
    tear_down(&self);
}

static void check_genome(bench *self, const genome *of)
{
    bool has_rule[3] = {0};
    assert_in_range(of->count, 3, self->code.max_rules);
    for (size_t i = 0; i < of->count; i++) {
        const fos_rule *rule = &self->code.candidates[of->picks[i].candidate];
        assert_true(i == 0 || of->picks[i - 1].candidate < of->picks[i].candidate);
        assert_in_range(of->picks[i].candidate, 0, self->code.candidate_count - 1);
        assert_in_range(of->picks[i].kept, 1, (1U << rule->length) - 1);
        assert_true(of->picks[i].gene >= 0 && of->picks[i].gene <= 1);
        has_rule[rule->consequent] = true;
    }
    assert_true(has_rule[0] && has_rule[1] && has_rule[2]);
    partitions_point(fos_evaluator_view(self->evaluator), genome_floats(&self->code, of),
                     self->partitions);
    for (size_t f = 0; f < 3; f++) {
        const fos_partition *own = &self->partitions[f];
        assert_true(own->cores[0] == self->code.first_floats[5 * f]);
        for (size_t t = 0; t < 5; t++)
            assert_true((t == 0 || own->cores[t - 1] <= own->cores[t]) && own->genes[t] >= 0 &&
                        own->genes[t] <= 1);
    }
}

static void operators_keep_every_constraint_and_reach_every_candidate(void **state)
{
    (void)state;
    bench self = {.table = random_table(500, corners)};
    set_up(&self, "interval", "{}", "{}");
    size_t size = genome_size(&self.code), missing = self.code.candidate_count;
    genome *all[4];
    bool *reached = FOS_TAKE(&self.arena, bool, missing);
    fos_random random = fos_random_start(2);
    for (size_t i = 0; i < 4; i++) {
        all[i] = fos_arena_take(&self.arena, 1, size);
        genome_create(&self.code, &random, all[i]);
        check_genome(&self, all[i]);
    }
    for (size_t round = 0; round < 5000; round++) {
        genome *const *parents = all + round % 2 * 2, *const *children = all + 2 - round % 2 * 2;
        genome_vary(&self.code, &random, (const genome *const[]){parents[0], parents[1]}, children);
        check_genome(&self, children[0]);
        check_genome(&self, children[1]);
        for (size_t i = 0; i < children[0]->count; i++) {
            missing -= !reached[children[0]->picks[i].candidate];
            reached[children[0]->picks[i].candidate] = true;
        }
    }
    assert_int_equal(missing, 0);
    assert_memory_not_equal(genome_floats(&self.code, all[0]), self.code.first_floats,
                            self.code.float_count * sizeof(float));
    tear_down(&self);
}

static double best_accuracy(const fos_table *table, const char *params)
{
    fos_component *learner = test_component("learner", "rcs", "%s", params);
    fos_random random = fos_random_start(3);
    fos_fit fit = {0};
    fos_error error;
    const fos_learner *api = learner->plugin->api;
    assert_succeeds(api->fit(learner->params, table, &random, &fit, &error), error);
    double *scores = test_calloc(3 * table->rows, sizeof *scores);
    double accuracy[2] = {0, 0}; /* of the model in hand, and of the one after it */
    for (size_t i = fit.count; i-- > 0;) {
        assert_succeeds(fit.models[i]->methods->apply(fit.models[i], table, scores, &error), error);
        fos_tally tally;
        double metrics[FOS_METRIC_COUNT];
        fos_tally_scores(&tally, scores, table);
        fos_tally_metrics(&tally, FOS_NO_POSITIVE, metrics);
        accuracy[1] = accuracy[0];
        accuracy[0] = metrics[FOS_ACCURACY];
        assert_true(accuracy[0] > accuracy[1]);
        assert_true(i == 0 || fit.models[i - 1]->size.conditions > fit.models[i]->size.conditions);
    }
    test_free(scores);
    fos_fit_free(&fit);
    fos_component_free(learner);
    return accuracy[0];
}

static void tuned_cores_find_boundaries_that_fixed_ones_miss(void **state)
{
    (void)state;
    fos_table *table = random_table(600, bands);
#define STUMP "{'candidates': {'plugin': 'fuzzy_tree', 'params': {'depth': 1}}, "
#define BUDGET(search) "'search': {'plugin': '" search "', 'params': {'evaluations': 4000}}"
    assert_true(best_accuracy(table, STUMP BUDGET("paes") "}") > 0.985);
    assert_true(best_accuracy(table, STUMP BUDGET("nsga2") "}") > 0.985);
    assert_true(best_accuracy(table, STUMP BUDGET("paes") ", 'core_mutation': 0}") < 0.95);
    assert_true(best_accuracy(table, STUMP BUDGET("paes") ", 'race': 500}") > 0.98);
    fos_table_free(table);
}

static void the_extremes_of_a_large_table_do_not_stretch_its_terms(void **state)
{
    (void)state;
    fos_table *table = random_table(9000, corners);
    for (size_t f = 0; f < 3; f++) {
        fos_table_column(table, f)[f] = 1e4;
        fos_table_column(table, f)[f + 3] = -3e3;
    }
    assert_true(best_accuracy(table, "{" BUDGET("paes") "}") > 0.97);
    assert_true(best_accuracy(table, "{'sets': 'interval', " BUDGET("paes") "}") > 0.97);
    fos_table_free(table);
}

static uint32_t waves(double a, double b)
{
    return (uint32_t)(4 * a + 3 * b * b) % 3;
}

/* A small archive sheds the rivals that dominate the race's estimates. */
static void a_raced_front_falls_in_its_exact_accuracy(void **state)
{
    (void)state;
#define SHEDDING(search, kept)                                                                     \
    "{'race': 100, 'search': {'plugin': '" search "', 'params': {'evaluations': 3000, '" kept      \
    "': 8}}}"
    static const char *const searches[] = {
        SHEDDING("paes", "archive"), SHEDDING("nsga2", "population"), SHEDDING("spea2", "archive"),
        SHEDDING("moead", "archive"), SHEDDING("anneal", "archive")};
    for (size_t rows = 500; rows < 508; rows++) {
        fos_table *table = random_table(rows, waves);
        for (size_t i = 0; i < FOS_COUNT(searches); i++)
            assert_true(best_accuracy(table, searches[i]) > 0.4);
        fos_table_free(table);
    }
}

/* Random rule bases run two heats. Their exact errors come from an evaluator that sees no race. */
static void a_race_gives_the_exact_error_or_one_that_is_dominated(void **state)
{
    (void)state;
    enum { MOST_RULES = 8, TRIES = 300 };
    bench on = {.table = random_table(3300, corners)};
    set_up(&on, "triangle", "{}", "{}");
    fos_error error;
    fos_evaluator *plain = fos_evaluator_new(&on.logic, on.table, NULL, MOST_RULES, &error);
    fos_random random = fos_random_start(1);
    race scorer;
    assert_succeeds(
        race_open(&scorer, on.evaluator, NULL, MOST_RULES, 400, &random, &on.arena, &error), error);
    assert_int_equal(scorer.count, 2);
    double scored[MOST_RULES + 1], best = 1; /* the least errors, of so many rules or fewer */
    for (size_t count = 0; count <= MOST_RULES; count++)
        scored[count] = INFINITY;
    size_t estimates = 0;
    for (size_t i = 0; i < TRIES; i++) {
        fos_rule rules[MOST_RULES];
        size_t count = 1 + fos_random_below(&random, MOST_RULES);
        for (size_t r = 0; r < count; r++)
            rules[r] = on.code.candidates[fos_random_below(&random, on.code.candidate_count)];
        double exact = fos_evaluator_decide(plain, fos_evaluator_fire(plain, rules, count), count);
        double given = race_error(&scorer, rules, count, count);
        assert_true(given == exact || given > scored[count]);
        estimates += given != exact;
        best = fmin(best, exact);
        for (size_t more = count; more <= MOST_RULES && given == exact; more++)
            scored[more] = fmin(scored[more], exact);
    }
    assert_true(estimates > TRIES / 2);
    assert_true(scored[MOST_RULES] < best + 0.05);
    race_close(&scorer);
    fos_evaluator_free(plain);
    tear_down(&on);
}

TEST_MAIN(cmocka_unit_test(the_tree_splits_on_the_most_telling_feature_first),
          cmocka_unit_test(a_class_that_wins_no_leaf_still_gets_its_best_one),
          cmocka_unit_test(operators_keep_every_constraint_and_reach_every_candidate),
          cmocka_unit_test(tuned_cores_find_boundaries_that_fixed_ones_miss),
          cmocka_unit_test(the_extremes_of_a_large_table_do_not_stretch_its_terms),
          cmocka_unit_test(a_raced_front_falls_in_its_exact_accuracy),
          cmocka_unit_test(a_race_gives_the_exact_error_or_one_that_is_dominated))
