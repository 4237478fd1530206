/* Decimal numbers with a point or a comma, whatever the locale. Private to the kernel. */
#ifndef CORE_DECIMAL_H
#define CORE_DECIMAL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum mark { NO_MARK, POINT, COMMA, MARKS } mark;

typedef struct decimal {
    double value; /* correctly rounded; infinite if it is too large */
    mark mark;
    bool ambiguous; /* the mark could also separate thousands, as in 1,234 */
} decimal;

enum { DECIMAL_SLACK = 8, DECIMAL_BATCH = 128 };

/* Whether the whole text is a number. DECIMAL_SLACK bytes after its NUL must be readable. */
bool fos_decimal_parse(const char *text, decimal *number);

/* The usual numbers, up to DECIMAL_BATCH at once: at most eight characters after any minus, all
 * digits but for one point. Any other cell gets the mark MARKS, and no value. */
void fos_decimal_parse_short(const char *const *cells, size_t count, double *values,
                             uint64_t *marks);

#endif
