/* Maps: against the plain twin in windows of seeded, awkward regions, and against PyRadiomics. */
#include "plain.h"

#include <foschia/mask.h>
#include <foschia/random.h>
#include <foschia/tasks.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { MAPS = 93 };

typedef struct mapped {
    extraction run;
    fos_region region;
    fos_image maps[MOST_FEATURES];
    int status;
} mapped;

static int keep(void *context, size_t feature, const fos_map *map, fos_error *error)
{
    return fos_image_take_channel(&((mapped *)context)->maps[feature], &map->image, 1, error);
}

static int carry_on(void *context, fos_error *error)
{
    (void)context, (void)error;
    return 0;
}

static mapped *try_mapping(const char *params, const test_case *sample)
{
    mapped *all = calloc(1, sizeof *all);
    assert_non_null(all);
    extraction *run = &all->run;
    *run = sample->image.size[2] > 1 ? extraction_open_3d(params) : extraction_open(params);
    assert_succeeds(fos_region_from_mask(&all->region, &sample->mask, &sample->image, &run->error),
                    run->error);
    all->status = run->api->map(run->workspace, &sample->image, &all->region,
                                &(fos_map_sink){keep, carry_on, all}, &run->error);
    return all;
}

static mapped *mapping(const char *params, const test_case *sample)
{
    mapped *all = try_mapping(params, sample);
    assert_succeeds(all->status && all->status != FOS_REMARK, all->run.error);
    return all;
}

static void release(mapped *all)
{
    for (size_t f = 0; f < all->run.names.count; f++)
        fos_image_free(&all->maps[f]);
    fos_region_free(&all->region);
    extraction_close(&all->run);
    free(all);
}

/* So that `feature` reads the maps at this pixel of their box. */
static const extraction *at_pixel(mapped *all, size_t pixel)
{
    for (size_t f = 0; f < all->run.names.count; f++)
        all->run.values[f] = all->maps[f].pixels ? ((float *)all->maps[f].pixels)[pixel] : NAN;
    return &all->run;
}

static void compare_windows(const test_case *sample, plain_settings settings, int radius,
                            size_t windows, size_t seed)
{
    const bool *flat = settings.force_2d;
    char params[400];
    snprintf(params, sizeof params,
             "{'normalize': false, 'bin_width': %g, 'shift': %g, 'radius': %d, 'gldm_alpha': %d,"
             "'distances': [%d], 'weighting': '%s', 'force_2d': %s, 'force_2d_axis': '%s'}",
             settings.bin_width, settings.shift, radius, settings.alpha, settings.distance,
             settings.merged ? "euclidean" : "none",
             flat[0] || flat[1] || flat[2] ? "true" : "false",
             flat[0]   ? "x"
             : flat[1] ? "y"
                       : "z");
    mapped *all = mapping(params, sample);
    const size_t *size = all->region.inside.size, *corner = all->region.corner;
    fos_random random = fos_random_start(seed);
    while (windows > 0) {
        size_t pixel = fos_random_below(&random, fos_image_pixels(&all->region.inside));
        if (!((const uint8_t *)all->region.inside.pixels)[pixel]) {
            assert_true(feature(at_pixel(all, pixel), "glcm_Id") == 0);
            continue;
        }
        const int centre[] = {(int)(corner[0] + pixel % size[0]),
                              (int)(corner[1] + pixel / size[0] % size[1]),
                              (int)(corner[2] + pixel / size[0] / size[1])};
        plain_features plain;
        plain_window(sample, settings, centre, radius, &plain);
        assert_int_equal(plain.count, MAPS);
        at_pixel(all, pixel);
        for (size_t i = 0; i < MAPS; i++) {
            const char *name = plain.items[i].name;
            char what[100];
            snprintf(what, sizeof what, "%s of case %zu", name, seed);
            assert_agree(what, feature(&all->run, name), plain.items[i].value, 1e-6,
                         strcmp(name, "glcm_MCC") == 0 ? 1e-6 : 1e-7);
        }
        windows--;
    }
    release(all);
}

static void windows_of_volumes_match_the_twin(void **state)
{
    (void)state;
    fos_random random = fos_random_start(1);
    for (size_t seed = 0; seed < 72; seed++) {
        plain_settings settings = {.bin_width = seed % 5 ? 30 : 14,
                                   .shift = 7,
                                   .alpha = (int)fos_random_below(&random, 3),
                                   .distance = 1 + fos_random_chance(&random, 0.2),
                                   .merged = fos_random_chance(&random, 0.15)};
        settings.force_2d[fos_random_below(&random, 3)] = fos_random_chance(&random, 0.4);
        test_case sample = case_random_volume(seed, 5);
        compare_windows(&sample, settings, 1 + (int)fos_random_below(&random, 3), 5, seed);
        case_free(&sample);
    }
}

/* All is marked but the first column. */
static test_case noisy_slice(size_t width, size_t height, size_t levels)
{
    fos_random random = fos_random_start(levels);
    test_case sample = case_new(FOS_UINT16, width, height);
    for (size_t i = 0; i < width * height; i++)
        case_set(&sample, i % width, i / width, (double)fos_random_below(&random, levels),
                 i % width > 0);
    return sample;
}

/* Long rows are cut into several strips, and MCC has another method for many levels. */
static void windows_of_slices_match_the_twin(void **state)
{
    (void)state;
    static const struct {
        size_t width, height, levels, windows;
        int radius;
    } cases[] = {{300, 4, 3, 30, 2}, {9, 9, 1, 3, 1}, {20, 20, 50, 3, 6}, {15, 14, 72, 2, 14}};
    for (size_t i = 0; i < FOS_COUNT(cases); i++) {
        test_case sample = noisy_slice(cases[i].width, cases[i].height, cases[i].levels);
        compare_windows(&sample, (plain_settings){.bin_width = 1, .distance = 1}, cases[i].radius,
                        cases[i].windows, i);
        case_free(&sample);
    }
}

static test_case rough_corner(void)
{
    test_case sample = case_new_volume(FOS_FLOAT64, 10, 9, 9);
    for (size_t i = 0; i < fos_image_pixels(&sample.image); i++) {
        size_t x = i % 10, y = i / 10 % 9, z = i / 90;
        case_set(&sample, x, i / 10,
                 (double)((7 * x * x + 13 * y * z + 29 * x * y + 5 * z) % 101) - 20,
                 x < 6 && y < 6 && z < 6);
    }
    return sample;
}

/* PyRadiomics 3.0.1 gave these at (5, 4, 0), whose window leaves both the region and the image. */
static void unmasked_windows_match_pyradiomics(void **state)
{
    (void)state;
    static const answer answers[] = {
        {"firstorder_Entropy", 3.33633533}, {"glcm_Idmn", 0.887550536},
        {"glcm_MCC", 0.608622336},          {"gldm_DependenceVariance", 0.9856},
        {"glrlm_RunEntropy", 3.48161587},   {"glszm_ZoneEntropy", 4.13569955},
        {"ngtdm_Busyness", 0.417552384}};
    test_case sample = rough_corner();
    mapped *all =
        mapping("{'normalize': false, 'bin_width': 10, 'radius': 2, 'masked': false}", &sample);
    for (const answer *known = answers; known < answers + FOS_COUNT(answers); known++)
        assert_agree(known->name, feature(at_pixel(all, 4 * 6 + 5), known->name), known->value,
                     1e-6, 0);
    release(all);
    case_free(&sample);
}

/* Through every step before the windows, and under either convention. */
static void a_window_that_holds_the_region_gives_its_features(void **state)
{
    (void)state;
    static const char *const settings[] = {
        "{'radius': 5, 'resample': [2], 'images': ['wavelet', 'log', 'lbp3d'], 'sigma': [2, 100]}",
        "{'radius': 5, 'convention': 'ibsi', 'bin_count': 5, 'resample': [2]}",
        "{'radius': 5, 'resegment': [50], 'distances': [1, 4]}"};
    for (size_t i = 0; i < FOS_COUNT(settings); i++) {
        test_case sample = rough_corner();
        mapped *all = mapping(settings[i], &sample);
        extraction *run = &all->run;
        assert_succeeds(extraction_run(run, &sample), run->error);
        size_t compared = 0;
        for (size_t f = 0; f < run->names.count; f++) {
            const float *values = all->maps[f].pixels;
            assert_true(run->api->has_map(run->workspace, f) == (values != NULL));
            size_t last = values ? fos_image_pixels(&all->maps[f]) - 1 : 0;
            while (last > 0 && values[last] == 0)
                last--;
            if (values)
                assert_agree(run->names.items[f], values[last], run->values[f], 1e-6, 1e-6);
            compared += values != NULL;
        }
        assert_true(compared >= MAPS);
        release(all);
        case_free(&sample);
    }
}

/* A window's mean of a ramp is its centre's value, so each map says where its pixels are. */
static void maps_lie_where_their_pixels_were_measured(void **state)
{
    (void)state;
    static const char *const steps[] = {"'padding': 2", "'crop': true, 'padding': 2",
                                        "'resample': [1.5, 1, 2.5], 'interpolator': 'linear'"};
    test_case sample = case_new_volume(FOS_FLOAT64, 16, 16, 16);
    fos_error error;
    const double origin[] = {10, -20, 30}, turned[] = {0.6, 0.8, 0, -1.6, 1.2, 0, 0, 0, -3};
    assert_succeeds(fos_image_place(&sample.image, origin, turned, &error), error);
    fos_image_copy_geometry(&sample.mask, &sample.image);
    double at[3];
    for (size_t i = 0; i < fos_image_pixels(&sample.image); i++) {
        size_t x = i % 16, y = i / 16 % 16, z = i / 256;
        fos_image_locate(&sample.image, (double[]){(double)x, (double)y, (double)z}, at);
        case_set(&sample, x, i / 16, at[0] + 3 * at[1] + 7 * at[2],
                 x - 5 < 5 && y - 6 < 4 && z - 7 < 3);
    }
    for (size_t i = 0; i < FOS_COUNT(steps); i++) {
        char params[200];
        snprintf(params, sizeof params,
                 "{'normalize': false, 'features': ['firstorder_Mean'], 'masked': false, %s}",
                 steps[i]);
        mapped *all = mapping(params, &sample);
        const fos_image *map = all->maps;
        fos_image_locate(map, (double[]){2, 1, 1}, at);
        assert_agree(steps[i], at_pixel(all, (map->size[1] + 1) * map->size[0] + 2)->values[0],
                     at[0] + 3 * at[1] + 7 * at[2], 1e-6, 1e-5);
        release(all);
    }
    case_free(&sample);
}

static void threads_change_no_bit(void **state)
{
    (void)state;
    test_case sample = case_random_volume(3, 12);
    fos_error error;
    assert_succeeds(fos_tiles_grant(3, &error), error);
    mapped *several = mapping("{'radius': 2}", &sample);
    assert_succeeds(fos_tiles_grant(1, &error), error);
    mapped *one = mapping("{'radius': 2}", &sample);
    for (size_t f = VOLUME_FEATURES - MAPS; f < VOLUME_FEATURES; f++)
        assert_memory_equal(one->maps[f].pixels, several->maps[f].pixels,
                            fos_image_bytes(&one->maps[f]));
    release(several);
    release(one);
    case_free(&sample);
}

static void what_cannot_be_mapped_is_refused(void **state)
{
    (void)state;
    static const char *const refusals[][2] = {
        {"{'radius': 16}", "lower it"},
        {"{'normalize': false, 'bin_count': 8}", "firstorder_Energy is too large"}};
    test_case sample = rough_corner();
    case_set(&sample, 1, 1, 1e30, true);
    for (size_t i = 0; i < FOS_COUNT(refusals); i++) {
        mapped *all = try_mapping(refusals[i][0], &sample);
        assert_int_equal(all->status, -1);
        assert_non_null(strstr(all->run.error.message, refusals[i][1]));
        release(all);
    }
    case_free(&sample);
}

TEST_MAIN(cmocka_unit_test(windows_of_volumes_match_the_twin),
          cmocka_unit_test(windows_of_slices_match_the_twin),
          cmocka_unit_test(unmasked_windows_match_pyradiomics),
          cmocka_unit_test(a_window_that_holds_the_region_gives_its_features),
          cmocka_unit_test(maps_lie_where_their_pixels_were_measured),
          cmocka_unit_test(threads_change_no_bit),
          cmocka_unit_test(what_cannot_be_mapped_is_refused))
