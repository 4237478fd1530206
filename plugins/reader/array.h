/* An array of numbers that lies whole in a file, raw or deflated, as in NIfTI, NRRD and MetaImage.
 */
#ifndef READER_ARRAY_H
#define READER_ARRAY_H

#include "voxels.h"

#include <limits.h>

typedef struct array {
    voxels stored;
    bool planar; /* channels vary slowest */
    int descriptor;
    size_t offset; /* in the file, of the numbers or of the gzip stream */
    bool gzipped;  /* or in zlib's own wrapper */
    size_t skip;   /* bytes of the gzip stream's content that come before the numbers */
} array;

/* The bytes of the numbers for an image that voxels_start has shaped. */
size_t array_bytes(const array *from, const fos_image *image);

/* Fills that image. Moves the descriptor's position. */
int array_read(const array *from, fos_image *image, fos_error *error);

/* The same, from numbers that are in memory. */
int array_put(const array *from, void *numbers, fos_image *image, fos_error *error);

/* Exactly `size` bytes, or an error that calls the file truncated. */
int array_read_bytes(int descriptor, size_t offset, void *bytes, size_t size, fos_error *error);

enum { ARRAY_LONGEST_PATH = 2 * PATH_MAX };

/* Whether a header's name for its data stands for a list of files, or for numbered ones. */
bool array_is_spread(const char *name);

/* The path of the file that a header names: absolute, or from the header's folder. */
void array_locate(const char *header, const char *name, char path[ARRAY_LONGEST_PATH]);

/* Opens a regular file and gives its size. Returns the descriptor, or -1. */
int array_open(const char *path, size_t *size, fos_error *error);

/* Reads up to `most` of a file's first bytes. `size` gets the whole file's. */
int array_read_start(const char *path, void *bytes, size_t most, size_t *size, fos_error *error);

#endif
