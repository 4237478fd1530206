/* Reads the usual numbers of a column, a cell in each vector lane and with no branch. A cell takes
 * one to three words. The digits before its mark move up one place, over the mark, so that the
 * words spell a whole number. A 1 in the mark's place spells the power of ten to divide that by:
 *
 *     -12.5    00125000 / 00010000
 *
 * Up to two words, both are exact doubles, so their quotient is correctly rounded (Clinger 1990).
 */
#include "decimal.h"
#include "words.h"

#include <math.h>

enum { MOST_WORDS = 3 };

/* So many numbers of a batch cost less by themselves than a slower reading of all of it does. */
enum { MOST_MISSED = BATCH_CELLS / 8 };

static const double WORD_SCALE = 1e8;

/* (whole + fraction) / power, where only the fraction has been rounded and the power has at most 33
 * bits. The quotient's first 20 bits leave an exact remainder, so the rest is known far better than
 * rounding needs, except near a tie: about one number in 30,000 is in doubt. */
FOS_INLINE double long_quotient(double whole, double fraction, double power, uint64_t *doubt)
{
    double inverse = 1 / power;
    double head = fos_double_of(fos_bits_of((whole + fraction) * inverse) >> 33 << 33);
    double remainder = whole - head * power, tail = (remainder + fraction) * inverse;
    double margin = (fabs(remainder) + fraction) * inverse * 0x1p-49;
    double least = head + (tail - margin), most = head + (tail + margin);
    *doubt |= fos_bits_of(least) ^ fos_bits_of(most);
    return least;
}

FOS_INLINE uint64_t parse_words(const char *text, const uint32_t *cells, size_t count,
                                uint64_t marks, size_t words, double *restrict values,
                                bool *is_too_short)
{
    uint64_t held[MOST_WORDS][BATCH_CELLS], others = 0, unended = 0, missed = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t w = 0; w < words; w++)
            held[w][i] = word_at(text + cells[i] + w * WORD);
    for (uint64_t i = 0; i < count; i++) {
        uint64_t word = held[0][i], inside = before_zero(word);
        uint64_t sign = (word & 0xff) == '-' ? 0xff : 0;
        uint64_t digits = (word ^ in_each_byte('0')) & ~sign;
        uint64_t whole = before_first(non_digits(digits)), one = whole + 1,
                 place = (one << 8) - one;
        uint64_t foreign = ((word ^ marks) & place & inside) | (whole == sign); /* as "NA" is */
        uint64_t fault = one == 0;
        digits = (digits & whole) << 8 | (digits & inside & ~(whole | place));
        fault |= non_digits(digits);
        double parts[MOST_WORDS] = {value_of(digits)}, power = value_of(one);
        for (size_t w = 1; w < words; w++) {
            inside = inside == UINT64_MAX ? before_zero(held[w][i]) : 0;
            digits = (held[w][i] ^ in_each_byte('0')) & inside;
            fault |= non_digits(digits);
            parts[w] = value_of(digits);
        }
        double two = parts[0] * WORD_SCALE + parts[1];
        double size = words == 1   ? parts[0] / power
                      : words == 2 ? two / (power * WORD_SCALE)
                                   : long_quotient(two, parts[2] * (1 / WORD_SCALE),
                                                   power * WORD_SCALE, &fault);
        values[i] = fos_double_of(fos_bits_of(size) | sign << 63);
        unended |= inside >> 63;
        fault |= inside >> 63;
        missed += (uint64_t)(fault != 0) & (uint64_t)(foreign == 0);
        others |= (uint64_t)((fault | foreign) != 0) << i;
    }
    *is_too_short = (unended && words < MOST_WORDS) || missed > MOST_MISSED;
    return others;
}

/* Leaves `more_words` at MOST_WORDS if the column is beyond them. */
FOS_VECTORISED static uint64_t parse_batch(const char *text, const uint32_t *cells, size_t count,
                                           uint64_t marks, size_t *more_words, double *values)
{
    for (; *more_words < MOST_WORDS; ++*more_words) {
        bool again;
        uint64_t others =
            *more_words == 0   ? parse_words(text, cells, count, marks, 1, values, &again)
            : *more_words == 1 ? parse_words(text, cells, count, marks, 2, values, &again)
                               : parse_words(text, cells, count, marks, 3, values, &again);
        if (!again)
            return others;
    }
    return 0;
}

uint64_t fos_decimal_parse_plain(const char *text, const uint32_t *cells, size_t count, mark used,
                                 size_t *more_words, double *values)
{
    static const char signs[MARKS] = {[POINT] = '.', [COMMA] = ','};
    uint64_t others = parse_batch(text, cells, count, in_each_byte((unsigned char)signs[used]),
                                  more_words, values);
    return *more_words < MOST_WORDS
               ? others
               : fos_decimal_parse_long(text, cells, count, signs[used], values);
}
