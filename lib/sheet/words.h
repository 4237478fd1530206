/* Eight characters at a time in a 64-bit word, the first in its lowest byte. A loop over single
 * characters is mispredicted at the end of each cell, and that is most of what reading one costs.
 */
#ifndef LIB_SHEET_WORDS_H
#define LIB_SHEET_WORDS_H

#include <foschia/elementary.h>

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { WORD = sizeof(uint64_t) };

FOS_INLINE uint64_t in_each_byte(unsigned char byte)
{
    return UINT64_MAX / 255 * byte;
}

FOS_INLINE uint64_t word_at(const char *text)
{
    uint64_t word;
    memcpy(&word, text, WORD);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return word;
}

FOS_INLINE void put_word(char *text, uint64_t word)
{
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    memcpy(text, &word, WORD);
}

/* Of a whole number below 2^52. AVX2 has no instruction for a cast. */
FOS_INLINE double exactly(uint64_t whole)
{
    return fos_double_of(whole | fos_bits_of(0x1p52)) - 0x1p52;
}

FOS_INLINE bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Of a word with a character's distance from '0' in each byte: the high bit where that is over 9.
 */
FOS_INLINE uint64_t non_digits(uint64_t digits)
{
    return (digits | (digits + in_each_byte(0x76))) & in_each_byte(0x80);
}

FOS_INLINE double value_of(uint64_t digits)
{
    digits = (digits * 10 + (digits >> 8)) & 0x00ff00ff00ff00ff;
    digits = (digits * 100 + (digits >> 16)) & 0x0000ffff0000ffff;
    return exactly((digits & 0xffff) * 10000 + (digits >> 32));
}

/* All the bits of the bytes before the first whose high bit is set, in a word with no other bits.
 */
FOS_INLINE uint64_t before_first(uint64_t marked)
{
    return ((marked & -marked) >> 7) - 1;
}

FOS_INLINE uint64_t before_zero(uint64_t word)
{
    return before_first((word - in_each_byte(1)) & ~word & in_each_byte(0x80));
}

/* Bit i for each byte i whose high bit is set, in a word with no other bits. */
FOS_INLINE uint64_t bit_for_each(uint64_t marked)
{
    return (marked >> 7) * 0x0102040810204080U >> 56;
}

#endif
