/* Each slot of the file is a key, a checksum of the key and the record, and the record. One file
 * serves a whole cohort, since a file for each case would be slow on a shared disk. Slots are
 * appended in batches under a lock, over any torn one at the end, and a key's last slot counts. */
#include "lib/cases/case_cache.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

enum { BATCH_BYTES = 1 << 18, SUFFIX_BYTES = 32 };

typedef struct label {
    fos_key key, checksum;
} label;

typedef struct place {
    fos_key key;
    size_t slot;
} place;

struct fos_case_cache {
    char *path; /* the stem, with room for the size */
    int file;
    size_t stride, most_bytes; /* `stride` is 0 until it is prepared */
    place *places;             /* by key */
    size_t count;
    atomic_size_t found;

    pthread_mutex_t lock; /* of the rest */
    char *batch;
    size_t batched, batch_slots, written;
    bool has_overflowed;
    fos_arena arena;
};

static int by_key(const void *first, const void *second)
{
    return memcmp(first, second, sizeof(fos_key));
}

static int by_key_and_slot(const void *first, const void *second)
{
    size_t a = ((const place *)first)->slot, b = ((const place *)second)->slot;
    return by_key(first, second) ? by_key(first, second) : (a > b) - (a < b);
}

static size_t slots_in_file(const fos_case_cache *case_cache)
{
    struct stat about;
    return fstat(case_cache->file, &about) ? 0 : (size_t)about.st_size / case_cache->stride;
}

static void read_keys(fos_case_cache *case_cache)
{
    size_t slots = slots_in_file(case_cache), read = 0;
    place *places = case_cache->places = FOS_TAKE(&case_cache->arena, place, slots);
    for (; places && read < slots; read++) {
        places[read].slot = read;
        if (pread(case_cache->file, &places[read].key, sizeof(fos_key),
                  (off_t)(read * case_cache->stride)) != sizeof(fos_key))
            break;
    }
    if (read)
        qsort(places, read, sizeof *places, by_key_and_slot);
    for (size_t i = 0; i < read; i++)
        if (i + 1 == read || by_key(&places[i], &places[i + 1]))
            places[case_cache->count++] = places[i];
}

fos_case_cache *fos_case_cache_new(const char *stem, size_t most_bytes)
{
    fos_arena arena = {0};
    fos_case_cache *case_cache = FOS_TAKE(&arena, fos_case_cache, 1);
    char *path = FOS_TAKE(&arena, char, strlen(stem) + SUFFIX_BYTES);
    if (arena.failed) {
        fos_arena_free(&arena);
        return NULL;
    }
    *case_cache = (fos_case_cache){.path = memcpy(path, stem, strlen(stem) + 1),
                                   .file = -1,
                                   .most_bytes = most_bytes,
                                   .lock = PTHREAD_MUTEX_INITIALIZER,
                                   .arena = arena};
    return case_cache;
}

static size_t stride_of(const fos_record *record)
{
    size_t stride = sizeof(label);
    for (size_t s = 0; s < FOS_RECORD_SPANS; s++)
        stride += record->spans[s].size;
    return stride;
}

void fos_case_cache_prepare(fos_case_cache *case_cache, const fos_record *like)
{
    if (case_cache->stride)
        return;
    case_cache->stride = stride_of(like);
    snprintf(case_cache->path + strlen(case_cache->path), SUFFIX_BYTES, ".%zu", case_cache->stride);
    case_cache->file = open(case_cache->path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (case_cache->file >= 0) {
        futimens(case_cache->file, NULL); /* it was used now */
        case_cache->batch_slots = BATCH_BYTES / case_cache->stride + 1;
        case_cache->batch =
            fos_arena_take(&case_cache->arena, case_cache->batch_slots, case_cache->stride);
    } else {
        case_cache->file = open(case_cache->path, O_RDONLY | O_CLOEXEC);
    }
    read_keys(case_cache);
}

static void write_batch(fos_case_cache *case_cache)
{
    flock(case_cache->file, LOCK_EX); /* without locks, a record may be lost but never wrong */
    size_t end = slots_in_file(case_cache), most = case_cache->most_bytes / case_cache->stride;
    size_t room = end < most ? most - end : 0,
           slots = case_cache->batched < room ? case_cache->batched : room;
    ssize_t wrote = pwrite(case_cache->file, case_cache->batch, slots * case_cache->stride,
                           (off_t)(end * case_cache->stride));
    case_cache->written += wrote > 0 ? (size_t)wrote : 0;
    flock(case_cache->file, LOCK_UN);
    case_cache->has_overflowed |= slots < case_cache->batched;
    case_cache->batched = 0;
}

size_t fos_case_cache_flush(fos_case_cache *case_cache)
{
    if (case_cache->batched)
        write_batch(case_cache);
    return case_cache->written;
}

void fos_case_cache_free(fos_case_cache *case_cache)
{
    if (!case_cache)
        return;
    /* One that is full of other cases would never take the present ones. */
    if (case_cache->has_overflowed && 2 * atomic_load(&case_cache->found) < case_cache->count)
        unlink(case_cache->path);
    if (case_cache->file >= 0)
        close(case_cache->file);
    pthread_mutex_destroy(&case_cache->lock);
    fos_arena arena = case_cache->arena;
    fos_arena_free(&arena);
}

static label label_of(fos_key key, const fos_record *record)
{
    label made = {key, key};
    for (const fos_bytes *span = record->spans; span < record->spans + FOS_RECORD_SPANS; span++)
        if (span->size)
            made.checksum = fos_key_extend(made.checksum, span->bytes, span->size);
    return made;
}

bool fos_case_cache_get(fos_case_cache *case_cache, fos_key key, const fos_record *record)
{
    const place *at = case_cache->count
                          ? bsearch(&key, case_cache->places, case_cache->count, sizeof *at, by_key)
                          : NULL;
    if (!at || stride_of(record) != case_cache->stride)
        return false;
    label saved;
    struct iovec parts[1 + FOS_RECORD_SPANS] = {{&saved, sizeof saved}};
    for (size_t s = 0; s < FOS_RECORD_SPANS; s++)
        parts[1 + s] = (struct iovec){record->spans[s].bytes, record->spans[s].size};
    ssize_t got =
        preadv(case_cache->file, parts, FOS_COUNT(parts), (off_t)(at->slot * case_cache->stride));
    label wanted = label_of(key, record);
    if (got == (ssize_t)case_cache->stride && memcmp(&saved, &wanted, sizeof saved) == 0) {
        atomic_fetch_add(&case_cache->found, 1);
        return true;
    }
    for (size_t s = 0; s < FOS_RECORD_SPANS; s++)
        if (record->spans[s].size)
            memset(record->spans[s].bytes, 0, record->spans[s].size);
    return false;
}

void fos_case_cache_put(fos_case_cache *case_cache, fos_key key, const fos_record *record)
{
    if (!case_cache->batch || stride_of(record) != case_cache->stride)
        return;
    label own = label_of(key, record);
    pthread_mutex_lock(&case_cache->lock);
    char *end =
        mempcpy(case_cache->batch + case_cache->batched * case_cache->stride, &own, sizeof own);
    for (const fos_bytes *span = record->spans; span < record->spans + FOS_RECORD_SPANS; span++)
        if (span->size)
            end = mempcpy(end, span->bytes, span->size);
    if (++case_cache->batched == case_cache->batch_slots)
        write_batch(case_cache);
    pthread_mutex_unlock(&case_cache->lock);
}
