#include "signatures.h"

#include <ctype.h>
#include <stdio.h>
#include <unistd.h>

#define ZLIB_CONST
#include <zlib.h>

size_t peek_content(const fos_file *file, void *content, size_t size)
{
    if (!starts_as_gzip(file)) {
        size = size < file->size ? size : file->size;
        memcpy(content, file->bytes, size);
        return size;
    }
    enum { GZIP_WRAPPER = 16 };
    z_stream stream = {.next_in = file->bytes,
                       .avail_in = (uInt)file->size,
                       .next_out = content,
                       .avail_out = (uInt)size};
    if (inflateInit2(&stream, GZIP_WRAPPER + MAX_WBITS) != Z_OK)
        return 0;
    inflate(&stream, Z_SYNC_FLUSH);
    inflateEnd(&stream);
    return size - stream.avail_out;
}

/* Old files have no preamble, and open with a short element of group 2 or 8, in either byte order.
 */
bool starts_as_dicom(const fos_file *file)
{
    if (has_dicom_preamble(file))
        return true;
    const unsigned char *at = file->bytes;
    size_t low = at[0] == 0; /* where a number's low byte is */
    if (file->size < 8 || (at[low] != 2 && at[low] != 8) || at[1 - low] || at[2 + low] > 0x18 ||
        at[3 - low])
        return false;
    return HAS_AT(file, 4, "UL") || HAS_AT(file, 4, "CS") || HAS_AT(file, 4, "UI") ||
           (!low && at[4] && HAS_AT(file, 5, "\0\0\0"));
}

/* The first class that a file names is its own (DICOM PS3.4, B.5). */
fos_series_part part_in_dicom(const fos_file *file)
{
    static const char storage[] = "1.2.840.10008.5.1.4.1.1.";
    static const struct {
        const char *class; /* or a family of them */
        fos_series_part part;
    } parts[] = {{"66.4", FOS_DRAWING}, {"66.7", FOS_DRAWING}, {"481.3", FOS_DRAWING},
                 {"481.1", FOS_SLICE},  {"481", FOS_ASIDE},    {"66", FOS_ASIDE},
                 {"67", FOS_ASIDE},     {"88", FOS_ASIDE},     {"11", FOS_ASIDE},
                 {"104", FOS_ASIDE}};
    const char *found = memmem(file->bytes, file->size, storage, strlen(storage));
    for (size_t i = 0; found && i < FOS_COUNT(parts); i++) {
        const char *class = found + strlen(storage);
        size_t length = strlen(parts[i].class);
        if (strncmp(class, parts[i].class, length) == 0 && !isdigit((unsigned char)class[length]))
            return parts[i].part;
    }
    return FOS_SLICE;
}

bool starts_as_mat(const fos_file *file)
{
    return HAS_AT(file, 0, "MATLAB 5.0 MAT-file") || HAS_AT(file, 0, "MATLAB 7.3 MAT-file");
}

bool find_partner(const char *path, const char *own, const char *other, partner *found)
{
    size_t end = strlen(path), length = strlen(own);
    end -= end > 3 && strcasecmp(path + end - 3, ".gz") == 0 ? 3 : 0;
    if (end < length || end >= PATH_MAX || strncasecmp(path + end - length, own, length) != 0)
        return false;
    size_t stem = end - length;
    snprintf(found->path, sizeof found->path, "%.*s%s.gz", (int)stem, path, other);
    for (size_t i = stem; isupper((unsigned char)path[stem + 1]) && i < end; i++)
        found->path[i] = (char)toupper((unsigned char)found->path[i]);
    found->gzipped = access(found->path, F_OK) == 0;
    if (!found->gzipped)
        found->path[end] = '\0';
    return true;
}

bool is_voxels_of_pair(const fos_file *file, partner *header)
{
    return find_partner(file->path, ".img", ".hdr", header) && access(header->path, F_OK) == 0;
}

/* A header opens with its own length, 348 or 540, in either byte order. A gzip file that is cut
 * before that shows is taken too, so that it is called truncated. */
bool starts_as_nifti(const fos_file *file)
{
    partner header;
    if (is_voxels_of_pair(file, &header))
        return true;
    unsigned char length[4];
    fos_file start = {.bytes = length, .size = peek_content(file, length, sizeof length)};
    if (start.size < sizeof length)
        return starts_as_gzip(file);
    return HAS_AT(&start, 0, "\x5c\x01\0\0") || HAS_AT(&start, 0, "\0\0\x01\x5c") ||
           HAS_AT(&start, 0, "\x1c\x02\0\0") || HAS_AT(&start, 0, "\0\0\x02\x1c");
}

bool may_be_nifti_header(const fos_file *file)
{
    unsigned char header[348];
    fos_file start = {.bytes = header, .size = peek_content(file, header, sizeof header)};
    return !HAS_AT(&start, 344, "n+1\0") && !HAS_AT(&start, 4, "n+2\0");
}

bool starts_as_nrrd(const fos_file *file)
{
    return HAS_AT(file, 0, "NRRD000");
}

bool may_be_nrrd_header(const fos_file *file)
{
    const char *text = (const char *)file->bytes, *end = strstr(text, "\n\n");
    const char *spaced = strcasestr(text, "\ndata file:"),
               *joined = strcasestr(text, "\ndatafile:");
    return !end || (spaced && spaced < end) || (joined && joined < end);
}

/* The 128 bytes before "DICM" are free, and some writers put a TIFF header there. */
bool starts_as_tiff(const fos_file *file)
{
    return !has_dicom_preamble(file) &&
           (HAS_AT(file, 0, "II*\0") || HAS_AT(file, 0, "MM\0*") || starts_as_big_tiff(file));
}
