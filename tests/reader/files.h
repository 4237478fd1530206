/* Files that the reader tests make for themselves. */
#ifndef TESTS_READER_FILES_H
#define TESTS_READER_FILES_H

#include "../support.h"

#include <foschia/random.h>
#include <foschia/reader.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SCRATCH_TEMPLATE "scratch-XXXXXX"

typedef struct scratch {
    char path[sizeof SCRATCH_TEMPLATE];
} scratch;

/* In the working folder. The caller unlinks it. */
static inline scratch write_scratch(const void *bytes, size_t size)
{
    scratch file = {SCRATCH_TEMPLATE};
    int descriptor = mkstemp(file.path);
    assert_true(descriptor >= 0);
    assert_int_equal(write(descriptor, bytes, size), size);
    close(descriptor);
    return file;
}

static inline int image_from(const void *bytes, size_t size, fos_image *image, fos_error *error)
{
    scratch file = write_scratch(bytes, size);
    int status = fos_read_image(test_registry(), file.path, image, error);
    unlink(file.path);
    return status;
}

static inline fos_sheet *sheet_from(const void *bytes, size_t size, fos_error *error)
{
    scratch file = write_scratch(bytes, size);
    fos_sheet *sheet = fos_read_sheet(test_registry(), file.path, error);
    unlink(file.path);
    return sheet;
}

static inline void assert_same_image(const fos_image *a, const fos_image *b)
{
    assert_int_equal(a->type, b->type);
    assert_int_equal(a->channels, b->channels);
    assert_memory_equal(a->size, b->size, sizeof a->size);
    assert_memory_equal(a->pixels, b->pixels, fos_image_bytes(a));
}

#endif
