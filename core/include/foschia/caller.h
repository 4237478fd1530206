/* The program that a thread works for, where that is not the command: one such as Python, which
 * outlives the work, and so must be able to stop it. */
#ifndef FOSCHIA_CALLER_H
#define FOSCHIA_CALLER_H

#include <foschia/base.h>

#include <pthread.h>

typedef struct fos_caller fos_caller;

/* Any thread that works for it may call either. */
struct fos_caller {
    bool (*has_interrupted)(fos_caller *self); /* once true, it stays so */
    void (*hear)(fos_caller *self, const char *topic, const char *bytes, size_t size);
};

/* Of the calling thread. NULL stands for none, which is how a thread starts. */
FOS_API void fos_caller_set(fos_caller *caller);
FOS_API fos_caller *fos_caller_get(void);

/* Long work asks now and then. Both are cheap, and the second fails if the first is true. */
FOS_API bool fos_is_interrupted(void);
FOS_API int fos_check_interrupt(fos_error *error);

/* As pthread_create, but the thread inherits the caller and the locale, so both must outlast it. */
FOS_API int fos_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

#endif
