#include "../support.h"
#include "lib/cases/lookalikes.h"

#include <foschia/random.h>
#include <foschia/tasks.h>

#include <math.h>
#include <stdlib.h>

/* A few waves that depend on `scene`, at any size and depth. */
static fos_thumbnail thumbnail_of(uint64_t scene, size_t side, fos_pixel type, bool mirrored)
{
    fos_random random = fos_random_start(scene);
    double waves[4];
    for (size_t i = 0; i < FOS_COUNT(waves); i++)
        waves[i] = 30 * fos_random_unit(&random) - 15;
    fos_image image = {0};
    fos_error error;
    assert_succeeds(fos_image_shape(&image, type, (size_t[]){side, side, 1}, 1, &error), error);
    for (size_t row = 0; row < side; row++) {
        for (size_t column = 0; column < side; column++) {
            double x = ((double)(mirrored ? side - 1 - column : column) + 0.5) / (double)side;
            double y = ((double)row + 0.5) / (double)side;
            double value = 2 + sin(waves[0] * x + waves[1] * y) + cos(waves[2] * x + waves[3] * y);
            if (type == FOS_UINT8)
                ((uint8_t *)image.pixels)[row * side + column] = (uint8_t)(60 * value);
            else
                ((uint16_t *)image.pixels)[row * side + column] = (uint16_t)(9000 * value + 500);
        }
    }
    fos_thumbnail thumbnail;
    fos_thumbnail_of(&image, &thumbnail);
    fos_image_free(&image);
    return thumbnail;
}

static void group(const fos_thumbnail *thumbnails, size_t count, size_t *groups)
{
    fos_duplicates duplicates = {0};
    fos_error error;
    assert_succeeds(fos_find_duplicates(thumbnails, count, &duplicates, &error), error);
    assert_succeeds(fos_group_lookalikes(thumbnails, count, &duplicates, groups, &error), error);
    free(duplicates.pairs);
}

static void copies_are_found_whatever_their_size_depth_or_side(void **state)
{
    (void)state;
    enum { SCENES = 30, COPIES = 5, COUNT = SCENES * COPIES };
    static const size_t sides[COPIES] = {64, 50, 97, 128, 530};
    static fos_thumbnail thumbnails[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        size_t copy = i / SCENES;
        thumbnails[i] =
            thumbnail_of(i % SCENES, sides[copy], copy % 2 ? FOS_UINT16 : FOS_UINT8, copy > 2);
    }
    fos_duplicates found = {0};
    fos_error error;
    assert_succeeds(fos_find_duplicates(thumbnails, COUNT, &found, &error), error);
    assert_int_equal(found.count, SCENES * COPIES * (COPIES - 1) / 2);
    for (const fos_duplicate *pair = found.pairs; pair < found.pairs + found.count; pair++) {
        assert_int_equal(pair->first % SCENES, pair->second % SCENES);
        assert_int_equal(pair->mirrored, (pair->first / SCENES > 2) != (pair->second / SCENES > 2));
    }
    free(found.pairs);
}

enum { SIDE = FOS_THUMBNAIL_SIDE, AREA = SIDE * SIDE };

static double plain_correlation(const fos_thumbnail *a, const fos_thumbnail *b, bool mirrored)
{
    double x = 0, y = 0, xx = 0, yy = 0, xy = 0;
    for (size_t i = 0; i < AREA; i++) {
        double u = a->pixels[i], v = b->pixels[mirrored ? i ^ (SIDE - 1) : i];
        x += u, y += v, xx += u * u, yy += v * v, xy += u * v;
    }
    return (AREA * xy - x * y) / sqrt((AREA * xx - x * x) * (AREA * yy - y * y));
}

static void the_bound_loses_no_pair_near_the_threshold(void **state)
{
    (void)state;
    /* Two scenes are smooth and one is all fine detail. Each copy has noise of its own. */
    enum { COUNT = 70 };
    static fos_thumbnail thumbnails[COUNT];
    fos_random random = fos_random_start(5);
    for (size_t i = 0; i < COUNT; i++) {
        fos_thumbnail smooth = thumbnail_of(i % 3, SIDE, FOS_UINT8, false);
        fos_random detail = fos_random_start(6);
        double noise = 25 * fos_random_unit(&random);
        for (size_t p = 0; p < AREA; p++) {
            double value = i % 3 ? 0.8 * smooth.pixels[p] : 200 * fos_random_unit(&detail);
            thumbnails[i].pixels[i % 2 ? p ^ (SIDE - 1) : p] =
                (uint8_t)(value + noise * fos_random_unit(&random));
        }
    }
    fos_duplicates found = {0};
    fos_error error;
    assert_succeeds(fos_find_duplicates(thumbnails, COUNT, &found, &error), error);
    size_t next = 0, near_misses = 0;
    for (size_t i = 0; i < COUNT; i++)
        for (size_t j = i + 1; j < COUNT; j++) {
            double best = fmax(plain_correlation(&thumbnails[i], &thumbnails[j], false),
                               plain_correlation(&thumbnails[i], &thumbnails[j], true));
            near_misses += best > 0.98 && best < FOS_NEAR_DUPLICATE;
            if (best >= FOS_NEAR_DUPLICATE) {
                assert_true(next < found.count);
                assert_true(found.pairs[next].first == i && found.pairs[next].second == j);
                assert_true(fabs(found.pairs[next++].correlation - best) < 1e-12);
            }
        }
    assert_int_equal(next, found.count);
    assert_true(next > 50 && near_misses > 50);
    free(found.pairs);
}

/* Two of these correlate by the cosine of the angle between them. */
static fos_thumbnail at_angle(double degrees)
{
    fos_thumbnail made;
    for (size_t i = 0; i < AREA; i++) {
        size_t row = i / SIDE;
        made.pixels[i] =
            (uint8_t)(128 + 120 * cos(2 * M_PI * ((double)row / SIDE + degrees / 360)));
    }
    return made;
}

static void only_mutual_neighbours_are_joined(void **state)
{
    (void)state;
    /* The fourth is nearest to the first three, but they have each other. The last is flat. */
    const fos_thumbnail thumbnails[] = {
        at_angle(0), at_angle(10), at_angle(20), at_angle(60), {{0}}};
    size_t groups[FOS_COUNT(thumbnails)], expected[] = {0, 0, 0, 3, 4};
    group(thumbnails, FOS_COUNT(groups), groups);
    assert_memory_equal(groups, expected, sizeof groups);
}

static void third_neighbours_are_joined_only_into_a_small_group(void **state)
{
    (void)state;
    static fos_thumbnail thumbnails[200]; /* flat, but for the first four */
    static const double degrees[] = {0, 10, 20, 60};
    for (size_t i = 0; i < FOS_COUNT(degrees); i++)
        thumbnails[i] = at_angle(degrees[i]);
    size_t groups[200];
    group(thumbnails, 199, groups);
    assert_int_equal(groups[3], 3);
    group(thumbnails, 200, groups);
    assert_int_equal(groups[3], 0);
}

static void copies_do_not_crowd_out_a_neighbour(void **state)
{
    (void)state;
    const fos_thumbnail thumbnails[] = {at_angle(0), at_angle(0), at_angle(1), at_angle(20)};
    size_t groups[FOS_COUNT(thumbnails)], expected[] = {0, 0, 0, 0};
    group(thumbnails, FOS_COUNT(groups), groups);
    assert_memory_equal(groups, expected, sizeof groups);
}

/* Whether `other` is among the two that correlate best with `own`. */
static bool is_near(const double *correlations, size_t count, size_t own, size_t other)
{
    size_t better = 0;
    for (size_t i = 0; i < count; i++)
        better += i != own && correlations[own * count + i] > correlations[own * count + other];
    return better < 2 && correlations[own * count + other] > 0;
}

static void merge(size_t *groups, size_t count, size_t a, size_t b)
{
    for (size_t i = 0; i < count; i++)
        if (groups[i] == a || groups[i] == b)
            groups[i] = a < b ? a : b;
}

static void groups_are_those_of_a_plain_search_on_any_threads(void **state)
{
    (void)state;
    /* Too few for third neighbours. Squares of 2x2 make halving change no correlation. */
    enum { COUNT = 99 };
    static fos_thumbnail thumbnails[COUNT];
    static double correlations[COUNT * COUNT];
    fos_random random = fos_random_start(9);
    for (size_t i = 0; i < COUNT; i++) {
        fos_thumbnail smooth = thumbnail_of(i % 11, SIDE, FOS_UINT8, i % 2);
        for (size_t p = 0; p < AREA; p++) {
            size_t corner = p & ~(size_t)(SIDE | 1);
            thumbnails[i].pixels[p] =
                p == corner ? (uint8_t)(smooth.pixels[p] / 2 + fos_random_below(&random, 30 + i))
                            : thumbnails[i].pixels[corner];
        }
        for (size_t j = 0; j < i; j++)
            correlations[i * COUNT + j] = correlations[j * COUNT + i] =
                fmax(plain_correlation(&thumbnails[i], &thumbnails[j], false),
                     plain_correlation(&thumbnails[i], &thumbnails[j], true));
    }
    size_t expected[COUNT], groups[COUNT], links = 0;
    for (size_t i = 0; i < COUNT; i++) {
        expected[i] = i;
        for (size_t j = 0; j < i; j++) {
            if (!is_near(correlations, COUNT, i, j) || !is_near(correlations, COUNT, j, i))
                continue;
            merge(expected, i + 1, expected[i], expected[j]);
            links++;
        }
    }
    assert_true(links > 20);
    for (size_t threads = 3; threads > 0; threads--) {
        fos_error error;
        assert_succeeds(fos_tiles_grant(threads, &error), error);
        group(thumbnails, COUNT, groups);
        assert_memory_equal(groups, expected, sizeof groups);
    }
}

static void a_volume_shows_its_middle_planes(void **state)
{
    (void)state;
    fos_image volume = {0};
    fos_error error;
    assert_succeeds(fos_image_shape(&volume, FOS_INT16, (size_t[]){SIDE, SIDE, 3}, 1, &error),
                    error);
    fos_thumbnail middle = thumbnail_of(1, SIDE, FOS_UINT8, false), shown;
    for (size_t i = 0; i < (size_t)3 * AREA; i++)
        ((int16_t *)volume.pixels)[i] =
            (int16_t)(i / AREA == 1 ? middle.pixels[i % AREA] - 100 : (int)i);
    fos_thumbnail_of(&volume, &shown);
    assert_memory_equal(&shown, &middle, sizeof shown);
    fos_image_free(&volume);
}

static fos_thumbnail quarter_turned(const fos_thumbnail *from, bool mirrored)
{
    fos_thumbnail made;
    for (size_t y = 0; y < SIDE; y++)
        for (size_t x = 0; x < SIDE; x++)
            made.pixels[y * SIDE + x] = from->pixels[x * SIDE + (mirrored ? y : SIDE - 1 - y)];
    return made;
}

static void hashes_find_noisy_copies_in_every_orientation(void **state)
{
    (void)state;
    enum { SCENES = 200, TURNS = 4 };
    static fos_perceptual_hash hashes[2 * SCENES];
    fos_random random = fos_random_start(1);
    for (size_t scene = 0; scene < SCENES; scene++) {
        fos_thumbnail shown = thumbnail_of(0, SIDE, FOS_UINT8, false);
        for (size_t p = 0; p < AREA; p++)
            shown.pixels[p] = (uint8_t)(shown.pixels[p] / 2 + fos_random_below(&random, 24));
        fos_perceptual_hash_of(&shown, &hashes[scene]);
        for (size_t turn = 0; turn <= scene % TURNS; turn++)
            shown = quarter_turned(&shown, turn == 0 && scene / TURNS % 2);
        for (size_t p = 0; p < AREA; p++)
            shown.pixels[p] += (uint8_t)fos_random_below(&random, 6);
        fos_perceptual_hash_of(&shown, &hashes[SCENES + scene]);
    }
    fos_duplicates within = {0}, between = {0};
    fos_error error;
    assert_succeeds(fos_find_copies(hashes, FOS_COUNT(hashes), NULL, 0, &within, &error), error);
    assert_succeeds(fos_find_copies(hashes, SCENES, hashes + SCENES, SCENES, &between, &error),
                    error);
    assert_int_equal(within.count, SCENES);
    assert_int_equal(between.count, SCENES);
    for (size_t scene = 0; scene < SCENES; scene++) {
        assert_int_equal(within.pairs[scene].first, scene);
        assert_int_equal(within.pairs[scene].second, SCENES + scene);
        assert_int_equal(between.pairs[scene].first, scene);
        assert_int_equal(between.pairs[scene].second, scene);
    }
    free(within.pairs);
    free(between.pairs);
}

enum { CANVAS = 256, GRAIN = 40 };

typedef struct pose {
    size_t margin; /* to the left and to the right */
    double right, down, degrees;
} pose;

/* An oval that all scenes share, and a grain of the scene's own that moves with it. */
static fos_perceptual_hash hash_of_head(uint64_t scene, pose at)
{
    static double grain[GRAIN][GRAIN];
    fos_random random = fos_random_start(scene);
    for (size_t i = 0; i < (size_t)GRAIN * GRAIN; i++)
        grain[i / GRAIN][i % GRAIN] = 110 + 60 * fos_random_unit(&random);
    size_t width = CANVAS + 2 * at.margin;
    fos_image image = {0};
    fos_error error;
    assert_succeeds(fos_image_shape(&image, FOS_UINT8, (size_t[]){width, CANVAS, 1}, 1, &error),
                    error);
    double c = cos(at.degrees * M_PI / 180), s = sin(at.degrees * M_PI / 180);
    for (size_t row = 0; row < CANVAS; row++) {
        for (size_t column = 0; column < width; column++) {
            double x = ((double)column - (double)width / 2 - at.right) / CANVAS;
            double y = ((double)row - CANVAS / 2.0 - at.down) / CANVAS;
            double u = c * x - s * y, v = s * x + c * y;
            ((uint8_t *)image.pixels)[row * width + column] =
                hypot(u / 0.34, v / 0.42) < 1
                    ? (uint8_t)grain[(int)((v + 0.5) * GRAIN)][(int)((u + 0.5) * GRAIN)]
                    : 0;
        }
    }
    fos_thumbnail thumbnail;
    fos_perceptual_hash hash;
    fos_thumbnail_of(&image, &thumbnail);
    fos_perceptual_hash_of(&thumbnail, &hash);
    fos_image_free(&image);
    return hash;
}

static void hashes_follow_a_head_that_is_padded_shifted_or_rotated(void **state)
{
    (void)state;
    static const pose poses[] = {{.margin = 6},  {.margin = 40},  {.right = 2},    {.down = -11},
                                 {.degrees = 2}, {.degrees = -4}, {.degrees = 33}, {10, 3, 5, 3}};
    enum { SCENES = 5 * FOS_COUNT(poses) };
    static fos_perceptual_hash known[SCENES], sought[SCENES];
    for (size_t scene = 0; scene < SCENES; scene++) {
        known[scene] = hash_of_head(scene, (pose){0});
        sought[scene] = hash_of_head(scene, poses[scene % FOS_COUNT(poses)]);
    }
    fos_duplicates found = {0};
    fos_error error;
    assert_succeeds(fos_find_copies(known, SCENES, sought, SCENES, &found, &error), error);
    assert_int_equal(found.count, SCENES);
    for (size_t scene = 0; scene < SCENES; scene++)
        assert_true(found.pairs[scene].first == scene && found.pairs[scene].second == scene);
    free(found.pairs);
}

/* Saved records hold these bits. For x y, a + d - b - c has the sign of cos 2t at the angle t. */
static void the_hash_of_a_saddle_has_four_sectors(void **state)
{
    (void)state;
    fos_thumbnail saddle;
    for (size_t y = 0; y < SIDE; y++)
        for (size_t x = 0; x < SIDE; x++)
            saddle.pixels[y * SIDE + x] =
                (uint8_t)fmin(255, fmax(0, 128.5 + 0.4 * ((double)x - 31.5) * ((double)y - 31.5)));
    fos_perceptual_hash hash;
    fos_perceptual_hash_of(&saddle, &hash);
    const fos_texture *texture = &hash.in[FOS_IMAGE_FRAME];
    for (size_t quarter = 0; quarter < 4; quarter++) {
        size_t ray = quarter * FOS_HASH_RAYS / 4;
        assert_int_equal(texture->positive[ray], quarter % 2 ? 0 : 0xff);
        assert_int_equal(texture->negative[ray], quarter % 2 ? 0xff : 0);
    }
    assert_int_equal(sizeof hash, 512);
}

TEST_MAIN(cmocka_unit_test(hashes_find_noisy_copies_in_every_orientation),
          cmocka_unit_test(the_hash_of_a_saddle_has_four_sectors),
          cmocka_unit_test(hashes_follow_a_head_that_is_padded_shifted_or_rotated),
          cmocka_unit_test(groups_are_those_of_a_plain_search_on_any_threads),
          cmocka_unit_test(a_volume_shows_its_middle_planes),
          cmocka_unit_test(copies_are_found_whatever_their_size_depth_or_side),
          cmocka_unit_test(the_bound_loses_no_pair_near_the_threshold),
          cmocka_unit_test(only_mutual_neighbours_are_joined),
          cmocka_unit_test(third_neighbours_are_joined_only_into_a_small_group),
          cmocka_unit_test(copies_do_not_crowd_out_a_neighbour))
