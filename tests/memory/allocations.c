#include "allocations.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* The allocator underneath. The sanitiser allocates while it starts, before it can check code. */
#ifdef __SANITIZE_ADDRESS__
#define REAL(name) __interceptor_##name
#else
#define REAL(name) __libc_##name
#endif
#define UNCHECKED __attribute__((no_sanitize("address", "undefined")))

void *REAL(malloc)(size_t size);
void *REAL(calloc)(size_t count, size_t size);
void *REAL(realloc)(void *block, size_t size);
void *REAL(memalign)(size_t alignment, size_t size);
void REAL(free)(void *block);

enum { MOST_LIVE = 1 << 16 };

/* Allocations are numbered from 0 in each run. Those from `first_failed` to `end_failed` fail. */
static struct {
    atomic_bool watching;
    atomic_size_t made, first_failed, end_failed;
    atomic_flag lock;
    size_t live_count;
    void *live[MOST_LIVE];
} heap = {.lock = ATOMIC_FLAG_INIT};

static _Thread_local bool spared;

UNCHECKED static bool must_fail(void)
{
    if (!heap.watching || spared)
        return false;
    size_t number = heap.made++;
    if (number < heap.first_failed || number >= heap.end_failed)
        return false;
    errno = ENOMEM;
    return true;
}

/* Either block may be NULL, and `freed` may be from before the run. */
UNCHECKED static void *record(const void *freed, void *taken)
{
    if (!heap.watching)
        return taken;
    while (atomic_flag_test_and_set(&heap.lock))
        continue;
    for (size_t i = heap.live_count; freed && i-- > 0;)
        if (heap.live[i] == freed) {
            heap.live[i] = heap.live[--heap.live_count];
            break;
        }
    if (heap.live_count == MOST_LIVE)
        abort();
    if (taken)
        heap.live[heap.live_count++] = taken;
    atomic_flag_clear(&heap.lock);
    return taken;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the library's are reserved */
FOS_API UNCHECKED void *malloc(size_t size)
{
    return must_fail() ? NULL : record(NULL, REAL(malloc)(size));
}

FOS_API UNCHECKED void *calloc(size_t count, size_t size)
{
    return must_fail() ? NULL : record(NULL, REAL(calloc)(count, size));
}

FOS_API UNCHECKED void *realloc(void *block, size_t size)
{
    if (must_fail())
        return NULL;
    record(block, NULL);
    return record(NULL, REAL(realloc)(block, size));
}

FOS_API UNCHECKED void *aligned_alloc(size_t alignment, size_t size)
{
    return must_fail() ? NULL : record(NULL, REAL(memalign)(alignment, size));
}

FOS_API UNCHECKED void free(void *block)
{
    record(block, NULL);
    REAL(free)(block);
}

/* The sanitiser's own version would not call realloc. */
FOS_API void *reallocarray(void *block, size_t count, size_t size)
{
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? NULL : realloc(block, bytes);
}

/* The sanitiser calls this as each thread starts, and aborts if it fails. */
FOS_API UNCHECKED int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes)
{
    int (*real)(pthread_t, pthread_attr_t *);
    spared = true;
    *(void **)&real = dlsym(RTLD_NEXT, "pthread_getattr_np");
    int status = real(thread, attributes);
    spared = false;
    return status;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

void stop_failing_allocations(void)
{
    heap.end_failed = 0;
}

static bool blames_memory(const fos_error *error)
{
    return strstr(error->message, "memory") || strstr(error->message, "cannot start thread");
}

int fail_each_allocation(memory_trial *trial, void *context, size_t burst, fos_error *error)
{
    /* This run also fills the caches that libraries keep, which would pass for leaks. */
    fos_key usual = {0};
    if (trial(context, &usual, error))
        return fos_fail_at(error, "with all the memory that it wants");

    size_t refusals = 0;
    for (size_t number = 0;; number++) {
        fos_key digest = {0};
        fos_error cause = {0};
        heap.made = heap.live_count = 0;
        heap.first_failed = number;
        heap.end_failed = number + burst;
        heap.watching = true;
        int status = trial(context, &digest, &cause);
        heap.watching = false;

        if (heap.live_count)
            return fos_fail(error, "without allocation %zu, %zu blocks leak", number,
                            heap.live_count);
        if (status && !blames_memory(&cause))
            return fos_fail(error, "without allocation %zu, it blames something else: %s", number,
                            cause.message);
        if (!status && memcmp(&digest, &usual, sizeof usual) != 0)
            return fos_fail(error, "without allocation %zu, it gives other results", number);
        refusals += status != 0;
        if (heap.made <= number)
            return refusals ? 0 : fos_fail(error, "no allocation was missed");
    }
}
