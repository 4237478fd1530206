/* fast_float reads the digits (Lemire 2021). This adds what tables hold and C++ does not: a plus,
 * the typeset minus U+2212, the decimal comma and real numbers written as complex ones. It needs
 * nothing from the C++ runtime. */
#include "decimal.h"
#include "words.h"

#include <fast_float/fast_float.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char TYPESET_MINUS[] = "\xe2\x88\x92";
static const int MINUS_BYTES = sizeof TYPESET_MINUS - 1, LONGEST_RESPELT = 512;

static bool is_typeset_minus(const char *text)
{
    return *text == *TYPESET_MINUS && strncmp(text, TYPESET_MINUS, MINUS_BYTES) == 0;
}

/* For a number that stops at `stop`, in case its exponent has a typeset minus. */
__attribute__((noinline)) static bool parse_respelt(const char *text, const char *stop,
                                                    decimal *number)
{
    if ((*stop != 'e' && *stop != 'E') || !is_typeset_minus(stop + 1))
        return false;
    char plain[LONGEST_RESPELT];
    int length =
        snprintf(plain, sizeof plain, "%.*se-%s", (int)(stop - text), text, stop + 1 + MINUS_BYTES);
    return length < LONGEST_RESPELT && fos_decimal_parse(plain, plain + length, number);
}

/* Python's complex numbers, such as (207.7+0j) and 0j. PyRadiomics writes them for eigenvalues,
 * whose imaginary part is 0 or a rounding error. */
__attribute__((noinline)) static bool parse_complex(const char *text, decimal *number)
{
    const double NEGLIGIBLE = 1e-9;
    bool has_brackets = *text == '(';
    const char *end = text + strlen(text) - has_brackets;
    if (end - text < 2 || end[-1] != 'j' || (has_brackets && *end != ')'))
        return false;
    double real = 0, imaginary = 0;
    auto part = fast_float::from_chars(text + has_brackets, end, real);
    if (part.ec == std::errc() && *part.ptr == 'j')
        imaginary = real;
    else if (part.ec == std::errc() && (*part.ptr == '+' || *part.ptr == '-'))
        part = fast_float::from_chars(part.ptr + 1, end, imaginary);
    *number = {real, NO_MARK, false};
    return part.ec == std::errc() && part.ptr == end - 1 && isfinite(real) &&
           fabs(imaginary) <= NEGLIGIBLE * fabs(real);
}

__attribute__((flatten)) bool fos_decimal_parse(const char *text, const char *limit,
                                                decimal *number)
{
    bool is_typeset = is_typeset_minus(text), is_negative = is_typeset | (*text == '-');
    const char *first = text + (is_typeset ? MINUS_BYTES : is_negative | (*text == '+'));
    const char *point = first;
    while (is_digit(*point))
        point++;
    number->mark = *point == '.' ? POINT : *point == ',' ? COMMA : NO_MARK;
    if (point == first && number->mark == NO_MARK) /* "inf", "nan" or a second sign */
        return *text == '(' && parse_complex(text, number);

    double size;
    fast_float::parse_options options(fast_float::chars_format::general,
                                      number->mark == COMMA ? ',' : '.');
    auto [stop, status] = fast_float::from_chars_advanced(first, limit, size, options);
    if (status == std::errc::invalid_argument)
        return false;
    if (*stop)
        return parse_respelt(text, stop, number) || parse_complex(text, number);
    number->value = copysign(size, 0.5 - is_negative); /* a branch would be mispredicted */
    number->ambiguous = stop - point == 4 && point > first && point - first <= 3 &&
                        number->mark != NO_MARK && *first != '0' && is_digit(point[1]) &&
                        is_digit(point[2]);
    return true;
}
