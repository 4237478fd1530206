#include "files.h"

#include <math.h>

#define ATTRIBUTES                                                                                 \
    "@relation r\n@attribute size real [0, 9]\n@attribute side {1, 2}\n@attribute kind {x, y}\n"

static void files_as_tools_write_them_read_alike(void **state)
{
    (void)state;
    static const char *const forms[] = {
        ATTRIBUTES "@inputs size, side\n@outputs kind\n@data\n1.250, 1, x\n?, 2, y\n",
        ATTRIBUTES "@input size side\n@output kind\n@data\n1.25,1,x\n<null>,2,y",
        "\xef\xbb\xbf@relation r\r\n@attribute size real[0,9]\r\n@attribute side{1,2}\r\n"
        "@attribute\tkind\t{x,y}\r\n@data\r\n\r\n 1.25 , 1 , x \r\n?,2,y\r\n\r\n",
        "% Weka\n\n@RELATION 'a b'\n@ATTRIBUTE 'size' NUMERIC\n@ATTRIBUTE \"side\" {1,2}\n"
        "@ATTRIBUTE kind {'x','y'}\n@DATA\n% first\n1.25,'1','x'\n?,2,\"y\"\n",
    };
    for (size_t i = 0; i < FOS_COUNT(forms); i++) {
        fos_sheet *sheet = parse(forms[i]);
        assert_int_equal(fos_sheet_rows(sheet), 2);
        assert_int_equal(fos_sheet_columns(sheet), 3);
        assert_string_equal(fos_sheet_name(sheet, 1), "side");
        assert_string_equal(fos_sheet_cell(sheet, 1, 2), "y");
        assert_int_equal(fos_sheet_use(sheet, 0), FOS_USE_UNSTATED);
        assert_int_equal(fos_sheet_use(sheet, 1), FOS_USE_CATEGORIES);
        assert_int_equal(fos_sheet_use(sheet, 2), FOS_USE_OUTPUT);
        double sizes[2];
        fos_error error;
        assert_succeeds(fos_sheet_numbers(sheet, 0, sizes, &error), error);
        assert_true(sizes[0] == 1.25 && isnan(sizes[1]));
        fos_sheet_free(sheet);
    }
}

static void the_header_says_what_is_an_input(void **state)
{
    (void)state;
    fos_sheet *sheet = parse(ATTRIBUTES "@inputs kind\n@outputs side\n@data\n1, 2, 'x, or y'\n");
    assert_int_equal(fos_sheet_use(sheet, 0), FOS_USE_NONE);
    assert_int_equal(fos_sheet_use(sheet, 1), FOS_USE_OUTPUT);
    assert_int_equal(fos_sheet_use(sheet, 2), FOS_USE_CATEGORIES);
    assert_string_equal(fos_sheet_cell(sheet, 0, 2), "x, or y");
    assert_int_equal(fos_sheet_line(sheet, 0), 8);
    fos_sheet_free(sheet);
}

static void faults_are_named_with_their_line(void **state)
{
    (void)state;
    static const char *const faults[][2] = {
        {ATTRIBUTES, "no line @data"},
        {ATTRIBUTES "@data\n", "no rows"},
        {ATTRIBUTES "1, 1, x\n", "line 5 starts with '1,'"},
        {ATTRIBUTES "@data\n1, 1, x\n2, 1", "line 7 has 2 values"},
        {ATTRIBUTES "@data\n1,5, 1, x\n", "line 6 has 4 values"},
        {ATTRIBUTES "@data\nbig, 1, x\n", "line 6, column 'size'"},
        {ATTRIBUTES "@data\n1, 1, 'x'y\n", "line 6 has text after"},
        {ATTRIBUTES "@data\n{0 1, 2 x}\n", "sparse"},
        {ATTRIBUTES "@outputs sort\n@data\n1, 1, x\n", "line 5 lists 'sort'"},
        {ATTRIBUTES "@attribute size real\n@data\n1, 1, x, 2\n", "two columns 'size'"},
        {"@relation r\n@attribute petal length real\n@data\n1\n", "line 2: an attribute"},
        {"@relation r\n@attribute \xc2\xa0 real\n@attribute b real\n@data\n,1\n", "blank"},
        {"@relation r\n@data\n1\n", "no @attribute"},
    };
    for (size_t i = 0; i < FOS_COUNT(faults); i++) {
        fos_error error;
        assert_null(sheet_from(faults[i][0], strlen(faults[i][0]), &error));
        assert_contains(error.message, faults[i][1]);
    }
}

TEST_MAIN(cmocka_unit_test(files_as_tools_write_them_read_alike),
          cmocka_unit_test(the_header_says_what_is_an_input),
          cmocka_unit_test(faults_are_named_with_their_line))
