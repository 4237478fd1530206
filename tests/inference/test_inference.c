/* What inference.h promises, on every registered method; then each bundled method against its
 * formula in double precision. */
#include "../set/sets.h"

#include <math.h>

enum { CLASSES = 3 };

/* Both sides of the widths at which kernels change their step. */
static const size_t lengths[] = {16, 48, 64, 80, 208};

static const fos_set_layout layouts[] = {
    {.planes = 1, .plane_weight = {1}},
    {.planes = 2, .plane_weight = {0.5F, 0.5F}},
    {.planes = 4, .plane_weight = {1 / 6.0F, 1 / 6.0F, 1 / 3.0F, 1 / 3.0F}},
};

static const fos_inference *api_of(const fos_component *method)
{
    return method->plugin->api;
}

typedef struct election {
    const fos_component *method;
    const fos_set_layout *layout;
    size_t count, rows;
    fos_fired *rules;
    fos_arena arena;
} election;

/* Row 0 fires nothing, and row 1 fires only upper bounds. */
static float *draw_firing(election *in, fos_random *random)
{
    size_t rows = in->rows;
    float *firing = FOS_TAKE(&in->arena, float, in->layout->planes *rows);
    assert_non_null(firing);
    for (size_t p = 0; p < in->layout->planes; p++)
        for (size_t i = p % 2 ? 1 : 2; i < rows; i++)
            firing[p * rows + i] = p % 2 ? fmaxf(firing[(p - 1) * rows + i], draw_unit(random))
                                         : draw_unit(random) * draw_unit(random);
    return firing;
}

static election draw_election(const fos_component *method, const fos_set_layout *layout,
                              size_t count, size_t rows, uint64_t seed)
{
    election made = {method, layout, count, rows, NULL, {0}};
    fos_random random = fos_random_start(seed);
    made.rules = FOS_TAKE(&made.arena, fos_fired, count);
    float *confidence = FOS_TAKE(&made.arena, float, count *CLASSES);
    assert_false(made.arena.failed);
    for (fos_fired *rule = made.rules; rule < made.rules + count; rule++, confidence += CLASSES) {
        confidence[0] = draw_unit(&random);
        confidence[1] = (1 - confidence[0]) * draw_unit(&random);
        confidence[2] = 1 - confidence[0] - confidence[1];
        rule->firing = draw_firing(&made, &random);
        rule->consequent = fos_random_below(&random, CLASSES);
        rule->confidence = confidence;
        rule->support = draw_unit(&random);
        rule->gene = draw_unit(&random);
        rule->weight = api_of(method)->weigh(method->params, rule);
    }
    return made;
}

static const float *scores_of(election *in, size_t class_index)
{
    float *scores = FOS_TAKE(&in->arena, float, in->rows + 1);
    assert_non_null(scores);
    memset(scores, 0xff, (in->rows + 1) * sizeof *scores); /* NaN until written */
    api_of(in->method)
        ->combine(in->method->params, in->layout, in->rules, in->count, class_index, in->rows,
                  scores);
    assert_true(isnan(scores[in->rows]));
    return scores;
}

static void scores_are_at_least_0_and_0_where_nothing_fires(void **state)
{
    (void)state;
    for (const fos_component *const *method = every_method(); *method; method++) {
        for (size_t trial = 0; trial < 60; trial++) {
            election drawn =
                draw_election(*method, &layouts[trial % 3], trial / 3, lengths[trial % 5], trial);
            for (size_t r = 0; r < drawn.count; r++)
                assert_true(drawn.rules[r].weight >= 0);
            const float *scores = scores_of(&drawn, trial % CLASSES);
            assert_true(scores[0] == 0);
            for (size_t i = 0; i < drawn.rows; i++)
                assert_true(isfinite(scores[i]) && scores[i] >= 0);
            fos_arena_free(&drawn.arena);
        }
    }
}

static void genes_count_only_where_a_method_says_so(void **state)
{
    (void)state;
    for (const fos_component *const *method = every_method(); *method; method++) {
        const fos_inference *api = api_of(*method);
        const void *params = (*method)->params;
        fos_fired rule = {.confidence = (const float[]){0.75F}, .support = 0.5F, .gene = 0.25F};
        float before = api->weigh(params, &rule);
        rule.gene = 1;
        assert_int_equal(api->weigh(params, &rule) != before,
                         api->uses_genes && api->uses_genes(params));
    }
}

static void check_conjunction(const fos_component *method, size_t count, size_t length)
{
    enum { LONGEST = 208 };
    static float memberships[FOS_MAX_CONDITIONS][LONGEST];
    const float *conditions[FOS_MAX_CONDITIONS];
    fos_random random = fos_random_start(count);
    for (size_t m = 0; m < count; m++) {
        conditions[m] = memberships[m];
        for (size_t i = 1; i < length; i++) /* row 0 stays 0, and row 1 is a Gaussian's tail */
            memberships[m][i] = i == 1 ? 0x1p-22F : 1 - draw_unit(&random) * draw_unit(&random);
    }
    float firing[LONGEST];
    api_of(method)->fire(method->params, conditions, count, length, firing);
    assert_true(firing[0] == 0);
    const char *conjunction = json_string_value(setting(method, "conjunction"));
    for (size_t i = 0; conjunction && i < length; i++) {
        double plain = 1;
        for (size_t m = 0; m < count; m++)
            plain = strcmp(conjunction, "minimum") == 0 ? fmin(plain, memberships[m][i])
                                                        : plain * memberships[m][i];
        assert_close(firing[i], plain, 1e-6, 0x1p-50);
        assert_int_not_equal(fpclassify(firing[i]), FP_SUBNORMAL);
    }
}

static void conjunctions_match_their_formulas(void **state)
{
    (void)state;
    for (const fos_component *const *method = every_method(); *method; method++)
        for (size_t count = 1; count <= FOS_MAX_CONDITIONS; count++)
            check_conjunction(*method, count, lengths[count % FOS_COUNT(lengths)]);
}

typedef double plain_score(const election *in, size_t class_index, size_t row);

static double plain_vote(const election *in, const fos_fired *rule, size_t class_index, size_t row)
{
    double firing = 0;
    for (size_t p = 0; p < in->layout->planes; p++)
        firing += (double)in->layout->plane_weight[p] * rule->firing[p * in->rows + row];
    return rule->consequent == class_index ? rule->weight * firing : 0;
}

static double plain_strongest(const election *in, size_t class_index, size_t row)
{
    double score = 0;
    for (size_t r = 0; r < in->count; r++)
        score = fmax(score, plain_vote(in, &in->rules[r], class_index, row));
    return score;
}

static double plain_sum(const election *in, size_t class_index, size_t row)
{
    double score = 0;
    for (size_t r = 0; r < in->count; r++)
        score += plain_vote(in, &in->rules[r], class_index, row);
    return score;
}

/* A ratio of linear functions has its extremes at vertices of the box of firings: try them all. */
static double every_vertex(const election *in, size_t class_index, size_t row)
{
    double score = 0;
    size_t planes = in->layout->planes;
    for (size_t p = 0; p < planes; p += 2) {
        double least = INFINITY, greatest = -INFINITY;
        for (size_t vertex = 0; vertex < (planes == 1 ? 1 : (size_t)1 << in->count); vertex++) {
            double moment = 0, mass = 0;
            for (size_t r = 0; r < in->count; r++) {
                double firing = in->rules[r].firing[(p + (vertex >> r & 1)) * in->rows + row];
                moment += firing * in->rules[r].confidence[class_index];
                mass += firing;
            }
            least = mass > 0 ? fmin(least, moment / mass) : least;
            greatest = mass > 0 ? fmax(greatest, moment / mass) : greatest;
        }
        if (isfinite(least))
            score += in->layout->plane_weight[p] * (planes == 1 ? least : least + greatest);
    }
    return score;
}

/* For too many rules to try every vertex. The least mean is the m at which the least of
 * sum f (y - m) turns negative, and the greatest is its mirror image. */
static double bisect_end(const election *in, size_t class_index, size_t row, double sign)
{
    double low = -1, high = 1;
    for (size_t step = 0; step < 40; step++) {
        double mean = (low + high) / 2, total = 0;
        for (const fos_fired *rule = in->rules; rule < in->rules + in->count; rule++) {
            double excess = sign * rule->confidence[class_index] - mean;
            total += excess * rule->firing[(excess < 0) * in->rows + row];
        }
        *(total < 0 ? &high : &low) = mean;
    }
    return sign * low;
}

static double bisection(const election *in, size_t class_index, size_t row)
{
    return (bisect_end(in, class_index, row, 1) + bisect_end(in, class_index, row, -1)) / 2;
}

static void compare(election drawn, plain_score *plain, double tolerance)
{
    for (size_t c = 0; c < CLASSES; c++) {
        const float *scores = scores_of(&drawn, c);
        for (size_t row = 0; row < drawn.rows; row++)
            assert_close(scores[row], plain(&drawn, c, row), tolerance, tolerance);
    }
    fos_arena_free(&drawn.arena);
}

static void compare_on_small_rule_bases(const char *name, plain_score *plain)
{
    fos_component *method = test_component("inference", name, "{}");
    for (size_t trial = 0; trial < 60; trial++)
        compare(
            draw_election(method, &layouts[trial % 3], 1 + trial % 8, lengths[trial % 5], trial),
            plain, 3e-7);
    fos_component_free(method);
}

static void votes_match_their_formulas(void **state)
{
    (void)state;
    compare_on_small_rule_bases("max_matching", plain_strongest);
    compare_on_small_rule_bases("dominance", plain_strongest);
    compare_on_small_rule_bases("weighted_vote", plain_sum);
}

static void karnik_mendel_matches_a_search_of_every_vertex(void **state)
{
    (void)state;
    compare_on_small_rule_bases("karnik_mendel", every_vertex);
}

static void karnik_mendel_takes_more_rules_than_it_sorts_at_once(void **state)
{
    (void)state;
    fos_component *method = test_component("inference", "karnik_mendel", "{}");
    const size_t counts[] = {511, 512, 513, 1024, 2500};
    for (size_t i = 0; i < FOS_COUNT(counts); i++)
        compare(draw_election(method, &layouts[1], counts[i], i ? 16 : 80, i), bisection, 1e-5);
    fos_component_free(method);
}

/* Two rules of class 0 that fire [0.25, 0.75] and [0.25, 0.5], with confidences 0.5 and 1. */
static float worked(const char *name, const char *params)
{
    fos_component *method = test_component("inference", name, "%s", params);
    const float first[2 * FOS_LANES] = {0.25F, [FOS_LANES] = 0.75F};
    const float second[2 * FOS_LANES] = {0.25F, [FOS_LANES] = 0.5F};
    fos_fired rules[] = {{first, 0, (const float[]){0.5F}, .support = 0.5F, .gene = 0.125F},
                         {second, 0, (const float[]){1}, .support = 0.25F, .gene = 0.75F}};
    for (size_t r = 0; r < FOS_COUNT(rules); r++)
        rules[r].weight = api_of(method)->weigh(method->params, &rules[r]);
    election held = {method, &layouts[1], FOS_COUNT(rules), FOS_LANES, rules, {0}};
    float score = scores_of(&held, 0)[0];
    fos_arena_free(&held.arena);
    fos_component_free(method);
    return score;
}

static void answers_worked_on_paper(void **state)
{
    (void)state;
    assert_close(worked("max_matching", "{}"), 0.375 * 1, 0, 0);
    assert_close(worked("weighted_vote", "{}"), 0.5 * 0.5 + 0.375 * 1, 0, 0);
    assert_close(worked("dominance", "{}"), 0.5 * 0.5 * 0.5, 0, 0);
    assert_close(worked("dominance", "{'weights': 'none'}"), 0.5, 0, 0);
    assert_close(worked("dominance", "{'weights': 'tuned'}"), 0.375 * 0.75, 0, 0);
    assert_close(worked("karnik_mendel", "{}"), (5 / 8.0 + 5 / 6.0) / 2, 0, 1e-7);
}

TEST_MAIN(cmocka_unit_test(scores_are_at_least_0_and_0_where_nothing_fires),
          cmocka_unit_test(genes_count_only_where_a_method_says_so),
          cmocka_unit_test(conjunctions_match_their_formulas),
          cmocka_unit_test(votes_match_their_formulas),
          cmocka_unit_test(karnik_mendel_matches_a_search_of_every_vertex),
          cmocka_unit_test(karnik_mendel_takes_more_rules_than_it_sorts_at_once),
          cmocka_unit_test(answers_worked_on_paper))
