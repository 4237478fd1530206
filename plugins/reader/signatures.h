/* How the files of each optional format start. */
#ifndef READER_SIGNATURES_H
#define READER_SIGNATURES_H

#include <foschia/reader.h>

#include <string.h>

#define HAS_AT(file, offset, text)                                                                 \
    ((file)->size >= (offset) + sizeof(text) - 1 &&                                                \
     memcmp((file)->bytes + (offset), text, sizeof(text) - 1) == 0)

static inline bool starts_as_jpeg(const fos_file *file)
{
    return HAS_AT(file, 0, "\xff\xd8\xff");
}

/* The 128 bytes before "DICM" are free, and some writers put a TIFF header there. */
static inline bool has_dicom_preamble(const fos_file *file)
{
    return HAS_AT(file, 128, "DICM");
}

static inline bool starts_as_tiff(const fos_file *file)
{
    return !has_dicom_preamble(file) && (HAS_AT(file, 0, "II*\0") || HAS_AT(file, 0, "MM\0*") ||
                                         HAS_AT(file, 0, "II+\0") || HAS_AT(file, 0, "MM\0+"));
}

#endif
