/* The context extractor's distance transform and quantiles, against their definitions. */
#include "../support.h"

#include "common/distance.h"
#include "common/sample.h"

#include <foschia/random.h>

static double nearest_of_other_kind(const uint8_t *inside, const int size[3], int cell)
{
    double least = INFINITY;
    int width = size[0], height = size[1], area = width * height;
    for (int other = 0; other < area * size[2]; other++)
        if (inside[other] != inside[cell]) {
            int dx = other % width - cell % width, dy = other % area / width - cell % area / width;
            int dz = other / area - cell / area;
            least = fmin(least, sqrt(dx * dx + dy * dy + dz * dz));
        }
    return least;
}

static void distances_match_brute_force(void **state)
{
    (void)state;
    enum { SIDE = 37, REACH = 6 };
    static uint8_t inside[SIDE * SIDE];
    static float distance[SIDE * SIDE], scratch[2 * SIDE * SIDE];
    const double densities[] = {0, 0.01, 0.5, 0.99, 1};
    fos_random random = fos_random_start(3);
    for (size_t attempt = 0; attempt < 100; attempt++) {
        size_t longest = attempt % 2 ? SIDE : 11; /* a volume has no more cells */
        int size[3] = {2 + (int)fos_random_below(&random, longest - 1), 1, 1};
        for (int axis = 1; axis < (attempt % 2 ? 2 : 3); axis++)
            size[axis] += (int)fos_random_below(&random, longest);
        for (int i = 0; i < size[0] * size[1] * size[2]; i++)
            inside[i] = fos_random_chance(&random, densities[attempt % FOS_COUNT(densities)]);
        inside[1] = !inside[0];
        ctx_signed_distance(inside, size, REACH, distance, scratch);
        for (int i = 0; i < size[0] * size[1] * size[2]; i++) {
            double expected = nearest_of_other_kind(inside, size, i) - 0.5;
            if (inside[i] || expected <= REACH)
                assert_close(distance[i], inside[i] ? -expected : expected, 1e-6, 0);
            else
                assert_true(distance[i] >= REACH);
        }
    }
}

static void quantiles_match_counting(void **state)
{
    (void)state;
    fos_random random = fos_random_start(4);
    float values[200];
    for (size_t count = 1; count <= FOS_COUNT(values); count++) {
        size_t levels = 1 + fos_random_below(&random, count % 2 ? 4 : 1000);
        for (size_t i = 0; i < count; i++)
            values[i] = (float)fos_random_below(&random, levels);
        double share = (double)fos_random_below(&random, 5) / 4;
        double found = ctx_quantile((ctx_sample){values, count}, share);
        size_t below = 0, equal = 0;
        for (size_t i = 0; i < count; i++) {
            below += values[i] < found;
            equal += values[i] == found;
        }
        assert_true(equal > 0);
        assert_in_range(lround(share * (double)(count - 1)), below, below + equal - 1);
    }
    assert_true(isnan(ctx_quantile((ctx_sample){values, 0}, 0.5)));
}

TEST_MAIN(cmocka_unit_test(distances_match_brute_force), cmocka_unit_test(quantiles_match_counting))
