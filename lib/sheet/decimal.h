/* Decimal numbers with a point or a comma, whatever the locale. */
#ifndef LIB_DECIMAL_H
#define LIB_DECIMAL_H

#include <stdbool.h>
#include <stddef.h>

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

/* Faster, where the marks need no survey. Returns how many cells it read, up to the first that is
 * not a finite number with at most a hyphen, and a point if it takes those. It may read 32 bytes
 * past a cell's NUL. */
size_t fos_decimal_parse_plain(const char *const *cells, size_t count, bool takes_points,
                               const char *limit, double *values);

#ifdef __cplusplus
}
#endif

#endif
