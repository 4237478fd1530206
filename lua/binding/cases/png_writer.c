/* Every row has Paeth's filter, and libdeflate packs them at its fastest level. On a scan that is
 * both quicker and smaller than libpng's fast mode. */
#include "png_writer.h"

#include <foschia/vector.h>

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

enum { PAETH = 4, HEADER_BYTES = 13, FRAME_BYTES = 12 };
static const uint8_t COLOUR_TYPES[] = {[1] = 0, [2] = 4, [3] = 2}; /* by channels */
static const uint8_t SIGNATURE[] = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};

FOS_VECTORISED static void filter_row(const uint8_t *row, const uint8_t *above, size_t bytes,
                                      size_t channels, uint8_t *restrict filtered)
{
    for (size_t i = 0; i < channels; i++)
        filtered[i] = (uint8_t)(row[i] - above[i]);
    for (size_t i = channels; i < bytes; i++) {
        int left = row[i - channels], up = above[i], corner = above[i - channels];
        int from_left = abs(up - corner), from_up = abs(left - corner);
        int from_corner = abs(left + up - 2 * corner);
        int other = from_up <= from_corner ? up : corner;
        bool is_left = (from_left <= from_up) & (from_left <= from_corner);
        filtered[i] = (uint8_t)(row[i] - (is_left ? left : other));
    }
}

static void put_number(uint8_t *to, size_t number)
{
    for (int i = 0; i < 4; i++)
        to[i] = (uint8_t)(number >> (24 - 8 * i));
}

/* Around a chunk's data, which starts 8 bytes in. Returns the chunk's end. */
static uint8_t *frame(uint8_t *chunk, const char name[4], size_t bytes)
{
    put_number(chunk, bytes);
    memcpy(chunk + 4, name, 4);
    put_number(chunk + 8 + bytes, libdeflate_crc32(0, chunk + 4, 4 + bytes));
    return chunk + FRAME_BYTES + bytes;
}

void *encode_png(const uint8_t *pixels, size_t width, size_t height, size_t channels, size_t *size,
                 fos_error *error)
{
    size_t bytes = width * channels, total = (bytes + 1) * height;
    struct libdeflate_compressor *packer = libdeflate_alloc_compressor(1);
    size_t room = packer ? libdeflate_zlib_compress_bound(packer, total) : 0;
    uint8_t *rows = calloc(total + bytes, 1); /* the last are the zeros above the first row */
    uint8_t *file = malloc(sizeof SIGNATURE + HEADER_BYTES + room + (size_t)3 * FRAME_BYTES);
    if (packer && rows && file) {
        for (size_t y = 0; y < height; y++, pixels += bytes) {
            rows[y * (bytes + 1)] = PAETH;
            filter_row(pixels, y ? pixels - bytes : rows + total, bytes, channels,
                       rows + y * (bytes + 1) + 1);
        }
        uint8_t *next = (uint8_t *)memcpy(file, SIGNATURE, sizeof SIGNATURE) + sizeof SIGNATURE;
        put_number(next + 8, width);
        put_number(next + 12, height);
        memcpy(next + 16, (const uint8_t[]){8, COLOUR_TYPES[channels], 0, 0, 0}, 5);
        next = frame(next, "IHDR", HEADER_BYTES);
        next = frame(next, "IDAT", libdeflate_zlib_compress(packer, rows, total, next + 8, room));
        *size = (size_t)(frame(next, "IEND", 0) - file);
    } else {
        free(file);
        file = NULL;
        (void)fos_fail_memory(error);
    }
    libdeflate_free_compressor(packer);
    free(rows);
    return file;
}
