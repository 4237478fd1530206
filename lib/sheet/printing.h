/* Numbers as text, many times as fast as printf. */
#ifndef LIB_SHEET_PRINTING_H
#define LIB_SHEET_PRINTING_H

#include <foschia/base.h>

#include <string.h>

/* A text with no NUL, which is copied whole however short it is. */
typedef struct fos_short_text {
    char bytes[31];
    uint8_t length;
} fos_short_text;

/* Exactly as "%.*g" does, with 1 to 17 digits, but NaN is empty. The texts lie `stride` apart. */
FOS_API void fos_spell_numbers(const double *values, size_t count, int digits,
                               fos_short_text *texts, size_t stride);

/* Each of these may write so many bytes, and returns the end of its text, which has no NUL. */
enum { FOS_NUMBER_BYTES = 48 };

FOS_API char *fos_print_whole(char *to, int64_t value);

static inline char *fos_print_short(char *to, const fos_short_text *text)
{
    return (char *)memcpy(to, text, sizeof *text) + text->length;
}

#endif
