#ifndef TESTS_READER_GZIP_H
#define TESTS_READER_GZIP_H

#include "files.h"

#include <libdeflate.h>

/* As one member of a gzip file. */
static inline void append_gzip(draft *file, const void *bytes, size_t size)
{
    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(6);
    size_t packed = libdeflate_gzip_compress(deflater, bytes, size, file->bytes + file->size,
                                             sizeof file->bytes - file->size);
    libdeflate_free_compressor(deflater);
    assert_true(packed > 0);
    file->size += packed;
}

#endif
