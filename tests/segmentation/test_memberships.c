/* The membership update, against a direct minimiser's answers and against its own optimality. */
#include "../support.h"

#include "clusterer/memberships.h"
#include "common/exponential.h"

#include <foschia/random.h>

#include <math.h>

static double number_at(const json_t *list, size_t index)
{
    return json_number_value(json_array_get(list, index));
}

static void matches_the_direct_minimiser(void **state)
{
    (void)state;
    json_t *file = json_load_file(test_data("data/collaborative-memberships.json"), 0, NULL);
    const json_t *cases = json_object_get(file, "cases");
    assert_true(json_array_size(cases) >= 13);
    for (size_t n = 0; n < json_array_size(cases); n++) {
        const json_t *given = json_array_get(cases, n), *others = json_object_get(given, "peers");
        size_t clusters = json_array_size(json_object_get(given, "d2"));
        double count = (double)json_array_size(others);
        strip distances[FOS_MAX_CLUSTERS], found[FOS_MAX_CLUSTERS];
        advice peers = {0};
        for (size_t k = 0; k < BLOCK; k++) {
            peers.weight.at[k] = count * json_number_value(json_object_get(given, "gamma"));
            for (size_t i = 0; i < clusters; i++) {
                distances[i].at[k] = number_at(json_object_get(given, "d2"), i) + LEAST_DISTANCE;
                for (size_t j = 0; j < json_array_size(others); j++)
                    peers.logs[i].at[k] +=
                        log(fmax(number_at(json_array_get(others, j), i), LEAST_OPINION)) / count;
            }
        }
        solve_advised(distances, &peers, clusters, json_number_value(json_object_get(given, "m")),
                      found);
        for (size_t i = 0; i < clusters; i++)
            assert_close(found[i].at[n], number_at(json_object_get(given, "u"), i), 0, 1e-9);
    }
    json_decref(file);
}

static double power_of_ten(fos_random *random, double least, double most)
{
    return pow(10, least + (most - least) * fos_random_unit(random));
}

/* The objective is convex, so equal partial derivatives prove the minimum. */
static void every_answer_is_stationary(void **state)
{
    (void)state;
    fos_random random = fos_random_start(1);
    const double fuzzifiers[] = {1.05, 1.5, 2, 2.5, 15};
    for (size_t attempt = 0; attempt < 300; attempt++) {
        size_t clusters = 2 + fos_random_below(&random, attempt % 10 ? 5 : FOS_MAX_CLUSTERS - 1);
        double m = fuzzifiers[attempt % FOS_COUNT(fuzzifiers)];
        strip d[FOS_MAX_CLUSTERS], u[FOS_MAX_CLUSTERS];
        advice peers;
        for (size_t k = 0; k < BLOCK; k++) {
            peers.weight.at[k] = power_of_ten(&random, -14, 9);
            for (size_t i = 0; i < clusters; i++) {
                d[i].at[k] = fos_random_chance(&random, 0.05) ? LEAST_DISTANCE
                                                              : power_of_ten(&random, -6, 3);
                peers.logs[i].at[k] = log(power_of_ten(&random, -6, 0));
            }
        }
        solve_advised(d, &peers, clusters, m, u);
        for (size_t k = 0; k < BLOCK; k++) {
            double sum = 0, first = NAN, g = peers.weight.at[k];
            for (size_t i = 0; i < clusters; i++) {
                sum += u[i].at[k];
                if (u[i].at[k] < 1e-100) /* the exponential's floor */
                    continue;
                double slope = m * d[i].at[k] * pow(u[i].at[k], m - 1) +
                               g * (log(u[i].at[k]) - peers.logs[i].at[k]);
                first = isnan(first) ? slope : first;
                assert_close(slope, first, 1e-7, 1e-7 * g);
            }
            assert_close(sum, 1, 0, 1e-12);
        }
    }
}

static void alone_it_is_the_inverse_power_of_the_distance(void **state)
{
    (void)state;
    strip d[3], u[3];
    for (size_t k = 0; k < BLOCK; k++) {
        d[0].at[k] = k ? 1 : LEAST_DISTANCE;
        d[1].at[k] = k ? 4 : LEAST_DISTANCE;
        d[2].at[k] = 16;
    }
    solve_alone(d, 3, 2, u);
    assert_close(u[0].at[1], 16.0 / 21, 1e-14, 0);
    assert_close(u[1].at[0], 0.5, 1e-14, 0);
    solve_alone(d, 3, 3, u);
    assert_close(u[2].at[1], 1.0 / 7, 1e-13, 0);
    assert_close(u[1].at[0], 0.5, 1e-14, 0);
}

static void exp_and_log_match_the_c_library(void **state)
{
    (void)state;
    for (int step = 0; step < 13000; step++) {
        double x = -299 + 0.0731 * step;
        assert_close(fos_exp(x), exp(x), 2e-15, 0);
        assert_close(fos_log(exp(x)), log(exp(x)), 2e-15, 2e-15);
    }
}

TEST_MAIN(cmocka_unit_test(matches_the_direct_minimiser),
          cmocka_unit_test(every_answer_is_stationary),
          cmocka_unit_test(alone_it_is_the_inverse_power_of_the_distance),
          cmocka_unit_test(exp_and_log_match_the_c_library))
