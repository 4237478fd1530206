/* The harness finds each fault that it looks for. */
#include "../support.h"
#include "allocations.h"

#include <stdlib.h>

typedef enum flaw { NONE, LEAKS, BLAMES_THE_FILE, CARRIES_ON, IGNORES_FAILURES } flaw;

/* Volatile, so that the compiler keeps the allocations. */
static void *volatile first, *volatile second;

static int take_two_blocks(void *context, fos_key *digest, fos_error *error)
{
    flaw own = *(flaw *)context;
    first = malloc(1);
    second = first ? calloc(1, 1) : NULL;
    bool succeeded = second;
    if (own == LEAKS && first && !second)
        return fos_fail_memory(error);
    free(first);
    free(second);
    if (own == CARRIES_ON)
        *digest = fos_key_extend(*digest, &succeeded, sizeof succeeded);
    if (succeeded || own == CARRIES_ON || own == IGNORES_FAILURES)
        return 0;
    return own == BLAMES_THE_FILE ? fos_fail(error, "the file is damaged") : fos_fail_memory(error);
}

static void assert_found(flaw own, const char *words)
{
    fos_error error;
    assert_int_equal(fail_each_allocation(take_two_blocks, &own, 1, &error), -1);
    assert_contains(error.message, words);
}

static void sound_code_passes_and_each_flaw_is_found(void **state)
{
    (void)state;
    assert_bears_each_failure(take_two_blocks, &(flaw){NONE});
    assert_found(LEAKS, "without allocation 1, 1 blocks leak");
    free(first);
    assert_found(BLAMES_THE_FILE, "blames something else: the file is damaged");
    assert_found(CARRIES_ON, "gives other results");
    assert_found(IGNORES_FAILURES, "no allocation was missed");
}

TEST_MAIN(cmocka_unit_test(sound_code_passes_and_each_flaw_is_found))
