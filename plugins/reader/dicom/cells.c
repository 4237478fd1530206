/* A value takes Bits Stored bits of its cell, ending at High Bit, and the other bits may hold
 * anything (DICOM PS3.5, 8.1.1). So with 12 signed bits, 0x0fff and 0xffff are both -1.
 *
 * MONOCHROME1 is inverted as ITK inverts it, before any rescaling: every stored bit is flipped, so
 * that v becomes 2^bits - 1 - v, or -1 - v if it is signed. */
#include "cells.h"

#include <foschia/vector.h>

bool dicom_number_type(const dicom_header *header, number *type)
{
    if (header->is_float) {
        *type = header->bits == 32 ? NUMBER_FLOAT32 : NUMBER_FLOAT64;
        return header->bits == 32 || header->bits == 64;
    }
    *type = header->bits == 8    ? (header->is_signed ? NUMBER_INT8 : NUMBER_UINT8)
            : header->bits == 16 ? (header->is_signed ? NUMBER_INT16 : NUMBER_UINT16)
                                 : (header->is_signed ? NUMBER_INT32 : NUMBER_UINT32);
    return header->bits == 8 * number_bytes(*type);
}

/* Where in its cell a value lies. */
typedef struct field {
    size_t shift, bits;
    uint32_t ceiling; /* a higher cell counts as this */
} field;

static uint32_t lowest_bits(size_t count)
{
    return (uint32_t)((UINT64_C(1) << count) - 1);
}

FOS_VECTORISED static uint32_t bits_in_use(const void *cells, size_t count, size_t bits)
{
    uint32_t used = 0;
    for (size_t i = 0; bits == 8 && i < count; i++)
        used |= ((const uint8_t *)cells)[i];
    for (size_t i = 0; bits == 16 && i < count; i++)
        used |= ((const uint16_t *)cells)[i];
    for (size_t i = 0; bits == 32 && i < count; i++)
        used |= ((const uint32_t *)cells)[i];
    return used;
}

/* The header is believed, unless the cells plainly hold other numbers than it describes. */
static field find_field(const dicom_header *header, const void *cells, size_t count)
{
    const field whole = {0, header->bits, UINT32_MAX};
    size_t stored = header->stored_bits, top = header->high_bit + 1;
    if (stored == 0 || stored >= header->bits)
        return whole;
    uint32_t used = bits_in_use(cells, count, header->bits);
    bool fits_below = used <= lowest_bits(stored);
    size_t shift = top > stored && top <= header->bits ? top - stored : 0;
    if (fits_below && (used & lowest_bits(shift)))
        shift = 0;
    if (!header->coded_whole || shift > 0 || fits_below)
        return (field){shift, stored, UINT32_MAX};
    /* Past the top, as lossy compression may leave it, an inverted number must not wrap round. */
    return header->is_inverted && !header->is_signed ? (field){0, stored, lowest_bits(stored)}
                                                     : whole;
}

FOS_INLINE uint32_t value_of(uint32_t cell, field at, uint32_t sign)
{
    uint32_t value = (cell < at.ceiling ? cell : at.ceiling) >> at.shift & lowest_bits(at.bits);
    return (value ^ sign) - sign;
}

FOS_VECTORISED static void unpack(void *cells, size_t count, size_t bits, field at, uint32_t sign,
                                  uint32_t flipped)
{
    uint8_t *one = cells;
    uint16_t *two = cells;
    uint32_t *four = cells;
    for (size_t i = 0; bits == 8 && i < count; i++)
        one[i] = (uint8_t)(value_of(one[i], at, sign) ^ flipped);
    for (size_t i = 0; bits == 16 && i < count; i++)
        two[i] = (uint16_t)(value_of(two[i], at, sign) ^ flipped);
    for (size_t i = 0; bits == 32 && i < count; i++)
        four[i] = value_of(four[i], at, sign) ^ flipped;
}

void dicom_unpack_cells(const dicom_header *header, void *cells, size_t size)
{
    if (header->is_float)
        return;
    size_t count = size / (header->bits / 8);
    field value = find_field(header, cells, count);
    uint32_t mask = lowest_bits(value.bits), sign = header->is_signed ? mask ^ mask >> 1 : 0;
    uint32_t flipped = 0;
    if (header->is_inverted)
        flipped = header->is_signed ? UINT32_MAX : mask;
    if (value.bits < header->bits || flipped)
        unpack(cells, count, header->bits, value, sign, flipped);
}
