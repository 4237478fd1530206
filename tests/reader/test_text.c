/* Tables in gzip, in other encodings, and with Python's complex numbers. */
#include "gzip.h"

static fos_sheet *read_as(const void *bytes, size_t size, const char *encoding, fos_error *error)
{
    scratch file = write_scratch(bytes, size);
    fos_sheet *sheet = fos_read_sheet_as(test_registry(), file.path,
                                         (fos_sheet_options){.encoding = encoding}, error);
    unlink(file.path);
    return sheet;
}

static void assert_last_cell(const void *bytes, size_t size, const char *encoding, const char *cell)
{
    fos_error error;
    fos_sheet *sheet = read_as(bytes, size, encoding, &error);
    if (!sheet)
        fail_msg("%s", error.message);
    assert_string_equal(fos_sheet_name(sheet, 0), "a");
    assert_string_equal(fos_sheet_cell(sheet, fos_sheet_rows(sheet) - 1, 1), cell);
    fos_sheet_free(sheet);
}

static void assert_refusal(const void *bytes, size_t size, const char *encoding, const char *cause)
{
    fos_error error;
    assert_null(read_as(bytes, size, encoding, &error));
    assert_contains(error.message, cause);
}

static void an_encoding_is_named_and_never_guessed(void **state)
{
    (void)state;
    static const char windows[] = "a,b\r\n1,\x80\xe9", unicode[] = "\xff\xfe"
                                                                   "a\0\t\0b\0\n\0"
                                                                   "1\0\t\0\xac\x20";
    assert_last_cell(windows, sizeof windows - 1, "windows-1252", "\u20ac\u00e9");
    assert_last_cell(windows, sizeof windows - 1, "cp1258", "\u20ac\u00e9");
    assert_last_cell(unicode, sizeof unicode - 1, "utf-16", "\u20ac");
    assert_last_cell(unicode, sizeof unicode - 1, "UTF-16LE", "\u20ac");
    assert_refusal(windows, sizeof windows - 1, NULL, "encoding=");
    assert_refusal(unicode, sizeof unicode - 1, NULL, "encoding=");
    assert_refusal(unicode, sizeof unicode - 2, "utf-16", "line 2 is not utf-16");
    static const char utf8[] = "a,b\n1,\u00e9";
    assert_refusal(utf8, sizeof utf8 - 1, "windows-1252", "reads as UTF-8");
    assert_last_cell(utf8, sizeof utf8 - 1, "utf8", "\u00e9");
    assert_last_cell(utf8, sizeof utf8 - 1, "", "\u00e9");
    assert_last_cell("a,b\n1,e", 7, "windows-1252", "e");
    assert_refusal(windows, sizeof windows - 1, "klingon", "'klingon' is not known");
}

static void gzip_is_read_whole_or_refused(void **state)
{
    (void)state;
    draft file = {0};
    append_gzip(&file, "a,b\n1,x\n", 8);
    size_t first = file.size;
    append_gzip(&file, "2,\xe9\n", 4);
    assert_last_cell(file.bytes, file.size, "latin1", "\u00e9");
    assert_last_cell(file.bytes, file.size + 9, "latin1", "\u00e9");
    for (size_t size = 4; size < file.size; size++)
        if (size != first)
            assert_refusal(file.bytes, size, "latin1", "corrupt");
    file.bytes[first - 8] ^= 1;
    assert_refusal(file.bytes, first, NULL, "corrupt");

    static const char keel[] = "@relation r\n@attribute a real\n@attribute b {x}\n@data\n1,x\n";
    file.size = 0;
    append_gzip(&file, keel, sizeof keel - 1);
    assert_last_cell(file.bytes, file.size, NULL, "x");
}

static void gzip_that_unpacks_to_far_more_is_refused(void **state)
{
    (void)state;
    enum { MEMBERS = 100, MEMBER_BYTES = 1 << 20 };
    static char lines[MEMBER_BYTES];
    draft member = {0};
    append_gzip(&member, memset(lines, '\n', sizeof lines), sizeof lines);
    char *bytes = malloc(MEMBERS * member.size);
    assert_non_null(bytes);
    for (size_t i = 0; i < MEMBERS; i++)
        memcpy(bytes + i * member.size, member.bytes, member.size);
    assert_refusal(bytes, MEMBERS * member.size, NULL, "far more than its size");
    free(bytes);
}

static void a_complex_number_counts_if_it_is_real(void **state)
{
    (void)state;
    fos_sheet *sheet = parse("a,b\n(207.7+0j),(1+2j)\n(-1e-05-0j),1\n0j,1\n2.5+0j,1\n3.25,1\n"
                             "(1.234+3e-17j),1\n");
    double values[6];
    fos_error error;
    assert_succeeds(fos_sheet_numbers(sheet, 0, values, &error), error);
    assert_memory_equal(values, ((double[]){207.7, -1e-5, 0, 2.5, 3.25, 1.234}), sizeof values);
    assert_int_equal(fos_sheet_numbers(sheet, 1, values, &error), -1);
    assert_contains(error.message, "'(1+2j)' is a complex number");
    fos_sheet_free(sheet);
    static const char *const others[] = {"(5)",   "(",     "()",       "(j)",      "2j",
                                         "(1+j)", "(1+0j", "(nan+0j)", "(1+nanj)", "1+0j)"};
    for (size_t i = 0; i < FOS_COUNT(others); i++)
        assert_false(fos_cell_number(others[i], values));
}

TEST_MAIN(cmocka_unit_test(an_encoding_is_named_and_never_guessed),
          cmocka_unit_test(gzip_is_read_whole_or_refused),
          cmocka_unit_test(gzip_that_unpacks_to_far_more_is_refused),
          cmocka_unit_test(a_complex_number_counts_if_it_is_real))
