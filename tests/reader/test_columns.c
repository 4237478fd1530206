/* Whole columns of numbers and texts, against the C library. */
#include "files.h"

#include "lib/sheet/printing.h"

#include <inttypes.h>
#include <math.h>

enum { ROWS = 20000, LONGEST = 48 };
static char text[ROWS * LONGEST];

static void assert_reads_as_strtod_does(void)
{
    static double values[ROWS];
    fos_sheet *sheet = parse(text);
    fos_error error;
    assert_succeeds(fos_sheet_numbers(sheet, 0, values, &error), error);
    for (size_t row = 0; row < fos_sheet_rows(sheet); row++) {
        char cell[LONGEST];
        snprintf(cell, sizeof cell, "%s", fos_sheet_cell(sheet, row, 0));
        if (strchr(cell, ','))
            *strchr(cell, ',') = '.';
        double expected = strtod(cell, NULL);
        assert_memory_equal(&values[row], &expected, sizeof expected);
    }
    fos_sheet_free(sheet);
}

/* Halfway between two doubles, as nearly as 17 to 23 characters can spell it. */
static void numbers_near_a_tie_round_as_strtod_does(void **state)
{
    (void)state;
    fos_random random = fos_random_start(1);
    char *end = stpcpy(text, "x\n");
    for (int row = 0; row < ROWS; row++) {
        double below = pow(10, 11 * fos_random_unit(&random) - 4);
        long double tie = ((long double)below + nextafter(below, INFINITY)) / 2;
        int places = 22 - row % 7 - snprintf(NULL, 0, "%.0f", floor(below));
        end += sprintf(end, "%.*Lf\n", places, tie);
    }
    assert_reads_as_strtod_does();
}

/* With up to 27 digits on either side of the mark, and exponents that pass the table of powers. */
static void long_numbers_and_exponents_round_as_strtod_does(void **state)
{
    (void)state;
    fos_random random = fos_random_start(5);
    for (int round = 0; round < 2; round++) {
        char *end = stpcpy(text, "x\ty\n");
        for (int row = 0; row < ROWS; row++) {
            double below = pow(10, 300 * fos_random_unit(&random) - 150);
            long double tie = ((long double)below + nextafter(below, INFINITY)) / 2;
            int places = (int)fos_random_below(&random, 27);
            char spelt[LONGEST];
            sprintf(spelt, "%#.*Le", places, row % 50 ? tie : 0);
            int moved = (int)fos_random_below(&random, (size_t)places + 1);
            int exponent = (int)strtol(spelt + places + 3, NULL, 10) - moved;
            end += sprintf(end, "%.*s%.*s%c%.*s", row % 2, "-", row % 7 ? 0 : row % 4, "000",
                           *spelt, moved, spelt + 2);
            if (moved < places)
                end += sprintf(end, "%c%.*s", ".,"[round], places - moved, spelt + 2 + moved);
            int width = (int)fos_random_below(&random, 7);
            if (width < 6)
                end += sprintf(end, row % 3 ? "e%0*d" : "E%+0*d", width, exponent);
            end = stpcpy(end, "\t0\n");
        }
        assert_reads_as_strtod_does();
    }
}

static void what_only_looks_like_an_exponent_is_refused(void **state)
{
    (void)state;
    static const char *const cells[] = {"1.5e",   "1.5e-", "1.5e+-1", "1.5e1.5",   "1.5e1e1",
                                        "1.5e5x", "1.5d5", "1.5 e5",  "1.5.5e1",   "1,5e1",
                                        "e5",     "-e5",   "--1.5e1", "1.5e100 g", "1.5e999",
                                        "1.5-1",  "1.5e:", "1.5é"};
    for (size_t i = 0; i < FOS_COUNT(cells); i++) {
        enum { BEFORE = 70 };
        char *end = stpcpy(text, "x\ty\n");
        for (int row = 0; row < BEFORE; row++)
            end = stpcpy(end, "2.5e-3\t0\n");
        sprintf(end, "%s\t0", cells[i]);
        fos_sheet *sheet = parse(text);
        double values[BEFORE + 1];
        fos_error error;
        assert_int_equal(fos_sheet_numbers(sheet, 0, values, &error), -1);
        assert_non_null(strstr(error.message, cells[i]));
        fos_sheet_free(sheet);
    }
}

/* A program built for 0.4 has no `is_taken`, so anything may lie in its place. */
static void text_in_memory_stays_its_callers(void **state)
{
    (void)state;
    static const unsigned char bytes[] = "x,y\n1,2\n";
    bool is_taken = false;
    fos_file file = {
        .path = "memory", .bytes = bytes, .size = sizeof bytes - 1, .is_taken = &is_taken};
    fos_error error;
    fos_sheet *sheet = fos_parse_sheet(test_registry(), &file, &error);
    assert_non_null(sheet);
    assert_false(is_taken);
    assert_string_equal(fos_sheet_cell(sheet, 0, 1), "2");
    fos_sheet_free(sheet);
}

/* A column is read with as few words as its cells so far have needed. */
static void columns_of_any_width_and_either_mark_read_as_strtod_does(void **state)
{
    (void)state;
    fos_random random = fos_random_start(2);
    for (size_t round = 0; round < 100; round++) {
        char *end = stpcpy(text, "x\ty\n");
        size_t rows = 2 + fos_random_below(&random, 300), whole = fos_random_below(&random, rows);
        for (size_t row = 0; row < rows; row++) {
            size_t most = 1 + round / 2 % 25 * (row + 1) / rows;
            int places = row < whole ? 0 : (int)fos_random_below(&random, most + 1);
            double value = (fos_random_unit(&random) - 0.5) * pow(10, (double)(round % 10));
            char *cell = end;
            end += sprintf(end, "%.*f\t0\n", places == 3 ? 4 : places, value);
            if (round % 2 && strchr(cell, '.'))
                *strchr(cell, '.') = ',';
        }
        assert_reads_as_strtod_does();
    }
}

static double draw_awkward(fos_random *random, int digits)
{
    double power = pow(10, (double)fos_random_below(random, 48) - 29),
           unit = fos_random_unit(random);
    uint64_t bits = fos_random_bits(random);
    char tie[LONGEST];
    switch (fos_random_below(random, 6)) {
    case 0:
        return unit * power;
    case 1: /* few bits, so often exactly on a tie */
        return ldexp((double)(bits >> 33 >> bits % 32), -(int)(40 * unit));
    case 2:
        return power * (1 + ((double)(bits % 41) - 20) * 0x1p-53);
    case 3:
        sprintf(tie, "%.0f5e%d", floor((0.1 + 0.9 * unit) * pow(10, digits)),
                (int)(bits % 44) - 28 - digits);
        return strtod(tie, NULL);
    case 4: /* rounds up to a power of ten, or only just does not */
        return power * (1 - unit * pow(10, -digits));
    default:
        memcpy(&unit, &bits, sizeof unit);
        return unit;
    }
}

static void numbers_are_spelt_as_printf_does(void **state)
{
    (void)state;
    enum { COUNT = 8001 };
    static double values[COUNT] = {0, -0.0, INFINITY, NAN, 5e-324, 1e-4, 9.9999999999999991e-5};
    static fos_short_text texts[COUNT];
    fos_random random = fos_random_start(3);
    for (int digits = 1; digits <= 17; digits++) {
        for (size_t i = 7; i < COUNT; i++)
            values[i] = copysign(draw_awkward(&random, digits), i % 2 ? 1 : -1);
        fos_spell_numbers(values, COUNT, digits, texts, 1);
        for (size_t i = 0; i < COUNT; i++) {
            char found[FOS_NUMBER_BYTES], expected[FOS_NUMBER_BYTES];
            *fos_print_short(found, texts + i) = '\0';
            sprintf(expected, "%.*g", digits, values[i]);
            assert_string_equal(found, isnan(values[i]) ? "" : expected);
            int64_t whole = (int64_t)fos_random_bits(&random) >> i % 64;
            *fos_print_whole(found, whole) = '\0';
            sprintf(expected, "%" PRId64, whole);
            assert_string_equal(found, expected);
        }
    }
}

/* They differ only in their ends, which fall on either side of each length that is read at once. */
static void equal_texts_get_one_code_up_to_the_limit(void **state)
{
    (void)state;
    enum { COUNT = 2000, LENGTHS = 70 };
    fos_random random = fos_random_start(4);
    for (size_t kinds = FOS_MAX_SHEET_CODES - 1; kinds <= FOS_MAX_SHEET_CODES + 1; kinds++) {
        size_t drawn[COUNT], firsts[FOS_MAX_SHEET_CODES];
        uint8_t codes[COUNT];
        char *end = stpcpy(text, "x,y\n");
        for (size_t row = 0; row < COUNT; row++) {
            size_t kind = drawn[row] = row < kinds ? row : fos_random_below(&random, kinds);
            end = (char *)memset(end, 'a', kind % LENGTHS) + kind % LENGTHS;
            end += sprintf(end, "%.*s,%zu\n", kind >= LENGTHS, &"-bcd"[kind / LENGTHS], row);
        }
        fos_sheet *sheet = parse(text);
        size_t count = fos_sheet_codes(sheet, 0, codes, firsts);
        assert_int_equal(count, kinds > FOS_MAX_SHEET_CODES ? 0 : kinds);
        for (size_t row = 0; count && row < COUNT; row++) {
            assert_int_equal(codes[row], drawn[row]);
            assert_int_equal(firsts[codes[row]], drawn[row]);
        }
        fos_sheet_free(sheet);
    }
}

TEST_MAIN(cmocka_unit_test(numbers_near_a_tie_round_as_strtod_does),
          cmocka_unit_test(long_numbers_and_exponents_round_as_strtod_does),
          cmocka_unit_test(what_only_looks_like_an_exponent_is_refused),
          cmocka_unit_test(text_in_memory_stays_its_callers),
          cmocka_unit_test(columns_of_any_width_and_either_mark_read_as_strtod_does),
          cmocka_unit_test(numbers_are_spelt_as_printf_does),
          cmocka_unit_test(equal_texts_get_one_code_up_to_the_limit))
