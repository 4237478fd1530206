/* The parts of learner.network that a whole fit cannot show. tests/lua/training_spec.lua has the
 * rest. */
#include "../support.h"

#include "common/training/augment.h"
#include "learner/network/holdout.h"

#include <math.h>

enum { CLASSES = 3, SIDE = 9 };

static fos_table *patients(size_t rows, size_t count, bool mixed, fos_random *random)
{
    fos_error error;
    fos_table *table = fos_table_new(rows, 0, NULL, &error);
    assert_non_null(table);
    table->classes = CLASSES;
    for (size_t r = 0; r < rows; r++) {
        size_t patient = fos_random_below(random, count);
        table->group[r] = (uint32_t)(2 * patient); /* a fold's numbers have gaps */
        table->label[r] = (uint32_t)(mixed ? fos_random_below(random, CLASSES) : patient % CLASSES);
    }
    return table;
}

static void validation_takes_whole_patients_and_its_share_of_each_class(void **state)
{
    (void)state;
    enum { ROWS = 600, PATIENTS = 120 };
    for (uint64_t seed = 0; seed < 40; seed++) {
        fos_random random = fos_random_start(seed);
        bool mixed = seed % 2;
        fos_table *table = patients(ROWS, PATIENTS, mixed, &random);
        row_list sides[2];
        fos_error error;
        assert_succeeds(hold_out(table, 0.2, &random, &table->arena, &sides[0], &sides[1], &error),
                        error);
        int seen[ROWS] = {0}, sides_of[2 * PATIENTS] = {0}, of_class[CLASSES][2] = {0};
        for (size_t s = 0; s < 2; s++)
            for (size_t i = 0; i < sides[s].count; i++) {
                size_t row = sides[s].items[i];
                seen[row]++;
                sides_of[table->group[row]] |= 1 << s;
                of_class[table->label[row]][s]++;
            }
        for (size_t r = 0; r < ROWS; r++)
            assert_true(seen[r] == 1 && sides_of[table->group[r]] != 3);
        for (size_t c = 0; c < CLASSES; c++)
            assert_close((double)of_class[c][1] / (of_class[c][0] + of_class[c][1]), 0.2, 0,
                         mixed ? 0.1 : 0.04);
        fos_table_free(table);
    }
}

static void a_patient_with_most_of_a_class_is_never_held_out(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 40; seed++) {
        fos_random random = fos_random_start(seed);
        fos_table *table = patients(28, CLASSES, false, &random);
        for (uint32_t r = 0; r < 28; r++) {
            table->label[r] = 0;
            table->group[r] = r < 20 ? 0 : r;
        }
        row_list learning, validation;
        fos_error error;
        double share = seed % 2 ? 0.15 : 0.001; /* too little even for the smallest patient */
        assert_succeeds(
            hold_out(table, share, &random, &table->arena, &learning, &validation, &error), error);
        assert_int_equal(validation.count, seed % 2 ? 4 : 1);
        fos_table_free(table);
    }
}

static void a_class_keeps_its_last_patient(void **state)
{
    (void)state;
    fos_random random = fos_random_start(1);
    fos_table *table = patients(30, CLASSES, false, &random);
    row_list learning, validation;
    fos_error error;
    assert_int_equal(hold_out(table, 0.5, &random, &table->arena, &learning, &validation, &error),
                     -1);
    assert_contains(error.message, "validation = 0");
    assert_succeeds(hold_out(table, 0, &random, &table->arena, &learning, &validation, &error),
                    error);
    assert_int_equal(learning.count, 30);
    fos_table_free(table);
}

/* Bilinear interpolation is exact on a ramp. */
static void a_distortion_moves_a_ramp_as_its_map_says(void **state)
{
    (void)state;
    uint8_t ramp[SIDE * SIDE];
    for (size_t i = 0; i < sizeof ramp; i++)
        ramp[i] = (uint8_t)(20 * (i % SIDE) + 3 * (i / SIDE));
    const distortion quarter_turn = {{{0, -1}, {1, 0}}, {0.5F / SIDE, -1.25F / SIDE}, 1.5F, 1};
    float result[SIDE][SIDE];
    distort(&quarter_turn, ramp, SIDE, result[0], SIDE, 1);
    for (size_t y = 0; y < SIDE; y++)
        for (size_t x = 0; x < SIDE; x++) {
            double grey = 20 * fmin(8.5 - (double)y, 8) + 3 * fmax((double)x - 1.25, 0);
            assert_close(result[y][x], fmin(1.5 * grey, 255), 1e-5, 1e-4);
        }
}

/* A third of the side around pixel (6, 2), mirrored and at twice the resolution. */
static void a_part_of_a_picture_is_enlarged_and_its_tones_are_bent(void **state)
{
    (void)state;
    uint8_t ramp[SIDE * SIDE];
    for (size_t i = 0; i < sizeof ramp; i++)
        ramp[i] = (uint8_t)(20 * (i % SIDE) + 3 * (i / SIDE));
    distortion by =
        distortion_within(distortion_plain(true), (float[]){6.5F / SIDE, 2.5F / SIDE}, 1.0F / 3);
    float result[6][6];
    distort(&by, ramp, SIDE, result[0], 6, 1);
    for (size_t y = 0; y < 6; y++)
        for (size_t x = 0; x < 6; x++)
            assert_close(result[y][x], 20 * (7.25 - (double)x / 2) + 3 * (0.75 + (double)y / 2),
                         1e-5, 0);
    by.power = 2;
    distort(&by, ramp, SIDE, result[0], 1, 1);
    assert_close(result[0][0], 126.0 * 126 / 255, 1e-5, 0);
}

static void draws_fill_their_ranges_and_stay_within_them(void **state)
{
    (void)state;
    const settings with = {.rotation_degrees = 15,
                           .shift = 0.1,
                           .zoom = 0.2,
                           .brightness = 0.3,
                           .gamma = 0.4,
                           .mirror = true};
    const double reach[] = {15, 0.1, 0.1, 0.2, 0.3, 0.4};
    double least[FOS_COUNT(reach)] = {0}, most[FOS_COUNT(reach)] = {0}, mirrored = 0;
    for (uint64_t seed = 0; seed < 1000; seed++) {
        fos_random random = fos_random_start(seed);
        distortion by = distortion_draw(&with, &random);
        double area = by.matrix[0][0] * by.matrix[1][1] - by.matrix[0][1] * by.matrix[1][0];
        const double drawn[] = {atan2f(by.matrix[0][1], by.matrix[1][1]) * 180 / M_PI,
                                by.shift[0],
                                by.shift[1],
                                1 / sqrt(fabs(area)) - 1,
                                by.gain - 1,
                                logf(by.power)};
        for (size_t i = 0; i < FOS_COUNT(reach); i++) {
            least[i] = fmin(least[i], drawn[i]);
            most[i] = fmax(most[i], drawn[i]);
        }
        mirrored += area < 0;
    }
    for (size_t i = 0; i < FOS_COUNT(reach); i++) {
        assert_close(least[i], -reach[i], 0.02, 0);
        assert_close(most[i], reach[i], 0.02, 0);
    }
    assert_close(mirrored, 500, 0, 60);
}

TEST_MAIN(cmocka_unit_test(validation_takes_whole_patients_and_its_share_of_each_class),
          cmocka_unit_test(a_patient_with_most_of_a_class_is_never_held_out),
          cmocka_unit_test(a_class_keeps_its_last_patient),
          cmocka_unit_test(a_distortion_moves_a_ramp_as_its_map_says),
          cmocka_unit_test(a_part_of_a_picture_is_enlarged_and_its_tones_are_bent),
          cmocka_unit_test(draws_fill_their_ranges_and_stay_within_them))
