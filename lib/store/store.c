/* A search tree of keys, from the C library, over items in memory or in the file. */
#include <foschia/store.h>

#include <errno.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

typedef struct item {
    fos_key key;  /* first, so that a key compares as an item */
    off_t offset; /* in the file, or -1 if the bytes follow */
    char bytes[];
} item;

struct fos_store {
    char *folder;
    void *tree;
    size_t held; /* bytes in memory */
    int file;    /* -1 until it is needed */
    off_t length;
};

fos_key fos_key_extend(fos_key before, const void *bytes, size_t size)
{
    XXH128_hash_t own = XXH3_128bits(bytes, size);
    const uint64_t both[] = {before.low, before.high, own.low64, own.high64};
    XXH128_hash_t joint = XXH3_128bits(both, sizeof both);
    return (fos_key){joint.low64, joint.high64};
}

bool fos_key_extend_file(fos_key *key, const char *path)
{
    struct stat about;
    if (stat(path, &about))
        return false;
    errno = EINVAL; /* a pipe could be read only once */
    FILE *file = S_ISREG(about.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file)
        return false;
    setvbuf(file, NULL, _IONBF, 0);
    char chunk[1 << 16];
    for (size_t size = sizeof chunk; size == sizeof chunk;) {
        size = fread(chunk, 1, sizeof chunk, file);
        *key = fos_key_extend(*key, chunk, size);
    }
    bool is_whole = !ferror(file);
    return fclose(file) == 0 && is_whole;
}

static int compare_keys(const void *first, const void *second)
{
    return memcmp(first, second, sizeof(fos_key));
}

fos_store *fos_store_new(const char *folder, fos_error *error)
{
    fos_store *store = malloc(sizeof *store);
    char *copy = strdup(folder);
    if (!store || !copy) {
        free(store);
        free(copy);
        (void)fos_fail_memory(error);
        return NULL;
    }
    *store = (fos_store){.folder = copy, .file = -1};
    return store;
}

void fos_store_free(fos_store *store)
{
    if (!store)
        return;
    if (store->file >= 0)
        close(store->file);
    tdestroy(store->tree, free);
    free(store->folder);
    free(store);
}

bool fos_store_has(const fos_store *store, fos_key key)
{
    return tfind(&key, &store->tree, compare_keys);
}

static int fail_on_disk(const fos_store *store, fos_error *error)
{
    return fos_fail(error,
                    "%s: cannot keep results on disk: %s. Make room, or point XDG_CACHE_HOME at "
                    "another disk",
                    store->folder, strerror(errno));
}

static int open_file(fos_store *store, fos_error *error)
{
    char *path;
    if (asprintf(&path, "%s/store-XXXXXX", store->folder) < 0)
        return fos_fail_memory(error);
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        (void)mkdir(path, 0777); /* if it matters, the next call says why it failed */
        *slash = '/';
    }
    store->file = mkstemp(path);
    int status = store->file < 0 || unlink(path) ? fail_on_disk(store, error) : 0;
    free(path);
    return status;
}

static int append(fos_store *store, const char *bytes, size_t size, fos_error *error)
{
    if (store->file < 0 && open_file(store, error))
        return -1;
    for (size_t done = 0; done < size;) {
        ssize_t wrote = pwrite(store->file, bytes + done, size - done, store->length + (off_t)done);
        if (wrote < 0)
            return fail_on_disk(store, error);
        done += (size_t)wrote;
    }
    store->length += (off_t)size;
    return 0;
}

int fos_store_put(fos_store *store, fos_key key, const void *bytes, size_t size, size_t budget,
                  fos_error *error)
{
    if (fos_store_has(store, key))
        return 0;
    bool spills = store->held + size > budget;
    off_t offset = spills ? store->length : -1;
    if (spills && append(store, bytes, size, error))
        return -1;
    size_t kept = spills ? 0 : size;
    item *made = malloc(sizeof *made + kept);
    if (!made)
        return fos_fail_memory(error);
    made->key = key;
    made->offset = offset;
    memcpy(made->bytes, bytes, kept);
    if (!tsearch(made, &store->tree, compare_keys)) {
        free(made);
        return fos_fail_memory(error);
    }
    store->held += kept;
    return 0;
}

int fos_store_get(const fos_store *store, fos_key key, void *bytes, size_t size, fos_error *error)
{
    const item *found = *(item **)tfind(&key, &store->tree, compare_keys);
    if (found->offset < 0)
        memcpy(bytes, found->bytes, size);
    else if (pread(store->file, bytes, size, found->offset) != (ssize_t)size)
        return fail_on_disk(store, error);
    return 0;
}
