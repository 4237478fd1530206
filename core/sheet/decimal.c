/* Digits up to 2^53 and powers of ten up to 10^22 are exact doubles, so one multiplication or
 * division rounds correctly (Clinger 1990). strtod does the rest, on digits with no decimal mark,
 * which every locale reads alike. */
#include "decimal.h"
#include "words.h"

#include <float.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 400, DIGITS_IN_64_BITS = 19, EXACT_POWER = 22, HUGE_EXPONENT = 100000 };

static const double powers[EXACT_POWER + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                               1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                               1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

typedef struct digits {
    const char *text;
    size_t count;
} digits;

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* True for a minus, which typeset tables write as U+2212. */
static inline bool take_sign(const char **at)
{
    const char *c = *at;
    if (c[0] == '\xe2' && c[1] == '\x88' && c[2] == '\x92') {
        *at += 3;
        return true;
    }
    *at += *c == '-' || *c == '+';
    return *c == '-';
}

/* The significand wraps around past DIGITS_IN_64_BITS, and is then not used. */
static inline digits take_digits(const char **at, uint64_t *significand)
{
    const char *start = *at;
    for (; is_digit(**at); ++*at)
        *significand = *significand * 10 + (uint64_t)(**at - '0');
    return (digits){start, (size_t)(*at - start)};
}

static bool take_exponent(const char **at, int *exponent)
{
    bool negative = take_sign(at);
    const char *start = *at;
    int size = 0;
    for (; is_digit(**at); ++*at)
        if (size < HUGE_EXPONENT)
            size = size * 10 + (**at - '0');
    *exponent = negative ? -size : size;
    return *at > start;
}

static double round_exactly(digits whole, digits fraction, int exponent)
{
    char text[MOST_DIGITS + 16];
    size_t count = whole.count + fraction.count;
    memcpy(text, whole.text, whole.count);
    memcpy(text + whole.count, fraction.text, fraction.count);
    snprintf(text + count, sizeof text - count, "e%d", exponent);
    return strtod(text, NULL);
}

/* The usual number: up to eight characters after any minus, all digits but for one point. */
static inline bool parse_short(const char *text, decimal *number)
{
    size_t is_negative = *text == '-';
    text += is_negative;
    uint64_t word = word_at(text), ends = bytes_equal(word, '\0');
    if (FLT_EVAL_METHOD != 0 || (!ends && text[WORD]))
        return false;
    int length = ends ? __builtin_ctzll(ends) / 8 : WORD;
    uint64_t points = bytes_equal(word, '.') & ((ends & -ends) - 1);
    int whole = points ? __builtin_ctzll(points) / 8 : length, count = length - (points != 0);
    if (count == 0)
        return false;
    uint64_t before = ((points & -points) >> 7) - 1;
    word = (((word & before) | (word >> 8 & ~before)) ^ in_each_byte('0')) << 8 * (WORD - count);
    if ((word | (word + in_each_byte(0x80 - 10))) & in_each_byte(0x80))
        return false;
    static const double signs[] = {1, -1};
    number->value =
        signs[is_negative] * (double)(int32_t)value_of_digits(word) / powers[count - whole];
    number->mark = points ? POINT : NO_MARK;
    number->ambiguous = (count - whole == 3) & (whole >= 1) & (whole <= 3) & (*text != '0');
    return true;
}

bool fos_decimal_parse(const char *text, decimal *number)
{
    if (parse_short(text, number))
        return true;
    bool negative = take_sign(&text);
    uint64_t significand = 0;
    digits whole = take_digits(&text, &significand);
    number->mark = *text == '.' ? POINT : *text == ',' ? COMMA : NO_MARK;
    text += number->mark != NO_MARK;
    digits fraction = take_digits(&text, &significand);
    size_t count = whole.count + fraction.count;
    if (count == 0 || count > MOST_DIGITS)
        return false;
    number->ambiguous =
        !*text && fraction.count == 3 && whole.count >= 1 && whole.count <= 3 && *whole.text != '0';

    int exponent = 0;
    if (*text == 'e' || *text == 'E') {
        text++;
        if (!take_exponent(&text, &exponent))
            return false;
    }
    if (*text)
        return false;
    exponent -= (int)fraction.count;

    double size;
    if (FLT_EVAL_METHOD != 0 || count > DIGITS_IN_64_BITS || significand >> DBL_MANT_DIG ||
        abs(exponent) > EXACT_POWER)
        size = round_exactly(whole, fraction, exponent);
    else if (exponent < 0)
        size = (double)significand / powers[-exponent];
    else
        size = (double)significand * powers[exponent];
    number->value = negative ? -size : size;
    return true;
}
