/* Finds the table among a file's rows: the header below any titles, and the columns in use. */
#include "private.h"

#include <stdlib.h>
#include <string.h>

enum { SAMPLED_ROWS = 101 };

static int by_size(const void *first, const void *second)
{
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

static int by_text(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

/* The median span of the first rows, unless titles outnumber the rows of a very short table. */
static size_t usual_span(const fos_sheet *sheet)
{
    uint32_t spans[SAMPLED_ROWS];
    size_t count = sheet->record_count < SAMPLED_ROWS ? sheet->record_count : SAMPLED_ROWS;
    for (size_t i = 0; i < count; i++)
        spans[i] = sheet->records[i].span;
    uint32_t last = spans[count - 1];
    bool settled = count >= 2 && spans[count - 2] == last;
    qsort(spans, count, sizeof *spans, by_size);
    return settled && last > 2 * spans[count / 2] ? last : spans[count / 2];
}

static size_t filled_cells(const fos_sheet *sheet, const record *row)
{
    size_t count = 0;
    for (size_t i = 0; i < row->span; i++)
        count += *record_cell(sheet, row, i) != '\0';
    return count;
}

/* Whether a row holds a number, or a text that comes again lower in its column. */
static bool resembles_data(const fos_sheet *sheet, size_t index)
{
    const record *row = &sheet->records[index];
    for (size_t i = 0; i < row->span; i++) {
        const char *cell = record_cell(sheet, row, i);
        decimal number;
        if (parse_cell(sheet, cell, &number))
            return true;
        for (size_t k = 1; *cell && k < SAMPLED_ROWS && index + k < sheet->record_count; k++)
            if (i < row[k].span && strcmp(cell, record_cell(sheet, &row[k], i)) == 0)
                return true;
    }
    return false;
}

/* Merged cells that name groups of columns leave gaps, which the header below them fills. */
static bool names_groups(const fos_sheet *sheet, size_t index)
{
    const record *row = &sheet->records[index];
    if (index + 2 >= sheet->record_count || resembles_data(sheet, index + 1))
        return false;
    for (size_t i = 1; i < row->span && i < row[1].span; i++)
        if (!*record_cell(sheet, row, i) && *record_cell(sheet, &row[1], i))
            return true;
    return false;
}

/* The first row as wide as the table; what lies above it is titles. */
static size_t find_header(const fos_sheet *sheet)
{
    size_t span = usual_span(sheet);
    for (size_t i = 0; i < sheet->record_count; i++) {
        const record *row = &sheet->records[i];
        if (row->span < span || 2 * filled_cells(sheet, row) < span)
            continue;
        /* A header that is too short must be refused, and never skipped as a title. */
        if (i > 0 && 2 * filled_cells(sheet, row - 1) >= span && resembles_data(sheet, i))
            return i - 1;
        if (!names_groups(sheet, i))
            return i;
    }
    return 0;
}

static int check_rows(const fos_sheet *sheet, fos_error *error)
{
    const record *header = &sheet->records[sheet->header];
    const record *end = sheet->records + sheet->record_count;
    if (header + 1 == end)
        return fos_fail(error, "there are no rows of data below the header on line %u",
                        header->line);
    for (const record *row = header + 1; row < end; row++) {
        if (row->span > header->span)
            return fos_fail(error,
                            "line %u has %u cells, but the header on line %u names %u; name "
                            "every column, move any note from beside the table, and in a CSV file "
                            "put quotes around a cell that holds the separator",
                            row->line, row->span, header->line, header->span);
        if (row->cells < header->span)
            return fos_fail(
                error, "line %u has %u of the %u cells that the header on line %u names; %s",
                row->line, row->cells, header->span, header->line,
                row + 1 == end ? "the file is cut short, or ends with a note that must be removed"
                               : "complete the row, with NA for a missing value, or remove it");
    }
    return 0;
}

static const record *first_value(const fos_sheet *sheet, size_t position)
{
    for (size_t i = sheet->header + 1; i < sheet->record_count; i++)
        if (*record_cell(sheet, &sheet->records[i], position))
            return &sheet->records[i];
    return NULL;
}

/* Drops empty columns. Only the first may lack a name: pandas and R put row names there. */
static int choose_columns(fos_sheet *sheet, const char **names, fos_error *error)
{
    const record *header = &sheet->records[sheet->header];
    for (uint32_t i = 0; i < header->span; i++) {
        const char *name = record_cell(sheet, header, i);
        decimal number;
        if (parse_cell(sheet, name, &number) && number.mark != NO_MARK)
            return fos_fail(error,
                            "line %u should name the columns, but holds the number %s; add a "
                            "header row",
                            header->line, name);
        if (!*name) {
            const record *row = first_value(sheet, i);
            if (!row)
                continue;
            if (sheet->columns > 0)
                return fos_fail(error,
                                "column %u has a value on line %u but no name on line %u; name "
                                "it or remove it",
                                i + 1, row->line, header->line);
        }
        names[sheet->columns] = name;
        sheet->position[sheet->columns++] = i;
    }
    return 0;
}

static int check_distinct(const char **names, size_t count, uint32_t line, fos_error *error)
{
    qsort((void *)names, count, sizeof *names, by_text);
    for (size_t i = 1; i < count; i++)
        if (strcmp(names[i - 1], names[i]) == 0)
            return fos_fail(error,
                            "the header on line %u names two columns '%s'; rename or remove one",
                            line, names[i]);
    return 0;
}

int fos_sheet_lay_out(fos_sheet *sheet, fos_error *error)
{
    if (sheet->record_count == 0)
        return fos_fail(error, "the table is empty: it has no header and no rows");
    sheet->header = find_header(sheet);
    if (check_rows(sheet, error))
        return -1;
    const record *header = &sheet->records[sheet->header];
    sheet->position = calloc(header->span, sizeof *sheet->position);
    sheet->uses = calloc(header->span, sizeof *sheet->uses);
    const char **names = (const char **)calloc(header->span, sizeof *names);
    int status = sheet->position && sheet->uses && names ? choose_columns(sheet, names, error)
                                                         : fos_fail_memory(error);
    if (status == 0)
        status = check_distinct(names, sheet->columns, header->line, error);
    free((void *)names);
    return status;
}
