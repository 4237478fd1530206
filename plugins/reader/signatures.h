/* How the files of each optional format start. */
#ifndef READER_SIGNATURES_H
#define READER_SIGNATURES_H

#include <foschia/reader.h>

#include <limits.h>
#include <string.h>

#define HAS_AT(file, offset, text)                                                                 \
    ((file)->size >= (offset) + sizeof(text) - 1 &&                                                \
     memcmp((file)->bytes + (offset), text, sizeof(text) - 1) == 0)

static inline bool starts_as_jpeg(const fos_file *file)
{
    return HAS_AT(file, 0, "\xff\xd8\xff");
}

static inline bool starts_as_gzip(const fos_file *file)
{
    return HAS_AT(file, 0, "\x1f\x8b\x08");
}

static inline bool starts_as_zip(const fos_file *file)
{
    return HAS_AT(file, 0, "PK\3\4");
}

/* The second is the container of .xls, and of a workbook with a password. Both are refused. */
static inline bool starts_as_workbook(const fos_file *file)
{
    return starts_as_zip(file) || HAS_AT(file, 0, "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1");
}

static inline bool has_dicom_preamble(const fos_file *file)
{
    return HAS_AT(file, 128, "DICM");
}

static inline bool starts_as_big_tiff(const fos_file *file)
{
    return HAS_AT(file, 0, "II+\0") || HAS_AT(file, 0, "MM\0+");
}

bool starts_as_dicom(const fos_file *file);
fos_series_part part_in_dicom(const fos_file *file);
bool starts_as_mat(const fos_file *file);
bool starts_as_nifti(const fos_file *file);
bool starts_as_nrrd(const fos_file *file);
bool starts_as_tiff(const fos_file *file);

/* A NIfTI pair is NAME.hdr and NAME.img, and either may end in .gz. The second has no signature,
 * so it is known by its header. */
typedef struct partner {
    char path[PATH_MAX + sizeof ".gz"];
    bool gzipped;
} partner;

/* False unless the path has the suffix `own`. The partner, with the other, need not exist. */
bool find_partner(const char *path, const char *own, const char *other, partner *found);
bool is_voxels_of_pair(const fos_file *file, partner *header);

bool may_be_nifti_header(const fos_file *file);
bool may_be_nrrd_header(const fos_file *file);

/* Copies the file's first bytes, inflated if it is gzip, and returns how many there were. */
size_t peek_content(const fos_file *file, void *content, size_t size);

#endif
