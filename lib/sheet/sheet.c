/* Stores a sheet's cells. */
#include "private.h"
#include "words.h"
#include <foschia/pages.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <utf8proc.h>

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

void fos_sheet_expect(fos_sheet *sheet, size_t bytes)
{
    sheet->expected_size = bytes;
}

/* Room for twice `count` items. Once the first rows show how many the file holds, room for those,
 * since an array that moves loses its huge pages. */
static size_t next_capacity(const fos_sheet *sheet, size_t count, size_t size)
{
    enum { SAMPLED_BYTES = 1 << 16, MOST_GUESSED_BYTES = 1 << 28 };
    size_t scale = sheet->text_size < SAMPLED_BYTES ? 0 : sheet->expected_size / sheet->text_size;
    size_t guess = (size_t)fmin(1.25 * (double)count * (double)(scale + 1),
                                (double)MOST_GUESSED_BYTES / (double)size);
    return guess > 2 * count + 1024 ? guess : 2 * count + 1024;
}

/* The array with room for `count` items, or as it was with `full` set. */
static inline void *reserve(fos_sheet *sheet, void *items, size_t *capacity, size_t count,
                            size_t size)
{
    if (count <= *capacity)
        return items;
    size_t larger = next_capacity(sheet, count, size);
    void *moved = count < UINT32_MAX ? reallocarray(items, larger, size) : NULL;
    if (!moved) {
        sheet->full = true;
        return items;
    }
    *capacity = larger;
    return fos_with_huge_pages(moved, larger * size);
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

uint32_t fos_sheet_trim(char *text, uint32_t start, size_t length)
{
    const char *kept = text + start;
    size_t end = trim(&kept, length) + (size_t)(kept - text);
    memset(text + end, 0, start + length - end);
    return (uint32_t)(kept - text);
}

static bool room_for_text(fos_sheet *sheet, size_t size)
{
    sheet->text = reserve(sheet, sheet->text, &sheet->text_capacity, size + SLACK, 1);
    return !sheet->full;
}

bool fos_sheet_room_for_cells(fos_sheet *sheet, size_t count)
{
    sheet->starts =
        reserve(sheet, sheet->starts, &sheet->cell_capacity, count, sizeof *sheet->starts);
    return !sheet->full;
}

void fos_sheet_add_cell(fos_sheet *sheet, const char *text, size_t length)
{
    size_t start = sheet->text_size;
    if (++sheet->open.cells > FOS_MAX_SHEET_COLUMNS || /* then they are only counted */
        !room_for_text(sheet, start + length + 1) ||
        !fos_sheet_room_for_cells(sheet, sheet->cell_count + 1))
        return;
    memcpy(sheet->text + start, text, length);
    memset(sheet->text + start + length, 0, 1 + SLACK);
    sheet->text_size += length + 1;
    start = sheet->starts[sheet->cell_count++] =
        trim_in_place(sheet->text, (uint32_t)start, length);
    sheet->open.span = sheet->text[start] ? sheet->open.cells : sheet->open.span;
}

void fos_sheet_add_cells(fos_sheet *sheet, const char *text, size_t length, char separator)
{
    const char *end = text + length;
    for (const char *stop; (stop = memchr(text, separator, (size_t)(end - text))); text = stop + 1)
        fos_sheet_add_cell(sheet, text, (size_t)(stop - text));
    fos_sheet_add_cell(sheet, text, (size_t)(end - text));
}

static bool is_all_utf8(const char *text, size_t size)
{
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i += WORD) /* more of the sheet follows the text */
        bits |= word_at(text + i);
    if (!(bits & in_each_byte(0x80)))
        return true;
    utf8proc_ssize_t step = 1;
    utf8proc_int32_t code;
    for (size_t at = 0; at < size && step > 0; at += (size_t)step) {
        uint64_t high = word_at(text + at) & in_each_byte(0x80);
        step = high ? __builtin_ctzll(high) / WORD : WORD; /* over ASCII */
        if (step == 0)
            step =
                utf8proc_iterate((const uint8_t *)text + at, (utf8proc_ssize_t)(size - at), &code);
    }
    return step > 0;
}

int fos_sheet_admit_row(fos_sheet *sheet, record row, bool is_utf8, fos_error *error)
{
    size_t line = row.line;
    sheet->records = reserve(sheet, sheet->records, &sheet->record_capacity,
                             sheet->record_count + 1, sizeof row);
    if (sheet->full)
        return fos_fail_memory(error);
    if (row.cells > FOS_MAX_SHEET_COLUMNS)
        return fos_fail(error, "line %zu has %u cells and the limit is %d", line, row.cells,
                        FOS_MAX_SHEET_COLUMNS);
    if (sheet->cell_count > FOS_MAX_SHEET_CELLS || sheet->record_count > FOS_MAX_SHEET_ROWS)
        return fos_fail(error, "line %zu passes the limit of %d rows or %d cells; split the table",
                        line, FOS_MAX_SHEET_ROWS, FOS_MAX_SHEET_CELLS);
    if (!is_utf8)
        return fos_fail(error,
                        "line %zu is not UTF-8 text; save the file in UTF-8, or name its encoding, "
                        "as in encoding=windows-1252",
                        line);
    return 0;
}

int fos_sheet_end_row(fos_sheet *sheet, size_t line, fos_error *error)
{
    record row = sheet->open;
    sheet->open = (record){.first = (uint32_t)sheet->cell_count};
    row.line = (uint32_t)line;
    size_t start = row.span ? sheet->starts[row.first] : sheet->text_size;
    return keep_row(sheet, row,
                    !row.span || is_all_utf8(sheet->text + start, sheet->text_size - start), error);
}

/* Whether some cell below the header is a number in which this mark can only be the decimal one. */
static bool shows_mark(const fos_sheet *sheet, mark own)
{
    size_t cell = sheet->records[sheet->header + 1].first;
    const char *at = sheet->text + sheet->starts[cell], *end = sheet->text + sheet->text_size;
    for (; (at = memchr(at, own == COMMA ? ',' : '.', (size_t)(end - at))); at++) {
        if (!is_digit(at[-1]) && !is_digit(at[1]))
            continue;
        while (cell + 1 < sheet->cell_count && sheet->text + sheet->starts[cell + 1] <= at)
            cell++;
        decimal number;
        if (parse_cell(sheet, sheet->text + sheet->starts[cell], &number) && !number.ambiguous &&
            number.mark == own)
            return true;
        at += strlen(at) - 1;
    }
    return false;
}

/* 1,234 or 1.234 is a fraction if the file's unmistakable numbers all use that mark. */
static void survey_marks(fos_sheet *sheet)
{
    bool has_commas = !sheet->lacks_comma_numbers && shows_mark(sheet, COMMA);
    bool has_points = shows_mark(sheet, POINT);
    sheet->is_decimal[COMMA] = has_commas && !has_points;
    sheet->is_decimal[POINT] = !has_commas && (has_points || !sheet->comma_locale);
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
    if (*cell && *cell != '?' && *cell != 'n' && *cell != 'N' && *cell != '#' && *cell != '<')
        return false;
    for (size_t i = 0; i < FOS_COUNT(spellings); i++)
        if (strcasecmp(cell, spellings[i]) == 0)
            return true;
    return false;
}

bool fos_cell_number(const char *cell, double *value)
{
    decimal number;
    if (!fos_decimal_parse(cell, cell + strlen(cell), &number))
        return false;
    *value = number.value;
    return number.mark != COMMA && isfinite(number.value);
}

void fos_sheet_clear(fos_sheet *sheet, size_t column, const char *word)
{
    decimal wanted, found;
    bool is_number = fos_decimal_parse(word, word + strlen(word), &wanted);
    for (size_t row = sheet->header + 1; row < sheet->record_count; row++) {
        char *cell =
            sheet->text + sheet->starts[sheet->records[row].first + sheet->position[column]];
        if (is_number ? parse_cell(sheet, cell, &found) && found.value == wanted.value
                      : strcasecmp(cell, word) == 0)
            *cell = '\0';
    }
}
