/* Workbooks that are put together here, part by part. FOSCHIA_FUZZ multiplies the damaged ones. */
#include "files.h"

#include <archive.h>
#include <archive_entry.h>

#define TEXT(words) "<c t='inlineStr'><is><t>" words "</t></is></c>"
#define TEXT_AT(at, words) "<c r='" at "' t='inlineStr'><is><t>" words "</t></is></c>"
#define NUMBER(digits) "<c><v>" digits "</v></c>"
#define ROW(cells) "<row>" cells "</row>"
#define DATA(rows) "<sheetData>" rows "</sheetData>"
#define TABLE(value) DATA(ROW(TEXT("id") TEXT("x")) "<row>" TEXT("a") "" value "</row>")
#define RELATION(id, type, target)                                                                 \
    "<Relationship Id='" id "' Type='a/" type "' Target='" target "'/>"
#define FIRST "<sheet name='Data' r:id='1'/>"

enum { ROOT, MAIN, RELATIONS, STRINGS, STYLES, ONE, TWO, PARTS };

/* Each part's content, within its outermost element. NULL for the usual one. */
typedef struct workbook {
    const char *parts[PARTS], *prologue;
    size_t spaces; /* after the first sheet's content */
} workbook;

static const char *const NAMES[PARTS] = {"_rels/.rels",  "xl/b.xml",      "xl/_rels/b.xml.rels",
                                         "xl/texts.xml", "xl/styles.xml", "xl/w/ONE.xml",
                                         "xl\\two.xml"};

static const char *const USUAL[PARTS] = {
    RELATION("1", "officeDocument", "xl/b.xml"),
    FIRST,
    RELATION("1", "worksheet", "w/one.xml") RELATION("2", "worksheet", "/xl/two.xml")
        RELATION("3", "sharedStrings", "texts.xml") RELATION("4", "styles", "./styles.xml")
            RELATION("5", "chartsheet", "chart.xml"),
    "<si><t>plain</t></si><si/>\n<si><r><rPr><b/></rPr><t>ri</t></r> <r><t>ch &amp; </t></r>"
    "<r><t>\xc3\xa9</t></r><rPh><t>sound</t></rPh></si><si><t>a_x000A_b_x005F_x0041__x00e9_"
    "_x0000_</t></si>",
    "<numFmts><numFmt numFmtId='164' formatCode='[$-409]dd\\.mm\\.yyyy;@'/>"
    "<numFmt numFmtId='165' formatCode='[Red]0.0\" days\"\\m_s'/>"
    "<numFmt numFmtId='166' formatCode='0000'/><numFmt numFmtId='167' formatCode='[h]:mm'/>"
    "</numFmts><cellStyleXfs><xf numFmtId='14'/></cellStyleXfs><cellXfs><xf/><xf numFmtId='14'/>"
    "<xf numFmtId='164'/><xf numFmtId='165'/><xf numFmtId='166'/><xf numFmtId='167'/>"
    "<xf numFmtId='20'/><xf numFmtId='9'/></cellXfs>",
    TABLE(NUMBER("1")),
    TABLE(NUMBER("2")),
};

static scratch save_workbook(workbook book)
{
    static char blank[1 << 16];
    memset(blank, ' ', sizeof blank);
    scratch file = write_scratch("", 0);
    struct archive *zip = archive_write_new();
    archive_write_set_format_zip(zip);
    archive_write_set_options(zip, book.spaces ? "compression-level=4" : "compression=store");
    assert_int_equal(archive_write_open_filename(zip, file.path), ARCHIVE_OK);
    for (size_t i = PARTS; i-- > 0;) {
        struct archive_entry *member = archive_entry_new();
        archive_entry_set_pathname(member, NAMES[i]);
        archive_entry_set_filetype(member, AE_IFREG);
        assert_int_equal(archive_write_header(zip, member), ARCHIVE_OK);
        archive_entry_free(member);
        const char *pieces[] = {i == ONE && book.prologue ? book.prologue : "", "<x:part>",
                                book.parts[i] ? book.parts[i] : USUAL[i], "</x:part>"};
        for (size_t k = 0; k < FOS_COUNT(pieces); k++)
            archive_write_data(zip, pieces[k], strlen(pieces[k]));
        for (size_t done = 0; i == ONE && done < book.spaces; done += sizeof blank)
            archive_write_data(zip, blank, sizeof blank);
    }
    archive_write_free(zip);
    return file;
}

/* The rows with a bar after each cell, or else the error. */
static const char *read_workbook(workbook book, const char *wanted)
{
    static char text[4096];
    fos_error error;
    scratch file = save_workbook(book);
    fos_sheet *sheet =
        fos_read_sheet_as(test_registry(), file.path, (fos_sheet_options){.sheet = wanted}, &error);
    unlink(file.path);
    snprintf(text, sizeof text, "%s", sheet ? "" : error.message);
    for (size_t r = 0; sheet && r <= fos_sheet_rows(sheet); r++)
        for (size_t c = 0; c < fos_sheet_columns(sheet); c++)
            snprintf(text + strlen(text), sizeof text - strlen(text), "%s%s|", r && !c ? "\n" : "",
                     r ? fos_sheet_cell(sheet, r - 1, c) : fos_sheet_name(sheet, c));
    fos_sheet_free(sheet);
    return text;
}

/* The dates are as openpyxl reads them. */
static const char *const CELLS[][2] = {
    {"<c t='s'><v>0</v></c>", "plain"},
    {"<c t='s'><v>1</v></c>", ""},
    {"<x:c t='s'><x:v>2</x:v></x:c>", "rich & \xc3\xa9"},
    {"<c t='s'><v>3</v></c>", "a\nb_x0041_\xc3\xa9_x0000_"},
    {"<c t='inlineStr'><is><r><t> 0</t></r><r><t>07 </t></r></is></c>", "007"},
    {"<c t='b'><v>1</v></c>", "TRUE"},
    {"<c t='b'><v>0</v></c>", "FALSE"},
    {"<c t='e'><f>1/0</f><v>#DIV/0!</v></c>", "#DIV/0!"},
    {"<c t='str'><f>IF(1,\"\")</f><v/></c>", ""},
    {"<c><f>1-1</f><v>0</v></c>", "0"},
    {"<c t='d'><v>2020-01-02</v></c>", "2020-01-02"},
    {"<c s='1'/>", ""},
    {"<c s='1'><v>45000</v></c>", "2023-03-15"},
    {"<c s='1'><v>59</v></c>", "1900-02-28"},
    {"<c s='1'><v>61</v></c>", "1900-03-01"},
    {"<c s='1'><v>-1</v></c>", "-1"},
    {"<c s='2'><v>36526.520833333336</v></c>", "2000-01-01 12:30:00"},
    {"<c s='3'><v>45000</v></c>", "45000"},
    {"<c s='4'><v>7</v></c>", "0007"},
    {"<c s='4'><v>7.0</v></c>", "0007"},
    {NUMBER("-12.0"), "-12"},
    {"<c s='4'><v>7.5</v></c>", "7.5"},
    {"<c s='5'><v>1.5</v></c>", "36:00:00"},
    {"<c s='6'><v>0.75</v></c>", "18:00:00"},
    {"<c s='7'><v>0.256</v></c>", "0.256"},
    {NUMBER("1.1000000000000001"), "1.1"},
    {NUMBER("48.369999999999997"), "48.37"},
    {NUMBER("0.30000000000000004"), "0.30000000000000004"},
};

static void each_kind_of_cell_has_its_text(void **state)
{
    (void)state;
    for (size_t i = 0; i < FOS_COUNT(CELLS); i++) {
        char part[512], expected[128];
        snprintf(part, sizeof part, TABLE("%s"), CELLS[i][0]);
        snprintf(expected, sizeof expected, "id|x|\na|%s|", CELLS[i][1]);
        assert_string_equal(read_workbook((workbook){.parts[ONE] = part}, NULL), expected);
    }
    workbook of_a_mac = {.parts = {[MAIN] = "<workbookPr date1904='1'/>" FIRST,
                                   [ONE] = TABLE("<c s='1'><v>43538</v></c>")}};
    assert_string_equal(read_workbook(of_a_mac, NULL), "id|x|\na|2023-03-15|");
}

static const char LAID_OUT[] =
    "<sheetData><row r='1'><c r='H1' t='inlineStr'><is><t>Cohort</t></is></c></row>"
    "<row r='3'>" TEXT_AT("H3", "id") TEXT("Tumour") TEXT_AT(
        "K3", "class") "</row>"
                       "<row>" TEXT_AT("I4", "size") TEXT(
                           "count") "<c r='XFD4' s='1'/></row>"
                                    "<row r='7' hidden='1'>" TEXT_AT("H7", "a") NUMBER(
                                        "1") "<c r='K7' t='s'><v>0</v></c></row>"
                                             "<row><c r='J8'><v>2</v></c></row>"
                                             "<row>" TEXT_AT(
                                                 "H9", "b") "</row></sheetData>"
                                                            "<mergeCell ref='K7:K8'/><mergeCell "
                                                            "ref='H1:K2'/><mergeCell ref='H3:H4'/>"
                                                            "<mergeCell ref='I3:J3'/><mergeCell "
                                                            "ref='K3:K4'/><mergeCell ref='H7:H8'/>";

static void titles_gaps_and_merged_cells_leave_the_table(void **state)
{
    (void)state;
    assert_string_equal(read_workbook((workbook){.parts[ONE] = LAID_OUT}, NULL),
                        "id|size|count|class|\na|1||plain|\na||2|plain|\nb||||");
}

static void the_sheet_is_the_only_table_or_the_one_named(void **state)
{
    (void)state;
    workbook book = {.parts[MAIN] =
                         "<sheet name='Chart' r:id='5'/>" FIRST "<sheet name='More ' r:id='2'/>"};
    assert_contains(read_workbook(book, NULL), "sheets 'Data', 'More '; choose one with sheet=");
    assert_contains(read_workbook(book, "more"), "a|2|");
    assert_contains(read_workbook(book, "2"), "a|2|");
    assert_contains(read_workbook(book, "Dat"), "no sheet 'Dat'; give sheet= one of 'Data', 'M");
    book.parts[ONE] = DATA(ROW(TEXT("By") TEXT("us")) ROW(TEXT("Reviewed")));
    assert_contains(read_workbook(book, NULL), "a|2|");
    book = (workbook){.parts[MAIN] = "<sheet name='Old' state='hidden' r:id='2'/>" FIRST};
    assert_contains(read_workbook(book, NULL), "a|1|");
    assert_contains(read_workbook(book, "1"), "a|1|");
    assert_contains(read_workbook(book, "Old"), "a|2|");
    book.parts[ONE] = "";
    assert_contains(read_workbook(book, NULL), "'Old' (hidden), 'Data'");
}

static void a_bad_workbook_is_refused_with_its_cause(void **state)
{
    (void)state;
    static char deep[1024], wide[1 << 18], tag[1 << 21] = "<a b='";
    for (size_t i = 0; i < 200; i++)
        memcpy(deep + 3 * i, "<a>", 4);
    for (size_t row = 1, used = 0; row < 5000; row++)
        used += (size_t)snprintf(wide + used, sizeof wide - used, "<c r='%s%zu'><v>1</v></c>",
                                 row == 1 ? "XFD" : "A", row);
    memset(tag + 6, 'x', sizeof tag - 7);
    const struct {
        workbook book;
        const char *cause;
    } wrong[] = {
        {{.parts[ONE] = TABLE("<c r='AB2'><f>A1</f><v/></c>")}, "sheet 'Data': the cell AB2 has a"},
        {{.parts = {[MAIN] = FIRST "<calcPr fullCalcOnLoad='1'/>",
                    [ONE] = TABLE("<c><f>A1</f><v>0</v></c>")}},
         "B2 has a formula that was never calculated"},
        {{.parts[ONE] = TABLE("<c t='s'><v>4</v></c>")}, "B2 names a text"},
        {{.parts[ONE] = TABLE("<c r='A1'/>")}, "out of place"},
        {{.parts[ONE] = "<sheetData>"}, "mismatched tag"},
        {{.parts[ONE] = deep}, "too deep"},
        {{.parts[ONE] = tag}, "longer than"},
        {{.prologue = "<!DOCTYPE x [<!ENTITY a 'b'>]>"}, "document type"},
        {{.parts[ROOT] = ""}, "no .xlsx workbook"},
        {{.parts[RELATIONS] = RELATION("1", "worksheet", "absent.xml")}, "absent.xml: it is miss"},
        {{.parts[ONE] = wide, .spaces = 1}, "far more than its size"},
        {{.spaces = 80 << 20}, "far more than its size"},
    };
    for (size_t i = 0; i < FOS_COUNT(wrong); i++)
        assert_contains(read_workbook(wrong[i].book, NULL), wrong[i].cause);
    fos_error error;
    assert_null(sheet_from("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", 8, &error));
    assert_contains(error.message, "old .xls");
    draft file;
    take(save_workbook((workbook){0}).path, &file);
    assert_null(sheet_from(file.bytes, 900, &error));
    assert_contains(error.message, "truncated");
}

/* Moves whole tags about, and changes characters within them, so that the XML mostly holds. */
static void damage(char *text, size_t room, fos_random *random)
{
    static const char *const tags[] = {"<c/>",  "<row/>", "<v>1</v>",  "<f/>",       "<is/>",
                                       "<si/>", "<rPh/>", "<t>_x</t>", "<cellXfs/>", FIRST};
    size_t length = strlen(text), at = fos_random_below(random, length);
    char *tag = strchr(text + at, '<');
    const char *added = fos_random_below(random, 2)
                            ? tags[fos_random_below(random, FOS_COUNT(tags))]
                            : CELLS[fos_random_below(random, FOS_COUNT(CELLS))][0];
    if (fos_random_below(random, 2) && tag && length + strlen(added) < room) {
        memmove(tag + strlen(added), tag, strlen(tag) + 1);
        for (; *added; added++)
            *tag++ = *added;
    } else if (!strchr("<>/'= ", text[at])) {
        text[at] = "0199AZ_x[\"\\:;.-hcv"[fos_random_below(random, 18)];
    }
}

static void a_damaged_workbook_is_read_or_refused(void **state)
{
    (void)state;
    const char *factor = getenv("FOSCHIA_FUZZ");
    size_t rounds = 600 * (factor ? strtoul(factor, NULL, 10) : 1), refused = 0;
    fos_random random = fos_random_start(1);
    for (size_t round = 0; round < rounds; round++) {
        char text[2048];
        size_t part = round % 2 ? ONE : round / 2 % ONE;
        workbook book = {.parts[ONE] = LAID_OUT};
        snprintf(text, sizeof text, "%s", part == ONE ? LAID_OUT : USUAL[part]);
        for (size_t edits = 1 + fos_random_below(&random, 3); edits > 0; edits--)
            damage(text, sizeof text, &random);
        book.parts[part] = text;
        const char *result = read_workbook(book, NULL);
        refused += strncmp(result, "scratch-", 8) == 0;
        assert_true(strncmp(result, "scratch-", 8) == 0 || strstr(result, "|\n"));
    }
    assert_in_range(refused, rounds / 10, rounds - rounds / 10);
}

TEST_MAIN(cmocka_unit_test(each_kind_of_cell_has_its_text),
          cmocka_unit_test(titles_gaps_and_merged_cells_leave_the_table),
          cmocka_unit_test(the_sheet_is_the_only_table_or_the_one_named),
          cmocka_unit_test(a_bad_workbook_is_refused_with_its_cause),
          cmocka_unit_test(a_damaged_workbook_is_read_or_refused))
