#include <foschia/activity.h>

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>

enum { SIGNAL_STACK_BYTES = 64 << 10 };

static _Thread_local fos_activity own;
static bool expects_signals;

const fos_activity *fos_activity_get(void)
{
    return &own;
}

void fos_activity_set(fos_subject subject, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(own.subjects[subject], sizeof own.subjects[subject], format, values);
    va_end(values);
}

void fos_activity_clear(fos_subject subject)
{
    own.subjects[subject][0] = '\0';
}

void fos_activity_expect_signals(void)
{
    expects_signals = true;
}

void *fos_activity_run(const fos_activity *parent, void *(*run)(void *), void *argument)
{
    char spare[SIGNAL_STACK_BYTES]; /* at the stack's far end from an overflow, and never touched */
    stack_t present;                /* a sanitiser brings its own */
    bool is_lent = expects_signals && sigaltstack(NULL, &present) == 0 &&
                   present.ss_flags & SS_DISABLE &&
                   sigaltstack(&(stack_t){.ss_sp = spare, .ss_size = sizeof spare}, NULL) == 0;
    own.parent = parent;
    void *result = run(argument);
    if (is_lent)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    return result;
}
