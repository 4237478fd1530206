/* The cells of one of a workbook's sheets. */
#ifndef READER_XLSX_GRID_H
#define READER_XLSX_GRID_H

#include "book.h"

#include <foschia/sheet.h>

/* A table has two rows with two cells each. A note has less. */
typedef enum likeness { LIKE_NOTHING, LIKE_A_NOTE, LIKE_A_TABLE } likeness;

/* Reads only as far as it needs to. */
int grid_survey(book *from, const tab *own, likeness *found, fos_error *error);

/* Adds the rows to a new sheet, and does not finish it. */
int grid_fill(book *from, const tab *own, fos_sheet *sheet, fos_error *error);

#endif
