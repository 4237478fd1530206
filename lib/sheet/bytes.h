/* Sixteen characters at a time in a vector, and a bit for each. */
#ifndef LIB_SHEET_BYTES_H
#define LIB_SHEET_BYTES_H

#include "words.h"

typedef signed char sixteen __attribute__((vector_size(16)));

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* Bit i for each byte i of a comparison's result. */
FOS_INLINE uint64_t mask_of(sixteen marked)
{
#ifdef __SSE2__
    return (unsigned)_mm_movemask_epi8((__m128i)marked);
#else
    const char *bytes = (const char *)&marked;
    return bit_for_each(word_at(bytes) & in_each_byte(0x80)) |
           bit_for_each(word_at(bytes + WORD) & in_each_byte(0x80)) << WORD;
#endif
}

/* The reverse, for the lowest sixteen bits. */
FOS_INLINE sixteen bytes_of(uint64_t bits)
{
    typedef uint64_t two __attribute__((vector_size(16)));
    const sixteen own = {1, 2, 4, 8, 16, 32, 64, -128, 1, 2, 4, 8, 16, 32, 64, -128};
    two spread = {in_each_byte((unsigned char)bits), in_each_byte((unsigned char)(bits >> WORD))};
    return ((sixteen)spread & own) == own;
}

/* All the bits of so many bytes, from -128 to 127. */
FOS_INLINE sixteen first_bytes(int count)
{
    const sixteen places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return places < (signed char)count;
}

FOS_INLINE sixteen sixteen_at(const char *text)
{
    sixteen bytes;
    memcpy(&bytes, text, sizeof bytes);
    return bytes;
}

#endif
