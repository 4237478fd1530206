/* Pictures of masks. Nothing here touches Lua, so any thread may call it. */
#ifndef BINDING_OUTLINES_H
#define BINDING_OUTLINES_H

#include "png_writer.h"

#include <foschia/image.h>
#include <foschia/registry.h>

/* Frees the bytes, which are NULL after an error. The file appears whole or not at all. */
int save_file(void *bytes, const size_t *size, const char *folder, const char *name,
              const char *extension, fos_error *error);

/* Each returns a file's bytes, from malloc. */

/* An image of bytes: a slice as a PNG, and a volume as a compressed NIfTI. */
void *encode_labels(const fos_registry *registry, const fos_image *labels, size_t *size,
                    fos_error *error);

/* A PNG of a slice of one channel. A very large one is reduced. */
void *encode_grey(const fos_image *slice, size_t *size, fos_error *error);

/* A PNG of a grey image with the outline of `found` in orange, and of `truth` in blue. Either may
 * be NULL. Of a volume it shows the slice on which they are largest. */
void *encode_outlines(const fos_image *image, const uint8_t *found, const fos_region *truth,
                      size_t *size, fos_error *error);

#endif
