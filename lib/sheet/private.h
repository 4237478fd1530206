/* How a sheet is stored. sheet.c and delimited.c fill it, and layout.c finds the table in it. */
#ifndef LIB_SHEET_PRIVATE_H
#define LIB_SHEET_PRIVATE_H

#include "decimal.h"

#include <foschia/sheet.h>

/* The text is split in blocks of so many bytes, and has so many NULs after it. */
enum { BLOCK = 64, SLACK = BLOCK };

/* A row of the file with something in it. */
typedef struct record {
    uint32_t line;
    uint32_t first; /* its first cell */
    uint32_t cells;
    uint32_t span; /* cells up to the last that is not empty */
} record;

struct fos_sheet {
    char *text;       /* every cell, each with its NUL */
    uint32_t *starts; /* of each cell in the text */
    record *records;
    size_t text_size, cell_count, record_count;
    size_t text_capacity, cell_capacity, record_capacity;
    size_t expected_size; /* of the text; 0 if unknown */
    record open;          /* the row being added */
    bool full;            /* a cell could not be added */
    bool comma_locale;
    bool lacks_comma_numbers; /* if that is known without a search */

    /* Set when finished. */
    size_t header;      /* the record above the data */
    uint32_t *position; /* of each column in a record */
    fos_column_use *uses;
    size_t columns;
    bool is_decimal[MARKS]; /* the file as a whole shows that this mark is its decimal one */
};

static inline const char *record_cell(const fos_sheet *sheet, const record *row, size_t position)
{
    return sheet->text + sheet->starts[row->first + position];
}

static inline bool parse_cell(const fos_sheet *sheet, const char *cell, decimal *number)
{
    return fos_decimal_parse(cell, sheet->text + sheet->text_size, number);
}

/* Makes room for so many in all, or sets `full`. */
bool fos_sheet_room_for_cells(fos_sheet *sheet, size_t count);

uint32_t fos_sheet_trim(char *text, uint32_t start, size_t length);

/* Where a stored cell starts once it is trimmed. Padding at its end becomes NULs. */
static inline uint32_t trim_in_place(char *text, uint32_t start, size_t length)
{
    bool may_be_padded =
        length && ((signed char)text[start] <= ' ' || (signed char)text[start + length - 1] <= ' ');
    return may_be_padded ? fos_sheet_trim(text, start, length) : start;
}

/* Makes room for one more row. Refuses it if it passes a limit, or is not UTF-8. */
int fos_sheet_admit_row(fos_sheet *sheet, record row, bool is_utf8, fos_error *error);

/* Unless it is empty. */
static inline int keep_row(fos_sheet *sheet, record row, bool is_utf8, fos_error *error)
{
    bool is_usual = is_utf8 && !sheet->full && row.cells <= FOS_MAX_SHEET_COLUMNS &&
                    sheet->cell_count <= FOS_MAX_SHEET_CELLS &&
                    sheet->record_count < sheet->record_capacity &&
                    sheet->record_count <= FOS_MAX_SHEET_ROWS;
    if (!is_usual && fos_sheet_admit_row(sheet, row, is_utf8, error))
        return -1;
    sheet->records[sheet->record_count] = row;
    sheet->record_count += row.span > 0;
    return 0;
}

/* Sets `header`, `position` and `columns`. */
int fos_sheet_lay_out(fos_sheet *sheet, fos_error *error);

#endif
