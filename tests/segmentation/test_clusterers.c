/* Every clusterer keeps the contract, and the bundled ones match their formulas written plainly. */
#include "../support.h"

#include <foschia/clusterer.h>
#include <foschia/random.h>

#include <math.h>
#include <string.h>

enum { POINTS = 301, MOST = 5 };

typedef struct room {
    double values[2 * POINTS], centres[2 * MOST];
    float lower[MOST * POINTS], upper[MOST * POINTS];
} room;

static fos_point_set point_set_in(room *own, size_t features)
{
    return (fos_point_set){POINTS,
                           features,
                           own->values,
                           .centres = own->centres,
                           .lower = own->lower,
                           .upper = own->upper};
}

/* Point k belongs to group k % 3. The groups lie at 0, 10 and 20, and on the second feature at 0,
 * -10 and -20. */
static fos_point_set draw(room *own, size_t features, double noise, uint64_t seed)
{
    fos_random random = fos_random_start(seed);
    for (size_t i = 0; i < features * POINTS; i++)
        own->values[i] =
            (i < POINTS ? 10 : -10) * (double)(i % POINTS % 3) + noise * fos_random_normal(&random);
    return point_set_in(own, features);
}

static void run(const char *name, const char *params, fos_point_set *point_sets, size_t count,
                size_t clusters)
{
    fos_component *made = test_component("clusterer", name, "%s", params);
    fos_error error;
    const fos_clusterer *api = made->plugin->api;
    assert_succeeds(api->cluster(made->params, point_sets, count, clusters, &error), error);
    fos_component_free(made);
}

static double midpoint(const fos_point_set *point_set, size_t cluster, size_t point)
{
    return (point_set->lower[cluster * POINTS + point] +
            point_set->upper[cluster * POINTS + point]) /
           2;
}

static size_t count_wrong(const fos_point_set *point_set)
{
    size_t wrong = 0;
    for (size_t k = 0; k < POINTS; k++)
        wrong += midpoint(point_set, k % 3, k) <=
                 fmax(midpoint(point_set, (k + 1) % 3, k), midpoint(point_set, (k + 2) % 3, k));
    return wrong;
}

static void assert_valid(const fos_point_set *point_set, size_t clusters)
{
    for (size_t k = 0; k < POINTS; k++) {
        double sum = 0;
        for (size_t i = 0, at = k; i < clusters; i++, at += POINTS) {
            assert_true(point_set->lower[at] >= 0 && point_set->lower[at] <= point_set->upper[at]);
            assert_true(point_set->upper[at] <= 1 &&
                        isfinite(point_set->centres[i * point_set->features]));
            sum += midpoint(point_set, i, k);
        }
        assert_close(sum, 1, 0, 1e-6);
    }
}

static void hold_to_the_contract(const char *name, const char *params)
{
    static room rooms[3];
    for (size_t features = 1; features <= 2; features++) {
        fos_point_set point_sets[] = {draw(&rooms[0], features, 1, 1),
                                      draw(&rooms[1], features, 1, 2),
                                      {.features = features},
                                      draw(&rooms[2], features, 1, 3)};
        run(name, params, point_sets, 4, 3);
        for (size_t s = 0; s < 4; s += 1 + (s == 1)) {
            assert_valid(&point_sets[s], 3);
            assert_int_equal(count_wrong(&point_sets[s]), 0);
            assert_close(point_sets[s].centres[2 * features], 20, 0, 0.5);
        }
        /* More clusters than levels, and a blank point set. */
        point_sets[0] = draw(&rooms[0], features, 0, 1);
        memset(rooms[1].values, 0, sizeof rooms[1].values);
        run(name, params, point_sets, 2, MOST);
        assert_valid(&point_sets[0], MOST);
        assert_valid(&point_sets[1], MOST);
    }
}

static void every_clusterer_keeps_the_contract(void **state)
{
    (void)state;
    size_t found = 0;
    for (size_t i = 0; i < fos_registry_count(test_registry()); i++) {
        const fos_plugin *plugin = fos_registry_plugin(test_registry(), i);
        if (strcmp(plugin->kind, "clusterer") != 0)
            continue;
        found++;
        hold_to_the_contract(plugin->name, "{}");
        if (plugin->param_count && strcmp(plugin->params->name, "type") == 0)
            hold_to_the_contract(plugin->name, "{'type': 2}");
    }
    assert_true(found >= 4);
}

static double plain_membership(const double *centres, double x, size_t cluster, double m)
{
    double sum = 0;
    for (size_t j = 0; j < 3; j++)
        sum += pow(fabs((x - centres[cluster]) / (x - centres[j])), 2 / (m - 1));
    return 1 / sum;
}

/* Rounded values take the path that counts equal points together. */
static fos_point_set draw_levels(room *own, bool rounded, uint64_t seed)
{
    fos_point_set point_set = draw(own, 1, 3, seed);
    for (size_t k = 0; rounded && k < POINTS; k++)
        own->values[k] = round(own->values[k]);
    return point_set;
}

static void c_means_ends_at_a_fixed_point_of_its_equations(void **state)
{
    (void)state;
    static room own;
    for (int attempt = 0; attempt < 4; attempt++) {
        double m = attempt < 2 ? 2 : 1.7;
        fos_point_set point_set = draw_levels(&own, attempt % 2, 4);
        run("cmeans", m == 2 ? "{'tolerance': 1e-10}" : "{'tolerance': 1e-10, 'fuzzifier': 1.7}",
            &point_set, 1, 3);
        for (size_t i = 0; i < 3; i++) {
            double sum = 0, weight = 0;
            for (size_t k = 0; k < POINTS; k++) {
                double u = plain_membership(own.centres, own.values[k], i, m);
                assert_close(midpoint(&point_set, i, k), u, 0, 1e-6);
                sum += pow(u, m) * own.values[k];
                weight += pow(u, m);
            }
            assert_close(own.centres[i], sum / weight, 0, 1e-7);
        }
    }
}

static void a_type_2_centre_is_the_middle_of_the_best_switch_points(void **state)
{
    (void)state;
    static room own;
    for (int attempt = 0; attempt < 6; attempt++) {
        size_t i = (size_t)attempt / 2;
        fos_point_set point_set = draw_levels(&own, attempt % 2, 5);
        run("cmeans", "{'type': 2, 'tolerance': 1e-8}", &point_set, 1, 3);
        const float *lower = own.lower + i * POINTS, *upper = own.upper + i * POINTS;
        double least = INFINITY, most = -INFINITY;
        for (size_t cut = 0; cut < 2 * (size_t)POINTS; cut++) {
            double sum = 0, weight = 0;
            for (size_t k = 0; k < POINTS; k++) {
                double u = (own.values[k] <= own.values[cut / 2]) == cut % 2 ? upper[k] : lower[k];
                sum += u * u * own.values[k];
                weight += u * u;
            }
            least = fmin(least, sum / weight);
            most = fmax(most, sum / weight);
        }
        assert_close(own.centres[i], (least + most) / 2, 0, 1e-6);
        for (size_t k = 0; k < POINTS; k++) {
            double crisp = plain_membership(own.centres, own.values[k], i, 1.5);
            double soft = plain_membership(own.centres, own.values[k], i, 2.5);
            assert_close(lower[k], fmin(crisp, soft), 0, 1e-5);
            assert_close(upper[k], fmax(crisp, soft), 0, 1e-5);
        }
    }
}

/* The mean cost of a point after fuzzy c-means. */
static double cost_of(const fos_point_set *point_set)
{
    double cost = 0;
    for (size_t i = 0; i < 3; i++)
        for (size_t k = 0; k < POINTS; k++)
            cost +=
                pow(midpoint(point_set, i, k) * (point_set->values[k] - point_set->centres[i]), 2) /
                POINTS;
    return cost;
}

static double log_opinion(const char *name, const fos_point_set *alone, size_t i, size_t k)
{
    double sum = 0;
    if (strcmp(name, "entropy") == 0) {
        for (size_t other = 0; other < POINTS; other++)
            sum += midpoint(&alone[1], i, other) / POINTS;
        return log(sum);
    }
    for (size_t peer = 0; peer <= 2; peer += 2)
        sum += log(fmax(strcmp(name, "horizontal") == 0
                            ? midpoint(&alone[peer], i, k)
                            : plain_membership(alone[peer].centres, alone[1].values[k], i, 2),
                        1e-6));
    return sum / 2;
}

/* After one sweep the middle point set must be stationary, given what each point set had reached
 * alone. */
static void a_sweep_minimises_the_collaborative_objective(void **state)
{
    (void)state;
    static room rooms[6];
    const char *const names[] = {"entropy", "horizontal", "vertical"};
    for (size_t attempt = 0; attempt < 6; attempt++) {
        fos_point_set alone[3], together[3];
        for (size_t s = 0; s < 3; s++) {
            alone[s] = draw_levels(&rooms[s], attempt % 2, s);
            together[s] = draw_levels(&rooms[3 + s], attempt % 2, s);
        }
        run("cmeans", "{}", alone, 3, 3);
        run(names[attempt / 2], "{'sweeps': 1, 'strength': 0.7}", together, 3, 3);
        double g = 0.7 * cost_of(&alone[1]), slopes[3];
        for (size_t k = 0; k < POINTS; k++)
            for (size_t i = 0; i < 3; i++) {
                double u = midpoint(&together[1], i, k);
                slopes[i] = 2 * u * pow(alone[1].values[k] - alone[1].centres[i], 2) +
                            g * (log(u) - log_opinion(names[attempt / 2], alone, i, k));
                assert_close(slopes[i], slopes[0], 1e-3, 1e-3 * g);
            }
    }
}

static void clean_peers_mend_a_noisy_point_set_even_with_another_sequence(void **state)
{
    (void)state;
    static room rooms[2];
    fos_point_set point_sets[] = {draw(&rooms[0], 1, 1, 1), draw(&rooms[1], 1, 5, 2)};
    run("cmeans", "{}", point_sets, 2, 3);
    size_t wrong_alone = count_wrong(&point_sets[1]);
    for (size_t k = 0; k < POINTS; k++) /* the groups are now in the order 2, 0, 1 */
        rooms[1].values[k] += k % 3 == 2 ? -30 : 0;
    point_sets[1].other_features = true;
    run("horizontal", "{'strength': 5}", point_sets, 2, 3);
    assert_true(wrong_alone > 40 && count_wrong(&point_sets[1]) < wrong_alone / 4);
}

static void peers_are_heard_only_at_their_own_places(void **state)
{
    (void)state;
    static room rooms[3];
    uint32_t places[POINTS];
    for (size_t k = 0; k < POINTS; k++)
        places[k] = (uint32_t)k + 150;
    fos_point_set alone = draw(&rooms[2], 1, 3, 1);
    fos_point_set point_sets[] = {draw(&rooms[0], 1, 3, 1), draw(&rooms[1], 1, 0.1, 2)};
    point_sets[1].places = places;
    run("cmeans", "{}", &alone, 1, 3);
    run("horizontal", "{'sweeps': 1}", point_sets, 2, 3);
    for (size_t k = 0; k < POINTS; k++)
        if (k < 150)
            assert_close(midpoint(point_sets, k % 3, k), midpoint(&alone, k % 3, k), 0, 1e-3);
        else
            assert_true(midpoint(point_sets, k % 3, k) > fmin(midpoint(&alone, k % 3, k), 0.9));
    assert_true(midpoint(point_sets, 0, 300) > midpoint(&alone, 0, 300));
}

static void the_unit_and_the_origin_do_not_matter(void **state)
{
    (void)state;
    static room rooms[4];
    fos_point_set point_sets[4];
    for (size_t s = 0; s < 4; s++)
        point_sets[s] = draw(&rooms[s], 1, 3, s % 2);
    for (size_t k = 0; k < 2 * (size_t)POINTS; k++)
        rooms[2 + k % 2].values[k / 2] = (rooms[k % 2].values[k / 2] + 1e4) * 1e-30;
    run("horizontal", "{'type': 2}", point_sets, 2, 3);
    run("horizontal", "{'type': 2}", point_sets + 2, 2, 3);
    for (size_t at = 0; at < 3 * (size_t)POINTS; at++)
        assert_close(rooms[2].upper[at], rooms[0].upper[at], 0, 1e-6);
}

TEST_MAIN(cmocka_unit_test(every_clusterer_keeps_the_contract),
          cmocka_unit_test(c_means_ends_at_a_fixed_point_of_its_equations),
          cmocka_unit_test(a_type_2_centre_is_the_middle_of_the_best_switch_points),
          cmocka_unit_test(a_sweep_minimises_the_collaborative_objective),
          cmocka_unit_test(clean_peers_mend_a_noisy_point_set_even_with_another_sequence),
          cmocka_unit_test(peers_are_heard_only_at_their_own_places),
          cmocka_unit_test(the_unit_and_the_origin_do_not_matter))
