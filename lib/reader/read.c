/* Hands a file to the reader that recognises its content. A reader that opens files itself is asked
 * first, from the start alone, so that a large volume is never in memory twice. */
#include "text.h"
#include <foschia/pages.h>

#include <foschia/reader.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum content { IMAGE, TABLE, SERIES } content;

static const struct {
    const char *noun, *remedy;
} words[] = {
    [IMAGE] = {"an image", "convert it to one of these, or add a reader plugin"},
    [TABLE] = {"a table", "save it as one of these in UTF-8, or name its encoding, as in "
                          "encoding=utf-16 for Excel's Unicode text"},
};

static int check_file(const struct stat *status, fos_error *error)
{
    if (S_ISDIR(status->st_mode))
        return fos_fail(error, "this is a folder; name a file");
    if (!S_ISREG(status->st_mode))
        return fos_fail(error, "this is a pipe or a device; save its content to a file");
    if (status->st_size == 0)
        return fos_fail(error, "the file is empty");
    if ((uintmax_t)status->st_size > FOS_MAX_FILE_BYTES)
        return fos_fail(error, "the file has %jd bytes and the limit is %zu",
                        (intmax_t)status->st_size, FOS_MAX_FILE_BYTES);
    return 0;
}

static int load_open_file(int descriptor, size_t most, fos_file *file, fos_error *error)
{
    struct stat status;
    if (fstat(descriptor, &status))
        return fos_fail(error, "cannot be read: %s", strerror(errno));
    if (check_file(&status, error))
        return -1;
    size_t size = (size_t)status.st_size < most ? (size_t)status.st_size : most;
    enum { SPARE = 256 }; /* for the NUL, and so that a sheet which takes them need not move them */
    unsigned char *bytes = fos_with_huge_pages(malloc(size + SPARE), size + SPARE);
    if (!bytes)
        return fos_fail_memory(error);
    file->bytes = bytes;
    while (file->size < size) {
        ssize_t count = read(descriptor, bytes + file->size, size - file->size);
        if (count > 0)
            file->size += (size_t)count;
        else if (count == 0)
            return fos_fail(error, "the file shrank while it was being read");
        else if (errno != EINTR)
            return fos_fail(error, "cannot be read: %s", strerror(errno));
    }
    bytes[size] = '\0';
    return 0;
}

static void unload(fos_file *file)
{
    free((void *)file->bytes);
    file->bytes = NULL;
    file->size = 0;
}

static int load(fos_file *file, size_t most, fos_error *error)
{
    unload(file);
    /* Without O_NONBLOCK, opening a pipe would wait for a writer. */
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return fos_fail(error, "cannot be opened: %s", strerror(errno));
    int status = load_open_file(descriptor, most, file, error);
    close(descriptor);
    return status;
}

static const fos_reader *reader_at(const fos_registry *registry, size_t index)
{
    const fos_plugin *plugin = fos_registry_plugin(registry, index);
    return strcmp(plugin->kind, "reader") == 0 ? plugin->api : NULL;
}

static bool reads(const fos_reader *reader, content wanted)
{
    return wanted == IMAGE   ? reader->read_image != NULL
           : wanted == TABLE ? reader->read_sheet != NULL
                             : reader->read_series != NULL;
}

static const fos_reader *find(const fos_registry *registry, const fos_file *file, content wanted,
                              bool opens_file)
{
    for (size_t i = 0; i < fos_registry_count(registry); i++) {
        const fos_reader *reader = reader_at(registry, i);
        if (reader && reader->opens_file == opens_file && reads(reader, wanted) &&
            reader->recognises(file))
            return reader;
    }
    return NULL;
}

static void refuse_content(const fos_registry *registry, const fos_file *file, content wanted,
                           fos_error *error)
{
    char formats[256] = "";
    const char *other = NULL;
    for (size_t i = 0; i < fos_registry_count(registry); i++) {
        const fos_reader *reader = reader_at(registry, i);
        const char *name = fos_registry_plugin(registry, i)->name;
        size_t used = strlen(formats);
        if (reader && reads(reader, wanted))
            snprintf(formats + used, sizeof formats - used, "%s%s", used ? ", " : "", name);
        else if (reader && reader->recognises(file))
            other = name;
    }
    const char *loaded = *formats ? formats : "none";
    if (other)
        fos_error_set(error, "this looks like %s (%s), where %s is wanted (formats loaded: %s)",
                      words[wanted == IMAGE ? TABLE : IMAGE].noun, other, words[wanted].noun,
                      loaded);
    else
        fos_error_set(error, "its first bytes are not those of %s (formats loaded: %s); %s",
                      words[wanted].noun, loaded, words[wanted].remedy);
}

/* Loads as much of the file as its reader needs. */
static const fos_reader *choose(const fos_registry *registry, fos_file *file, content wanted,
                                const char *encoding, fos_error *error)
{
    if (load(file, FOS_FILE_START_BYTES, error))
        return NULL;
    const fos_reader *reader = find(registry, file, wanted, true);
    if (reader)
        return reader;
    if (file->size == FOS_FILE_START_BYTES && load(file, SIZE_MAX, error))
        return NULL;
    if (wanted == TABLE && fos_file_as_text(file, encoding, error))
        return NULL;
    reader = find(registry, file, wanted, false);
    if (!reader)
        refuse_content(registry, file, wanted, error);
    return reader;
}

/* What the start of a file shows. */
typedef struct impression {
    const fos_reader *reader;
    bool may_be_header;
    fos_series_part part;
} impression;

static impression glance(const fos_registry *registry, const char *path, content wanted)
{
    fos_file file = {.path = path};
    fos_error ignored;
    impression seen = {0};
    if (load(&file, FOS_FILE_START_BYTES, &ignored) == 0) {
        seen.reader = find(registry, &file, wanted, true);
        seen.reader = seen.reader ? seen.reader : find(registry, &file, wanted, false);
    }
    if (seen.reader && seen.reader->may_be_header)
        seen.may_be_header = seen.reader->may_be_header(&file);
    if (seen.reader && wanted == SERIES)
        seen.part = seen.reader->part_of ? seen.reader->part_of(&file) : FOS_SLICE;
    unload(&file);
    return seen;
}

bool fos_starts_as_image(const fos_registry *registry, const char *path)
{
    return glance(registry, path, IMAGE).reader;
}

fos_series_part fos_part_in_series(const fos_registry *registry, const char *path)
{
    return glance(registry, path, SERIES).part;
}

int fos_read_links(const fos_registry *registry, fos_names paths, fos_series_links *links,
                   fos_error *error)
{
    const fos_reader *reader = paths.count ? glance(registry, paths.items[0], SERIES).reader : NULL;
    memset(links, 0, paths.count * sizeof *links);
    return reader && reader->read_links ? reader->read_links(paths, links, error) : 0;
}

bool fos_is_whole_image(const fos_registry *registry, const char *path)
{
    impression seen = glance(registry, path, IMAGE);
    return seen.reader && !seen.may_be_header;
}

static const fos_reader *choose_for_series(const fos_registry *registry, DIR *folder,
                                           const char *path)
{
    const fos_reader *reader = NULL;
    for (const struct dirent *entry; !reader && (entry = readdir(folder));) {
        char member[PATH_MAX];
        if (entry->d_name[0] != '.' &&
            snprintf(member, sizeof member, "%s/%s", path, entry->d_name) < PATH_MAX)
            reader = glance(registry, member, SERIES).reader;
    }
    closedir(folder);
    return reader;
}

/* `use` is NULL for an image. */
static int read_pixels(const fos_registry *registry, const char *path, const fos_mask_use *use,
                       fos_image *image, fos_error *error)
{
    fos_file file = {.path = path, .as_mask = use != NULL, .by_label = use && use->labels.count};
    DIR *folder = opendir(path);
    bool is_series = folder != NULL;
    const fos_reader *reader = is_series ? choose_for_series(registry, folder, path)
                                         : choose(registry, &file, IMAGE, NULL, error);
    int status = -1;
    if (reader && use && reader->read_mask)
        status = reader->read_mask(path, use, image, error);
    else if (reader)
        status = is_series ? reader->read_series(path, image, error)
                           : reader->read_image(&file, image, error);
    else if (is_series)
        fos_error_set(error, "this folder holds no series of slices; name a file, or the folder "
                             "that holds the slices themselves");
    unload(&file);
    return status == 0 || (use && status == FOS_REMARK) ? status : fos_fail_at(error, "%s", path);
}

int fos_read_image(const fos_registry *registry, const char *path, fos_image *image,
                   fos_error *error)
{
    return read_pixels(registry, path, NULL, image, error);
}

int fos_read_mask_for(const fos_registry *registry, const char *path, const fos_mask_use *use,
                      fos_image *mask, fos_error *error)
{
    return read_pixels(registry, path, use, mask, error);
}

int fos_read_mask(const fos_registry *registry, const char *path, fos_image *mask, fos_error *error)
{
    return fos_read_mask_for(registry, path, &(fos_mask_use){0}, mask, error) < 0 ? -1 : 0;
}

fos_sheet *fos_read_sheet_as(const fos_registry *registry, const char *path,
                             fos_sheet_options options, fos_error *error)
{
    bool is_taken = false;
    fos_file file = {.path = path, .sheet = options.sheet, .is_taken = &is_taken};
    const fos_reader *reader = choose(registry, &file, TABLE, options.encoding, error);
    fos_sheet *sheet = reader ? reader->read_sheet(&file, error) : NULL;
    if (!is_taken)
        unload(&file);
    if (sheet && options.is_text)
        *options.is_text = !reader->opens_file;
    if (!sheet && reader && !reader->opens_file && options.encoding)
        fos_error_locate(error, "%s, read with encoding=%s", path, options.encoding);
    else if (!sheet)
        fos_error_locate(error, "%s", path);
    return sheet;
}

fos_sheet *fos_parse_sheet(const fos_registry *registry, const fos_file *file, fos_error *error)
{
    /* The bytes stay the caller's, whose fos_file ends before `is_taken` if it was built for 0.4.
     */
    fos_file lent = {
        .path = file->path, .bytes = file->bytes, .size = file->size, .sheet = file->sheet};
    const fos_reader *reader = find(registry, &lent, TABLE, false);
    if (!reader)
        refuse_content(registry, &lent, TABLE, error);
    fos_sheet *sheet = reader ? reader->read_sheet(&lent, error) : NULL;
    if (!sheet)
        fos_error_locate(error, "%s", file->path);
    return sheet;
}

fos_sheet *fos_read_sheet(const fos_registry *registry, const char *path, fos_error *error)
{
    return fos_read_sheet_as(registry, path, (fos_sheet_options){0}, error);
}

void *fos_encode_image(const fos_registry *registry, const char *format, const fos_image *image,
                       size_t *size, fos_error *error)
{
    const fos_plugin *plugin = fos_registry_find(registry, "reader", format, error);
    if (!plugin)
        return NULL;
    const fos_reader *reader = plugin->api;
    if (reader->encode && image->channels == 1)
        return reader->encode(image, size, error);
    fos_error_set(error, "reader.%s cannot write this image", format);
    return NULL;
}
