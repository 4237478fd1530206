/* Runs numbered, independent tasks on threads, or the tiles of one task. */
#ifndef FOSCHIA_TASKS_H
#define FOSCHIA_TASKS_H

#include <foschia/base.h>

#define FOS_MAX_THREADS 1024

typedef struct fos_tasks {
    size_t count;
    void *context;
    /* On each worker's thread, before its first task and after its last. */
    void *(*open_worker)(void *context, fos_error *error);
    void (*close_worker)(void *worker);
    /* On a worker's thread. Tasks start in order, and finish in any order. */
    int (*run)(void *context, void *worker, size_t index, fos_error *error);
    /* Optional. On the caller's thread, in task order, once `run` has succeeded. */
    int (*collect)(void *context, size_t index, fos_error *error);
} fos_tasks;

/* After a failure no task starts. The error is that of the earliest task that failed, and all
 * tasks before it are collected, so the outcome does not depend on the number of threads. */
FOS_API int fos_tasks_run(const fos_tasks *tasks, size_t threads, fos_error *error);

/* Lets the calling thread spread tiles over this many threads, itself included. Each thread starts
 * with 1. The others wait between runs, and end with the next grant or with the calling thread. */
FOS_API int fos_tiles_grant(size_t threads, fos_error *error);
FOS_API size_t fos_tiles_threads(void);

/* `thread` is below fos_tiles_threads(), and no two tiles run at once with the same. */
typedef void fos_tile(void *context, size_t tile, size_t thread);

/* Runs tiles 0 to count - 1, in any order, and returns when all are done. For the same bits at any
 * thread count, what a tile computes must depend on its number alone. A tile starts no tiles. */
FOS_API void fos_tiles_run(size_t count, fos_tile *run, void *context);

/* The processors that this process may use. */
FOS_API size_t fos_processor_count(void);

#endif
