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

static fos_site site_in(room *own, size_t features)
{
    return (fos_site){POINTS,
                      features,
                      own->values,
                      .centres = own->centres,
                      .lower = own->lower,
                      .upper = own->upper};
}

/* Point k belongs to group k % 3. The groups lie at 0, 10 and 20, and on the second feature at 0,
 * -10 and -20. */
static fos_site draw(room *own, size_t features, double noise, uint64_t seed)
{
    fos_random random = fos_random_start(seed);
    for (size_t i = 0; i < features * POINTS; i++)
        own->values[i] =
            (i < POINTS ? 10 : -10) * (double)(i % POINTS % 3) + noise * fos_random_normal(&random);
    return site_in(own, features);
}

static void run(const char *name, const char *params, fos_site *sites, size_t count,
                size_t clusters)
{
    fos_component *made = test_component("clusterer", name, "%s", params);
    fos_error error;
    const fos_clusterer *api = made->plugin->api;
    assert_succeeds(api->cluster(made->params, sites, count, clusters, &error), error);
    fos_component_free(made);
}

static double midpoint(const fos_site *site, size_t cluster, size_t point)
{
    return (site->lower[cluster * POINTS + point] + site->upper[cluster * POINTS + point]) / 2;
}

static size_t count_wrong(const fos_site *site)
{
    size_t wrong = 0;
    for (size_t k = 0; k < POINTS; k++)
        wrong += midpoint(site, k % 3, k) <=
                 fmax(midpoint(site, (k + 1) % 3, k), midpoint(site, (k + 2) % 3, k));
    return wrong;
}

static void assert_valid(const fos_site *site, size_t clusters)
{
    for (size_t k = 0; k < POINTS; k++) {
        double sum = 0;
        for (size_t i = 0, at = k; i < clusters; i++, at += POINTS) {
            assert_true(site->lower[at] >= 0 && site->lower[at] <= site->upper[at]);
            assert_true(site->upper[at] <= 1 && isfinite(site->centres[i * site->features]));
            sum += midpoint(site, i, k);
        }
        assert_close(sum, 1, 0, 1e-6);
    }
}

static void hold_to_the_contract(const char *name, const char *params)
{
    static room rooms[3];
    for (size_t features = 1; features <= 2; features++) {
        fos_site sites[] = {draw(&rooms[0], features, 1, 1),
                            draw(&rooms[1], features, 1, 2),
                            {.features = features},
                            draw(&rooms[2], features, 1, 3)};
        run(name, params, sites, 4, 3);
        for (size_t s = 0; s < 4; s += 1 + (s == 1)) {
            assert_valid(&sites[s], 3);
            assert_int_equal(count_wrong(&sites[s]), 0);
            assert_close(sites[s].centres[2 * features], 20, 0, 0.5);
        }
        /* More clusters than levels, and a blank site. */
        sites[0] = draw(&rooms[0], features, 0, 1);
        memset(rooms[1].values, 0, sizeof rooms[1].values);
        run(name, params, sites, 2, MOST);
        assert_valid(&sites[0], MOST);
        assert_valid(&sites[1], MOST);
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
static fos_site draw_levels(room *own, bool rounded, uint64_t seed)
{
    fos_site site = draw(own, 1, 3, seed);
    for (size_t k = 0; rounded && k < POINTS; k++)
        own->values[k] = round(own->values[k]);
    return site;
}

static void c_means_ends_at_a_fixed_point_of_its_equations(void **state)
{
    (void)state;
    static room own;
    for (int trial = 0; trial < 4; trial++) {
        double m = trial < 2 ? 2 : 1.7;
        fos_site site = draw_levels(&own, trial % 2, 4);
        run("cmeans", m == 2 ? "{'tolerance': 1e-10}" : "{'tolerance': 1e-10, 'fuzzifier': 1.7}",
            &site, 1, 3);
        for (size_t i = 0; i < 3; i++) {
            double sum = 0, weight = 0;
            for (size_t k = 0; k < POINTS; k++) {
                double u = plain_membership(own.centres, own.values[k], i, m);
                assert_close(midpoint(&site, i, k), u, 0, 1e-6);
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
    for (int trial = 0; trial < 6; trial++) {
        size_t i = (size_t)trial / 2;
        fos_site site = draw_levels(&own, trial % 2, 5);
        run("cmeans", "{'type': 2, 'tolerance': 1e-8}", &site, 1, 3);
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
static double cost_of(const fos_site *site)
{
    double cost = 0;
    for (size_t i = 0; i < 3; i++)
        for (size_t k = 0; k < POINTS; k++)
            cost += pow(midpoint(site, i, k) * (site->values[k] - site->centres[i]), 2) / POINTS;
    return cost;
}

static double log_opinion(const char *name, const fos_site *alone, size_t i, size_t k)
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

/* After one sweep the middle site must be stationary, given what each site had reached alone. */
static void a_sweep_minimises_the_collaborative_objective(void **state)
{
    (void)state;
    static room rooms[6];
    const char *const names[] = {"entropy", "horizontal", "vertical"};
    for (size_t trial = 0; trial < 6; trial++) {
        fos_site alone[3], together[3];
        for (size_t s = 0; s < 3; s++) {
            alone[s] = draw_levels(&rooms[s], trial % 2, s);
            together[s] = draw_levels(&rooms[3 + s], trial % 2, s);
        }
        run("cmeans", "{}", alone, 3, 3);
        run(names[trial / 2], "{'sweeps': 1, 'strength': 0.7}", together, 3, 3);
        double g = 0.7 * cost_of(&alone[1]), slopes[3];
        for (size_t k = 0; k < POINTS; k++)
            for (size_t i = 0; i < 3; i++) {
                double u = midpoint(&together[1], i, k);
                slopes[i] = 2 * u * pow(alone[1].values[k] - alone[1].centres[i], 2) +
                            g * (log(u) - log_opinion(names[trial / 2], alone, i, k));
                assert_close(slopes[i], slopes[0], 1e-3, 1e-3 * g);
            }
    }
}

static void clean_peers_mend_a_noisy_site_even_with_another_sequence(void **state)
{
    (void)state;
    static room rooms[2];
    fos_site sites[] = {draw(&rooms[0], 1, 1, 1), draw(&rooms[1], 1, 5, 2)};
    run("cmeans", "{}", sites, 2, 3);
    size_t wrong_alone = count_wrong(&sites[1]);
    for (size_t k = 0; k < POINTS; k++) /* the groups are now in the order 2, 0, 1 */
        rooms[1].values[k] += k % 3 == 2 ? -30 : 0;
    sites[1].other_features = true;
    run("horizontal", "{'strength': 5}", sites, 2, 3);
    assert_true(wrong_alone > 40 && count_wrong(&sites[1]) < wrong_alone / 4);
}

static void peers_are_heard_only_at_their_own_places(void **state)
{
    (void)state;
    static room rooms[3];
    uint32_t places[POINTS];
    for (size_t k = 0; k < POINTS; k++)
        places[k] = (uint32_t)k + 150;
    fos_site alone = draw(&rooms[2], 1, 3, 1);
    fos_site sites[] = {draw(&rooms[0], 1, 3, 1), draw(&rooms[1], 1, 0.1, 2)};
    sites[1].places = places;
    run("cmeans", "{}", &alone, 1, 3);
    run("horizontal", "{'sweeps': 1}", sites, 2, 3);
    for (size_t k = 0; k < POINTS; k++)
        if (k < 150)
            assert_close(midpoint(sites, k % 3, k), midpoint(&alone, k % 3, k), 0, 1e-3);
        else
            assert_true(midpoint(sites, k % 3, k) > fmin(midpoint(&alone, k % 3, k), 0.9));
    assert_true(midpoint(sites, 0, 300) > midpoint(&alone, 0, 300));
}

static void the_unit_and_the_origin_do_not_matter(void **state)
{
    (void)state;
    static room rooms[4];
    fos_site sites[4];
    for (size_t s = 0; s < 4; s++)
        sites[s] = draw(&rooms[s], 1, 3, s % 2);
    for (size_t k = 0; k < 2 * (size_t)POINTS; k++)
        rooms[2 + k % 2].values[k / 2] = (rooms[k % 2].values[k / 2] + 1e4) * 1e-30;
    run("horizontal", "{'type': 2}", sites, 2, 3);
    run("horizontal", "{'type': 2}", sites + 2, 2, 3);
    for (size_t at = 0; at < 3 * (size_t)POINTS; at++)
        assert_close(rooms[2].upper[at], rooms[0].upper[at], 0, 1e-6);
}

TEST_MAIN(cmocka_unit_test(every_clusterer_keeps_the_contract),
          cmocka_unit_test(c_means_ends_at_a_fixed_point_of_its_equations),
          cmocka_unit_test(a_type_2_centre_is_the_middle_of_the_best_switch_points),
          cmocka_unit_test(a_sweep_minimises_the_collaborative_objective),
          cmocka_unit_test(clean_peers_mend_a_noisy_site_even_with_another_sequence),
          cmocka_unit_test(peers_are_heard_only_at_their_own_places),
          cmocka_unit_test(the_unit_and_the_origin_do_not_matter))
