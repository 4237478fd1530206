/* What every other header needs: exported symbols, errors and grouped allocations. */
#ifndef FOSCHIA_BASE_H
#define FOSCHIA_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FOS_API __attribute__((visibility("default")))
#define FOS_PRINTF(text, first) __attribute__((format(printf, text, first)))
#define FOS_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Owned by the caller. A function that takes one returns 0 or an object on success, and -1 or
 * NULL with the message set. A message names the cause and, where there is one, the remedy. */
typedef struct fos_error {
    char message[1024];
    char parameter[64]; /* the parameter at fault, or empty; lets a recipe point at its line */
} fos_error;

FOS_API void fos_error_set(fos_error *error, const char *format, ...) FOS_PRINTF(2, 3);

/* Puts "PLACE: " before the message. */
FOS_API void fos_error_locate(fos_error *error, const char *format, ...) FOS_PRINTF(2, 3);

/* Records which parameter the message is about. */
FOS_API void fos_error_blame(fos_error *error, const char *parameter);

/* For `return fos_fail(error, ...)`. Macros, so that compilers and analysers see the -1. */
#define fos_fail(...) (fos_error_set(__VA_ARGS__), -1)
#define fos_fail_at(...) (fos_error_locate(__VA_ARGS__), -1)
#define fos_fail_on(error, parameter) (fos_error_blame(error, parameter), -1)
#define fos_fail_memory(error) fos_fail(error, "out of memory")

/* A success that the user should hear of, from the functions that say so. The message is a short
 * clause that names no case or file, so that the cases which share it can be listed together. */
enum { FOS_REMARK = 2 };
#define fos_remark(...) (fos_error_set(__VA_ARGS__), FOS_REMARK)

/* A case's distinct remarks, each ending in a line feed. Start from {0}. */
typedef struct fos_remarks {
    char text[320];
} fos_remarks;

/* Returns `status`, or 0 in place of FOS_REMARK, whose message it keeps if there is room. */
FOS_API int fos_remarks_take(fos_remarks *remarks, int status, const fos_error *error);

/* Allocations that are freed together. Start from {0}, take what is needed, then test `failed`
 * once. Not for sharing between threads. */
typedef struct fos_arena {
    void *newest;
    bool failed;
} fos_arena;

/* Zeroed, and aligned to 64 bytes. NULL only on failure, even for a count of 0. */
FOS_API void *fos_arena_take(fos_arena *arena, size_t count, size_t size);
FOS_API char *fos_arena_copy(fos_arena *arena, const char *text);
FOS_API void fos_arena_free(fos_arena *arena);

#define FOS_TAKE(arena, type, count) ((type *)fos_arena_take(arena, count, sizeof(type)))

typedef struct fos_names {
    const char *const *items;
    size_t count;
} fos_names;

/* The index of the name closest to `wanted` by edit distance, ignoring case. `count` >= 1. */
FOS_API size_t fos_nearest_name(const char *wanted, const char *const *names, size_t count);

#endif
