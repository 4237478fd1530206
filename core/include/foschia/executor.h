/* Kind "executor": joins the processes that a launcher such as mpirun started. It only carries
 * messages. Rank 0 runs the command and hands out tasks, and the others ask it for them. */
#ifndef FOSCHIA_EXECUTOR_H
#define FOSCHIA_EXECUTOR_H

#include <foschia/plugin.h>

#define FOS_EXECUTOR_VERSION 1
#define FOS_EXECUTOR(table) .kind = "executor", .version = FOS_EXECUTOR_VERSION, .api = (table)

typedef struct fos_ranks {
    size_t own, count; /* `own` is from 0 */
} fos_ranks;

/* A message that has begun to arrive. */
typedef struct fos_envelope {
    bool has_arrived;
    size_t sender, size;
} fos_envelope;

/* A process opens at most one session, and makes every call from its main thread. Messages from one
 * rank to another arrive whole and in order. If a process dies, the launcher or the executor must
 * end the others. */
typedef struct fos_executor {
    void *(*open)(const void *params, fos_ranks *ranks, fos_error *error);
    /* May wait until the other rank receives. Two ranks never send to each other at once. */
    int (*send)(void *session, size_t rank, const void *bytes, size_t size, fos_error *error);
    /* Never waits. After an envelope has arrived, the next call is `receive`. */
    int (*poll)(void *session, fos_envelope *envelope, fos_error *error);
    int (*receive)(void *session, fos_envelope envelope, void *bytes, fos_error *error);
    /* Waits for the other ranks to close too; or, if `failed`, ends them all with an error. */
    void (*close)(void *session, bool failed);
} fos_executor;

#endif
