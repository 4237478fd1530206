/* What each thread is at, in words, so that a program can say so when it crashes. */
#ifndef FOSCHIA_ACTIVITY_H
#define FOSCHIA_ACTIVITY_H

#include <foschia/base.h>

typedef enum fos_subject {
    FOS_ON_TASK, /* such as a model and its fold */
    FOS_ON_ITEM, /* such as a case */
    FOS_SUBJECTS
} fos_subject;

typedef struct fos_activity {
    const struct fos_activity *parent; /* of the thread that this one works for, or NULL */
    char subjects[FOS_SUBJECTS][1024]; /* each empty where the parent's holds */
} fos_activity;

/* Of the calling thread, for as long as that lives. A signal handler may call it. */
FOS_API const fos_activity *fos_activity_get(void);

/* Each holds until the next. Words that do not fit are cut. */
FOS_API void fos_activity_set(fos_subject subject, const char *format, ...) FOS_PRINTF(2, 3);
FOS_API void fos_activity_clear(fos_subject subject);

/* The body of a thread that works for another, which must outlive it. */
FOS_API void *fos_activity_run(const fos_activity *parent, void *(*run)(void *), void *argument);

/* From now on each such body has a stack for signals, so that a handler can run when its own stack
 * is full. Call it before any thread starts. */
FOS_API void fos_activity_expect_signals(void);

#endif
