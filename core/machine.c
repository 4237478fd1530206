#include <foschia/machine.h>

#include <foschia/tasks.h>

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* A thread's stack and glibc's heap for it reserve 72 MB of addresses, which outlast it. Those of
 * all threads may take a quarter of what `ulimit -v` leaves. */
enum { THREAD_ADDRESSES = 4 * (72 << 20), THREAD_MEMORY = 32 << 20 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

static size_t excess(size_t a, size_t b)
{
    return a > b ? a - b : 0;
}

typedef struct usage {
    size_t addresses, resident, peak; /* bytes */
} usage;

static usage usage_now(void)
{
    char pages[64] = "", *rest = pages;
    int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        if (read(file, pages, sizeof pages - 1) < 0)
            pages[0] = '\0';
        close(file);
    }
    struct rusage own = {0};
    getrusage(RUSAGE_SELF, &own);
    size_t page = (size_t)sysconf(_SC_PAGESIZE), addresses = strtoull(pages, &rest, 10) * page;
    return (usage){addresses, strtoull(rest, NULL, 10) * page, (size_t)own.ru_maxrss * 1024};
}

static size_t processors_within(fos_limits limits)
{
    size_t count = (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    /* A batch scheduler grants a job only some of the node's processors. */
    cpu_set_t granted;
    if (sched_getaffinity(0, sizeof granted, &granted) == 0)
        count = (size_t)CPU_COUNT(&granted);
    return larger(1, smaller(smaller(count, limits.processors), FOS_MAX_THREADS));
}

size_t fos_processor_count(void)
{
    return processors_within(fos_limits_under(""));
}

static fos_admission admission_within(fos_limits limits, size_t threads)
{
    usage now = usage_now();
    struct rlimit most = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &most);
    size_t addresses = excess(most.rlim_cur, now.addresses);
    threads =
        smaller(threads, smaller(addresses / THREAD_ADDRESSES, limits.memory / THREAD_MEMORY));
    return (fos_admission){.threads = larger(1, threads),
                           .free = smaller(addresses, limits.memory),
                           .resident = now.resident,
                           .peak = now.peak};
}

size_t fos_default_threads(void)
{
    fos_limits limits = fos_limits_under("");
    return admission_within(limits, processors_within(limits)).threads;
}

fos_admission fos_admission_start(size_t threads, size_t guess, size_t least)
{
    fos_admission made = {.threads = 1};
    if (threads > 1)
        made = admission_within(fos_limits_under(""), threads);
    made.least = larger(1, least);
    made.need = larger(guess, made.least);
    return made;
}

bool fos_admission_enter(fos_admission *admission)
{
    if (admission->running >= larger(1, admission->free / 2 / admission->need))
        return false;
    admission->busiest = larger(admission->busiest, ++admission->running);
    return true;
}

void fos_admission_leave(fos_admission *admission)
{
    admission->running--;
    admission->finished++;
    if (admission->threads == 1)
        return;
    /* An earlier, higher peak hides the tasks' own. They are then taken to have freed half. */
    usage now = usage_now();
    size_t growth = now.peak > admission->peak ? excess(now.peak, admission->resident)
                                               : 2 * excess(now.resident, admission->resident);
    admission->growth = larger(admission->growth, growth);
    admission->need = larger(admission->least,
                             admission->growth / smaller(admission->finished, admission->busiest));
}

/* What follows the words for it, or NULL. They are Foschia's, Lua's, the C library's and those of
 * the libraries that read images. A file's name may hold them too, so they must start a clause and
 * not run on into a name. */
static const char *after_want_of_memory(const char *message)
{
    const char *phrases[] = {"out of memory", "not enough memory", "insufficient memory",
                             strerror(ENOMEM)};
    for (size_t p = 0; p < FOS_COUNT(phrases); p++)
        for (const char *at = message; (at = strcasestr(at, phrases[p])); at++) {
            const char *after = at + strlen(phrases[p]);
            bool starts = at == message || at[-1] == '(' ||
                          (at - message > 1 && at[-1] == ' ' && at[-2] == ':');
            if (starts && (!*after || strchr(";)\n", *after) || strncmp(after, " for ", 5) == 0 ||
                           strncmp(after, " (case ", 7) == 0))
                return after;
        }
    return NULL;
}

bool fos_ran_out_of_memory(const fos_error *error)
{
    return after_want_of_memory(error->message);
}

void fos_advise_on_memory(fos_error *error)
{
    const char *after = after_want_of_memory(error->message);
    size_t used = strlen(error->message);
    if (after && !strchr(after, ';'))
        snprintf(error->message + used, sizeof error->message - used,
                 "; close other programs, or raise the memory limit of the container or the job");
}
