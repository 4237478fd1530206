/* Takes a case from the shelf instead of measuring it. Its key is of its files' bytes, so it is
 * found again under any name, in any data set, without being decoded. */
#include "private.h"

#include <foschia/reader.h>

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Extends the key, or returns false if the case cannot be kept. */
typedef bool file_step(fos_key *key, const char *path);

/* Tells whether a file was written between two moments. It never enters a stored key. */
static bool extend_by_stamp(fos_key *key, const char *path)
{
    struct stat about;
    if (stat(path, &about))
        return false;
    const int64_t stamp[] = {(int64_t)about.st_ino, about.st_size, about.st_ctim.tv_sec,
                             about.st_ctim.tv_nsec};
    *key = fos_key_extend(*key, stamp, sizeof stamp);
    return true;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static bool is_folder(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISDIR(about.st_mode);
}

static bool extend_by_series(fos_key *key, const char *folder, file_step *extend)
{
    struct dirent **members;
    int count = scandir(folder, &members, is_visible, alphasort);
    bool is_known = count > 0;
    for (int i = 0; i < count; i++) {
        char path[PATH_MAX];
        is_known = is_known &&
                   snprintf(path, sizeof path, "%s/%s", folder, members[i]->d_name) < PATH_MAX &&
                   extend(key, path);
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

static bool key_of_case(const worker *self, size_t index, file_step *extend, fos_key *key)
{
    const fos_extraction *from = self->extraction;
    *key = (fos_key){(uint64_t)from->dimensions, from->images ? 0 : from->cohort_start + index};
    const char *path;
    for (size_t position = 0; (path = path_of(self, index, position)); position++) {
        *key = fos_key_extend(*key, &position, sizeof position);
        if (!(is_folder(path) ? extend_by_series(key, path, extend) : extend(key, path)))
            return false;
    }
    return true;
}

/* A header whose voxels lie in another file says nothing of them. */
static bool is_self_contained(const worker *self, size_t index)
{
    const char *path;
    for (size_t position = 0; (path = path_of(self, index, position)); position++)
        if (!fos_is_whole_image(self->extraction->registry, path) && !is_folder(path))
            return false;
    return true;
}

static fos_record record_of(const worker *self, fos_case_outcome *outcome, uint8_t *picture,
                            fos_thumbnail *thumbnail)
{
    return (fos_record){{
        {self->values, self->features * sizeof *self->values},
        {&outcome->image_hash, sizeof outcome->image_hash},
        {&outcome->region_hash, sizeof outcome->region_hash},
        {picture, self->picture_side * self->picture_side},
        {thumbnail, self->extraction->thumbnails ? sizeof *thumbnail : 0},
    }};
}

void fos_worker_prepare_shelf(const worker *self)
{
    fos_record like = record_of(self, &(fos_case_outcome){0}, NULL, NULL);
    if (self->extraction->shelf)
        fos_shelf_prepare(self->extraction->shelf, &like);
}

int fos_worker_recall_or_measure(worker *self, size_t index, fos_case_outcome *outcome,
                                 uint8_t *picture, fos_error *error)
{
    const fos_extraction *from = self->extraction;
    fos_record record =
        record_of(self, outcome, picture, from->thumbnails ? &from->thumbnails[index] : NULL);
    fos_key key, before, after;
    bool has_key = from->shelf && key_of_case(self, index, extend_by_stamp, &before) &&
                   key_of_case(self, index, fos_key_extend_file, &key);
    if (has_key && fos_shelf_get(from->shelf, key, &record))
        return 0;
    if (fos_worker_measure(self, index, outcome, picture, error))
        return -1;
    if (has_key && is_self_contained(self, index) &&
        key_of_case(self, index, extend_by_stamp, &after) && before.low == after.low)
        fos_shelf_put(from->shelf, key, &record);
    return 0;
}
