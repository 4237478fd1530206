/* Stores a sheet's cells, and reads its columns as numbers. */
#include "private.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

fos_sheet *fos_sheet_new(bool comma_locale, fos_error *error)
{
    fos_sheet *sheet = calloc(1, sizeof *sheet);
    if (sheet)
        sheet->comma_locale = comma_locale;
    else
        (void)fos_fail_memory(error);
    return sheet;
}

void fos_sheet_free(fos_sheet *sheet)
{
    if (!sheet)
        return;
    free(sheet->text);
    free(sheet->starts);
    free(sheet->records);
    free(sheet->position);
    free(sheet->uses);
    free(sheet);
}

/* The array with room for `count` items, or as it was with `full` set. */
static inline void *reserve(fos_sheet *sheet, void *items, size_t *capacity, size_t count,
                            size_t size)
{
    if (count <= *capacity)
        return items;
    size_t larger = 2 * count + 1024;
    void *moved = count < UINT32_MAX ? reallocarray(items, larger, size) : NULL;
    if (!moved) {
        sheet->full = true;
        return items;
    }
    *capacity = larger;
    return moved;
}

static bool is_space(char c)
{
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static bool is_no_break_space(const char *text)
{
    return text[0] == '\xc2' && text[1] == '\xa0';
}

static size_t trim(const char **text, size_t length)
{
    const char *start = *text, *end = start + length;
    while (start < end) {
        if (is_space(*start))
            start++;
        else if (is_space(end[-1]))
            end--;
        else if (end - start >= 2 && is_no_break_space(start))
            start += 2;
        else if (end - start >= 2 && is_no_break_space(end - 2))
            end -= 2;
        else
            break;
    }
    *text = start;
    return (size_t)(end - start);
}

void fos_sheet_add_cell(fos_sheet *sheet, const char *text, size_t length)
{
    length = trim(&text, length);
    size_t start = sheet->text_size;
    sheet->text = reserve(sheet, sheet->text, &sheet->text_capacity, start + length + 1, 1);
    sheet->starts = reserve(sheet, sheet->starts, &sheet->cell_capacity, sheet->cell_count + 1,
                            sizeof *sheet->starts);
    if (sheet->full)
        return;
    memcpy(sheet->text + start, text, length);
    sheet->text[start + length] = '\0';
    sheet->text_size += length + 1;
    sheet->starts[sheet->cell_count++] = (uint32_t)start;
    sheet->open.cells++;
    if (length)
        sheet->open.span = sheet->open.cells;
}

/* Beyond ASCII, Jansson is the judge, because names and classes end up in JSON. */
static bool is_utf8(const char *text, size_t size)
{
    unsigned char bits = 0;
    for (size_t i = 0; i < size; i++)
        bits |= (unsigned char)text[i];
    if (bits < 0x80)
        return true;
    json_t *string = json_stringn(text, size);
    bool valid = string;
    json_decref(string);
    return valid;
}

int fos_sheet_end_row(fos_sheet *sheet, size_t line, fos_error *error)
{
    record row = sheet->open;
    sheet->open = (record){.first = (uint32_t)sheet->cell_count};
    sheet->records = reserve(sheet, sheet->records, &sheet->record_capacity,
                             sheet->record_count + 1, sizeof row);
    if (sheet->full)
        return fos_fail_memory(error);
    if (row.span == 0)
        return 0;
    if (row.span > FOS_MAX_SHEET_COLUMNS)
        return fos_fail(error, "line %zu has %u cells and the limit is %d", line, row.span,
                        FOS_MAX_SHEET_COLUMNS);
    size_t start = sheet->starts[row.first];
    if (!is_utf8(sheet->text + start, sheet->text_size - start))
        return fos_fail(error, "line %zu is not UTF-8 text; save the file with the UTF-8 encoding",
                        line);
    row.line = line;
    sheet->records[sheet->record_count++] = row;
    return 0;
}

/* 1,234 or 1.234 is a fraction if the file's unmistakable numbers all use that mark. */
static void survey_marks(fos_sheet *sheet)
{
    bool seen[MARKS] = {false};
    if (sheet->comma_locale || memchr(sheet->text, ',', sheet->text_size))
        for (size_t i = sheet->records[sheet->header + 1].first; i < sheet->cell_count; i++) {
            decimal number;
            if (fos_decimal_parse(sheet->text + sheet->starts[i], &number) && !number.ambiguous)
                seen[number.mark] = true;
        }
    sheet->is_decimal[COMMA] = seen[COMMA] && !seen[POINT];
    sheet->is_decimal[POINT] = !seen[COMMA] && (seen[POINT] || !sheet->comma_locale);
}

int fos_sheet_finish(fos_sheet *sheet, fos_error *error)
{
    if (fos_sheet_lay_out(sheet, error))
        return -1;
    survey_marks(sheet);
    return 0;
}

size_t fos_sheet_rows(const fos_sheet *sheet)
{
    return sheet->record_count - sheet->header - 1;
}

size_t fos_sheet_columns(const fos_sheet *sheet)
{
    return sheet->columns;
}

const char *fos_sheet_name(const fos_sheet *sheet, size_t column)
{
    return record_cell(sheet, &sheet->records[sheet->header], sheet->position[column]);
}

fos_column_use fos_sheet_use(const fos_sheet *sheet, size_t column)
{
    return sheet->uses[column];
}

void fos_sheet_set_use(fos_sheet *sheet, size_t column, fos_column_use use)
{
    sheet->uses[column] = use;
}

const char *fos_sheet_cell(const fos_sheet *sheet, size_t row, size_t column)
{
    return record_cell(sheet, &sheet->records[sheet->header + 1 + row], sheet->position[column]);
}

size_t fos_sheet_line(const fos_sheet *sheet, size_t row)
{
    return sheet->records[sheet->header + 1 + row].line;
}

bool fos_cell_is_missing(const char *cell)
{
    /* Not "none" or "-", which are also names of classes. */
    static const char *const spellings[] = {"", "?", "NA", "N/A", "#N/A", "<NA>", "NaN", "NULL"};
    for (size_t i = 0; i < FOS_COUNT(spellings); i++)
        if (strcasecmp(cell, spellings[i]) == 0)
            return true;
    return false;
}

static int refuse_cell(const fos_sheet *sheet, size_t row, size_t column, const char *why,
                       fos_error *error)
{
    enum { SHOWN = 60 };
    const char *cell = fos_sheet_cell(sheet, row, column);
    int length = (int)strnlen(cell, SHOWN);
    while ((cell[length] & 0xc0) == 0x80) /* never cut a character */
        length--;
    return fos_fail(error, "line %zu, column '%s': '%.*s%s' %s", fos_sheet_line(sheet, row),
                    fos_sheet_name(sheet, column), length, cell, cell[length] ? "..." : "", why);
}

static const char *why_not_a_number(const char *cell)
{
    const char *word = cell + (*cell == '-' || *cell == '+');
    if (strcasecmp(word, "inf") == 0 || strcasecmp(word, "infinity") == 0)
        return "is infinite; give a finite number, or NA for a missing value";
    return "is not a number; write it without units or thousands separators, or as NA if it is "
           "missing";
}

int fos_sheet_numbers(const fos_sheet *sheet, size_t column, double *values, fos_error *error)
{
    mark used = NO_MARK;
    size_t first_marked = 0;
    bool certain = false;
    for (size_t row = 0; row < fos_sheet_rows(sheet); row++) {
        const char *cell = fos_sheet_cell(sheet, row, column);
        decimal number;
        if (!fos_decimal_parse(cell, &number)) {
            if (!fos_cell_is_missing(cell))
                return refuse_cell(sheet, row, column, why_not_a_number(cell), error);
            values[row] = NAN;
            continue;
        }
        if (isinf(number.value))
            return refuse_cell(sheet, row, column, "is too large to be a finite number", error);
        values[row] = number.value;
        if (number.mark == NO_MARK)
            continue;
        if (used == NO_MARK) {
            used = number.mark;
            first_marked = row;
        } else if (used != number.mark)
            return refuse_cell(sheet, row, column,
                               "mixes points and commas with the numbers above it; use one "
                               "decimal mark, and no thousands separators",
                               error);
        certain |= !number.ambiguous;
    }
    if (used != NO_MARK && !certain && !sheet->is_decimal[used])
        return refuse_cell(sheet, first_marked, column,
                           "is ambiguous: its mark may separate decimals or thousands; remove "
                           "thousands separators, or write a fourth decimal place",
                           error);
    return 0;
}
