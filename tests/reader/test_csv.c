#include "files.h"

#include <math.h>

static void files_as_people_save_them_read_alike(void **state)
{
    (void)state;
    static const char *const forms[] = {
        "id,size,class\na,1.5,x\nb,-2,y\nc,,x\n",
        "id,size,class\r\na,1.5,x\r\nb,-2,y\r\nc,NA,x",
        "id,size,class\ra,1.5,x\rb,-2,y\rc,?,x\r",
        "\xef\xbb\xbf\"id\",\"size\",\"class\"\n\"a\",\"1.5\",\"x\"\n\"b\",-2,y\nc,\"\",\"x\"",
        "id;size;class\na;1,5;x\nb;-2;y\nc;#N/A;x\n",
        "id,size,class\na,\"1,5\",x\nb,\u22122,y\nc,nan,x\n",
        "id\tsize\tclass\na\t15e-1\tx\nb\t-2.\ty\n\"c\"\t\t\"x\"\n",
        "id,size,class\na,15e\u22121,x\nb,\u221220E\u22121,y\nc,,x\n",
        "id|size|class\na|+1.50|x\nb|-2|y\nc||x\n",
        "sep=:\r\nid:size:class\r\na:1.5:x\r\nb:-2:y\r\nc::x\r\n",
        "Study of sizes\nExported on Monday, at noon\n\nid,size,class\na,1.5,x\nb,-2,y\nc,,x\n",
        "One\nTwo\nThree\nFour\nFive\nid,size,class\na,1.5,x\nb,-2,y\nc,,x\n",
        "Study, 2024;;;;\n;;;;\nid;size;class;;\na;1,5;x;;\n;;;;\nb;-2;y;;\nc;;x;;\n;;;;\n",
        ",id,,size,class\n,a,,1.5,x\n\n \n,b,,-2,y,\n,c,,,x\n",
        " id , size , class \n a , 1.5\xc2\xa0, \" x \" \nb,\t-2,y\nc, ,x\n",
    };
    for (size_t i = 0; i < FOS_COUNT(forms); i++) {
        fos_sheet *sheet = parse(forms[i]);
        assert_int_equal(fos_sheet_rows(sheet), 3);
        assert_int_equal(fos_sheet_columns(sheet), 3);
        assert_string_equal(fos_sheet_name(sheet, 0), "id");
        assert_string_equal(fos_sheet_name(sheet, 2), "class");
        assert_string_equal(fos_sheet_cell(sheet, 0, 2), "x");
        assert_string_equal(fos_sheet_cell(sheet, 2, 0), "c");
        double sizes[3];
        fos_error error;
        assert_succeeds(fos_sheet_numbers(sheet, 1, sizes, &error), error);
        assert_true(sizes[0] == 1.5 && sizes[1] == -2 && isnan(sizes[2]));
        fos_sheet_free(sheet);
    }
}

static void quoted_cells_and_lines_are_kept(void **state)
{
    (void)state;
    fos_sheet *sheet =
        parse("Title\r\n,note\r\n0,\"a, \"\"b\"\"\r\nc,d\r\ne\"\r\n\r\n1,citt\xc3\xa0\r\n");
    assert_string_equal(fos_sheet_name(sheet, 0), "");
    assert_string_equal(fos_sheet_cell(sheet, 0, 1), "a, \"b\"\r\nc,d\r\ne");
    assert_string_equal(fos_sheet_cell(sheet, 1, 1), "citt\xc3\xa0");
    assert_int_equal(fos_sheet_line(sheet, 0), 3);
    assert_int_equal(fos_sheet_line(sheet, 1), 7);
    fos_sheet_free(sheet);

    sheet = parse("image\na;b.png\nc.png\n");
    assert_int_equal(fos_sheet_columns(sheet), 1);
    assert_string_equal(fos_sheet_cell(sheet, 0, 0), "a;b.png");
    fos_sheet_free(sheet);
}

enum { ANY_ROWS = 12, ANY_COLUMNS = 4, CELL_BYTES = 150 };

/* Writes a cell of letters and of all that needs quotes, and returns how many lines it adds. */
static size_t write_any_cell(fos_random *random, char *cell, char **to)
{
    static const char *const pieces[] = {"a",    "bc",  ",",  "\"",      "\n",
                                         "\r\n", "\rz", " x", "\xc3\xa0"};
    size_t kinds = fos_random_below(random, 2) ? FOS_COUNT(pieces) : 2, lines = 0;
    char *end = stpcpy(cell, "<");
    for (size_t left = fos_random_below(random, CELL_BYTES / 3); left > 0; left--) {
        const char *piece = pieces[fos_random_below(random, kinds)];
        lines += *piece == '\n' || *piece == '\r';
        end = stpcpy(end, piece);
    }
    stpcpy(end, ">");
    bool is_quoted = strpbrk(cell, ",\"\r\n") || fos_random_below(random, 4) == 0;
    const char *padding = fos_random_below(random, 8) ? "" : " ", *quote = is_quoted ? "\"" : "";
    *to = stpcpy(stpcpy(*to, padding), quote);
    for (const char *at = cell; *at; *(*to)++ = *at++)
        if (*at == '"')
            *(*to)++ = '"';
    *to = stpcpy(stpcpy(*to, quote), padding);
    return lines;
}

static void any_cells_read_back_wherever_they_fall_in_a_block(void **state)
{
    (void)state;
    static const char *const endings[] = {"\n", "\r\n", "\r"};
    static char text[ANY_ROWS * ANY_COLUMNS * 2 * CELL_BYTES],
        cells[ANY_ROWS][ANY_COLUMNS][CELL_BYTES];
    fos_random random = fos_random_start(1);
    for (size_t round = 0; round < 600; round++) {
        char *to = stpcpy(text, "a,b,c,d");
        size_t lines[ANY_ROWS], line = 1;
        for (size_t r = 0; r < ANY_ROWS; r++) {
            lines[r] = ++line;
            for (size_t c = 0; c < ANY_COLUMNS; c++) {
                to = stpcpy(to, c ? "," : endings[round % 3]);
                line += write_any_cell(&random, cells[r][c], &to);
            }
        }
        stpcpy(to, round % 2 ? endings[round % 3] : "");
        fos_sheet *sheet = parse(text);
        assert_int_equal(fos_sheet_rows(sheet), ANY_ROWS);
        for (size_t r = 0; r < ANY_ROWS; r++) {
            assert_int_equal(fos_sheet_line(sheet, r), lines[r]);
            for (size_t c = 0; c < ANY_COLUMNS; c++)
                assert_string_equal(fos_sheet_cell(sheet, r, c), cells[r][c]);
        }
        fos_sheet_free(sheet);
    }
}

static void faults_name_their_line_and_cause(void **state)
{
    (void)state;
    static const char *const faults[][2] = {
        {"\n ,\n", "the table is empty"},
        {"a,b\n", "no rows of data below the header on line 1"},
        {"a,b,a\n1,2,3\n", "line 1 names two columns 'a'"},
        {"a,b,c\n1,2,3\n4,5\n6,7,8\n", "line 3 has 2 of the 3 cells"},
        {"a,b,c\n1,2,3\n4,5", "cut short"},
        {"a,b\n1,2\n3,4,5\n6,7\n", "line 3 has 3 cells, but the header on line 1 names 2"},
        {"a,b\nr1,1,2\nr2,3,4\nr3,5,6\n", "line 2 has 3 cells"},
        {"image,class\np,q,x\nr,s,x\nt,u,y\n", "line 2 has 3 cells"},
        {"size\n1,5\n2,5\n3,5\n", "line 2 has 2 cells"},
        {"a,,c\n1,,3\n1,2,3\n", "column 2 has a value on line 3 but no name"},
        {"5.1,3.5,x\n4.9,3.0,y\n", "add a header row"},
        {"a,b\n1,\"x\n2,y\n", "line 2 has a stray or unclosed quote"},
        {"a,b\n1,x\n2,5\" disk\n", "line 3 has a stray or unclosed quote"},
        {"a,b\n1,x\n2,citt\xe0\n", "line 3 is not UTF-8"},
    };
    fos_error error;
    for (size_t i = 0; i < FOS_COUNT(faults); i++) {
        assert_null(sheet_from(faults[i][0], strlen(faults[i][0]), &error));
        assert_contains(error.message, faults[i][1]);
    }
    static const char with_nul[] = "a,b\n1,x\0y\n";
    assert_null(sheet_from(with_nul, sizeof with_nul - 1, &error));
    assert_contains(error.message, "line 2 holds a NUL");
}

static void a_mark_is_decimal_only_on_evidence(void **state)
{
    (void)state;
    static const struct {
        const char *text, *cause; /* without a cause, the first value is 1.234 */
    } tables[] = {
        {"a,b\n1.234,1\n5,2\n", NULL},
        {"a;b\n1,234;1\n0,500;2\n", NULL},
        {"a;b\n1,234;1,5\n5;2\n", NULL},
        {"a;b\n1.234;1.5\n5;2\n", NULL},
        {"a;b\n1,234;1\n5;2\n", "line 2, column 'a': '1,234' is ambiguous"},
        {"a;b\n1.234;1\n5;2\n", "ambiguous"},
        {"a\tb\n1.234\t1,5\n5\t2\n", "ambiguous"},
        {"a,b\n\"1,234\",1.5\n5,2\n", "ambiguous"},
        {"a;b\n1,5;1\n2.5;2\n", "line 3, column 'a': '2.5' mixes points and commas"},
        {"a;b\n1.234,5;1\n5;2\n", "thousands separators"},
        {"a,b\n1,1\n-Inf,2\n", "infinite"},
        {"a,b\n1,1\n1e999,2\n", "too large"},
        {"a,b\n1,1\n0x10,2\n", "not a number"},
        {"a,b\n1,1\n1e,2\n", "not a number"},
        {"a,b\n1,1\n-,2\n", "not a number"},
    };
    for (size_t i = 0; i < FOS_COUNT(tables); i++) {
        fos_sheet *sheet = parse(tables[i].text);
        double values[2];
        fos_error error;
        assert_int_equal(fos_sheet_numbers(sheet, 0, values, &error), tables[i].cause ? -1 : 0);
        if (tables[i].cause)
            assert_contains(error.message, tables[i].cause);
        else
            assert_true(values[0] == 1.234);
        fos_sheet_free(sheet);
    }
}

static void numbers_round_exactly_as_strtod_does(void **state)
{
    (void)state;
    enum { COUNT = 20000 };
    static char text[COUNT * 64];
    static double values[COUNT];
    fos_random random = fos_random_start(1);
    char *end = stpcpy(text, "x\n9007199254740993\n1e23\n4.9e-324\n1e-999\n-0\n"
                             "18446744073709551617\n1.7976931348623157e308\n");
    for (int i = 7; i < COUNT; i++) {
        double size = pow(10, (fos_random_unit(&random) - 0.5) * (i % 3 ? 30 : 600));
        int digits = (int)fos_random_below(&random, 22);
        end += sprintf(end, i % 3 == 1 ? "%.*f\n" : "%.*e\n", digits, i % 2 ? size : -size);
    }
    fos_sheet *sheet = parse(text);
    fos_error error;
    assert_int_equal(fos_sheet_rows(sheet), COUNT);
    assert_succeeds(fos_sheet_numbers(sheet, 0, values, &error), error);
    for (size_t row = 0; row < COUNT; row++) {
        double expected = strtod(fos_sheet_cell(sheet, row, 0), NULL);
        assert_memory_equal(&values[row], &expected, sizeof expected);
    }
    fos_sheet_free(sheet);
}

static void a_short_cell_is_a_number_just_if_strtod_says_so(void **state)
{
    (void)state;
    enum { COUNT = 30000, LONGEST = 11 };
    static const char characters[] = "00123456789990123456789...-/:e";
    static char text[COUNT * (LONGEST + sizeof ",c30000")];
    char *end = text;
    for (int i = 0; i < COUNT; i++)
        end += sprintf(end, "c%d%c", i, i + 1 < COUNT ? ',' : '\n');
    fos_random random = fos_random_start(2);
    for (int i = 0; i < COUNT; i++, *end++ = ',')
        for (int at = 0; at <= i % LONGEST; at++)
            *end++ = characters[fos_random_below(&random, sizeof characters - 1)];
    fos_sheet *sheet = parse(text);
    for (size_t column = 0; column < COUNT; column++) {
        char *rest;
        double value, expected = strtod(fos_sheet_cell(sheet, 0, column), &rest);
        fos_error error;
        bool is_number = fos_sheet_numbers(sheet, column, &value, &error) == 0;
        assert_int_equal(is_number, !*rest && isfinite(expected));
        if (is_number)
            assert_memory_equal(&value, &expected, sizeof expected);
    }
    fos_sheet_free(sheet);
}

/* Odd multiples of half the spacing of doubles, and their neighbours, in up to 19 digits. */
static void long_numbers_on_a_tie_round_as_strtod_does(void **state)
{
    (void)state;
    enum { COUNT = 6000 };
    static char text[COUNT * 32];
    static double values[COUNT];
    fos_random random = fos_random_start(3);
    char *end = stpcpy(text, "x\n");
    for (int i = 0; i < COUNT; i++) {
        uint64_t tie = (fos_random_bits(&random) >> 10 | UINT64_C(1) << 53) | 1;
        int places = i / 3 % 4;
        for (int place = 0; place < places; place++)
            tie *= 5;
        end += sprintf(end, "%llue-%d\n", (unsigned long long)tie + (unsigned)i % 3 - 1, places);
    }
    fos_sheet *sheet = parse(text);
    fos_error error;
    assert_succeeds(fos_sheet_numbers(sheet, 0, values, &error), error);
    for (size_t row = 0; row < COUNT; row++)
        assert_true(values[row] == strtod(fos_sheet_cell(sheet, row, 0), NULL));
    fos_sheet_free(sheet);
}

/* The first digit runs from 0 to 9, so each length meets both ends of its integer's range. */
static void every_length_and_place_of_the_point_reads_as_strtod_does(void **state)
{
    (void)state;
    enum { LONGEST = 24, DRAWS = 40, COUNT = LONGEST * (LONGEST + 3) / 2 * DRAWS };
    static char text[COUNT * (LONGEST + 2) + 3];
    static double values[COUNT];
    fos_random random = fos_random_start(4);
    char *end = stpcpy(text, "x\n");
    for (int length = 1; length <= LONGEST; length++)
        for (int row = 0; row < (length + 1) * DRAWS; row++, *end++ = '\n')
            for (int at = 0; at < length; at++) {
                if (at == row / DRAWS)
                    *end++ = '.';
                *end++ = (char)('0' + (at ? (int)fos_random_below(&random, 10) : row % 10));
            }
    fos_sheet *sheet = parse(text);
    fos_error error;
    assert_int_equal(fos_sheet_rows(sheet), COUNT);
    assert_succeeds(fos_sheet_numbers(sheet, 0, values, &error), error);
    for (size_t row = 0; row < COUNT; row++)
        assert_true(values[row] == strtod(fos_sheet_cell(sheet, row, 0), NULL));
    fos_sheet_free(sheet);
}

static void many_columns_read_as_each_does_alone(void **state)
{
    (void)state;
    enum { ROWS = 300, COLUMNS = 150 };
    static const char *const odd[] = {"", "NA", "word", "1,5", "1e999", "0.12345678901234567"};
    static char text[ROWS * COLUMNS * 12];
    static double values[COLUMNS * ROWS], alone[ROWS];
    size_t columns[COLUMNS], failures = 0;
    bool failed[COLUMNS];
    fos_random random = fos_random_start(4);
    char *end = text;
    for (size_t row = 0; row <= ROWS; row++)
        for (size_t c = 0; c < COLUMNS; c++) {
            size_t draw = fos_random_below(&random, 4 * (size_t)ROWS);
            columns[c] = COLUMNS - 1 - c;
            end += row == 0                ? sprintf(end, "c%zu", c)
                   : draw < FOS_COUNT(odd) ? sprintf(end, "%s", odd[draw])
                                           : sprintf(end, "%.2f", (double)draw / 7 - 80);
            *end++ = c + 1 < COLUMNS ? '\t' : '\n';
        }
    fos_sheet *sheet = parse(text);
    fos_sheet_all_numbers(sheet, columns, COLUMNS, values, failed);
    for (size_t c = 0; c < COLUMNS; c++) {
        fos_error error;
        assert_int_equal(failed[c], fos_sheet_numbers(sheet, columns[c], alone, &error) != 0);
        if (!failed[c])
            assert_memory_equal(values + c * ROWS, alone, sizeof alone);
        failures += failed[c];
    }
    assert_in_range(failures, 1, COLUMNS - 1);
    fos_sheet_free(sheet);
}

/* Many rows, since vectors take over only once a column has shown its decimal mark. */
static void short_numbers_in_a_column_are_read_as_strtod_does(void **state)
{
    (void)state;
    enum { COUNT = 20000 };
    static const char *const strays[] = {".", "-", "-.", "1.2.3", "1-2", "1/2", "1:2", "--1", "1é"};
    static char text[COUNT * 16];
    static double values[COUNT];
    fos_random random = fos_random_start(5);
    char *end = stpcpy(text, "x\n0.5\n");
    for (int i = 1; i < COUNT; i++) {
        size_t length = 1 + fos_random_below(&random, 9), point = fos_random_below(&random, 11);
        end = stpcpy(end, i % 2 ? "-" : "");
        for (size_t at = 0; at <= length; at++) {
            end = stpcpy(end, at == point ? "." : "");
            *end++ = (char)(at < length ? '0' + fos_random_below(&random, 10) : '\n');
        }
    }
    fos_sheet *sheet = parse(text);
    fos_error error;
    assert_succeeds(fos_sheet_numbers(sheet, 0, values, &error), error);
    for (size_t row = 0; row < COUNT; row++) {
        double expected = strtod(fos_sheet_cell(sheet, row, 0), NULL);
        assert_memory_equal(&values[row], &expected, sizeof expected);
    }
    fos_sheet_free(sheet);
    for (size_t i = 0; i < FOS_COUNT(strays); i++) {
        char *longer = stpcpy(text, "x\n");
        for (size_t row = 0; row < 200; row++)
            longer = stpcpy(longer, "0.5\n");
        sprintf(longer, "%s\n", strays[i]);
        sheet = parse(text);
        assert_int_equal(fos_sheet_numbers(sheet, 0, values, &error), -1);
        assert_contains(error.message, "line 202");
        fos_sheet_free(sheet);
    }
}

static void too_many_columns_are_refused(void **state)
{
    (void)state;
    static char text[FOS_MAX_SHEET_COLUMNS + 1];
    memset(text, ',', sizeof text);
    text[FOS_MAX_SHEET_COLUMNS] = 'x';
    fos_error error;
    assert_null(sheet_from(text, sizeof text, &error));
    assert_contains(error.message, "line 1 has 100001 cells and the limit is 100000");
}

static void too_many_rows_are_refused(void **state)
{
    (void)state;
    fos_error error;
    fos_sheet *sheet = fos_sheet_new(false, &error);
    size_t line = 0;
    do
        fos_sheet_add_cell(sheet, "1", 1);
    while (fos_sheet_end_row(sheet, ++line, &error) == 0);
    assert_contains(error.message, "line 10000002 passes the limit");
    fos_sheet_free(sheet);
}

TEST_MAIN(cmocka_unit_test(files_as_people_save_them_read_alike),
          cmocka_unit_test(quoted_cells_and_lines_are_kept),
          cmocka_unit_test(any_cells_read_back_wherever_they_fall_in_a_block),
          cmocka_unit_test(faults_name_their_line_and_cause),
          cmocka_unit_test(a_mark_is_decimal_only_on_evidence),
          cmocka_unit_test(numbers_round_exactly_as_strtod_does),
          cmocka_unit_test(a_short_cell_is_a_number_just_if_strtod_says_so),
          cmocka_unit_test(long_numbers_on_a_tie_round_as_strtod_does),
          cmocka_unit_test(every_length_and_place_of_the_point_reads_as_strtod_does),
          cmocka_unit_test(many_columns_read_as_each_does_alone),
          cmocka_unit_test(short_numbers_in_a_column_are_read_as_strtod_does),
          cmocka_unit_test(too_many_columns_are_refused),
          cmocka_unit_test(too_many_rows_are_refused))
