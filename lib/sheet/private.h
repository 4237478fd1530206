/* How a sheet is stored. sheet.c fills it, and layout.c finds the table in it. */
#ifndef LIB_SHEET_PRIVATE_H
#define LIB_SHEET_PRIVATE_H

#include "decimal.h"

#include <foschia/sheet.h>

/* A row of the file with something in it. */
typedef struct record {
    size_t line;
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

/* Sets `header`, `position` and `columns`. */
int fos_sheet_lay_out(fos_sheet *sheet, fos_error *error);

#endif
