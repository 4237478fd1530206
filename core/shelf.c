/* Each slot of the file is a key, a checksum of the key and the record, and the record. One file
 * serves a whole cohort, since a file for each case would be slow on a cluster's disks. Slots are
 * appended in batches under a lock, over any torn one at the end, and a key's last slot counts. */
#include <foschia/shelf.h>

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

struct fos_shelf {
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

static size_t slots_in_file(const fos_shelf *shelf)
{
    struct stat about;
    return fstat(shelf->file, &about) ? 0 : (size_t)about.st_size / shelf->stride;
}

static void read_keys(fos_shelf *shelf)
{
    size_t slots = slots_in_file(shelf), read = 0;
    place *places = shelf->places = FOS_TAKE(&shelf->arena, place, slots);
    for (; places && read < slots; read++) {
        places[read].slot = read;
        if (pread(shelf->file, &places[read].key, sizeof(fos_key), (off_t)(read * shelf->stride)) !=
            sizeof(fos_key))
            break;
    }
    if (read)
        qsort(places, read, sizeof *places, by_key_and_slot);
    for (size_t i = 0; i < read; i++)
        if (i + 1 == read || by_key(&places[i], &places[i + 1]))
            places[shelf->count++] = places[i];
}

fos_shelf *fos_shelf_new(const char *stem, size_t most_bytes)
{
    fos_arena arena = {0};
    fos_shelf *shelf = FOS_TAKE(&arena, fos_shelf, 1);
    char *path = FOS_TAKE(&arena, char, strlen(stem) + SUFFIX_BYTES);
    if (arena.failed) {
        fos_arena_free(&arena);
        return NULL;
    }
    *shelf = (fos_shelf){.path = memcpy(path, stem, strlen(stem) + 1),
                         .file = -1,
                         .most_bytes = most_bytes,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .arena = arena};
    return shelf;
}

static size_t stride_of(const fos_record *record)
{
    size_t stride = sizeof(label);
    for (size_t s = 0; s < FOS_RECORD_SPANS; s++)
        stride += record->spans[s].size;
    return stride;
}

void fos_shelf_prepare(fos_shelf *shelf, const fos_record *like)
{
    if (shelf->stride)
        return;
    shelf->stride = stride_of(like);
    snprintf(shelf->path + strlen(shelf->path), SUFFIX_BYTES, ".%zu", shelf->stride);
    shelf->file = open(shelf->path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (shelf->file >= 0) {
        futimens(shelf->file, NULL); /* it was used now */
        shelf->batch_slots = BATCH_BYTES / shelf->stride + 1;
        shelf->batch = fos_arena_take(&shelf->arena, shelf->batch_slots, shelf->stride);
    } else {
        shelf->file = open(shelf->path, O_RDONLY | O_CLOEXEC);
    }
    read_keys(shelf);
}

static void write_batch(fos_shelf *shelf)
{
    flock(shelf->file, LOCK_EX); /* without locks, a record may be lost but never wrong */
    size_t end = slots_in_file(shelf), most = shelf->most_bytes / shelf->stride;
    size_t room = end < most ? most - end : 0,
           slots = shelf->batched < room ? shelf->batched : room;
    ssize_t wrote =
        pwrite(shelf->file, shelf->batch, slots * shelf->stride, (off_t)(end * shelf->stride));
    shelf->written += wrote > 0 ? (size_t)wrote : 0;
    flock(shelf->file, LOCK_UN);
    shelf->has_overflowed |= slots < shelf->batched;
    shelf->batched = 0;
}

size_t fos_shelf_flush(fos_shelf *shelf)
{
    if (shelf->batched)
        write_batch(shelf);
    return shelf->written;
}

void fos_shelf_free(fos_shelf *shelf)
{
    if (!shelf)
        return;
    /* One that is full of other cases would never take the present ones. */
    if (shelf->has_overflowed && 2 * atomic_load(&shelf->found) < shelf->count)
        unlink(shelf->path);
    if (shelf->file >= 0)
        close(shelf->file);
    pthread_mutex_destroy(&shelf->lock);
    fos_arena arena = shelf->arena;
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

bool fos_shelf_get(fos_shelf *shelf, fos_key key, const fos_record *record)
{
    const place *at =
        shelf->count ? bsearch(&key, shelf->places, shelf->count, sizeof *at, by_key) : NULL;
    if (!at || stride_of(record) != shelf->stride)
        return false;
    label saved;
    struct iovec parts[1 + FOS_RECORD_SPANS] = {{&saved, sizeof saved}};
    for (size_t s = 0; s < FOS_RECORD_SPANS; s++)
        parts[1 + s] = (struct iovec){record->spans[s].bytes, record->spans[s].size};
    ssize_t got = preadv(shelf->file, parts, FOS_COUNT(parts), (off_t)(at->slot * shelf->stride));
    label wanted = label_of(key, record);
    if (got == (ssize_t)shelf->stride && memcmp(&saved, &wanted, sizeof saved) == 0) {
        atomic_fetch_add(&shelf->found, 1);
        return true;
    }
    for (size_t s = 0; s < FOS_RECORD_SPANS; s++)
        if (record->spans[s].size)
            memset(record->spans[s].bytes, 0, record->spans[s].size);
    return false;
}

void fos_shelf_put(fos_shelf *shelf, fos_key key, const fos_record *record)
{
    if (!shelf->batch || stride_of(record) != shelf->stride)
        return;
    label own = label_of(key, record);
    pthread_mutex_lock(&shelf->lock);
    char *end = mempcpy(shelf->batch + shelf->batched * shelf->stride, &own, sizeof own);
    for (const fos_bytes *span = record->spans; span < record->spans + FOS_RECORD_SPANS; span++)
        if (span->size)
            end = mempcpy(end, span->bytes, span->size);
    if (++shelf->batched == shelf->batch_slots)
        write_batch(shelf);
    pthread_mutex_unlock(&shelf->lock);
}
