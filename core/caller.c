#include <foschia/caller.h>

#include <foschia/activity.h>

#include <errno.h>
#include <locale.h>
#include <stdlib.h>

static _Thread_local fos_caller *current;

void fos_caller_set(fos_caller *caller)
{
    current = caller;
}

fos_caller *fos_caller_get(void)
{
    return current;
}

bool fos_is_interrupted(void)
{
    return current && current->has_interrupted(current);
}

int fos_check_interrupt(fos_error *error)
{
    return fos_is_interrupted() ? fos_fail(error, "interrupted") : 0;
}

typedef struct heritage {
    fos_caller *caller;
    locale_t locale;
    const fos_activity *activity;
    void *(*run)(void *);
    void *argument;
} heritage;

static void *inherit(void *given)
{
    heritage own = *(heritage *)given;
    free(given);
    current = own.caller;
    uselocale(own.locale);
    return fos_activity_run(own.activity, own.run, own.argument);
}

int fos_thread_start(pthread_t *thread, void *(*run)(void *), void *argument)
{
    heritage *given = malloc(sizeof *given);
    if (!given)
        return ENOMEM;
    *given = (heritage){current, uselocale((locale_t)0), fos_activity_get(), run, argument};
    int cause = pthread_create(thread, NULL, inherit, given);
    if (cause)
        free(given);
    return cause;
}
