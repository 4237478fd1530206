/* A process that runs a library which damaged files can crash or stall, so that its end is one bad
 * file and not the run's. */
#ifndef READER_CHILD_H
#define READER_CHILD_H

#include <foschia/base.h>

#include <sys/types.h>

/* Start from {0}. */
typedef struct child {
    pid_t process; /* 0 until it has started */
    int socket;
    bool is_old;     /* it has served before, so an earlier file may have harmed it */
    bool stalled;    /* child_await gave up on it */
    unsigned stalls; /* of it and of those that it replaced */
} child;

/* Forks, and calls `serve` there. Only the calling thread lives on in the child, so `serve` must
 * take no lock that another could have held; the C library's malloc and stdio are safe. */
int child_start(child *started, void (*serve)(int socket, const void *context), const void *context,
                fos_error *error);
void child_stop(child *started);

/* Children that wait for more work, where a fork for each file would take longer than the file.
 * They are stopped when the process exits. A module has one such set, for one `serve`. */
bool child_take_idle(child *taken);
void child_keep_idle(child kept);

/* False once the other end has gone. Either end sends, the child receives, and the parent
 * awaits. */
bool child_send(int socket, const void *bytes, size_t size);
bool child_receive(int socket, void *bytes, size_t size);
bool child_await(child *from, void *bytes, size_t size);

/* Whether work that failed should be done again, by a new child. An old one's failure never counts.
 *
 * Nor does a stall. An allocator that is unsafe across a fork, such as AddressSanitizer's, can
 * leave a child waiting for a lock for ever, so child_await gives up on one that uses no processor
 * time. A slow disk looks the same, so each new child is given longer. */
bool child_deserves_retry(const child *stopped);

/* In the child: bounds memory and time from now on, by the size of a file and of its pixels. */
void child_limit(const char *path, size_t pixel_bytes);
void child_lift_memory_limit(void);

/* In the child, when it turns idle: it ends unless child_limit is called again soon, since it holds
 * the memory that its parent had at the fork. */
void child_rest(void);

#endif
