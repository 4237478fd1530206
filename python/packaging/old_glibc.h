/* What Foschia calls and glibc 2.17 lacks. The portable wheel's build includes this first. */
#ifdef _GNU_SOURCE /* not in configure's trials */

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static inline void *reallocarray(void *block, size_t count, size_t size)
{
    size_t bytes;
    if (!__builtin_mul_overflow(count, size, &bytes))
        return realloc(block, bytes);
    errno = ENOMEM;
    return NULL;
}

static inline void closefrom(int first)
{
    enum { CLOSE_RANGE = 436 }; /* since Linux 5.9 */
    if (syscall(CLOSE_RANGE, first, ~0U, 0) != 0)
        for (long end = sysconf(_SC_OPEN_MAX); first < end; first++)
            close(first);
}

#endif

/* In Linux since 3.15, and in RHEL's since 7.5. */
#define F_OFD_SETLK 37
#define F_OFD_SETLKW 38
