/* Each bundled method against its formula in double precision. */
#include "../set/sets.h"

#include "conformance/firings.h"

#include <math.h>

static const fos_inference *api_of(const fos_component *method)
{
    return method->plugin->api;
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
            check_conjunction(*method, count, firings_lengths[count % 5]);
}

typedef double plain_score(const firings *in, size_t class_index, size_t row);

static double plain_vote(const firings *in, const fos_fired *rule, size_t class_index, size_t row)
{
    double firing = 0;
    for (size_t p = 0; p < in->layout->planes; p++)
        firing += (double)in->layout->plane_weight[p] * rule->firing[p * in->rows + row];
    return rule->consequent == class_index ? rule->weight * firing : 0;
}

static double plain_strongest(const firings *in, size_t class_index, size_t row)
{
    double score = 0;
    for (size_t r = 0; r < in->count; r++)
        score = fmax(score, plain_vote(in, &in->rules[r], class_index, row));
    return score;
}

static double plain_sum(const firings *in, size_t class_index, size_t row)
{
    double score = 0;
    for (size_t r = 0; r < in->count; r++)
        score += plain_vote(in, &in->rules[r], class_index, row);
    return score;
}

/* A ratio of linear functions has its extremes at vertices of the box of firings: try them all. */
static double every_vertex(const firings *in, size_t class_index, size_t row)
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
static double bisect_end(const firings *in, size_t class_index, size_t row, double sign)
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

static double bisection(const firings *in, size_t class_index, size_t row)
{
    return (bisect_end(in, class_index, row, 1) + bisect_end(in, class_index, row, -1)) / 2;
}

static void compare(const char *name, const fos_set_layout *layout, size_t count, size_t rows,
                    plain_score *plain, double tolerance)
{
    fos_component *method = test_component("inference", name, "{}");
    subject on = subject_open(test_registry(), method, count * rows);
    firings drawn = draw_firings(&on, layout, count, rows);
    for (size_t c = 0; c < FIRED_CLASSES; c++) {
        const float *scores = firings_scores(&drawn, c);
        for (size_t row = 0; row < drawn.rows; row++)
            assert_close(scores[row], plain(&drawn, c, row), tolerance, tolerance);
    }
    subject_close(&on);
    fos_component_free(method);
}

static void compare_on_small_rule_bases(const char *name, plain_score *plain)
{
    for (size_t attempt = 0; attempt < 60; attempt++)
        compare(name, &firings_layouts[attempt % 3], 1 + attempt % 8, firings_lengths[attempt % 5],
                plain, 3e-7);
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
    const size_t counts[] = {511, 512, 513, 1024, 2500};
    for (size_t i = 0; i < FOS_COUNT(counts); i++)
        compare("karnik_mendel", &firings_layouts[1], counts[i], i ? 16 : 80, bisection, 1e-5);
}

/* Of scores for each type of set, on more rows than are reduced at once. */
static uint64_t digest_of(const char *name)
{
    fos_component *method = test_component("inference", name, "{}");
    uint64_t hash = 0;
    for (size_t attempt = 0; attempt < 18; attempt++) {
        subject on = subject_open(test_registry(), method, attempt);
        firings drawn = draw_firings(&on, &firings_layouts[attempt % 3], 1 + 2 * attempt,
                                     attempt < 3 ? 4112 : firings_lengths[attempt % 5]);
        hash = hashed(hash, firings_scores(&drawn, attempt / 6), drawn.rows * sizeof(float));
        subject_close(&on);
    }
    fos_component_free(method);
    return hash;
}

/* The digest is that of inference.karnik_mendel before it had a reducer. */
static void karnik_mendel_keeps_the_bits_of_saved_models(void **state)
{
    (void)state;
    assert_int_equal(digest_of("karnik_mendel"), UINT64_C(0xb280e3d24df255c1));
    assert_int_equal(digest_of("type_reduction"), digest_of("karnik_mendel"));
}

static void each_pair_of_planes_is_reduced_on_its_own(void **state)
{
    (void)state;
    /* The planes count 1/3 and 2/3. Nie-Tan gives 3/7 on the first pair, and 1/4 on the second. */
    fos_component *method = test_component("inference", "type_reduction", "{'reducer': 'nie_tan'}");
    const float bounds[2][4] = {{0.25F, 0.75F, 0.75F, 0.75F}, {0.25F, 0.5F, 0.25F, 0.25F}};
    float planes[2][4 * FOS_LANES] = {{0}}, scores[FOS_LANES];
    for (size_t i = 0; i < 8; i++)
        planes[i / 4][i % 4 * FOS_LANES] = bounds[i / 4][i % 4];
    const fos_fired rules[] = {{planes[0], .confidence = (const float[]){0}},
                               {planes[1], .confidence = (const float[]){1}}};
    api_of(method)->combine(method->params, &firings_layouts[2], rules, 2, 0, FOS_LANES, scores);
    assert_close(scores[0], 1 / 7.0 + 1 / 6.0, 0, 1e-7);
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
    subject on = subject_open(test_registry(), method, 0);
    firings held = {&on, &firings_layouts[1], FOS_COUNT(rules), FOS_LANES, rules};
    float score = firings_scores(&held, 0)[0];
    subject_close(&on);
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

TEST_MAIN(cmocka_unit_test(conjunctions_match_their_formulas),
          cmocka_unit_test(votes_match_their_formulas),
          cmocka_unit_test(karnik_mendel_matches_a_search_of_every_vertex),
          cmocka_unit_test(karnik_mendel_takes_more_rules_than_it_sorts_at_once),
          cmocka_unit_test(karnik_mendel_keeps_the_bits_of_saved_models),
          cmocka_unit_test(each_pair_of_planes_is_reduced_on_its_own),
          cmocka_unit_test(answers_worked_on_paper))
