/* Kind "reader": a file's bytes to an image or a sheet. */
#ifndef FOSCHIA_READER_H
#define FOSCHIA_READER_H

#include <foschia/grey.h>
#include <foschia/mask.h>
#include <foschia/registry.h>
#include <foschia/sheet.h>

#define FOS_READER(table) .kind = "reader", .version = FOS_READER_VERSION, .api = (table)

#define FOS_MAX_FILE_BYTES ((size_t)1 << 31)
#define FOS_FILE_START_BYTES 4096

/* Borrowed for the length of a call. */
typedef struct fos_file {
    const char *path;
    const unsigned char *bytes; /* followed by a NUL, which `size` does not count */
    size_t size;                /* at least 1 */
    /* Read as a mask: take the mask of a file that holds both, and any pixel type that is exact. */
    bool as_mask;
    bool by_label;     /* and a part of it will be chosen by its number */
    const char *sheet; /* which of a workbook's sheets is meant, or NULL for its only table */
    /* Unless this is NULL, `bytes` came from malloc, and a reader that sets it now owns them. */
    bool *is_taken;
} fos_file;

/* What a mask is read for. Outlines become pixels only on an image, and only those that are meant.
 */
typedef struct fos_mask_use {
    const fos_image *image; /* may be NULL */
    fos_labels labels;      /* all that will be chosen from it */
} fos_mask_use;

/* What a file is, among those that come in series. */
typedef enum fos_series_part {
    FOS_NO_PART,
    FOS_SLICE,
    FOS_DRAWING, /* outlines on another series, which make a mask */
    FOS_ASIDE    /* such as a report or a dose */
} fos_series_part;

/* Hashes of the names of a file's series, of the series that it was drawn on, and of its frame of
 * reference. Each is 0 where the file does not say. */
typedef struct fos_series_links {
    uint64_t series, drawn_on, frame;
} fos_series_links;

/* Readers have no parameters. Any thread may call them. The kernel adds the path to an error. */
typedef struct fos_reader {
    /* The content decides the format, never the file's name. */
    bool (*recognises)(const fos_file *file);
    /* At least one of these two. */
    int (*read_image)(const fos_file *file, fos_image *image, fos_error *error);
    fos_sheet *(*read_sheet)(const fos_file *file, fos_error *error);

    /* The reader opens `path` itself, and `bytes` holds at most FOS_FILE_START_BYTES. */
    bool opens_file;
    /* Optional. One image from a folder that holds a file which the reader recognises. */
    int (*read_series)(const char *folder, fos_image *image, fos_error *error);
    /* Optional. From a file's start, whether its pixels may lie in another file. */
    bool (*may_be_header)(const fos_file *file);
    /* Optional. A file's bytes for an image of one channel, from malloc. */
    void *(*encode)(const fos_image *image, size_t *size, fos_error *error);
    /* Optional. Reads masks in place of `read_image` and `read_series`, from a file or a folder.
     * Returns 0, -1 or FOS_REMARK. */
    int (*read_mask)(const char *path, const fos_mask_use *use, fos_image *mask, fos_error *error);
    /* Optional, with `read_series`. The first judges by a file's start; without it, each is a
     * slice. */
    fos_series_part (*part_of)(const fos_file *file);
    int (*read_links)(fos_names paths, fos_series_links *links, fos_error *error);
} fos_reader;

/* Whether a regular file starts as an image that some reader knows. */
FOS_API bool fos_starts_as_image(const fos_registry *registry, const char *path);

FOS_API fos_series_part fos_part_in_series(const fos_registry *registry, const char *path);

/* For each of some files of the first one's format. Those of a damaged file are 0. */
FOS_API int fos_read_links(const fos_registry *registry, fos_names paths, fos_series_links *links,
                           fos_error *error);

/* Whether one file's bytes are known to decide the whole image. Not so for a folder or a header. */
FOS_API bool fos_is_whole_image(const fos_registry *registry, const char *path);

/* Read with whichever reader recognises the file. Errors name it. An image or a mask may also be
 * a series' folder. */
FOS_API int fos_read_image(const fos_registry *registry, const char *path, fos_image *image,
                           fos_error *error);
FOS_API int fos_read_mask(const fos_registry *registry, const char *path, fos_image *mask,
                          fos_error *error);
/* This one may also return FOS_REMARK. */
FOS_API int fos_read_mask_for(const fos_registry *registry, const char *path,
                              const fos_mask_use *use, fos_image *mask, fos_error *error);
FOS_API fos_sheet *fos_read_sheet(const fos_registry *registry, const char *path, fos_error *error);

/* What a table's file cannot say itself. Each may be NULL, and counts only where it applies. */
typedef struct fos_sheet_options {
    const char *sheet;    /* of a workbook */
    const char *encoding; /* of a text, as iconv names it; otherwise UTF-8 */
    bool *is_text;        /* is told whether the file is one, and so has no sheets to choose from */
} fos_sheet_options;

/* A reader that does not open files itself gets the table inflated from any gzip, and in UTF-8. */
FOS_API fos_sheet *fos_read_sheet_as(const fos_registry *registry, const char *path,
                                     fos_sheet_options options, fos_error *error);

/* Of text in UTF-8 that is in memory. The file's `path` only names it in an error. */
FOS_API fos_sheet *fos_parse_sheet(const fos_registry *registry, const fos_file *file,
                                   fos_error *error);

/* The most bytes that a compressed table may unpack to. */
FOS_API size_t fos_most_unpacked(size_t packed);

/* The bytes of a file in the format of the reader that is named. The caller frees them. */
FOS_API void *fos_encode_image(const fos_registry *registry, const char *format,
                               const fos_image *image, size_t *size, fos_error *error);

#endif
