/* What the C tests share. Plugins are reached through the registry, as a user reaches them. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <foschia/registry.h>

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* The bundled plugins; open until the program ends. */
const fos_registry *test_registry(void);

/* A component from its parameters as JSON, in which ' stands for ". Fails the test on an error. */
fos_component *test_component(const char *kind, const char *name, const char *params, ...)
    FOS_PRINTF(3, 4);

/* A path below FOSCHIA_TEST_DATA, valid until the next call. Skips the test without that folder,
 * so call it before allocating. */
const char *test_data(const char *relative, ...) FOS_PRINTF(1, 2);

/* Fails unless |actual - expected| <= absolute + relative |expected|. */
#define assert_close(actual, expected, relative, absolute)                                         \
    test_close(actual, expected, relative, absolute, #actual, __FILE__, __LINE__)
void test_close(double actual, double expected, double relative, double absolute, const char *what,
                const char *file, int line);

#define assert_contains(text, part) test_contains(text, part, __FILE__, __LINE__)
void test_contains(const char *text, const char *part, const char *file, int line);

/* For calls that return a status and set `error`. */
#define assert_succeeds(call, error)                                                               \
    do {                                                                                           \
        if (call)                                                                                  \
            fail_msg("%s", (error).message);                                                       \
    } while (0)

#define TEST_MAIN(...)                                                                             \
    int main(void)                                                                                 \
    {                                                                                              \
        const struct CMUnitTest tests[] = {__VA_ARGS__};                                           \
        cmocka_set_message_output(CM_OUTPUT_TAP);                                                  \
        return cmocka_run_group_tests(tests, NULL, NULL) != 0;                                     \
    }

#endif
