/* A double is m 2^e, so its digits are m 5^k 2^(e + k) rounded, for the k that leaves as many as
 * are wanted. That is exact in 128 bits wherever %g writes no exponent, and printf takes the rest.
 */
#include "printing.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

__extension__ typedef unsigned __int128 wide;

enum { LEAST_PLAIN = -4, SIGNIFICAND_BITS = 52, BIAS = 1023, PLACES = 24, MOST_DIGITS = 17 };
static const uint64_t EIGHT = 100000000;

static uint64_t power_of_five(int exponent)
{
    static const uint64_t low[] = {1, 5, 25, 125, 625, 3125, 15625, 78125};
    static const uint64_t high[] = {1, 390625, 152587890625};
    return low[exponent % 8] * high[exponent / 8];
}

/* Splits into fours, pairs and digits, in all the lanes of a word at once. The first is lowest. */
static uint64_t eight_digits(uint64_t value)
{
    uint64_t fours = value / 10000 | value % 10000 << 32;
    uint64_t hundreds = (fours * 10486 >> 20) & 0x7f0000007f;
    uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
    uint64_t tens = (pairs * 103 >> 10) & 0xf000f000f000f;
    return tens | (pairs - 10 * tens) << 8;
}

static void print_eight(char *to, uint64_t digits)
{
    uint64_t word = digits + 0x3030303030303030;
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    memcpy(to, &word, sizeof word);
}

/* With leading zeros. */
static void print_places(char *to, uint64_t value)
{
    print_eight(to, eight_digits(value / EIGHT / EIGHT));
    print_eight(to + 8, eight_digits(value / EIGHT % EIGHT));
    print_eight(to + 16, eight_digits(value % EIGHT));
}

char *fos_print_whole(char *to, int64_t value)
{
    char places[2 * PLACES] = "";
    uint64_t size = value < 0 ? -(uint64_t)value : (uint64_t)value;
    int length = 1;
    for (uint64_t bound = 10; size >= bound; bound *= 10) /* 2^63 is below 10^19 */
        length++;
    print_places(places, size);
    *to = '-';
    to += value < 0;
    memcpy(to, places + PLACES - length, PLACES);
    return to + length;
}

/* Ties go to the even number. */
static uint64_t scaled(uint64_t significand, int exponent, int tens)
{
    wide product = (wide)significand * power_of_five(tens);
    int shift = -exponent - tens;
    if (shift <= 0)
        return (uint64_t)(product << -shift);
    return (uint64_t)((product + ((wide)1 << (shift - 1)) - 1 + (product >> shift & 1)) >> shift);
}

/* Of MOST_DIGITS digits, the first of which counts 10^magnitude. Nothing is read back in larger
 * pieces than it was written in, which would stall the processor. */
static char *print_digits(char *to, uint64_t whole, int magnitude)
{
    uint64_t middle = eight_digits(whole / EIGHT % EIGHT), last = eight_digits(whole % EIGHT);
    int start = 1 - (magnitude < 0) * magnitude, before = 1 + (magnitude > 0) * magnitude;
    print_eight(to, 0);
    to[start] = (char)('0' + whole / EIGHT / EIGHT);
    print_eight(to + start + 1, middle);
    print_eight(to + start + 9, last);
    for (int i = 0; i < before; i++)
        to[i] = ((volatile char *)to)[i + 1];
    to[before] = '.';
    int zeros = last ? __builtin_clzll(last) / 8 : middle ? 8 + __builtin_clzll(middle) / 8 : 16;
    int length = start + MOST_DIGITS - zeros;
    return to + (length > before + 1 ? length : before);
}

char *fos_print_number(char *to, double value, int digits)
{
    uint64_t bits, one = UINT64_C(1) << SIGNIFICAND_BITS;
    memcpy(&bits, &value, sizeof bits);
    int exponent = (int)(bits >> SIGNIFICAND_BITS & 0x7ff) - BIAS;
    int magnitude = (exponent + 4096) * 1233 / 4096 - 1233; /* of ten, or one less than that */
    if (bits == 0)
        return fos_print_whole(to, 0);
    if (magnitude < LEAST_PLAIN || magnitude + 1 >= digits)
        return to + snprintf(to, FOS_NUMBER_BYTES, "%.*g", digits, value);
    /* Each is the least double that is not below its power of ten. */
    static const double tens[] = {1e-3, 1e-2, 1e-1, 1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,
                                  1e7,  1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16};
    magnitude += fabs(value) >= tens[magnitude - LEAST_PLAIN];
    uint64_t whole = scaled(bits % one + one, exponent - SIGNIFICAND_BITS, digits - 1 - magnitude);
    whole *= power_of_five(MOST_DIGITS - digits) << (MOST_DIGITS - digits);
    bool is_carried = whole >= 10 * EIGHT * EIGHT;
    *to = '-';
    return print_digits(to + (signbit(value) != 0), is_carried ? whole / 10 : whole,
                        magnitude + is_carried);
}
