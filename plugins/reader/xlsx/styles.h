/* A workbook stores a date as a number of days, and only the cell's number format tells. */
#ifndef READER_XLSX_STYLES_H
#define READER_XLSX_STYLES_H

#include "package.h"

typedef enum meaning { PLAIN_NUMBER, DATE, TIME_OF_DAY, DURATION } meaning;

typedef struct style {
    uint8_t meaning;
    uint8_t digits; /* that a whole number is padded to, as by the format 0000 */
} style;

/* Adds a style for each that a cell may name. */
int styles_read(package *from, const char *part, list *styles, fos_error *error);

enum { STYLED_BYTES = 32 };

/* The text of a number in a style, with dates as in ISO 8601 and nothing rounded away. False if
 * that is the text as it is stored. */
bool style_spell(style own, bool counts_from_1904, const char *stored, size_t length,
                 char text[STYLED_BYTES]);

#endif
