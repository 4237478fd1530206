/* What the machine, a container or a batch scheduler grants this process, and how many tasks may
 * run at once within that. */
#ifndef FOSCHIA_MACHINE_H
#define FOSCHIA_MACHINE_H

#include <foschia/base.h>

/* Each is SIZE_MAX where nothing limits it. */
typedef struct fos_limits {
    size_t processors; /* the CPU quota, rounded up */
    size_t memory;     /* bytes that are still free, with the file cache that would make way */
} fos_limits;

/* The tightest of the machine's limits, and of those of the process's control groups, of version 1
 * or 2, and their ancestors. `root` is the folder that holds proc/, so "" for the real ones. */
FOS_API fos_limits fos_limits_under(const char *root);

/* One for each processor that this process may use, or fewer if memory is very short. */
FOS_API size_t fos_default_threads(void);

/* Whether the cause is a want of memory, and so no fault of the input. */
FOS_API bool fos_ran_out_of_memory(const fos_error *error);

/* Adds what a user can do about that, unless the message has a remedy or another cause. */
FOS_API void fos_advise_on_memory(fos_error *error);

/* A format for strerror's text. Threads after the first are never needed. */
#define FOS_NO_THREAD "cannot start thread 1: %s; raise the limit on memory or on processes"

/* Holds tasks back so that those that run take about half of the free memory. A container's limit
 * kills without warning, so the need of a task is measured as they go. Its user locks it. */
typedef struct fos_admission {
    size_t threads;              /* that are worth starting; at least 1 */
    size_t free, resident, peak; /* bytes at the start */
    size_t least, need, growth;
    size_t running, busiest, finished;
} fos_admission;

/* A task is taken to need `guess` bytes until one has finished, and never less than `least`. */
FOS_API fos_admission fos_admission_start(size_t threads, size_t guess, size_t least);

/* False if the task must wait for another to leave. One task may always run. */
FOS_API bool fos_admission_enter(fos_admission *admission);
FOS_API void fos_admission_leave(fos_admission *admission);

#endif
