/* Stores a sheet's cells, and reads its columns as numbers. */
#include "private.h"
#include "words.h"
#include <foschia/pages.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <utf8proc.h>

enum { BATCH_ROWS = 128 };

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
    size_t doubled = sheet->text_size ? 2 * count : count; /* the first may be a whole file */
    return guess > doubled + 1024 ? guess : doubled + 1024;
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

bool fos_sheet_room_for_text(fos_sheet *sheet, size_t size)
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
        !fos_sheet_room_for_text(sheet, start + length + 1) ||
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

static bool is_utf8(const char *text, size_t size)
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

int fos_sheet_keep_row(fos_sheet *sheet, record row, size_t unchecked, const char *text,
                       fos_error *error)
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
    if (row.span == 0)
        return 0;
    if (unchecked && !is_utf8(text, unchecked))
        return fos_fail(error,
                        "line %zu is not UTF-8 text; save the file in UTF-8, or name its encoding, "
                        "as in encoding=windows-1252",
                        line);
    sheet->records[sheet->record_count++] = row;
    return 0;
}

int fos_sheet_end_row(fos_sheet *sheet, size_t line, fos_error *error)
{
    record row = sheet->open;
    sheet->open = (record){.first = (uint32_t)sheet->cell_count};
    row.line = (uint32_t)line;
    size_t start = row.span ? sheet->starts[row.first] : sheet->text_size;
    return fos_sheet_keep_row(sheet, row, sheet->text_size - start,
                              row.span ? sheet->text + start : "", error);
}

/* 1,234 or 1.234 is a fraction if the file's unmistakable numbers all use that mark. */
static void survey_marks(fos_sheet *sheet)
{
    bool seen[MARKS] = {false};
    const char *first = record_cell(sheet, &sheet->records[sheet->header + 1], 0);
    const char *end = sheet->text + sheet->text_size;
    for (mark own = COMMA; own > NO_MARK; own--) {
        const char *next = first; /* where the mark next occurs */
        for (size_t i = sheet->records[sheet->header + 1].first;
             next && !seen[own] && i < sheet->cell_count; i++) {
            const char *cell = sheet->text + sheet->starts[i];
            next =
                next > cell ? next : memchr(cell, own == COMMA ? ',' : '.', (size_t)(end - cell));
            decimal number;
            seen[own] = next &&
                        (i + 1 == sheet->cell_count || next < sheet->text + sheet->starts[i + 1]) &&
                        parse_cell(sheet, cell, &number) && !number.ambiguous && number.mark == own;
        }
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
    size_t length = strlen(cell);
    if (*cell == '(' && length > 2 && strcmp(cell + length - 2, "j)") == 0)
        return "is a complex number whose imaginary part is not 0; give its real part, or NA";
    return "is not a number; write it without units or thousands separators, or as NA if it is "
           "missing";
}

/* What a column's cells have shown so far. */
typedef struct reading {
    mark used;
    bool certain;
    size_t first_marked;
    const char *fault; /* why the cell in `row` is refused */
    size_t row;        /* otherwise the next to read */
} reading;

static inline const char *read_number(const fos_sheet *sheet, const char *cell, size_t row,
                                      reading *seen, double *value)
{
    decimal number;
    if (!parse_cell(sheet, cell, &number)) {
        *value = NAN;
        return fos_cell_is_missing(cell) ? NULL : why_not_a_number(cell);
    }
    if (isinf(number.value))
        return "is too large to be a finite number";
    *value = number.value;
    if (number.mark == NO_MARK)
        return NULL;
    if (seen->used == NO_MARK) {
        seen->used = number.mark;
        seen->first_marked = row;
    } else if (seen->used != number.mark)
        return "mixes points and commas with the numbers above it; use one decimal mark, and no "
               "thousands separators";
    seen->certain |= !number.ambiguous;
    return NULL;
}

/* Reads a column's next batch of rows, or up to a fault. */
static void read_batch(const fos_sheet *sheet, size_t column, reading *seen, double *values)
{
    size_t first = seen->row, left = fos_sheet_rows(sheet) - first;
    size_t count = left < BATCH_ROWS ? left : BATCH_ROWS;
    const record *rows = sheet->records + sheet->header + 1 + first;
    if (count == 0)
        return;
    const char *cells[BATCH_ROWS], *limit = sheet->text + sheet->text_size;
    for (size_t i = 0; i < count; i++)
        cells[i] = record_cell(sheet, &rows[i], sheet->position[column]);
    for (size_t i = 0; i < count; i++) {
        bool takes_points = seen->used == POINT && (seen->certain || sheet->is_decimal[POINT]);
        i += fos_decimal_parse_plain(cells + i, count - i, takes_points, limit, values + first + i);
        if (i == count)
            break;
        seen->fault = read_number(sheet, cells[i], first + i, seen, values + first + i);
        if (seen->fault) {
            seen->row = first + i;
            return;
        }
    }
    seen->row += count;
    if (count == left && seen->used != NO_MARK && !seen->certain &&
        !sheet->is_decimal[seen->used]) {
        seen->row = seen->first_marked;
        seen->fault = "is ambiguous: its mark may separate decimals or thousands; remove thousands "
                      "separators, or write a fourth decimal place";
    }
}

int fos_sheet_numbers(const fos_sheet *sheet, size_t column, double *values, fos_error *error)
{
    reading seen = {0};
    while (seen.row < fos_sheet_rows(sheet) && !seen.fault)
        read_batch(sheet, column, &seen, values);
    return seen.fault ? refuse_cell(sheet, seen.row, column, seen.fault, error) : 0;
}

/* Touches a batch's text in the order that it lies in memory, unless the columns are sparse. */
static void fetch_batch(const fos_sheet *sheet, size_t first, const size_t *columns, size_t count)
{
    enum { CACHE_LINE = 64 };
    for (size_t row = first; row < first + BATCH_ROWS && row < fos_sheet_rows(sheet); row++) {
        const record *own = &sheet->records[sheet->header + 1 + row];
        const char *at = record_cell(sheet, own, sheet->position[columns[0]]);
        const char *last = record_cell(sheet, own, sheet->position[columns[count - 1]]);
        for (ptrdiff_t ahead = 0; ahead <= last - at && (size_t)(last - at) < count * CACHE_LINE;
             ahead += CACHE_LINE)
            (void)*(const volatile char *)(at + ahead);
    }
}

void fos_sheet_all_numbers(const fos_sheet *sheet, const size_t *columns, size_t count,
                           double *values, bool *failed)
{
    /* A column's cells lie a whole row apart, so tiles fetch the text only once. */
    enum { TILE = 128 };
    size_t rows = fos_sheet_rows(sheet);
    for (size_t first = 0; first < count; first += TILE) {
        reading seen[TILE] = {{0}};
        size_t width = count - first < TILE ? count - first : TILE;
        for (size_t row = 0; row < rows; row += BATCH_ROWS) {
            fetch_batch(sheet, row, columns + first, width);
            for (size_t c = first; c < first + width; c++) {
                if (!seen[c - first].fault)
                    read_batch(sheet, columns[c], &seen[c - first], values + c * rows);
                failed[c] = seen[c - first].fault;
            }
        }
    }
}
