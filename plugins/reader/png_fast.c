/* libdeflate inflates the pixels in one call, and the row filters are undone many rows at a time.
 *
 * A filter predicts a byte from its left, upper and upper-left neighbours (PNG specification,
 * section 9), so a row cannot be vectorised along its length. But if each row of a band starts one
 * byte later than the row above, a column of the band depends only on earlier columns. The band is
 * transposed, which makes each such column a vector with one lane a row. */
#include "png_fast.h"

#include <foschia/vector.h>

#include <libdeflate.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

enum {
    LOG2_LANES = 6,
    LANES = 1 << LOG2_LANES /* the first holds the finished row above the band */
};

/* Joins the data of the IDAT chunks. Returns its size, or 0 if the chunks are not in order. */
static size_t gather(const uint8_t *chunk, size_t left, uint8_t *stream)
{
    size_t size = 0;
    bool past_data = false;
    while (left >= CHUNK_OVERHEAD) {
        size_t length = png_get_uint_32(chunk);
        const uint8_t *type = chunk + 4, *data = chunk + 8;
        if (length > left - CHUNK_OVERHEAD ||
            libdeflate_crc32(0, type, 4 + length) != png_get_uint_32(data + length))
            return 0;
        if (memcmp(type, "IEND", 4) == 0)
            return size;
        if (memcmp(type, "IDAT", 4) == 0) {
            if (past_data)
                return 0;
            memcpy(stream + size, data, length);
            size += length;
        } else if (size > 0) {
            past_data = true;
            if (type[0] < 'a') /* a critical chunk */
                return 0;
        }
        chunk += CHUNK_OVERHEAD + length;
        left -= CHUNK_OVERHEAD + length;
    }
    return 0;
}

static bool inflate_exactly(const uint8_t *chunks, size_t size, uint8_t *rows, size_t expected)
{
    uint8_t *stream = malloc(size);
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    size_t stream_size = stream && inflater ? gather(chunks, size, stream) : 0;
    bool done = stream_size && libdeflate_zlib_decompress(inflater, stream, stream_size, rows,
                                                          expected, NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    free(stream);
    return done;
}

/* A perfect shuffle. LOG2_LANES of them transpose a matrix of LANES rows. */
FOS_INLINE void interleave(const uint8_t *restrict from, uint8_t *restrict to, size_t half)
{
    for (size_t i = 0; i < half; i++) {
        to[2 * i] = from[i];
        to[2 * i + 1] = from[half + i];
    }
}

FOS_INLINE void deinterleave(const uint8_t *restrict from, uint8_t *restrict to, size_t half)
{
    for (size_t i = 0; i < half; i++) {
        to[i] = from[2 * i];
        to[half + i] = from[2 * i + 1];
    }
}

FOS_INLINE uint8_t smaller(uint8_t a, uint8_t b)
{
    return a < b ? a : b;
}

FOS_INLINE uint8_t larger(uint8_t a, uint8_t b)
{
    return a > b ? a : b;
}

/* With ?: the compiler branches on the filter, and gives up on vectors. */
FOS_INLINE uint8_t choose(bool condition, uint8_t yes, uint8_t no)
{
    uint8_t all = (uint8_t)-condition;
    return (uint8_t)((yes & all) | (no & ~all));
}

/* Paeth's predictor, whichever of the three is nearest to left + up - corner, without leaving 8
 * bits: it is the corner only where that lies in the middle third between the other two. */
FOS_INLINE uint8_t paeth(uint8_t left, uint8_t up, uint8_t corner)
{
    uint8_t low = smaller(left, up), high = larger(left, up);
    uint8_t over_low = (uint8_t)(larger(corner, low) - low);
    uint8_t under_high = (uint8_t)(high - smaller(corner, high));
    return choose(over_low <= (uint8_t)(under_high >> 1), high,
                  choose(under_high <= (uint8_t)(over_low >> 1), low, corner));
}

FOS_INLINE void unfilter_column(uint8_t *restrict column, const uint8_t *restrict filters,
                                const uint8_t *left, const uint8_t *up, const uint8_t *corner)
{
    for (size_t lane = 0; lane < LANES; lane++) {
        uint8_t a = left[lane], b = up[lane], filter = filters[lane];
        uint8_t mean = (uint8_t)((a & b) + ((a ^ b) >> 1));
        column[lane] += choose(filter == PNG_FILTER_VALUE_SUB, a, 0) |
                        choose(filter == PNG_FILTER_VALUE_UP, b, 0) |
                        choose(filter == PNG_FILTER_VALUE_AVG, mean, 0) |
                        choose(filter == PNG_FILTER_VALUE_PAETH, paeth(a, b, corner[lane]), 0);
    }
}

typedef struct band {
    size_t step;   /* bytes in a pixel */
    size_t margin; /* zeros before the first lane's row: the neighbours of its first pixel */
    size_t length; /* of a lane */
    uint8_t *bytes, *spare; /* LANES * length each */
    uint8_t filters[LANES];
} band;

static uint8_t *lane_row(const band *rows, size_t lane)
{
    return rows->bytes + lane * rows->length + rows->margin + lane;
}

FOS_VECTORISED static void unfilter_band(const band *rows)
{
    uint8_t *bytes = rows->bytes, *spare = rows->spare;
    size_t size = LANES * rows->length, pixel = LANES * rows->step;
    for (int round = 0; round < LOG2_LANES; round += 2) {
        interleave(bytes, spare, size / 2);
        interleave(spare, bytes, size / 2);
    }
    for (uint8_t *column = bytes + LANES * rows->margin; column < bytes + size; column += LANES) {
        const uint8_t *up = column - LANES - 1; /* one column earlier, and one lane up */
        unfilter_column(column, rows->filters, column - pixel, up, up - pixel);
    }
    for (int round = 0; round < LOG2_LANES; round += 2) {
        deinterleave(bytes, spare, size / 2);
        deinterleave(spare, bytes, size / 2);
    }
}

FOS_VECTORISED static void add_row(uint8_t *restrict row, const uint8_t *restrict up, size_t width)
{
    for (size_t x = 0; x < width; x++)
        row[x] += up[x];
}

/* In place: each row loses its leading filter byte, so it only ever moves back. */
static bool unfilter(uint8_t *pixels, size_t width, size_t height, band *rows)
{
    for (size_t y = 0; y < height;) {
        const uint8_t *filtered = pixels + y * (width + 1);
        uint8_t filter = *filtered, *row = pixels + y * width;
        if (filter == PNG_FILTER_VALUE_NONE || filter == PNG_FILTER_VALUE_UP) { /* most of a mask */
            memmove(row, filtered + 1, width);
            if (y++ > 0 && filter == PNG_FILTER_VALUE_UP)
                add_row(row, row - width, width);
            continue;
        }
        size_t count = height - y < LANES - 1 ? height - y : LANES - 1;
        memset(rows->bytes, 0, LANES * rows->length);
        if (y > 0)
            memcpy(lane_row(rows, 0), pixels + (y - 1) * width, width);
        for (size_t lane = 1; lane <= count; lane++, filtered += width + 1) {
            if (*filtered >= PNG_FILTER_VALUE_LAST)
                return false;
            rows->filters[lane] = *filtered;
            memcpy(lane_row(rows, lane), filtered + 1, width);
        }
        unfilter_band(rows);
        for (size_t lane = 1; lane <= count; lane++)
            memcpy(pixels + y++ * width, lane_row(rows, lane), width);
    }
    return true;
}

bool fos_png_decode_fast(const uint8_t *chunks, size_t size, fos_image *image)
{
    size_t height = image->size[1], width = fos_image_bytes(image) / height; /* in bytes */

    /* One more column makes room for the filter bytes. */
    size_t columns = image->size[0], wider[3] = {columns + 1, height, 1};
    fos_error unused;
    if (fos_image_shape(image, image->type, wider, image->channels, &unused))
        return false;
    image->size[0] = columns;
    if (!inflate_exactly(chunks, size, image->pixels, height * (width + 1)))
        return false;

    band rows = {.step = width / columns, .margin = width / columns + 2};
    rows.length = fos_whole_lanes(rows.margin + width + LANES);
    rows.bytes = aligned_alloc(LANES, 2 * rows.length * LANES);
    if (!rows.bytes)
        return false;
    rows.spare = rows.bytes + rows.length * LANES;
    bool done = unfilter(image->pixels, width, height, &rows);
    free(rows.bytes);
    return done;
}
