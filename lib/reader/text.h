/* A table's bytes as text in UTF-8, whichever reader is to parse it. */
#ifndef LIB_READER_TEXT_H
#define LIB_READER_TEXT_H

#include <foschia/reader.h>

/* Inflates a file that is gzip, and then converts it from `encoding` unless that is NULL. Its bytes
 * are from malloc, before and afterwards, even if this fails. */
int fos_file_as_text(fos_file *file, const char *encoding, fos_error *error);

#endif
