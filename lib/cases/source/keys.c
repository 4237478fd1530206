/* The key of a case, for the caches. */
#include "lib/cases/source.h"

#include <foschia/reader.h>

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* What is known of a case's files. */
typedef struct sighting {
    bool reads; /* whether `key` is wanted */
    fos_key key, stamp;
} sighting;

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

/* These return false if the case cannot be kept. */
static bool see_file(sighting *seen, const char *path, const struct stat *about)
{
    const int64_t stamp[] = {(int64_t)about->st_ino, about->st_size, about->st_ctim.tv_sec,
                             about->st_ctim.tv_nsec};
    seen->stamp = fos_key_extend(seen->stamp, stamp, sizeof stamp);
    return !seen->reads || fos_key_extend_file(&seen->key, path);
}

static bool see_series(sighting *seen, const char *folder)
{
    struct dirent **members;
    int count = scandir(folder, &members, is_visible, alphasort);
    bool is_known = count > 0;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        struct stat about;
        is_known = is_known &&
                   snprintf(path, sizeof path, "%s/%s", folder, members[i]->d_name) < PATH_MAX &&
                   stat(path, &about) == 0 && see_file(seen, path, &about);
        free(members[i]);
    }
    if (count >= 0)
        free(members);
    return is_known;
}

/* The second look, before a result is kept, does not read the bytes again. */
static bool see_input(sighting *seen, const fos_registry *registry, fos_input input)
{
    const fos_image *image = input.image;
    seen->key = fos_key_extend(seen->key, input.path ? "file" : "none", sizeof "file");
    if (image && seen->reads) {
        const size_t form[] = {image->type, image->channels, image->has_spacing, image->has_depth};
        seen->key = fos_key_extend(seen->key, form, sizeof form);
        seen->key = fos_key_extend(seen->key, image->size, sizeof image->size);
        seen->key = fos_key_extend(seen->key, image->spacing, sizeof image->spacing);
        seen->key = fos_key_extend(seen->key, image->pixels, fos_image_bytes(image));
    }
    struct stat about;
    if (!input.path)
        return true;
    if (stat(input.path, &about))
        return false;
    if (S_ISDIR(about.st_mode))
        return see_series(seen, input.path);
    return see_file(seen, input.path, &about) &&
           (seen->reads || fos_is_whole_image(registry, input.path));
}

static bool see_case(sighting *seen, const fos_source *source, size_t index, bool with_mask)
{
    const fos_case *given = &source->cases[index];
    const size_t fields[] = {given->number, given->label, given->layer,         given->follows,
                             given->group,  given->hint,  !given->outline.bytes};
    seen->key = fos_key_extend(seen->key, fields, sizeof fields);
    seen->key = fos_key_extend(seen->key, given->corners, sizeof given->corners);
    if (given->outline.bytes)
        seen->key = fos_key_extend(seen->key, given->outline.bytes, given->outline.size);
    size_t files = given->images ? source->sequences[source->sequence_count - 1].file + 1 : 0;
    bool is_known = !given->fault;
    for (size_t file = 0; is_known && file < files; file++)
        is_known = see_input(seen, source->registry, given->images[file]);
    return is_known && (!with_mask || see_input(seen, source->registry, given->mask));
}

bool fos_key_case(const fos_source *source, size_t index, bool with_mask, fos_case_key *key)
{
    sighting seen = {.reads = true};
    bool is_known = see_case(&seen, source, index, with_mask);
    *key = (fos_case_key){seen.key, seen.stamp};
    return is_known;
}

bool fos_key_holds(const fos_source *source, size_t index, bool with_mask, const fos_case_key *key)
{
    sighting seen = {0};
    return see_case(&seen, source, index, with_mask) && seen.stamp.low == key->stamp.low;
}
