/* The bundled perturbations, as a source of cases applies them, against known answers. */
#include "../support.h"
#include "lib/cases/source.h"

#include <foschia/perturbation.h>

#include <string.h>

static fos_image image_of(fos_pixel type, size_t width, size_t height, size_t depth)
{
    fos_image image = {0};
    fos_error error;
    assert_succeeds(fos_image_shape(&image, type, (size_t[]){width, height, depth}, 1, &error),
                    error);
    memset(image.pixels, 0, fos_image_bytes(&image));
    return image;
}

/* Frees the perturbation. */
static float *perturb(fos_component *perturbation, uint64_t seed, fos_image *image)
{
    fos_error error;
    const fos_source source = {.perturbation = perturbation, .seed = seed};
    assert_succeeds(fos_perturb_image(&source, image, &error), error);
    fos_component_free(perturbation);
    return image->pixels;
}

enum { SIDE = 256, AREA = SIDE * SIDE, HALF = AREA / 2 };

/* Its first half is air, and its second is tissue. */
static fos_image halves(float air, float tissue)
{
    fos_image image = image_of(FOS_FLOAT32, SIDE, SIDE, 1);
    for (size_t i = 0; i < AREA; i++)
        ((float *)image.pixels)[i] = i < HALF ? air : tissue;
    return image;
}

static double moment(const float *values, double origin, int power)
{
    double sum = 0;
    for (size_t i = 0; i < HALF; i++)
        sum += pow(values[i] - origin, power);
    return sum / HALF;
}

static void rician_noise_has_rices_moments(void **state)
{
    (void)state;
    for (int zero = 0; zero >= -50; zero -= 50) {
        fos_image image = halves((float)zero, (float)zero + 200);
        float *noisy =
            perturb(test_component("perturbation", "rician", "{'level': 0.5}"), 1, &image);
        double s = 100, a = 200;
        assert_close(moment(noisy, zero, 1), s * sqrt(M_PI / 2), 0.01, 0);
        assert_close(moment(noisy, zero, 2), 2 * s * s, 0.02, 0);
        /* By quadrature of the Rice density. */
        assert_close(moment(noisy + HALF, zero, 1), 227.238, 0.01, 0);
        assert_close(moment(noisy + HALF, zero, 4), pow(a, 4) + 8 * pow(a * s, 2) + 8 * pow(s, 4),
                     0.03, 0);
        fos_image_free(&image);
    }
}

static void a_bias_field_is_a_quadratic_that_spans_its_strength(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 5; seed++) {
        fos_image image = halves(0, 100);
        float *biased = perturb(test_component("perturbation", "bias_field", "{}"), seed, &image);
        double least = INFINITY, most = 0;
        for (size_t i = HALF; i < AREA; i++) {
            least = fmin(least, biased[i]);
            most = fmax(most, biased[i]);
        }
        assert_close(least, 80, 1e-5, 0);
        assert_close(most, 120, 1e-5, 0);
        assert_close(moment(biased, 0, 2), 0, 0, 0);
        const float *at = biased + HALF + 9;
        const size_t step = 40 * SIDE + 70; /* third differences vanish along any line */
        assert_close(at[3 * step] - 3 * at[2 * step] + 3 * at[step] - at[0], 0, 0, 1e-3);
        fos_image_free(&image);
    }
}

static void contrast_is_one_power_within_its_limits(void **state)
{
    (void)state;
    double least = 1, most = 1;
    for (uint64_t seed = 0; seed < 100; seed++) {
        fos_image image = image_of(FOS_UINT8, 101, 1, 1);
        for (uint8_t i = 0; i <= 100; i++)
            ((uint8_t *)image.pixels)[i] = 20 + i;
        float *bent =
            perturb(test_component("perturbation", "contrast", "{'gamma': 2}"), seed, &image);
        double power = log((bent[50] - 20.0) / 100) / log(0.5);
        for (int i = 0; i <= 100; i++)
            assert_close(bent[i], 20 + 100 * pow(i / 100.0, power), 0, 1e-3);
        least = fmin(least, power);
        most = fmax(most, power);
        fos_image_free(&image);
    }
    assert_close(least, 0.54, 0, 0.04);
    assert_close(most, 1.87, 0, 0.13);
}

static void resolution_keeps_ramps_and_thick_slices_and_loses_stripes(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 8; seed++) {
        fos_image image = image_of(FOS_FLOAT32, 30, 30, 4);
        image.spacing[2] = 5;
        float *pixels = image.pixels;
        for (int i = 0; i < 3600; i++) {
            int x = i % 30, y = i / 30 % 30, z = i / 900;
            pixels[i] = (float)(x + 2 * y + 100 * (z % 2) + (x % 2 ? 9 : -9) + (y % 2 ? 5 : -5));
        }
        perturb(test_component("perturbation", "resolution", "{'factor': 4}"), seed, &image);
        for (int i = 0; i < 3600; i++) {
            int x = i % 30, y = i / 30 % 30, z = i / 900;
            if (x >= 6 && x < 24 && y >= 6 && y < 24)
                assert_close(pixels[i], x + 2 * y + 100 * (z % 2), 0, 1e-3);
        }
        fos_image_free(&image);
    }
}

static void no_strength_changes_nothing_and_gaps_stay(void **state)
{
    (void)state;
    const char *const none[][2] = {{"rician", "{'level': 0}"},
                                   {"bias_field", "{'strength': 0}"},
                                   {"contrast", "{'gamma': 1}"},
                                   {"resolution", "{'factor': 1}"}};
    for (size_t n = 0; n < FOS_COUNT(none); n++) {
        fos_image image = halves(3, 70), same = halves(3, 70);
        ((float *)image.pixels)[HALF] = ((float *)same.pixels)[HALF] = NAN;
        perturb(test_component("perturbation", none[n][0], "%s", none[n][1]), 1, &image);
        assert_memory_equal(image.pixels, same.pixels, fos_image_bytes(&same));
        float *pixels = perturb(test_component("perturbation", none[n][0], "{}"), 1, &image);
        for (size_t i = 0; i < AREA; i++)
            assert_true(i == HALF ? isnan(pixels[i]) : isfinite(pixels[i]));
        fos_image_free(&image);
        fos_image_free(&same);
    }
}

/* Returns the perturbed region as a mask like the given one, and frees the perturbation. */
static fos_image redraw(fos_component *perturbation, uint64_t seed, const fos_image *mask)
{
    fos_error error;
    fos_region region = {0};
    const fos_source source = {.perturbation = perturbation, .seed = seed};
    assert_succeeds(fos_region_from_mask(&region, mask, mask, &error), error);
    assert_succeeds(fos_perturb_region(&source, 7, mask, &region, &error), error);
    fos_image drawn = image_of(FOS_UINT8, mask->size[0], mask->size[1], mask->size[2]);
    fos_image_copy_geometry(&drawn, mask);
    const size_t *size = region.inside.size, *corner = region.corner;
    for (size_t row = 0; row < size[1] * size[2]; row++) {
        size_t y = corner[1] + row % size[1], z = corner[2] + row / size[1];
        memcpy((uint8_t *)drawn.pixels + (z * mask->size[1] + y) * mask->size[0] + corner[0],
               (uint8_t *)region.inside.pixels + row * size[0], size[0]);
    }
    fos_region cut = {0}; /* the region is as if it had been cut from that mask */
    assert_succeeds(fos_region_from_mask(&cut, &drawn, mask, &error), error);
    assert_int_equal(region.count, cut.count);
    assert_memory_equal(size, cut.inside.size, sizeof cut.inside.size);
    assert_memory_equal(region.inside.origin, cut.inside.origin, sizeof cut.inside.origin);
    fos_region_free(&cut);
    fos_region_free(&region);
    fos_component_free(perturbation);
    return drawn;
}

static double along(const fos_image *image, size_t index, int axis)
{
    for (int a = 0; a < axis; a++)
        index /= image->size[a];
    return (double)(index % image->size[axis]) * image->spacing[axis];
}

static double apart(const fos_image *image, size_t first, size_t second)
{
    double distance = 0;
    for (int a = 0; a < 3; a++)
        distance = hypot(distance, along(image, first, a) - along(image, second, a));
    return distance;
}

static void add_ball(fos_image *mask, size_t centre, double radius)
{
    for (size_t i = 0; i < fos_image_pixels(mask); i++)
        ((uint8_t *)mask->pixels)[i] |= apart(mask, i, centre) <= radius;
}

static size_t count_of(const fos_image *mask)
{
    size_t count = 0;
    for (size_t i = 0; i < fos_image_pixels(mask); i++)
        count += ((uint8_t *)mask->pixels)[i];
    return count;
}

static void growing_and_shrinking_match_a_search_of_all_pairs(void **state)
{
    (void)state;
    fos_random random = fos_random_start(1);
    for (int round = 0; round < 8; round++) {
        fos_image mask =
            round % 2 ? image_of(FOS_UINT8, 20, 14, 4) : image_of(FOS_UINT8, 36, 24, 1);
        memcpy(mask.spacing, (double[]){0.7, 1, 1.6}, sizeof mask.spacing);
        size_t pixels = fos_image_pixels(&mask);
        add_ball(&mask, fos_random_below(&random, pixels), 6);
        add_ball(&mask, fos_random_below(&random, pixels), 2);
        const uint8_t *old = mask.pixels;
        for (uint8_t mark = 0; mark < 2; mark++) {
            double distance = 0.7 + (mark ? 3 : 1) * fos_random_unit(&random);
            fos_image drawn = redraw(test_component("perturbation", mark ? "grow" : "shrink",
                                                    "{'distance': %.17g}", distance),
                                     1, &mask);
            for (size_t i = 0; i < pixels; i++) {
                bool is_near = false;
                for (size_t j = 0; j < pixels && !is_near; j++)
                    is_near = old[j] == mark && apart(&mask, i, j) <= distance;
                assert_int_equal(((uint8_t *)drawn.pixels)[i], is_near ? mark : !mark);
            }
            fos_image_free(&drawn);
        }
        fos_image_free(&mask);
    }
}

static void each_of_many_specks_grows(void **state)
{
    (void)state;
    fos_image mask = image_of(FOS_UINT8, 1, 4000, 1);
    for (size_t i = 1; i < 4000; i += 4)
        ((uint8_t *)mask.pixels)[i] = 1;
    fos_image drawn = redraw(test_component("perturbation", "grow", "{'distance': 1}"), 1, &mask);
    for (size_t i = 0; i < 4000; i++)
        assert_int_equal(((uint8_t *)drawn.pixels)[i], i % 4 < 3);
    fos_image_free(&drawn);
    fos_image_free(&mask);
}

static void no_region_vanishes(void **state)
{
    (void)state;
    fos_image mask = image_of(FOS_UINT8, 12, 12, 1);
    add_ball(&mask, 6 * 12 + 6, 2);
    fos_image thin = redraw(test_component("perturbation", "shrink", "{'distance': 4}"), 1, &mask);
    assert_int_equal(count_of(&thin), 5); /* of 13, by a distance of 1 */
    fos_image far = redraw(test_component("perturbation", "shift", "{'distance': 50}"), 1, &mask);
    assert_memory_equal(far.pixels, mask.pixels, fos_image_bytes(&mask));
    fos_image_free(&mask);
    fos_image_free(&thin);
    fos_image_free(&far);
}

static void a_shift_goes_its_distance_in_any_direction(void **state)
{
    (void)state;
    fos_image mask = image_of(FOS_UINT8, 60, 60, 1);
    mask.spacing[0] = mask.spacing[1] = 0.5;
    add_ball(&mask, 30 * 60 + 30, 4);
    unsigned quadrants = 0;
    for (uint64_t seed = 0; seed < 20; seed++) {
        fos_image moved =
            redraw(test_component("perturbation", "shift", "{'distance': 6}"), seed, &mask);
        assert_int_equal(count_of(&moved), count_of(&mask));
        double by[2] = {0};
        for (size_t i = 0; i < fos_image_pixels(&mask); i++)
            for (int a = 0; a < 2; a++)
                by[a] += ((uint8_t *)moved.pixels)[i] * (along(&mask, i, a) - 15);
        assert_close(hypot(by[0], by[1]) / (double)count_of(&mask), 6, 0, 0.36);
        quadrants |= 1U << ((by[0] > 0) + 2 * (by[1] > 0));
        fos_image_free(&moved);
    }
    assert_int_equal(quadrants, 15);
    fos_image_free(&mask);
}

static fos_image roughened(uint64_t seed, const fos_image *mask)
{
    return redraw(test_component("perturbation", "roughen", "{}"), seed, mask);
}

static void roughening_keeps_the_mean_size_and_moves_a_core_with_its_rim(void **state)
{
    (void)state;
    enum { ROUNDS = 40, CENTRE = 32 * 64 + 30 };
    fos_image core = image_of(FOS_UINT8, 64, 64, 1), rim = image_of(FOS_UINT8, 64, 64, 1),
              both = image_of(FOS_UINT8, 64, 64, 1);
    add_ball(&core, CENTRE, 9);
    add_ball(&both, CENTRE, 20);
    for (size_t i = 0; i < fos_image_pixels(&both); i++)
        ((uint8_t *)rim.pixels)[i] = ((uint8_t *)both.pixels)[i] - ((uint8_t *)core.pixels)[i];
    double size = 0;
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        fos_image inner = roughened(seed, &core), outer = roughened(seed, &rim),
                  whole = roughened(seed, &both);
        const uint8_t *marks = whole.pixels;
        size_t changed = 0;
        for (size_t i = 0; i < fos_image_pixels(&both); i++) {
            assert_int_equal(((uint8_t *)inner.pixels)[i] + ((uint8_t *)outer.pixels)[i], marks[i]);
            changed += marks[i] != ((uint8_t *)both.pixels)[i];
        }
        assert_in_range(changed, 50, 250); /* about a pixel along an outline of 126 */
        size += (double)count_of(&whole) / ROUNDS;
        fos_image_free(&inner);
        fos_image_free(&outer);
        fos_image_free(&whole);
    }
    assert_close(size, (double)count_of(&both), 0.02, 0);
    fos_image_free(&core);
    fos_image_free(&rim);
    fos_image_free(&both);
}

/* A box from `low` to just before `high`, on the image's grid. */
static fos_region box_on(const fos_image *image, const size_t low[3], const size_t high[3])
{
    fos_region region = {
        .corner = {low[0], low[1], low[2]},
        .inside = image_of(FOS_UINT8, high[0] - low[0], high[1] - low[1], high[2] - low[2])};
    region.count = fos_image_pixels(&region.inside);
    memset(region.inside.pixels, 1, region.count);
    fos_region_place(&region, image);
    return region;
}

static void downsampling_keeps_a_ramp_and_its_regions_in_their_place(void **state)
{
    (void)state;
    fos_component *halving = test_component("perturbation", "downsample", "{}");
    for (int has_spacing = 0; has_spacing < 2; has_spacing++) {
        fos_error error;
        fos_image image = image_of(FOS_UINT16, 40, 20, has_spacing ? 6 : 1);
        if (has_spacing)
            assert_succeeds(fos_image_place(&image, (double[]){7, 8, 9},
                                            (double[]){1, 0, 0, 0, 1, 0, 0, 0, 5}, &error),
                            error);
        for (size_t i = 0; i < fos_image_pixels(&image); i++)
            ((uint16_t *)image.pixels)[i] = (uint16_t)(i % 40 + 100 * (i / 40 % 20));
        fos_region regions[] = {box_on(&image, (size_t[]){10, 4, 0}, (size_t[]){22, 12, 1}),
                                box_on(&image, (size_t[]){2, 2, 0}, (size_t[]){3, 3, 1})};
        const fos_source source = {.perturbation = halving};
        assert_succeeds(fos_perturb_grid(&source, 1, &image, regions, 2, &error), error);
        assert_memory_equal(image.size, ((size_t[]){20, 10, has_spacing ? 6 : 1}),
                            sizeof image.size);
        for (size_t i = 0; i < fos_image_pixels(&image); i++)
            assert_close(((float *)image.pixels)[i],
                         (double)(2 * (i % 20) + 200 * (i / 20 % 10)) + 50.5, 1e-6, 0);
        assert_close(image.spacing[0], 1 + has_spacing, 0, 0);
        assert_close(image.origin[1], has_spacing ? 8.5 : 0, 0, 0);
        assert_int_equal(regions[0].count, 6 * 4);
        assert_memory_equal(regions[0].corner, ((size_t[]){5, 2, 0}), sizeof regions[0].corner);
        assert_close(regions[0].inside.spacing[1], 1 + has_spacing, 0, 0);
        assert_int_equal(regions[1].count, 0);
        fos_region_free(&regions[0]);
        fos_region_free(&regions[1]);
        fos_image_free(&image);
    }
    fos_component_free(halving);
}

/* Two lines of noise along an axis, which lie a thick slice apart on another. */
static fos_image coarsened_lines(const char *name, double factor, size_t length, int axis,
                                 uint64_t seed)
{
    fos_image image = image_of(FOS_FLOAT32, axis ? 1 : length, axis ? length : 1, 2);
    image.spacing[2] = 9;
    fos_random random = fos_random_start(length);
    for (size_t i = 0; i < 2 * length; i++)
        ((float *)image.pixels)[i] = (float)fos_random_unit(&random);
    fos_component *step = test_component("perturbation", name, "{'factor': %g}", factor);
    const fos_perturbation *api = step->plugin->api;
    fos_error error;
    random = fos_random_start(seed);
    assert_succeeds((api->image ? api->image : api->regrid)(step->params, &image, &random, &error),
                    error);
    fos_component_free(step);
    return image;
}

static void rows_of_any_length_are_coarsened_as_columns_are(void **state)
{
    (void)state;
    for (size_t length = 2; length < 70; length++)
        for (uint64_t seed = 0; seed < 8; seed++) {
            const char *name = seed % 4 ? "resolution" : "downsample";
            double factor = seed < 6 ? 2 : 2.5;
            fos_image rows = coarsened_lines(name, factor, length, 0, seed),
                      columns = coarsened_lines(name, factor, length, 1, seed);
            assert_int_equal(rows.size[0], columns.size[1]);
            for (size_t i = 0; i < fos_image_pixels(&rows); i++)
                assert_close(((float *)rows.pixels)[i], ((float *)columns.pixels)[i], 0, 1e-6);
            fos_image_free(&rows);
            fos_image_free(&columns);
        }
}

static void a_rescan_adds_noise_to_half_the_cases_but_not_to_erased_air(void **state)
{
    (void)state;
    int noisy = 0;
    for (uint64_t seed = 0; seed < 60; seed++) {
        fos_image image = halves(0, 200);
        bool is_erased = seed % 2;
        for (size_t i = 0; !is_erased && i < HALF; i += 2)
            ((float *)image.pixels)[i] = 1;
        float *pixels =
            perturb(test_component("perturbation", "rescan", "{'gamma': 1}"), seed, &image);
        double deviation = sqrt(moment(pixels + HALF, 200, 2));
        assert_true(deviation < 0.145 * 200);
        noisy += deviation > 0;
        if (is_erased)
            assert_close(moment(pixels, 0, 1), 0, 0, 0);
        else if (deviation > 5)
            assert_close(moment(pixels, 0, 1), deviation * sqrt(M_PI / 2), 0.03, 0);
        fos_image_free(&image);
    }
    assert_in_range(noisy, 20, 40);
}

TEST_MAIN(cmocka_unit_test(rows_of_any_length_are_coarsened_as_columns_are),
          cmocka_unit_test(downsampling_keeps_a_ramp_and_its_regions_in_their_place),
          cmocka_unit_test(a_rescan_adds_noise_to_half_the_cases_but_not_to_erased_air),
          cmocka_unit_test(rician_noise_has_rices_moments),
          cmocka_unit_test(a_bias_field_is_a_quadratic_that_spans_its_strength),
          cmocka_unit_test(contrast_is_one_power_within_its_limits),
          cmocka_unit_test(resolution_keeps_ramps_and_thick_slices_and_loses_stripes),
          cmocka_unit_test(no_strength_changes_nothing_and_gaps_stay),
          cmocka_unit_test(growing_and_shrinking_match_a_search_of_all_pairs),
          cmocka_unit_test(each_of_many_specks_grows), cmocka_unit_test(no_region_vanishes),
          cmocka_unit_test(a_shift_goes_its_distance_in_any_direction),
          cmocka_unit_test(roughening_keeps_the_mean_size_and_moves_a_core_with_its_rim))
