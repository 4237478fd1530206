/* PNG files of 8 bits a channel. Any thread may call it. */
#ifndef BINDING_PNG_WRITER_H
#define BINDING_PNG_WRITER_H

#include <foschia/base.h>

/* Of bytes that are grey (1 channel), grey and opacity (2), or red, green and blue (3). Returns the
 * file, from malloc. */
void *encode_png(const uint8_t *pixels, size_t width, size_t height, size_t channels, size_t *size,
                 fos_error *error);

#endif
