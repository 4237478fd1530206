/* The fast twin of libpng's row reader. */
#ifndef READER_PNG_FAST_H
#define READER_PNG_FAST_H

#include <foschia/image.h>

enum { CHUNK_OVERHEAD = 12 }; /* length, type and CRC */

/* Decodes the chunks of a PNG of 8 or 16 bits that is not interlaced, into an image that already
 * has its shape. Values stay big-endian. Verifies every checksum, and returns false on anything
 * unexpected, with the pixels undefined, so that libpng can judge the file. */
bool fos_png_decode_fast(const uint8_t *chunks, size_t size, fos_image *image);

#endif
