/* Takes a case from the case cache instead of measuring it. Its key is of its files' bytes, so it
 * is found again under any name, in any data set, without being decoded. */
#include "private.h"

#include <foschia/reader.h>

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* What is known of a case's files. */
typedef struct sighting {
    bool reads; /* whether `key` is wanted */
    fos_key key;
    fos_key stamp; /* tells whether a file was written in between; never stored */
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

/* The case's images and then its mask; NULL after the last. */
static const char *path_of(const worker *self, size_t index, size_t position)
{
    const fos_extraction *from = self->extraction;
    size_t images = from->images ? from->files_per_case : 0;
    if (position < images)
        return from->images[index * images + position];
    return position == images && from->masks && self->needs_region ? from->masks[index] : NULL;
}

/* The second look, before a case is kept, does not read it again. It refuses a header whose voxels
 * lie in another file, of which the key says nothing. */
static bool see_case(const worker *self, size_t index, sighting *seen)
{
    const fos_extraction *from = self->extraction;
    seen->key =
        (fos_key){(uint64_t)from->dimensions, from->images ? 0 : from->cohort_start + index};
    if (from->has_depth && from->dimensions == 2)
        seen->key = fos_key_extend(seen->key, &from->has_depth, sizeof from->has_depth);
    if (from->choices)
        seen->key = fos_key_extend(seen->key, &from->choices[index], sizeof *from->choices);
    const char *path;
    for (size_t position = 0; (path = path_of(self, index, position)); position++) {
        struct stat about;
        seen->key = fos_key_extend(seen->key, &position, sizeof position);
        if (stat(path, &about) ||
            !(S_ISDIR(about.st_mode)
                  ? see_series(seen, path)
                  : see_file(seen, path, &about) &&
                        (seen->reads || fos_is_whole_image(from->registry, path))))
            return false;
    }
    return true;
}

static fos_record record_of(const worker *self, fos_case_outcome *outcome, uint8_t *picture,
                            fos_thumbnail *thumbnail)
{
    return (fos_record){{
        {self->values, self->features * sizeof *self->values},
        {&outcome->image_hash, sizeof outcome->image_hash},
        {&outcome->region_hash, sizeof outcome->region_hash},
        {&outcome->has_spacing, sizeof outcome->has_spacing},
        {&outcome->perceptual_hash, sizeof outcome->perceptual_hash},
        {&outcome->remarks, sizeof outcome->remarks},
        {&outcome->nesting, sizeof outcome->nesting},
        {picture, self->picture_side * self->picture_side},
        {thumbnail, self->extraction->thumbnails ? sizeof *thumbnail : 0},
    }};
}

void fos_worker_prepare_case_cache(const worker *self)
{
    fos_record like = record_of(self, &(fos_case_outcome){0}, NULL, NULL);
    if (self->extraction->case_cache)
        fos_case_cache_prepare(self->extraction->case_cache, &like);
}

int fos_worker_recall_or_measure(worker *self, size_t index, fos_case_outcome *outcome,
                                 uint8_t *picture, fos_error *error)
{
    const fos_extraction *from = self->extraction;
    fos_record record =
        record_of(self, outcome, picture, from->thumbnails ? &from->thumbnails[index] : NULL);
    sighting before = {.reads = true}, after = {0};
    bool has_key = from->case_cache && see_case(self, index, &before);
    if (has_key && fos_case_cache_get(from->case_cache, before.key, &record))
        return 0;
    if (fos_worker_measure(self, index, outcome, picture, error))
        return -1;
    if (has_key && see_case(self, index, &after) && before.stamp.low == after.stamp.low)
        fos_case_cache_put(from->case_cache, before.key, &record);
    return 0;
}
