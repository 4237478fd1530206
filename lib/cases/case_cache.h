/* A file of records of one size, by key, that outlasts a run: the cache of what is computed for
 * each case. It only ever saves time, so no call fails. A record that is damaged is absent, and one
 * that cannot be written is dropped. Threads may share a case cache, and processes its file. */
#ifndef LIB_CASES_CASE_CACHE_H
#define LIB_CASES_CASE_CACHE_H

#include <foschia/store.h>

enum { FOS_RECORD_SPANS = 12 };

typedef struct fos_case_cache fos_case_cache;

/* A record lies in several places in memory. Those that are not used have a size of 0. */
typedef struct fos_record {
    fos_bytes spans[FOS_RECORD_SPANS];
} fos_record;

/* The file does not grow past `most_bytes`. NULL when out of memory. */
FOS_API fos_case_cache *fos_case_cache_new(const char *stem, size_t most_bytes);
FOS_API void fos_case_cache_free(fos_case_cache *case_cache);

/* Opens the file for records of this size, whose name is the stem and the size. Call it before
 * the threads start. Only the first call counts, and records of another size are never kept. */
FOS_API void fos_case_cache_prepare(fos_case_cache *case_cache, const fos_record *like);

/* Writes what was put, once the threads have ended. Returns the bytes written in all. */
FOS_API size_t fos_case_cache_flush(fos_case_cache *case_cache);

/* Finds what was there when the file was opened. A damaged record zeroes the spans. */
FOS_API bool fos_case_cache_get(fos_case_cache *case_cache, fos_key key, const fos_record *record);
FOS_API void fos_case_cache_put(fos_case_cache *case_cache, fos_key key, const fos_record *record);

#endif
