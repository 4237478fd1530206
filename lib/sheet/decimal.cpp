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

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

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

static const uint64_t POWERS_OF_TEN[] = {1,      10,      100,      1000,     10000,
                                         100000, 1000000, 10000000, 100000000};

/* Appends the digits that start a word, up to eight, to a number. Returns how many there are. */
FOS_INLINE size_t take_digits(const char *text, uint64_t *number)
{
    uint64_t digits = word_at(text) ^ in_each_byte('0');
    uint64_t others = (digits | (digits + in_each_byte(0x76))) & in_each_byte(0x80);
    size_t count = others ? (size_t)__builtin_ctzll(others) / WORD : (size_t)WORD;
    digits = digits << 4 * (WORD - count) << 4 * (WORD - count);
    digits = (digits * (10 << 8 | 1) >> 8) & 0x00ff00ff00ff00ff;
    digits = (digits * (100 << 16 | 1) >> 16) & 0x0000ffff0000ffff;
    *number = *number * POWERS_OF_TEN[count] + (digits * (10000ULL << 32 | 1) >> 32);
    return count;
}

/* Of two whole numbers, correctly rounded. Where a double cannot hold the first, the quotient gets
 * 62 bits or more, of which the last says whether anything remained. */
FOS_INLINE double quotient(uint64_t number, uint64_t power_of_ten)
{
    if (number >> 53 == 0)
        return (double)(int64_t)number / (double)(int64_t)power_of_ten;
    __extension__ typedef unsigned __int128 wide;
    int shift = 62 + __builtin_clzll(number) - __builtin_clzll(power_of_ten);
    wide scaled = (wide)number << shift;
    auto whole = (uint64_t)(scaled / power_of_ten);
    uint64_t scale_bits = (uint64_t)(1023 - shift) << 52;
    double scale;
    memcpy(&scale, &scale_bits, sizeof scale);
    return (double)(int64_t)(whole | (whole * power_of_ten != (uint64_t)scaled)) * scale;
}

/* The usual form, with no branch on its sign or its digits: up to eight of them, and then perhaps a
 * point and more, up to 19 in all. */
FOS_INLINE bool parse_usual(const char *text, bool takes_points, double *value)
{
    enum { MOST_DIGITS = 19 };
    uint64_t is_negative = *text == '-', number = 0, power = 1;
    text += is_negative;
    size_t before = take_digits(text, &number), after = 0;
    text += before;
    if (takes_points && *text == '.') {
        size_t taken;
        text++;
        do {
            taken = take_digits(text + after, &number);
            after += taken;
            power *= POWERS_OF_TEN[taken];
        } while (taken == WORD && after < MOST_DIGITS);
    }
    if (text[after] || before == 0 || before + after > MOST_DIGITS)
        return false;
    double size = quotient(number, power);
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    bits |= is_negative << 63;
    memcpy(value, &bits, sizeof bits);
    return true;
}

__attribute__((noinline, flatten)) static bool parse_other(const char *text, const char *limit,
                                                           double *value)
{
    auto [stop, status] = fast_float::from_chars(text, limit, *value);
    return status == std::errc() && !*stop && isfinite(*value);
}

size_t fos_decimal_parse_plain(const char *const *cells, size_t count, bool takes_points,
                               const char *limit, double *values)
{
    for (size_t i = 0; i < count; i++)
        if (!parse_usual(cells[i], takes_points, values + i) &&
            !(takes_points && parse_other(cells[i], limit, values + i)))
            return i;
    return count;
}
