/* Holding a plugin to one promise, in a process of its own. A promise that breaks, crashes or hangs
 * ends only that process, so the checks below never return a failure and need no clean-up path. */
#ifndef CONFORMANCE_VERDICT_H
#define CONFORMANCE_VERDICT_H

#include <foschia/base.h>

typedef enum verdict_kind {
    VERDICT_KEPT,
    VERDICT_EXCUSED,
    VERDICT_BROKEN,
    VERDICT_CRASHED,
    VERDICT_HUNG
} verdict_kind;

typedef struct verdict {
    verdict_kind kind;
    char text[1 << 19]; /* the reason, or what `action` had to say */
} verdict;

/* Runs `action` in a child, for at most `seconds`. What it prints goes to standard error. */
int isolate(const char *(*action)(void *context), void *context, unsigned seconds, verdict *out,
            fos_error *error);

/* Within a check: what `measure` returns in a copy of the process, which leaves no trace in this
 * one. The process must have one thread. */
uint64_t measured_apart(uint64_t (*measure)(void *context), void *context);

/* Each ends the child. Outside `isolate`, it prints the reason and aborts. */
_Noreturn void broken(const char *format, ...) FOS_PRINTF(1, 2);
_Noreturn void excused(const char *reason);

#define MUST(condition, ...) ((condition) ? (void)0 : broken(__VA_ARGS__))
#define MUST_SUCCEED(status, error) ((status) ? failed(error) : (void)0)
_Noreturn void failed(const fos_error *error);

/* A function of the plugin, noted so that a crash or a hang can name it. */
#define CALL(table, function) (calling(#function, (table)->function), (table)->function)
void calling(const char *function, bool is_given);

#endif
