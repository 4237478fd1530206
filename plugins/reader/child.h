/* A process that runs a library which damaged files can crash or stall, so that its end is one bad
 * file and not the run's. */
#ifndef READER_CHILD_H
#define READER_CHILD_H

#include <foschia/base.h>

#include <sys/types.h>

typedef struct child {
    pid_t process; /* 0 until it has started */
    int socket;
} child;

/* Forks, and calls `serve` there. Only the calling thread lives on in the child, so `serve` must
 * take no lock that another could have held; malloc and stdio are safe. */
int child_start(child *started, void (*serve)(int socket, const void *context), const void *context,
                fos_error *error);
void child_stop(child *started);

/* Children that wait for more work, where a fork for each file would take longer than the file.
 * They are stopped when the process exits. A module has one such set, for one `serve`. */
bool child_take_idle(child *taken);
void child_keep_idle(child kept);

/* For either end. False once the other has gone. */
bool child_send(int socket, const void *bytes, size_t size);
bool child_receive(int socket, void *bytes, size_t size);

/* In the child: bounds memory and time from now on, by the size of a file and of its pixels. */
void child_limit(const char *path, size_t pixel_bytes);
void child_lift_memory_limit(void);

#endif
