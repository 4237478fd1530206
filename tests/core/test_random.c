#include "../support.h"

#include <foschia/random.h>

static void streams_are_splitmix_and_xoshiro(void **state)
{
    (void)state;
    /* SplitMix64's first output from 0. */
    assert_int_equal(fos_random_start(0).state[0], 0xe220a8397b1dcdafU);
    /* By hand: rotl(2 * 5, 7) * 9, and then the second word is 2 ^ (3 ^ 1) = 0. */
    fos_random random = {{1, 2, 3, 4}};
    assert_int_equal(fos_random_bits(&random), 11520);
    assert_int_equal(fos_random_bits(&random), 0);
    assert_int_equal(fos_random_bits(&random), 1509978240);
}

static void draws_have_their_distributions(void **state)
{
    (void)state;
    enum { DRAWS = 60000 };
    fos_random random = fos_random_start(1);
    double sum = 0, squares = 0, low_third = 0;
    /* Plain remainders would put half of the draws in the lowest third of this range. */
    size_t third = SIZE_MAX / 4;
    for (int i = 0; i < DRAWS; i++) {
        double normal = fos_random_normal(&random), unit = fos_random_unit(&random);
        assert_true(unit >= 0 && unit < 1);
        sum += normal;
        squares += normal * normal;
        low_third += fos_random_below(&random, 3 * third) < third;
    }
    assert_close(sum / DRAWS, 0, 0, 0.02);
    assert_close(squares / DRAWS, 1, 0, 0.02);
    assert_close(low_third / DRAWS, 1.0 / 3, 0, 0.01);
}

static void derived_seeds_all_differ(void **state)
{
    (void)state;
    static const char *const purposes[] = {"", "fold", "trial", "folds"};
    uint64_t seeds[400];
    for (size_t i = 0; i < FOS_COUNT(seeds); i++) {
        seeds[i] = fos_seed_derive(i % 10, purposes[i / 100], i / 10 % 10);
        for (size_t earlier = 0; earlier < i; earlier++)
            assert_int_not_equal(seeds[earlier], seeds[i]);
    }
}

TEST_MAIN(cmocka_unit_test(streams_are_splitmix_and_xoshiro),
          cmocka_unit_test(draws_have_their_distributions),
          cmocka_unit_test(derived_seeds_all_differ))
