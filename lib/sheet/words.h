/* Eight characters at a time in a 64-bit word, the first in its lowest byte. A loop over single
 * characters is mispredicted at the end of each cell, and that is most of what reading one costs.
 */
#ifndef LIB_SHEET_WORDS_H
#define LIB_SHEET_WORDS_H

#include <foschia/vector.h>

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

/* Bit i for each byte i whose high bit is set, in a word with no other bits. */
FOS_INLINE uint64_t bit_for_each(uint64_t marked)
{
    return (marked >> 7) * 0x0102040810204080U >> 56;
}

#endif
