/* The handler only reads what was noted beforehand, walks the stack and writes. The innermost frame
 * that lies in a plugin's module names the plugin, so a crash in the C library is its caller's.
 * Then the signal goes to whoever had it before: a sanitiser, or the kernel and its core file. */
#include "crash.h"

#include <foschia/activity.h>

#include <link.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>
#include <unwind.h>

enum { MOST_MODULES = 1024, MOST_FRAMES = 256 };

static const struct {
    int number;
    const char *cause;
} FATAL[] = {{SIGSEGV, "a segmentation fault"},
             {SIGBUS, "a bus error"},
             {SIGABRT, "an abort"},
             {SIGFPE, "an arithmetic fault"},
             {SIGILL, "an illegal instruction"},
             {SIGTRAP, "a trap"}};

typedef struct extent {
    uintptr_t start, end;
} extent;

/* A signal handler takes no context. */
static struct {
    pid_t process;
    struct sigaction before[FOS_COUNT(FATAL)];
    const fos_registry *registry;
    extent modules[MOST_MODULES];
    size_t count;
} watch;

static bool holds(extent module, uintptr_t address)
{
    return address >= module.start && address < module.end;
}

static bool is_in(extent module, size_t plugin)
{
    return holds(module, (uintptr_t)fos_registry_plugin(watch.registry, plugin));
}

static int note_module(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size, (void)context;
    extent whole = {UINTPTR_MAX, 0};
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum;
         part++) {
        uintptr_t start = object->dlpi_addr + part->p_vaddr, end = start + part->p_memsz;
        if (part->p_type == PT_LOAD)
            whole = (extent){start < whole.start ? start : whole.start,
                             end > whole.end ? end : whole.end};
    }
    for (size_t plugin = 0; plugin < fos_registry_count(watch.registry); plugin++)
        if (is_in(whole, plugin)) {
            watch.modules[watch.count++] = whole;
            break;
        }
    return watch.count == MOST_MODULES;
}

void locate_plugins(const fos_registry *registry)
{
    watch.count = 0;
    watch.registry = registry;
    if (registry)
        dl_iterate_phdr(note_module, NULL);
}

static void say(const char *text)
{
    (void)!write(STDERR_FILENO, text, strlen(text));
}

static void say_activity(void)
{
    for (size_t subject = 0; subject < FOS_SUBJECTS; subject++) {
        const fos_activity *at = fos_activity_get();
        while (at && !at->subjects[subject][0])
            at = at->parent;
        if (at) {
            say(", in ");
            say(at->subjects[subject]);
        }
    }
}

static void say_name(size_t index)
{
    const fos_plugin *plugin = fos_registry_plugin(watch.registry, index);
    say(plugin->kind);
    say(".");
    say(plugin->name);
}

static void say_module(extent module)
{
    size_t named = 0, last = 0;
    for (size_t plugin = 0; plugin < fos_registry_count(watch.registry); plugin++)
        if (is_in(module, plugin)) {
            say(named++ ? " or " : "The plugin that crashed is ");
            say_name(last = plugin);
        }
    say(", of ");
    say(fos_registry_module(watch.registry, last));
    say("\nTell its author. This may show the fault: foschia check ");
    say_name(last);
    say("\n");
}

static _Unwind_Reason_Code examine_frame(struct _Unwind_Context *frame, void *depth)
{
    int is_exact = 0; /* or else it is the address after a call */
    uintptr_t address = _Unwind_GetIPInfo(frame, &is_exact);
    for (size_t m = 0; m < watch.count; m++)
        if (holds(watch.modules[m], address - !is_exact)) {
            say_module(watch.modules[m]);
            return _URC_END_OF_STACK;
        }
    return ++*(size_t *)depth < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

static void on_crash(int number, siginfo_t *about, void *context)
{
    static atomic_flag is_told = ATOMIC_FLAG_INIT;
    (void)context;
    size_t which = 0;
    while (FATAL[which].number != number)
        which++;
    if (getpid() == watch.process) { /* a forked child has its parent to speak for it */
        while (atomic_flag_test_and_set(&is_told))
            pause(); /* another thread is speaking, and will end the process */
        /* First what is certain, since a ruined stack may end the walk. */
        say(isatty(STDERR_FILENO) ? "\r\033[K" : "");
        say("foschia: crashed with ");
        say(FATAL[which].cause);
        say_activity();
        say("\n");
        _Unwind_Backtrace(examine_frame, &(size_t){0});
    }
    for (size_t i = 0; i < FOS_COUNT(FATAL); i++)
        sigaction(FATAL[i].number, &watch.before[i], NULL);
    if (about->si_code <= 0 || number == SIGTRAP)
        raise(number); /* any other fault happens again on return, with its own address */
}

void watch_for_crashes(void)
{
    struct sigaction wanted = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigfillset(&wanted.sa_mask);
    watch.process = getpid();
    for (size_t i = 0; i < FOS_COUNT(FATAL); i++)
        sigaction(FATAL[i].number, &wanted, &watch.before[i]);
    fos_activity_expect_signals();
}
