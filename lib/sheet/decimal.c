/* Up to 15 digits and powers of ten up to 10^22 are exact doubles, so one multiplication or
 * division rounds correctly (Clinger 1990). The 17 digits that programs write need one division of
 * 128-bit integers. strtod does the rest, on digits with no decimal mark, which every locale reads
 * alike. */
#include "decimal.h"
#include "words.h"

#include <foschia/vector.h>

#include <float.h>
#include <math.h>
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

/* 0x80 in the first byte that is 10 or more, and perhaps in later ones. */
FOS_INLINE uint64_t not_digits(uint64_t word)
{
    return (word | (word + in_each_byte(0x80 - 10))) & in_each_byte(0x80);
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
    static const uint32_t tens[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    for (int count = WORD; count == WORD; *at += count) {
        uint64_t word = word_at(*at) ^ in_each_byte('0'), others = not_digits(word);
        count = others ? __builtin_ctzll(others) / 8 : WORD;
        int half = 4 * (WORD - count); /* one shift could not empty the word */
        *significand = *significand * tens[count] + value_of_digits(word << half << half);
    }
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

/* significand / 10^places, or NaN if integers cannot hold that. The divisor is 5^places, and the
 * quotient has 62 or 63 bits. Its last is set if there is a remainder, so it rounds as the exact
 * one would. */
static double divide_exactly(uint64_t significand, int places)
{
#ifdef __SIZEOF_INT128__
    __extension__ typedef unsigned __int128 wide;
    enum { MOST_FIVES = 27 }; /* in 64 bits */
    if (significand == 0 || places < 0 || places > MOST_FIVES)
        return NAN;
    uint64_t fives = 1;
    for (uint64_t bit = 1, square = 5; bit <= MOST_FIVES; bit *= 2, square *= square)
        fives *= 1 + (square - 1) * (((uint64_t)places & bit) != 0);
    int shift = __builtin_clzll(significand) + 62 - __builtin_clzll(fives);
    if (shift < 0) /* a whole number of 64 bits */
        return NAN;
    wide dividend = (wide)significand << shift;
    uint64_t quotient = (uint64_t)(dividend / fives);
    uint64_t bits = (uint64_t)(DBL_MAX_EXP - 1 - shift - places) << (DBL_MANT_DIG - 1);
    double power_of_two;
    memcpy(&power_of_two, &bits, sizeof bits);
    return (double)(int64_t)(quotient | ((wide)quotient * fives != dividend)) * power_of_two;
#else
    (void)significand, (void)places;
    return NAN;
#endif
}

/* All ones in the bytes before the first that `bytes_equal` marked, or in all if there is none. */
FOS_INLINE uint64_t bytes_before(uint64_t marked)
{
    return ((marked & -marked) >> 7) - 1;
}

/* Without its point, and with zeros after it, a cell is a number of eight digits. The divisor is
 * one more than a number with nines where the decimals are. */
FOS_VECTORISED static void parse_words(const uint64_t *restrict words, size_t count,
                                       double *restrict values, uint64_t *restrict marks)
{
    for (size_t i = 0; i < count; i++) {
        uint64_t inside = bytes_before(bytes_equal(words[i], '\0'));
        uint64_t points = bytes_equal(words[i], '.') & inside,
                 whole = bytes_before(points) & inside;
        uint64_t figures = (words[i] ^ in_each_byte('0')) & inside;
        figures = (figures & whole) | (figures >> 8 & ~whole);
        values[i] *= (double)(int32_t)value_of_digits(figures) /
                     (double)(int32_t)(value_of_digits(in_each_byte(9) & ~whole) + 1);
        bool is_number = (not_digits(figures) == 0) & ((points ? inside >> 8 : inside) != 0);
        marks[i] = !is_number ? MARKS : points ? POINT : NO_MARK;
    }
}

void fos_decimal_parse_short(const char *const *cells, size_t count, double *values,
                             uint64_t *marks)
{
    static const double signs[] = {1, -1};
    uint64_t words[DECIMAL_BATCH];
    for (size_t i = 0; i < count; i++) {
        size_t is_negative = *cells[i] == '-';
        const char *text = cells[i] + is_negative;
        uint64_t word = word_at(text);
        bool fits = FLT_EVAL_METHOD == 0 && (bytes_equal(word, '\0') != 0) | (text[WORD] == '\0');
        words[i] = word & -(uint64_t)fits;
        values[i] = signs[is_negative];
    }
    parse_words(words, count, values, marks);
}

bool fos_decimal_parse(const char *text, decimal *number)
{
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

    size_t zeros = count > DIGITS_IN_64_BITS ? strspn(whole.text, "0") : 0;
    zeros += zeros && zeros == whole.count ? strspn(fraction.text, "0") : 0;
    double size;
    if (FLT_EVAL_METHOD != 0 || count - zeros > DIGITS_IN_64_BITS)
        size = NAN;
    else if (count > DBL_DIG || abs(exponent) > EXACT_POWER)
        size = divide_exactly(significand, -exponent);
    else if (exponent < 0)
        size = (double)significand / powers[-exponent];
    else
        size = (double)significand * powers[exponent];
    if (isnan(size))
        size = round_exactly(whole, fraction, exponent);
    number->value = negative ? -size : size;
    return true;
}
