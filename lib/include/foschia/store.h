/* Results that are costly to compute, by a hash of all that determines them. They stay in memory up
 * to a budget, and past it go to a file that has no name, so that nothing is ever left behind. */
#ifndef FOSCHIA_STORE_H
#define FOSCHIA_STORE_H

#include <foschia/base.h>

/* For one thread at a time. */
typedef struct fos_store fos_store;

typedef struct fos_key {
    uint64_t low, high;
} fos_key;

typedef struct fos_bytes {
    void *bytes;
    size_t size;
} fos_bytes;

/* A key for `bytes` that also depends on `before`. Start from {0}. */
FOS_API fos_key fos_key_extend(fos_key before, const void *bytes, size_t size);

/* The same for the bytes of a regular file. False, with errno set, if it cannot be read. */
FOS_API bool fos_key_extend_file(fos_key *key, const char *path);

/* `folder` and those above it are made only if the file is needed. */
FOS_API fos_store *fos_store_new(const char *folder, fos_error *error);
FOS_API void fos_store_free(fos_store *store);

FOS_API bool fos_store_has(const fos_store *store, fos_key key);

/* Copies the bytes: to the file, if the store would hold more than `budget` bytes in memory. */
FOS_API int fos_store_put(fos_store *store, fos_key key, const void *bytes, size_t size,
                          size_t budget, fos_error *error);

/* The key must be there, with this size. */
FOS_API int fos_store_get(const fos_store *store, fos_key key, void *bytes, size_t size,
                          fos_error *error);

#endif
