/* Loads a file, and hands it to the reader that recognises its content. */
#include <foschia/reader.h>

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef enum content { IMAGE, TABLE } content;

static const struct {
    const char *noun, *remedy;
} words[] = {
    [IMAGE] = {"an image", "convert it to one of these, or add a reader plugin"},
    [TABLE] = {"a table", "save it as one of these in UTF-8, not as a workbook or in UTF-16"},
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

static int load_open_file(int descriptor, fos_file *file, fos_error *error)
{
    struct stat status;
    if (fstat(descriptor, &status))
        return fos_fail(error, "cannot be read: %s", strerror(errno));
    if (check_file(&status, error))
        return -1;
    size_t size = (size_t)status.st_size;
    unsigned char *bytes = malloc(size + 1);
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

static int load(fos_file *file, fos_error *error)
{
    /* Without O_NONBLOCK, opening a pipe would wait for a writer. */
    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return fos_fail(error, "cannot be opened: %s", strerror(errno));
    int status = load_open_file(descriptor, file, error);
    close(descriptor);
    return status;
}

static const fos_reader *choose(const fos_registry *registry, const fos_file *file, content wanted,
                                fos_error *error)
{
    char formats[256] = "";
    const char *other = NULL;
    for (size_t i = 0; i < fos_registry_count(registry); i++) {
        const fos_plugin *plugin = fos_registry_plugin(registry, i);
        if (strcmp(plugin->kind, "reader") != 0)
            continue;
        const fos_reader *reader = plugin->api;
        bool suits = wanted == IMAGE ? reader->read_image != NULL : reader->read_sheet != NULL;
        if (reader->recognises(file)) {
            if (suits)
                return reader;
            other = plugin->name;
        } else if (suits) {
            size_t used = strlen(formats);
            snprintf(formats + used, sizeof formats - used, "%s%s", used ? ", " : "", plugin->name);
        }
    }
    const char *loaded = *formats ? formats : "none";
    if (other)
        fos_error_set(error, "this looks like %s (%s), where %s is wanted (formats loaded: %s)",
                      words[wanted == IMAGE ? TABLE : IMAGE].noun, other, words[wanted].noun,
                      loaded);
    else
        fos_error_set(error, "its first bytes are not those of %s (formats loaded: %s); %s",
                      words[wanted].noun, loaded, words[wanted].remedy);
    return NULL;
}

bool fos_starts_as_image(const fos_registry *registry, const char *path)
{
    unsigned char start[1024] = {0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return false;
    ssize_t count = read(descriptor, start, sizeof start - 1);
    close(descriptor);
    fos_error ignored;
    return count > 0 && choose(registry, &(fos_file){path, start, (size_t)count}, IMAGE, &ignored);
}

int fos_read_image(const fos_registry *registry, const char *path, fos_image *image,
                   fos_error *error)
{
    fos_file file = {.path = path};
    const fos_reader *reader = load(&file, error) ? NULL : choose(registry, &file, IMAGE, error);
    int status = reader ? reader->read_image(&file, image, error) : -1;
    free((void *)file.bytes);
    return status ? fos_fail_at(error, "%s", path) : 0;
}

fos_sheet *fos_read_sheet(const fos_registry *registry, const char *path, fos_error *error)
{
    fos_file file = {.path = path};
    const fos_reader *reader = load(&file, error) ? NULL : choose(registry, &file, TABLE, error);
    fos_sheet *sheet = reader ? reader->read_sheet(&file, error) : NULL;
    free((void *)file.bytes);
    if (!sheet)
        fos_error_locate(error, "%s", path);
    return sheet;
}
