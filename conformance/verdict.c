#include "verdict.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Shared with the parent, where a literal has the same address. */
typedef struct report {
    const char *_Atomic function;
    atomic_flag is_claimed;
    bool is_written;
    verdict said;
} report;

static report *to_parent; /* set only in a child */

static void say(verdict_kind kind, const char *text)
{
    if (!to_parent) {
        fprintf(stderr, "%s\n", text);
        abort();
    }
    while (atomic_flag_test_and_set(&to_parent->is_claimed))
        pause(); /* another thread is ending the process */
    to_parent->said.kind = kind;
    snprintf(to_parent->said.text, sizeof to_parent->said.text, "%s", text);
    to_parent->is_written = true;
}

void broken(const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    say(VERDICT_BROKEN, text);
    _exit(EXIT_SUCCESS);
}

void excused(const char *reason)
{
    say(VERDICT_EXCUSED, reason);
    _exit(EXIT_SUCCESS);
}

void failed(const fos_error *error)
{
    const char *function = to_parent ? to_parent->function : NULL;
    if (!function)
        broken("%.1023s", error->message);
    broken("`%s` failed: %.1023s", function, error->message);
}

void calling(const char *function, bool is_given)
{
    MUST(is_given, "its function table lacks `%s`", function);
    if (to_parent)
        atomic_store_explicit(&to_parent->function, function, memory_order_relaxed);
}

_Noreturn static void run_child(const char *(*action)(void *), void *context, unsigned seconds)
{
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(STDERR_FILENO, STDOUT_FILENO);
    signal(SIGALRM, SIG_DFL);
    alarm(seconds);
    say(VERDICT_KEPT, action(context));
    exit(EXIT_SUCCESS); /* not _exit, so that a sanitiser looks for leaks */
}

static void judge(const report *heard, int status, unsigned seconds, verdict *out)
{
    if (heard->is_written && status == 0) {
        *out = heard->said;
        return;
    }
    char where[80] = "";
    if (heard->function && !heard->is_written)
        snprintf(where, sizeof where, ", in or after `%s`", heard->function);
    bool hung = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
    out->kind = hung ? VERDICT_HUNG : VERDICT_CRASHED;
    if (hung)
        snprintf(out->text, sizeof out->text, "it hung: no answer within %u s%s", seconds, where);
    else if (WIFSIGNALED(status))
        snprintf(out->text, sizeof out->text, "it crashed (%s)%s", strsignal(WTERMSIG(status)),
                 where);
    else
        snprintf(out->text, sizeof out->text, "it ended the process with status %d%s",
                 WEXITSTATUS(status), where);
}

int isolate(const char *(*action)(void *), void *context, unsigned seconds, verdict *out,
            fos_error *error)
{
    report *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return fos_fail_memory(error);
    pid_t child = fflush(NULL) ? -1 : fork(); /* or the child would write the buffers again */
    if (child == 0) {
        to_parent = shared;
        run_child(action, context, seconds);
    }
    int status = 0;
    bool has_run = child > 0 && waitpid(child, &status, 0) == child;
    if (has_run)
        judge(shared, status, seconds, out);
    else
        fos_error_set(error, "cannot run a check: %s", strerror(errno));
    munmap(shared, sizeof *shared);
    return has_run ? 0 : -1;
}

uint64_t measured_apart(uint64_t (*measure)(void *), void *context)
{
    int ends[2];
    MUST(pipe(ends) == 0, "cannot run a check: %s", strerror(errno));
    unsigned seconds = alarm(0); /* the copy takes over the time that is left */
    pid_t child = fork();
    MUST(child >= 0, "cannot run a check: %s", strerror(errno));
    uint64_t result;
    if (child == 0) {
        alarm(seconds);
        result = measure(context);
        _exit(write(ends[1], &result, sizeof result) != sizeof result);
    }
    close(ends[1]);
    bool has_answered = read(ends[0], &result, sizeof result) == sizeof result;
    close(ends[0]);
    int status = 0;
    waitpid(child, &status, 0);
    alarm(seconds);
    if (has_answered)
        return result;
    /* It shares the report, so ending as it did gives its verdict. */
    if (WIFSIGNALED(status))
        raise(WTERMSIG(status));
    _exit(WEXITSTATUS(status));
}
