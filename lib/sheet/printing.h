/* Numbers as text, several times as fast as printf. */
#ifndef LIB_SHEET_PRINTING_H
#define LIB_SHEET_PRINTING_H

#include <foschia/base.h>

/* Each may write so many bytes, and returns the end of its text, which has no NUL. */
enum { FOS_NUMBER_BYTES = 48 };

FOS_API char *fos_print_whole(char *to, int64_t value);

/* Exactly as "%.*g" does, with 1 to 17 digits. */
FOS_API char *fos_print_number(char *to, double value, int digits);

#endif
