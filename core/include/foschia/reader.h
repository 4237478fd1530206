/* Kind "reader": a file's bytes to an image or a sheet. */
#ifndef FOSCHIA_READER_H
#define FOSCHIA_READER_H

#include <foschia/image.h>
#include <foschia/registry.h>
#include <foschia/sheet.h>

#define FOS_READER_VERSION 1
#define FOS_READER(table) .kind = "reader", .version = FOS_READER_VERSION, .api = (table)

#define FOS_MAX_FILE_BYTES ((size_t)1 << 31)

/* Borrowed for the length of a call. */
typedef struct fos_file {
    const char *path;
    const unsigned char *bytes; /* followed by a NUL, which `size` does not count */
    size_t size;                /* at least 1 */
} fos_file;

/* Readers have no parameters. Any thread may call them. The kernel adds the path to an error. */
typedef struct fos_reader {
    /* The content decides the format, never the file's name. */
    bool (*recognises)(const fos_file *file);
    /* One of these two. */
    int (*read_image)(const fos_file *file, fos_image *image, fos_error *error);
    fos_sheet *(*read_sheet)(const fos_file *file, fos_error *error);
} fos_reader;

/* Whether a regular file starts as an image that some reader knows. */
FOS_API bool fos_starts_as_image(const fos_registry *registry, const char *path);

/* Read with whichever reader recognises the file. Errors name it. */
FOS_API int fos_read_image(const fos_registry *registry, const char *path, fos_image *image,
                           fos_error *error);
FOS_API fos_sheet *fos_read_sheet(const fos_registry *registry, const char *path, fos_error *error);

#endif
