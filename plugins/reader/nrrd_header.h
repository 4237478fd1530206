/* A NRRD header, split into what Teem interprets and what it is not trusted with. */
#ifndef READER_NRRD_HEADER_H
#define READER_NRRD_HEADER_H

#include <foschia/image.h>

#include <limits.h>
#include <stdio.h>

enum { NRRD_FIELDS_BYTES = 8192 };

/* Start from {0}. The caller frees `segments`. */
typedef struct nrrd_header {
    char fields[NRRD_FIELDS_BYTES]; /* a whole header, of the array's shape and geometry alone */
    char data_file[PATH_MAX];       /* empty if the data follows the header */
    long line_skip, byte_skip;
    fos_segment *segments; /* 3D Slicer's */
    size_t segment_count;
} nrrd_header;

/* Leaves the file just after the header. */
int nrrd_header_read(FILE *file, nrrd_header *header, fos_error *error);

#endif
