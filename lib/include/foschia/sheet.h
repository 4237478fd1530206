/* A table as a file holds it: named columns of text, before any column has a role. */
#ifndef FOSCHIA_SHEET_H
#define FOSCHIA_SHEET_H

#include <foschia/base.h>

/* Immutable once read. All text is valid UTF-8, and lives as long as the sheet. */
typedef struct fos_sheet fos_sheet;

FOS_API void fos_sheet_free(fos_sheet *sheet);

/* Rows of data: the header, titles and empty rows do not count. */
FOS_API size_t fos_sheet_rows(const fos_sheet *sheet);
FOS_API size_t fos_sheet_columns(const fos_sheet *sheet);
FOS_API const char *fos_sheet_name(const fos_sheet *sheet, size_t column);

/* What a format such as KEEL's says that a column is for. */
typedef enum fos_column_use {
    FOS_USE_UNSTATED,
    FOS_USE_CATEGORIES, /* a feature, even if its values look like numbers */
    FOS_USE_OUTPUT,
    FOS_USE_NONE
} fos_column_use;

FOS_API fos_column_use fos_sheet_use(const fos_sheet *sheet, size_t column);

/* Without surrounding white space. */
FOS_API const char *fos_sheet_cell(const fos_sheet *sheet, size_t row, size_t column);

/* The line of the file on which a row starts, from 1. */
FOS_API size_t fos_sheet_line(const fos_sheet *sheet, size_t row);

/* Whether a cell says "no value": empty, NA, ? and the like. */
FOS_API bool fos_cell_is_missing(const char *cell);

/* Whether a text is one finite number with no decimal comma, in any locale. */
FOS_API bool fos_cell_number(const char *cell, double *value);

/* Numbers a column's different texts from 0 in order of appearance, and gives each row its code.
 * `firsts` gains the row in which each first occurs. Returns how many there are, or 0 if they are
 * more than FOS_MAX_SHEET_CODES. */
#define FOS_MAX_SHEET_CODES 256
FOS_API size_t fos_sheet_codes(const fos_sheet *sheet, size_t column, uint8_t *codes,
                               size_t *firsts);

/* Parses a column into one finite number a row, or NaN where the value is missing. An error names
 * the line, the column and the text, but not the file. */
FOS_API int fos_sheet_numbers(const fos_sheet *sheet, size_t column, double *values,
                              fos_error *error);

/* The same for several columns, and faster: `values` takes one after another. It only marks those
 * that failed; fos_sheet_numbers says why. */
FOS_API void fos_sheet_all_numbers(const fos_sheet *sheet, const size_t *columns, size_t count,
                                   double *values, bool *failed);

/* For readers: add every row of the file cell by cell, titles and empty rows too, then finish.
 * Only a finished sheet may be read, and one that has failed may only be freed. */
#define FOS_MAX_SHEET_COLUMNS 100000
#define FOS_MAX_SHEET_ROWS 10000000
#define FOS_MAX_SHEET_CELLS 250000000

/* `comma_locale`: the format suggests a writer for whom 1.234 may mean 1234. */
FOS_API fos_sheet *fos_sheet_new(bool comma_locale, fos_error *error);

/* Optional, and only for speed: about how many bytes of text will be added. */
FOS_API void fos_sheet_expect(fos_sheet *sheet, size_t bytes);

/* Copies the text, which holds no NUL. A failure is reported when the row ends. */
FOS_API void fos_sheet_add_cell(fos_sheet *sheet, const char *text, size_t length);

/* The same for each cell between separators. */
FOS_API void fos_sheet_add_cells(fos_sheet *sheet, const char *text, size_t length, char separator);
FOS_API int fos_sheet_end_row(fos_sheet *sheet, size_t line, fos_error *error);

/* In place of those, for a new sheet: all the rows of a text whose cells may be in double quotes,
 * as in RFC 4180. The text starts on `line`, has at most 2^31 bytes, and is followed by a NUL. */
FOS_API int fos_sheet_split(fos_sheet *sheet, const char *text, size_t length, char separator,
                            size_t line, fos_error *error);

/* Optional, before splitting. Gives the sheet the block from malloc in which that text lies, so
 * that it is split in place and not copied. */
FOS_API void fos_sheet_adopt(fos_sheet *sheet, void *block);

/* Finds the header, and refuses rows that do not fit it. */
FOS_API int fos_sheet_finish(fos_sheet *sheet, fos_error *error);

/* After finishing, and before the sheet is shared. */
FOS_API void fos_sheet_set_use(fos_sheet *sheet, size_t column, fos_column_use use);

/* Likewise. Empties the column's cells that hold a writer's own word for "no value", in either case
 * of ASCII letters, or the same number. */
FOS_API void fos_sheet_clear(fos_sheet *sheet, size_t column, const char *word);

#endif
