/* Reads numbers of up to 24 digits, with a mark anywhere and any usual exponent, in vector lanes.
 * The first eight digits are a whole number, and the others its fraction:
 *
 *     -1.2345678901e-7    (12345678 + 0.901) * 10^-14
 *
 * The whole number times the power's first 26 bits is exact. The rest is small, and so is known far
 * better than rounding needs, except near a tie. There the number is left to the caller. */
#include "bytes.h"
#include "decimal.h"

#include <pthread.h>

enum { MOST_DIGITS = 3 * WORD, POWERS = 256, ONE = POWERS / 2 };

/* The two parts sum to a power of ten, to within 2^-69 of it. */
typedef struct power {
    double head, rest;
} power;

static power powers[POWERS]; /* 10^0 is at ONE */

static double head_of(double number)
{
    return fos_double_of(fos_bits_of(number) >> 27 << 27);
}

/* Only the rests are rounded, by 2^-76 of the power at each step. */
static void fill_powers(void)
{
    powers[ONE].head = 1;
    for (power *at = powers + ONE; at + 1 < powers + POWERS; at++) {
        double head = head_of((at->head + at->rest) * 10);
        at[1] = (power){head, at->head * 10 - head + at->rest * 10};
    }
    for (power *at = powers + ONE; at > powers; at--) {
        double head = head_of((at->head + at->rest) / 10);
        at[-1] = (power){head, (at->head - head * 10 + at->rest) / 10};
    }
}

/* Cells in a form that vector lanes can read. */
typedef struct pieces {
    char digits[BATCH_CELLS][2 * sizeof(sixteen)]; /* without the mark, and with zeros after them */
    uint64_t ending[BATCH_CELLS];                  /* the characters that follow those */
    uint64_t before[BATCH_CELLS]; /* how many precede the mark; 0 if there are too many in all */
    uint64_t sign[BATCH_CELLS];
} pieces;

FOS_INLINE uint64_t digits_in(sixteen bytes)
{
    return mask_of((bytes >= '0') & (bytes <= '9'));
}

FOS_INLINE void take_apart(const char *cell, char used, size_t i, pieces *to)
{
    to->sign[i] = *cell == '-';
    cell += to->sign[i];
    uint64_t stops = ~(digits_in(sixteen_at(cell)) | digits_in(sixteen_at(cell + 16)) << 16);
    int before = __builtin_ctzll(stops);
    bool has_mark = (cell[before] == used) & (used != '\0');
    int end = __builtin_ctzll(stops & (stops - has_mark)), count = end - has_mark;
    for (int at = 0; at < MOST_DIGITS; at += sizeof(sixteen)) {
        sixteen is_before = first_bytes(before - at);
        sixteen bytes =
            (sixteen_at(cell + at) & is_before) | (sixteen_at(cell + at + 1) & ~is_before);
        bytes &= first_bytes(count - at) & 0xf;
        memcpy(to->digits[i] + at, &bytes, sizeof bytes);
    }
    to->ending[i] = word_at(cell + end);
    to->before[i] = count <= MOST_DIGITS ? (uint64_t)before : 0;
}

/* Of an ending that is empty, or an "e", perhaps a sign, and one to three digits. */
FOS_INLINE int64_t exponent_of(uint64_t ending, uint64_t *fault)
{
    uint64_t inside = before_zero(ending), sign = (ending & inside) >> 8 & 0xff;
    uint64_t skipped = sign == '-' || sign == '+' ? 16 : 8, places = inside >> skipped;
    uint64_t digits = (ending ^ in_each_byte('0')) >> skipped & places;
    *fault |= inside & -(uint64_t)(((ending | 0x20) & 0xff) != 'e' || places == 0);
    *fault |= non_digits(digits) | places >> 24;
    digits <<= (~places >> 8 & 8) + (~places >> 16 & 8);
    int64_t size =
        (int64_t)((digits & 0xff) * 100 + (digits >> 8 & 0xff) * 10 + (digits >> 16 & 0xff));
    return sign == '-' ? -size : size;
}

FOS_VECTORISED static uint64_t parse_pieces(const char *text, const uint32_t *cells, size_t count,
                                            char used, double *restrict values)
{
    pieces own;
    uint64_t places[BATCH_CELLS], faults[BATCH_CELLS], others = 0;
    power scales[BATCH_CELLS];
    for (size_t i = 0; i < count; i++)
        take_apart(text + cells[i], used, i, &own);
    for (size_t i = 0; i < count; i++) {
        uint64_t fault = own.before[i] == 0;
        places[i] = (uint64_t)exponent_of(own.ending[i], &fault) + own.before[i] + ONE - WORD;
        faults[i] = fault | places[i] / POWERS;
    }
    for (size_t i = 0; i < count; i++)
        scales[i] = powers[places[i] % POWERS];
    for (uint64_t i = 0; i < count; i++) {
        const char *digits = own.digits[i];
        double whole = value_of(word_at(digits)), scale = scales[i].head + scales[i].rest;
        double fraction = (value_of(word_at(digits + WORD)) * 1e8 +
                           value_of(word_at(digits + MOST_DIGITS - WORD))) *
                          1e-16;
        double head = whole * scales[i].head, tail = whole * scales[i].rest + fraction * scale;
        double margin = (whole * 0x1p-17 + fraction) * scale * 0x1p-49;
        uint64_t least = fos_bits_of(head + (tail - margin)),
                 most = fos_bits_of(head + (tail + margin));
        values[i] = fos_double_of(least | own.sign[i] << 63);
        others |= (uint64_t)((faults[i] | (least ^ most)) != 0) << i;
    }
    return others;
}

uint64_t fos_decimal_parse_long(const char *text, const uint32_t *cells, size_t count, char used,
                                double *values)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_powers);
    return parse_pieces(text, cells, count, used, values);
}
