/* Spells a number in each vector lane, with no branch. Its digits are the number times a power of
 * ten, rounded to a whole. Wherever %g writes no exponent that power is an exact double, and two
 * doubles hold the product exactly (Dekker 1971). A small number is scaled up first. printf takes
 * the others. */
#include "printing.h"
#include "words.h"

#include <math.h>
#include <stdio.h>

enum { LEAST_PLAIN = -4, MOST_EXACT = 22, WORDS = 3, BATCH = 64 };

/* Splits two fours into pairs and digits, in all the parts of a word at once. The first is lowest.
 */
FOS_INLINE uint64_t digits_of_fours(uint64_t fours)
{
    uint64_t hundreds = (fours * 5243 >> 19) & 0x7f0000007f;
    uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (pairs * 103 >> 10) & 0xf000f000f000f;
    return tens | (pairs - 10 * tens) << 8;
}

char *fos_print_whole(char *to, int64_t value)
{
    const uint64_t EIGHT = 100000000;
    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value, eights[WORDS];
    size_t count = 0;
    do
        eights[count++] = size % EIGHT;
    while (size /= EIGHT);
    *to = '-';
    to += value < 0;
    for (size_t i = count; i-- > 0;) {
        uint64_t digits = digits_of_fours(eights[i] / 10000 | eights[i] % 10000 << 32);
        size_t zeros = i + 1 < count ? 0 : (size_t)__builtin_ctzll(digits | 1ULL << 56) / WORD;
        put_word(to, (digits + in_each_byte('0')) >> zeros * WORD);
        to += WORD - zeros;
    }
    return to;
}

/* Of a whole number, by a power of ten whose inverse is given. Both are below 10^9. */
FOS_INLINE double whole_quotient(double whole, double inverse)
{
    return rint((whole + 0.5) * inverse - 0.5);
}

FOS_INLINE uint64_t eight_digits(double whole)
{
    double first = whole_quotient(whole, 1e-4);
    return digits_of_fours(fos_bits_of(first + (whole - 1e4 * first) * 0x1p32 + 0x1p52) << 12 >>
                           12);
}

/* Conditions are masks of all bits or none, since GCC makes branches of too many `?:`. */
FOS_INLINE uint64_t is_negative(int64_t number)
{
    return -((uint64_t)number >> 63);
}

FOS_INLINE double either(uint64_t mask, double then, double otherwise)
{
    return fos_double_of((fos_bits_of(then) & mask) | (fos_bits_of(otherwise) & ~mask));
}

/* Of doubles that are not negative. */
FOS_INLINE uint64_t is_below(double number, double bound)
{
    return is_negative((int64_t)(fos_bits_of(number) - fos_bits_of(bound)));
}

FOS_INLINE uint64_t has_bit(int64_t number, int bit)
{
    return -((uint64_t)number >> bit & 1);
}

/* Up to MOST_EXACT. */
FOS_INLINE double power_of_ten(int64_t exponent)
{
    return either(has_bit(exponent, 0), 1e1, 1) * either(has_bit(exponent, 1), 1e2, 1) *
           (either(has_bit(exponent, 2), 1e4, 1) * either(has_bit(exponent, 3), 1e8, 1)) *
           either(has_bit(exponent, 4), 1e16, 1);
}

/* What the rounded product lacks. The power has at most 52 bits. */
FOS_INLINE double error_of_product(double size, double power, double product)
{
    double a = fos_double_of(fos_bits_of(size) >> 27 << 27),
           b = fos_double_of(fos_bits_of(power) >> 27 << 27);
    return a * b - product + a * (power - b) + (size - a) * b + (size - a) * (power - b);
}

/* The digits that are wanted, and zeros after them up to 17. */
typedef struct rounded {
    double first_nine[BATCH], last_eight[BATCH];
    int64_t magnitude[BATCH]; /* the first digit counts this power of ten */
    int64_t exponent[BATCH];  /* to be written after them, or 0 */
    uint64_t is_plain[BATCH]; /* or else nothing here holds */
} rounded;

/* log10(2) is about 1233 / 4096, so this is a number's magnitude or one more. */
FOS_INLINE int64_t most_magnitude(double size)
{
    return (int64_t)(((fos_bits_of(size) >> 52) + 4096 - 1023) * 1233 >> 12) - 1232;
}

/* Whether %g writes it with a negative exponent, unless it rounds up. */
FOS_INLINE uint64_t is_small(double size)
{
    return is_below(size, 1e-4) & is_below(0, size);
}

/* Scaling a small number leaves a second error, which is known only to within its own rounding. */
FOS_INLINE void round_batch(const double *values, size_t count, int64_t digits, bool has_small,
                            rounded *restrict to)
{
    const int64_t later = digits > 9 ? digits - 9 : 0;
    const double least = power_of_ten(digits - 1), unit = power_of_ten(later), inverse = 1 / unit;
    const double to_nine = power_of_ten(9 + later - digits), to_eight = power_of_ten(8 - later);
    for (size_t i = 0; i < count; i++) {
        double size = fabs(values[i]), lost = 0;
        uint64_t is_scaled = has_small ? is_small(size) : 0;
        int64_t tens = -most_magnitude(size);
        tens = (tens < MOST_EXACT ? tens : MOST_EXACT) & (int64_t)is_scaled;
        if (has_small) {
            double scale = power_of_ten(tens);
            lost = error_of_product(size, scale, size * scale);
            size *= scale;
        }
        int64_t most = most_magnitude(size);
        double power = power_of_ten(digits - 1 - most);
        uint64_t is_less = is_below(size * power, least);
        power *= either(is_less, 10, 1);
        double product = size * power, error = error_of_product(size, power, product);
        error = has_small ? error + lost * power : error;
        /* rint takes a tie to the even number, but the error may show that it is no tie. */
        double whole = rint(product), half = product - whole;
        uint64_t is_past_tie = ~is_below(fabs(half), 0.5) & -(uint64_t)(half * error > 0);
        double step =
            either(is_scaled, rint(half + error), rint(error) + either(is_past_tie, 2 * half, 0));
        uint64_t is_near_tie = ~is_below(fabs(half + error - step), 0.5 - 0x1p-40);

        double first = rint(whole * inverse), rest = whole - first * unit + step;
        double carry = floor((rest + 0.5) * inverse);
        first = (first + carry) * to_nine;
        uint64_t is_longer = ~is_below(first, 1e9), is_zero = is_below(size, 0x1p-1074);
        int64_t magnitude = (int64_t)(((uint64_t)most + is_less - is_longer) & ~is_zero);
        to->first_nine[i] = either(is_longer, 1e8, first);
        to->last_eight[i] = (rest - carry * unit) * to_eight;
        to->magnitude[i] = magnitude & ~(int64_t)is_scaled;
        to->exponent[i] = (magnitude - tens) & (int64_t)is_scaled;
        uint64_t is_outside = is_negative((digits - 1 - most) | (most - LEAST_PLAIN) |
                                          (digits - 1 - magnitude) | (magnitude - LEAST_PLAIN));
        is_outside |= is_scaled & (is_near_tie | is_longer);
        to->is_plain[i] = is_zero | (~is_outside & -(uint64_t)(product - least + error >= 0));
    }
}

/* How many of a word's digits come before its trailing zeros. */
FOS_INLINE int64_t significant(uint64_t digits)
{
    uint64_t kept = (digits + in_each_byte(0x7f)) >> 7 & in_each_byte(1);
    kept |= kept >> 8;
    kept |= kept >> 16;
    kept |= kept >> 32;
    kept += kept >> 32;
    kept += kept >> 16;
    return (int64_t)((kept + (kept >> 8)) & 0xff);
}

/* The digits move up to make room for a sign and leading zeros, and those after the point one place
 * more. A length of 0 leaves the number to printf. */
FOS_VECTORISED static void spell_batch(const double *values, size_t count, int64_t digits,
                                       uint64_t words[restrict WORDS][BATCH],
                                       int64_t *restrict lengths, int64_t *restrict exponents)
{
    rounded own;
    uint64_t has_small = 0;
    for (size_t i = 0; i < count; i++)
        has_small |= is_small(fabs(values[i]));
    if (has_small)
        round_batch(values, count, digits, true, &own);
    else
        round_batch(values, count, digits, false, &own);
    for (size_t i = 0; i < count; i++) {
        double lead = whole_quotient(own.first_nine[i], 1e-8);
        uint64_t middle = eight_digits(own.first_nine[i] - lead * 1e8);
        uint64_t last = eight_digits(own.last_eight[i]), sign = fos_bits_of(values[i]) >> 63;
        uint64_t is_short = is_negative((int64_t)(last - 1));
        int64_t zeros = -own.magnitude[i] & (int64_t)is_negative(own.magnitude[i]);
        int64_t point = (int64_t)sign + 1 + own.magnitude[i] + zeros;
        int64_t end = (int64_t)(sign + 1 + (WORD & ~is_short)) + zeros +
                      significant(last | (middle & is_short));
        uint64_t shift = ((sign + (uint64_t)zeros) & 7) * 8;
        uint64_t moved[WORDS] = {((fos_bits_of(lead + 0x1p52) & 0xff) | middle << 8) << shift,
                                 middle >> (56 - shift) | last << 8 << shift, last >> (56 - shift)};
        /* All bits are set in `is_plain`, and GCC 12 vectorises no shift of a constant. */
        uint64_t from_point = own.is_plain[i] << ((uint64_t)point & 7) * 8;
#pragma GCC unroll 3
        for (int64_t w = 0; w < WORDS; w++) {
            uint64_t is_later = is_negative(w * WORD + WORD - 1 - point);
            uint64_t is_reached = is_negative(w * WORD - 1 - point);
            uint64_t before = is_later | (is_reached & ~from_point);
            uint64_t up_to = is_later | (is_reached & ~(from_point << 8));
            uint64_t after = moved[w] << 8 | (w ? moved[w - 1] >> 56 : 0);
            uint64_t text = (moved[w] & before) | (after & ~up_to);
            text |= up_to & ~before & in_each_byte('.' ^ '0');
            words[w][i] = text ^ in_each_byte('0') ^ (w ? 0 : -sign & ('-' ^ '0'));
        }
        lengths[i] = (end > point ? end + 1 : point) & (int64_t)own.is_plain[i];
        exponents[i] = own.exponent[i] & (int64_t)own.is_plain[i];
    }
}

static void add_exponent(fos_short_text *text, unsigned below_zero)
{
    const char added[] = {'e', '-', (char)('0' + below_zero / 10), (char)('0' + below_zero % 10)};
    memcpy(text->bytes + text->length, added, sizeof added);
    text->length += sizeof added;
}

void fos_spell_numbers(const double *values, size_t count, int digits, fos_short_text *texts,
                       size_t stride)
{
    uint64_t words[WORDS][BATCH];
    int64_t lengths[BATCH], exponents[BATCH];
    for (size_t first = 0; first < count; first += BATCH) {
        size_t taken = count - first < BATCH ? count - first : BATCH;
        spell_batch(values + first, taken, digits, words, lengths, exponents);
        for (size_t i = 0; i < taken; i++) {
            fos_short_text *own = texts + (first + i) * stride;
            for (size_t w = 0; w < WORDS; w++)
                put_word(own->bytes + w * WORD, words[w][i]);
            own->length = (uint8_t)lengths[i];
            if (exponents[i])
                add_exponent(own, (unsigned)-exponents[i]);
            else if (!lengths[i] && !isnan(values[first + i]))
                own->length = (uint8_t)snprintf(own->bytes, sizeof own->bytes, "%.*g", digits,
                                                values[first + i]);
        }
    }
}
