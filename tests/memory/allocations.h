/* Fails a program's allocations one at a time, as Lua's memerr.lua does. A program that links this
 * gets its own malloc, which every library and plugin in the process then calls. */
#ifndef TESTS_ALLOCATIONS_H
#define TESTS_ALLOCATIONS_H

#include <foschia/store.h>

/* Does some work and frees all that it made. It extends `digest` with its results, and must not
 * call cmocka. */
typedef int memory_trial(void *context, fos_key *digest, fos_error *error);

/* Runs the trial once for each allocation that it makes, and fails that one and the `burst` - 1
 * after it. Each run must leak nothing, and must either blame the lack of memory or, as when qsort
 * sorts in place, give the usual results. Returns -1 at the first that does otherwise. */
int fail_each_allocation(memory_trial *trial, void *context, size_t burst, fos_error *error);

/* For a trial whose own cleaning up allocates. Lasts until the trial returns. */
void stop_failing_allocations(void);

#define assert_bears_each_failure(trial, context)                                                  \
    do {                                                                                           \
        fos_error fault;                                                                           \
        assert_succeeds(fail_each_allocation(trial, context, 1, &fault), fault);                   \
    } while (0)

#endif
