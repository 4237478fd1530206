/* Decimal numbers with a point or a comma, whatever the locale. Private to the kernel. */
#ifndef CORE_DECIMAL_H
#define CORE_DECIMAL_H

#include <stdbool.h>

typedef enum mark { NO_MARK, POINT, COMMA, MARKS } mark;

typedef struct decimal {
    double value; /* correctly rounded; infinite if it is too large */
    mark mark;
    bool ambiguous; /* the mark could also separate thousands, as in 1,234 */
} decimal;

enum { DECIMAL_SLACK = 8 };

/* Whether the whole text is a number. DECIMAL_SLACK bytes after its NUL must be readable. */
bool fos_decimal_parse(const char *text, decimal *number);

#endif
