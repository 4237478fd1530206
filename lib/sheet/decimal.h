/* Decimal numbers with a point or a comma, whatever the locale. */
#ifndef LIB_DECIMAL_H
#define LIB_DECIMAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum mark { NO_MARK, POINT, COMMA, MARKS } mark;

typedef struct decimal {
    double value; /* correctly rounded; infinite if it is too large */
    enum mark mark;
    bool ambiguous; /* the mark could also separate thousands, as in 1,234 */
} decimal;

/* Whether the whole text, up to its NUL, is a number. Memory may be read up to `limit`, which is
 * not before that NUL. */
bool fos_decimal_parse(const char *text, const char *limit, decimal *number);

enum { BATCH_CELLS = 64 };

/* Many times as fast, for up to a batch of cells at these offsets. It reads most that have only a
 * hyphen, digits, this mark and an exponent, and returns a bit for each of the others. It may read
 * 42 bytes from a cell's start. `more_words` starts at 0, and is kept for the column's next batch.
 */
uint64_t fos_decimal_parse_plain(const char *text, const uint32_t *cells, size_t count, mark used,
                                 size_t *more_words, double *values);

/* What that turns to for a column that is not of short numbers. `used` is NUL for no mark. */
uint64_t fos_decimal_parse_long(const char *text, const uint32_t *cells, size_t count, char used,
                                double *values);

#ifdef __cplusplus
}
#endif

#endif
