/* What a workbook's sheets share: their list, the strings and the styles. */
#ifndef READER_XLSX_BOOK_H
#define READER_XLSX_BOOK_H

#include "package.h"

/* Some of the book's `text`. A NUL follows it. */
typedef struct string {
    uint32_t start, length;
} string;

/* A sheet of cells, and not a chart. */
typedef struct tab {
    string name, relation, part;
    bool is_hidden;
} tab;

typedef struct book {
    package package;
    list text, tabs, strings, styles;
    bool counts_from_1904;
    bool is_uncalculated; /* its writer asks for the formulas to be worked out on opening */
} book;

/* Fills a book that starts from {0}. It must be closed even if this fails. */
int book_open(book *self, const char *path, fos_error *error);
void book_close(book *self);

static inline const char *book_text(const book *self, string own)
{
    return self->text.bytes + own.start;
}

/* Ends the string that is the book's text from `start` on. */
int book_end_string(book *self, size_t start, string *made, fos_error *error);

/* Turns each _xHHHH_ of the book's text from `start` on into its character. */
void book_unescape(book *self, size_t start);

/* A string's pieces are the elements `t`, but for those that only say how to pronounce it. Call
 * this as each element within one starts and ends. */
static inline void follow_string(book *self, visitor *guest, bool *is_phonetic, const char *name,
                                 bool starts)
{
    if (is(name, "rPh"))
        *is_phonetic = starts;
    guest->text = starts && is(name, "t") && !*is_phonetic ? &self->text : NULL;
}

#endif
