#include "text.h"

#include <foschia/pages.h>

#include <errno.h>
#include <iconv.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

enum { MOST_GROWTH = 100, SLACK = 64 << 20 };

size_t fos_most_unpacked(size_t packed)
{
    return MOST_GROWTH * packed + SLACK;
}

/* Takes the bytes, which have room for a NUL after them. */
static int replace(fos_file *file, void *bytes, size_t size, fos_error *error)
{
    free((void *)file->bytes);
    ((char *)bytes)[size] = '\0';
    file->bytes = bytes;
    file->size = size;
    return size ? 0 : fos_fail(error, "the file holds no text");
}

static bool starts_gzip(const fos_file *file, size_t offset)
{
    return file->size - offset > 3 && memcmp(file->bytes + offset, "\x1f\x8b\x08", 3) == 0;
}

/* Every member, as bgzip and appending make several. The room is only touched as it is used. */
static int inflate(fos_file *file, fos_error *error)
{
    size_t most = fos_most_unpacked(file->size), size = 0, taken = 0;
    most = most < FOS_MAX_FILE_BYTES ? most : FOS_MAX_FILE_BYTES;
    char *text = fos_with_huge_pages(malloc(most + 1), most + 1);
    struct libdeflate_decompressor *inflater = text ? libdeflate_alloc_decompressor() : NULL;
    if (!inflater) {
        free(text);
        return fos_fail_memory(error);
    }
    enum libdeflate_result result = LIBDEFLATE_SUCCESS;
    for (size_t in = 0, out = 0; !result && starts_gzip(file, taken); taken += in, size += out) {
        result = libdeflate_gzip_decompress_ex(inflater, file->bytes + taken, file->size - taken,
                                               text + size, most - size, &in, &out);
        in = result ? 0 : in;
    }
    libdeflate_free_decompressor(inflater);
    while (taken < file->size && !file->bytes[taken]) /* padding */
        taken++;
    if (!result && taken == file->size)
        return replace(file, text, size, error);
    free(text);
    if (result == LIBDEFLATE_INSUFFICIENT_SPACE)
        return fos_fail(error,
                        "it unpacks to far more than its size, or is corrupt; the limit for it is "
                        "%zu bytes. If it is a real table, unpack it first",
                        most);
    return fos_fail(error, "its compressed data is truncated or corrupt; copy it again");
}

static size_t line_at(const char *text, size_t size)
{
    size_t line = 1;
    for (size_t i = 0; i < size; i++)
        line += text[i] == '\n' || (text[i] == '\r' && (i + 1 == size || text[i + 1] != '\n'));
    return line;
}

/* Text in another encoding is all but never valid UTF-8, unless it is plain ASCII. */
static bool is_utf8_beyond_ascii(const fos_file *file)
{
    utf8proc_ssize_t size = (utf8proc_ssize_t)file->size;
    utf8proc_ssize_t letters = utf8proc_decompose(file->bytes, size, NULL, 0, 0);
    return letters >= 0 && letters < size;
}

static int convert(fos_file *file, const char *encoding, fos_error *error)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return errno != EINVAL ? fos_fail_memory(error)
                               : fos_fail(error,
                                          "the encoding '%.60s' is not known; give encoding= a "
                                          "name such as windows-1252, utf-16, latin1 or gb18030",
                                          encoding);
    enum { MOST_BYTES_FOR_ONE = 4 };
    size_t left = file->size, room = MOST_BYTES_FOR_ONE * left;
    char *from = (char *)file->bytes, *text = malloc(room + 1), *to = text;
    /* The second call writes a last letter that was held back in case an accent followed. */
    bool is_whole = text && iconv(converter, &from, &left, &to, &room) != (size_t)-1 &&
                    iconv(converter, NULL, NULL, &to, &room) != (size_t)-1;
    iconv_close(converter);
    if (!text)
        return fos_fail_memory(error);
    size_t size = (size_t)(to - text);
    bool is_garbled = (!is_whole || size != file->size) && is_utf8_beyond_ascii(file);
    if (is_whole && !is_garbled)
        return replace(file, text, size, error);
    size_t line = line_at(text, size);
    free(text);
    if (is_garbled)
        return fos_fail(error,
                        "it reads as UTF-8, whose letters encoding=%.60s would garble; name utf-8 "
                        "for this file, or convert it to UTF-8 if it is not",
                        encoding);
    return fos_fail(error, "line %zu is not %.60s text; name the file's own with encoding=", line,
                    encoding);
}

int fos_file_as_text(fos_file *file, const char *encoding, fos_error *error)
{
    if (starts_gzip(file, 0) && inflate(file, error))
        return -1;
    return encoding && *encoding ? convert(file, encoding, error) : 0;
}
