/* Seeded, awkward regions: against the plain twin, and against what must not change a feature. */
#include "plain.h"

#include <foschia/random.h>

#include <math.h>
#include <stdio.h>

typedef enum layout { RING, BLOBS, DUST, DIAGONAL, NEARLY_ALL, LAYOUTS } layout;
typedef enum texture { NOISE, RAMP, WAVES, STRIPES, PATCHES, FLAT, TEXTURES } texture;

static bool marks(layout kind, double x, double y, double side, fos_random *random)
{
    double radius = hypot(x - side / 2, y - side / 2);
    switch (kind) {
    case RING:
        return radius > side / 6 && radius < side / 1.9;
    case BLOBS:
        return sin(x / 2) * sin(y / 3) > 0.2;
    case DUST:
        return fos_random_chance(random, 0.1);
    case DIAGONAL:
        return x == y;
    default:
        return fos_random_chance(random, 0.9);
    }
}

/* From 0 to 1. */
static double shade(texture kind, size_t x, size_t y, double side, fos_random *random)
{
    double noise = fos_random_unit(random), u = (double)x, v = (double)y;
    switch (kind) {
    case NOISE:
        return noise;
    case RAMP:
        return (u + v) / (2 * side);
    case WAVES:
        return 0.45 + 0.4 * sin(u / 4) * cos(v / 5) + 0.1 * noise;
    case STRIPES: /* the negative end of the spectrum decides MCC */
        return (x % 2 ? 0.4 : 0) + 0.6 * noise;
    case PATCHES: /* long runs and large zones, some of one size */
        return (double)((x / 35 + y / 6) % 3) / 2;
    default:
        return 0.5;
    }
}

static test_case draw(size_t seed)
{
    fos_random random = fos_random_start(seed);
    fos_pixel type = (fos_pixel)fos_random_below(&random, 3);
    size_t most = fos_random_chance(&random, 0.3) ? 4 : 42;
    size_t width = 3 + fos_random_below(&random, most),
           height = 3 + fos_random_below(&random, most);
    double side = (double)(width > height ? width : height);
    double offset = type == FOS_UINT8 ? 3 : type == FOS_UINT16 ? 65000 : -100;

    test_case sample = case_new(type, width, height);
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++)
            case_set(&sample, x, y,
                     offset + 250 * shade((texture)(seed % TEXTURES), x, y, side, &random),
                     marks((layout)(seed % LAYOUTS), (double)x, (double)y, side, &random));
    /* Never a single line, a blank image, or a mask that looks inverted. */
    case_set(&sample, 1, 1, case_value(&sample, 1, 1), true);
    case_set(&sample, 2, 2, case_value(&sample, 2, 2), true);
    for (size_t y = 0; y < height; y++)
        case_set(&sample, 0, y, offset - 1, false);
    if (fos_random_chance(&random, 0.5)) {
        sample.image.spacing[0] = 0.49;
        sample.image.spacing[1] = 1.3;
    }
    return sample;
}

static plain_settings settings_of(bool normalize, double scale, double bin_width, double shift)
{
    return (plain_settings){
        .normalize = normalize, .scale = scale, .bin_width = bin_width, .shift = shift};
}

static void assert_matches_twin(extraction *run, test_case *sample, plain_settings settings,
                                size_t seed)
{
    assert_succeeds(extraction_run(run, sample), run->error);
    plain_features plain;
    plain_extract(sample, settings, &plain);
    assert_int_equal(plain.count, FEATURES);
    for (size_t i = 0; i < FEATURES; i++) {
        char what[100];
        snprintf(what, sizeof what, "%s of case %zu", plain.items[i].name, seed);
        assert_agree(what, feature(run, plain.items[i].name), plain.items[i].value, 1e-9, 1e-8);
    }
}

static void compare_with_twin(plain_settings settings, size_t first_seed, size_t count)
{
    char params[200];
    snprintf(params, sizeof params,
             "{'normalize': %s, 'normalize_scale': %g, 'bin_width': %g, 'shift': %g}",
             settings.normalize ? "true" : "false", settings.scale, settings.bin_width,
             settings.shift);
    extraction run = extraction_open(params);
    for (size_t seed = first_seed; seed < first_seed + count; seed++) {
        test_case sample = draw(seed);
        assert_matches_twin(&run, &sample, settings, seed);
        case_free(&sample);
    }
    extraction_close(&run);
}

static void normalised_features_match_the_twin(void **state)
{
    (void)state;
    compare_with_twin(settings_of(true, 100, 25, 300), 0, 150);
    compare_with_twin(settings_of(true, 10, 0.7, -5), 1000, 30);
}

static void raw_features_match_the_twin(void **state)
{
    (void)state;
    compare_with_twin(settings_of(false, 1, 100, 0), 2000, 150);
    /* Whole values fall on edges that 2.2 and 10 put at rounded and at exact places. */
    compare_with_twin(settings_of(false, 1, 10, 0), 3000, 90);
    compare_with_twin(settings_of(false, 1, 2.2, 0), 4000, 10);
}

/* Here the iteration runs out of new directions early, and MCC is sometimes exactly 0. */
static void mcc_of_few_levels_matches_the_twin(void **state)
{
    (void)state;
    extraction run = extraction_open("{'normalize': false, 'bin_width': 1, 'shift': 0}");
    fos_random random = fos_random_start(1);
    for (size_t attempt = 0; attempt < 3000; attempt++) {
        test_case sample = case_new(FOS_UINT8, 5, 4);
        for (size_t i = 0; i < 16; i++)
            case_set(&sample, i % 4, i / 4, (double)fos_random_below(&random, 3 + attempt % 2),
                     true);
        assert_matches_twin(&run, &sample, settings_of(false, 1, 1, 0), attempt);
        case_free(&sample);
    }
    extraction_close(&run);
}

static test_case redraw(const test_case *sample, fos_pixel type, bool transposed)
{
    const size_t *size = sample->image.size;
    test_case copy = case_new(type, size[transposed], size[!transposed]);
    copy.image.spacing[0] = sample->image.spacing[transposed];
    copy.image.spacing[1] = sample->image.spacing[!transposed];
    for (size_t y = 0; y < size[1]; y++)
        for (size_t x = 0; x < size[0]; x++)
            case_set(&copy, transposed ? y : x, transposed ? x : y, case_value(sample, x, y),
                     case_marks(sample, x, y));
    return copy;
}

static void transposing_or_storing_as_floats_changes_nothing(void **state)
{
    (void)state;
    extraction original = extraction_open("{}"), changed = extraction_open("{}");
    for (size_t seed = 0; seed < 120; seed++) {
        test_case sample = draw(seed);
        assert_succeeds(extraction_run(&original, &sample), original.error);
        test_case copies[] = {redraw(&sample, sample.image.type, true),
                              redraw(&sample, FOS_FLOAT32, false)};
        for (test_case *copy = copies; copy < copies + FOS_COUNT(copies); copy++) {
            assert_succeeds(extraction_run(&changed, copy), changed.error);
            for (size_t i = 0; i < FEATURES; i++)
                assert_agree(original.names.items[i], changed.values[i], original.values[i], 1e-9,
                             1e-9);
            case_free(copy);
        }
        case_free(&sample);
    }
    extraction_close(&original);
    extraction_close(&changed);
}

static void one_family_in_a_new_workspace_gives_the_same_bits(void **state)
{
    (void)state;
    static const char *const families[] = {"shape", "firstorder", "glcm", "gldm",
                                           "glrlm", "glszm",      "ngtdm"};
    extraction used = extraction_open("{}");
    for (size_t seed = 0; seed < 30; seed++) {
        test_case sample = draw(seed);
        assert_succeeds(extraction_run(&used, &sample), used.error);
        size_t column = 0;
        for (size_t f = 0; f < FOS_COUNT(families); f++) {
            char params[100];
            snprintf(params, sizeof params, "{'families': ['%s']}", families[f]);
            extraction fresh = extraction_open(params);
            assert_succeeds(extraction_run(&fresh, &sample), fresh.error);
            for (size_t i = 0; i < fresh.names.count; i++, column++) {
                assert_string_equal(fresh.names.items[i], used.names.items[column]);
                assert_agree(fresh.names.items[i], fresh.values[i], used.values[column], 0, 0);
            }
            extraction_close(&fresh);
        }
        assert_int_equal(column, FEATURES);
        case_free(&sample);
    }
    extraction_close(&used);
}

TEST_MAIN(cmocka_unit_test(normalised_features_match_the_twin),
          cmocka_unit_test(raw_features_match_the_twin),
          cmocka_unit_test(mcc_of_few_levels_matches_the_twin),
          cmocka_unit_test(transposing_or_storing_as_floats_changes_nothing),
          cmocka_unit_test(one_family_in_a_new_workspace_gives_the_same_bits))
