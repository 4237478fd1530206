/* Damages small tables at random. Each must be refused with a message, or give a sheet that is
 * whole and whose text is UTF-8. FOSCHIA_FUZZ_ROUNDS makes the run longer. */
#include "files.h"

#include <jansson.h>
#include <math.h>

enum { ROUNDS = 20000, MOST_BYTES = 1024, MOST_EDITS = 6 };

static const char *const PIECES[] = {
    ",",  ";",    "\t",    "\n",       "\r",        "\r\n",         "\"",       "\"\"",      "'",
    " ",  "?",    "-",     ".",        "1,234",     "1e999",        "%",        "{",         "}",
    "\0", "\xc2", "sep=",  "\xc2\xa0", "\xe2\x88",  "\xef\xbb\xbf", "<null>",   "@data\n",   "[",
    "|",  ",,,,", "class", "@inputs ", "@outputs ", "@attribute ",  "\n\n\n\n", "0000000000"};

static size_t edit(char *text, size_t size, fos_random *random)
{
    size_t at = fos_random_below(random, size + 1), kind = fos_random_below(random, 8);
    size_t length = fos_random_below(random, kind == 0 ? size - at + 1 : size - at < 8 ? 1 : 8);
    char piece[MOST_BYTES];
    if (kind < 3) {
        memmove(text + at, text + at + length, size - at - length);
        return size - length;
    }
    if (kind == 3) {
        length = fos_random_below(random, size - at + 1);
        memcpy(piece, text + at, length);
        at = fos_random_below(random, size + 1);
    } else {
        const char *chosen = PIECES[fos_random_below(random, FOS_COUNT(PIECES))];
        length = *chosen ? strlen(chosen) : 1;
        memcpy(piece, chosen, length);
    }
    if (size + length > MOST_BYTES)
        return size;
    memmove(text + at + length, text + at, size - at);
    memcpy(text + at, piece, length);
    return size + length;
}

static void assert_utf8(const char *text)
{
    json_t *string = json_string(text);
    assert_non_null(string);
    json_decref(string);
}

static void assert_whole(const fos_sheet *sheet)
{
    size_t rows = fos_sheet_rows(sheet);
    assert_in_range(rows, 1, MOST_BYTES);
    assert_in_range(fos_sheet_columns(sheet), 1, MOST_BYTES);
    for (size_t c = 0; c < fos_sheet_columns(sheet); c++) {
        double values[MOST_BYTES];
        fos_error error;
        bool has_numbers = fos_sheet_numbers(sheet, c, values, &error) == 0;
        assert_utf8(has_numbers ? fos_sheet_name(sheet, c) : error.message);
        for (size_t r = 0; r < rows; r++) {
            const char *cell = fos_sheet_cell(sheet, r, c);
            assert_utf8(cell);
            assert_true(r == 0 || fos_sheet_line(sheet, r) > fos_sheet_line(sheet, r - 1));
            assert_true(!has_numbers || isfinite(values[r]) != fos_cell_is_missing(cell));
        }
    }
}

static void fuzz(const char *format, const char *const *seeds, size_t seed_count)
{
    fos_error problem;
    const fos_reader *reader = fos_registry_find(test_registry(), "reader", format, &problem)->api;
    const char *asked = getenv("FOSCHIA_FUZZ_ROUNDS");
    size_t rounds = asked ? strtoul(asked, NULL, 10) : ROUNDS, accepted = 0;
    fos_random random = fos_random_start(1);
    for (size_t round = 0; round < rounds; round++) {
        char text[MOST_BYTES + 1];
        size_t size = strlen(seeds[round % seed_count]);
        memcpy(text, seeds[round % seed_count], size);
        for (size_t edits = 1 + fos_random_below(&random, MOST_EDITS); edits > 0; edits--)
            size = edit(text, size, &random);
        /* Of the exact size, so that a sanitiser sees a read past the end. */
        unsigned char *bytes = calloc(size + 1, 1);
        assert_non_null(bytes);
        fos_file file = {.path = "fuzz", .bytes = memcpy(bytes, text, size), .size = size};
        fos_error error = {.message = ""};
        if (size && reader->recognises(&file)) {
            fos_sheet *sheet = reader->read_sheet(&file, &error);
            assert_true(sheet || *error.message);
            if (sheet)
                assert_whole(sheet);
            accepted += sheet != NULL;
            fos_sheet_free(sheet);
        }
        free(bytes);
    }
    assert_in_range(accepted, rounds / 50, rounds - rounds / 50);
}

static void damaged_csv_is_read_or_refused(void **state)
{
    (void)state;
    static const char *const seeds[] = {
        "id,size,class\na,1.5,x\nb,-2e3,y\nc,NA,x\n",
        "Title;;\n;;\nid;size;class;\n\"a\";1,5;\"x\ny\";\nb;1.234;\"\"\"\";\n",
        "\xef\xbb\xbfsep=:\r\n:\xc3\xa9:b\r\n1:\xe2\x88\x92.5: \xc2\xa0z\r\n2:?:w",
    };
    fuzz("csv", seeds, FOS_COUNT(seeds));
}

static void damaged_keel_is_read_or_refused(void **state)
{
    (void)state;
    static const char *const seeds[] = {
        "@relation r\n@attribute a real [0, 9]\n@attribute b{1,2}\n@attribute c {x, y}\n"
        "@inputs a, b\n@outputs c\n@data\n1.5, 1, x\n<null>, 2, y\n3, 1, x\n",
        "% \xc3\xa9\r\n@RELATION r\r\n@attribute 'a b' numeric\r\n@attribute class string\r\n"
        "@data\r\n1,'x, y'\r\n?,\"\xc3\xa9\"",
    };
    fuzz("keel", seeds, FOS_COUNT(seeds));
}

TEST_MAIN(cmocka_unit_test(damaged_csv_is_read_or_refused),
          cmocka_unit_test(damaged_keel_is_read_or_refused))
