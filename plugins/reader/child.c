/* The child has bounded memory and time. It has no output and leaves no core dump, since either
 * could show a patient's name. */
#include "child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Memory may grow by this much, and by so many copies of the file and its pixels. */
enum { SPARE_BYTES = 256 << 20, COPIES = 16 };

/* Processor time, which a busy machine or a slow disk does not use up; and time on the clock. */
enum { SPARE_SECONDS = 3, BYTES_A_SECOND = 1 << 19, LONGEST_WAIT_SECONDS = 3600 };

enum { OWN_SOCKET = STDERR_FILENO + 1, MOST_IDLE = 64, SECONDS_OF_REST = 2 };

/* Patience grows fourfold with each stall, to a quarter of an hour. */
enum { FIRST_PATIENCE_MS = 1000, MOST_STALLS = 6 };

static struct {
    pthread_mutex_t lock;
    size_t count;
    child children[MOST_IDLE];
} idle = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool transfer(int socket, char *bytes, size_t size, bool sending)
{
    while (size) {
        ssize_t count =
            sending ? send(socket, bytes, size, MSG_NOSIGNAL) : recv(socket, bytes, size, 0);
        if (count < 0 && errno == EINTR)
            continue;
        if (count <= 0)
            return false;
        bytes += count;
        size -= (size_t)count;
    }
    return true;
}

bool child_send(int socket, const void *bytes, size_t size)
{
    return transfer(socket, (char *)bytes, size, true);
}

bool child_receive(int socket, void *bytes, size_t size)
{
    return transfer(socket, bytes, size, false);
}

static double seconds_worked(pid_t process)
{
    clockid_t clock;
    struct timespec used = {0};
    if (clock_getcpuclockid(process, &clock) == 0)
        clock_gettime(clock, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

static bool speaks_before_stalling(child *from)
{
    struct pollfd line = {.fd = from->socket, .events = POLLIN};
    for (double worked = -1;;) {
        int ready = poll(&line, 1, FIRST_PATIENCE_MS << 2 * from->stalls);
        if (ready < 0 && errno == EINTR)
            continue;
        if (ready)
            return true;
        double before = worked;
        worked = seconds_worked(from->process);
        if (worked == before) {
            from->stalled = true;
            from->stalls++;
            return false;
        }
    }
}

/* A child sends only what it has ready, so it cannot stall once it has begun. */
bool child_await(child *from, void *bytes, size_t size)
{
    return speaks_before_stalling(from) && child_receive(from->socket, bytes, size);
}

bool child_deserves_retry(const child *stopped)
{
    return stopped->is_old || (stopped->stalled && stopped->stalls < MOST_STALLS);
}

static void limit_memory(rlim_t bytes)
{
    struct rlimit limit;
    getrlimit(RLIMIT_AS, &limit);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    setrlimit(RLIMIT_AS, &limit);
}

void child_lift_memory_limit(void)
{
    limit_memory(RLIM_INFINITY);
}

/* Memory stays unbounded on a system that does not say how much is in use. */
void child_limit(const char *path, size_t pixel_bytes)
{
    struct stat status;
    size_t bytes = pixel_bytes + (stat(path, &status) == 0 ? (size_t)status.st_size : 0);
    struct itimerval work = {.it_value.tv_sec = SPARE_SECONDS + (time_t)(bytes / BYTES_A_SECOND)};
    setitimer(ITIMER_PROF, &work, NULL);
    alarm(LONGEST_WAIT_SECONDS);

    char pages[32] = "";
    int usage = open("/proc/self/statm", O_RDONLY);
    if (usage < 0)
        return;
    if (read(usage, pages, sizeof pages - 1) > 0)
        limit_memory(strtoull(pages, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE) + SPARE_BYTES +
                     COPIES * (rlim_t)bytes);
    close(usage);
}

void child_rest(void)
{
    alarm(SECONDS_OF_REST);
}

/* The parent's descriptors are closed: a copy would hold its locks, and keep other threads'
 * children from seeing that it has ended. Its signal handlers are for itself too. */
static bool leave_parent(int socket)
{
    int nowhere = dup2(socket, OWN_SOCKET) < 0 ? -1 : open("/dev/null", O_RDWR);
    for (int standard = STDIN_FILENO; standard <= STDERR_FILENO; standard++)
        if (dup2(nowhere, standard) < 0)
            return false;
    closefrom(OWN_SOCKET + 1);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    static const int fatal[] = {SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGINT, SIGPROF, SIGSEGV};
    for (size_t i = 0; i < FOS_COUNT(fatal); i++)
        signal(fatal[i], SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    return sigprocmask(SIG_SETMASK, &none, NULL) == 0;
}

static int refuse_start(int cause, fos_error *error)
{
    return fos_fail(error, "cannot start a process to read it: %s", strerror(cause));
}

int child_start(child *started, void (*serve)(int socket, const void *context), const void *context,
                fos_error *error)
{
    int ends[2];
    started->stalled = started->is_old = false;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return refuse_start(errno, error);
    pid_t process = fork();
    if (process == 0) {
        close(ends[0]);
        if (leave_parent(ends[1]))
            serve(OWN_SOCKET, context);
        _exit(EXIT_SUCCESS);
    }
    int cause = errno;
    close(ends[1]);
    if (process < 0) {
        close(ends[0]);
        return refuse_start(cause, error);
    }
    *started = (child){.process = process, .socket = ends[0], .stalls = started->stalls};
    return 0;
}

static bool has_ended(const child *started)
{
    return poll(&(struct pollfd){.fd = started->socket}, 1, 0) > 0;
}

/* A host such as Python may have reaped one that ended, and its number may be another's by now. */
void child_stop(child *started)
{
    if (!started->process)
        return;
    if (!has_ended(started))
        kill(started->process, SIGKILL);
    while (waitpid(started->process, NULL, 0) < 0 && errno == EINTR)
        continue;
    close(started->socket);
    started->process = 0;
}

static void lock_idle(void)
{
    pthread_mutex_lock(&idle.lock);
}

static void unlock_idle(void)
{
    pthread_mutex_unlock(&idle.lock);
}

static void disown_idle(void)
{
    while (idle.count)
        close(idle.children[--idle.count].socket);
    unlock_idle();
}

/* A fork of this process must neither share the children, nor inherit the lock while it is held. */
__attribute__((constructor)) static void watch_forks(void)
{
    pthread_atfork(lock_idle, unlock_idle, disown_idle);
}

/* The first in the list have waited longest, so they are the first to end. */
bool child_take_idle(child *taken)
{
    lock_idle();
    while (idle.count && has_ended(idle.children)) {
        child_stop(idle.children);
        memmove(idle.children, idle.children + 1, --idle.count * sizeof *idle.children);
    }
    bool found = idle.count > 0;
    if (found)
        *taken = idle.children[--idle.count];
    unlock_idle();
    return found;
}

void child_keep_idle(child kept)
{
    lock_idle();
    kept.stalls = 0;
    kept.is_old = true;
    bool has_capacity = idle.count < MOST_IDLE;
    if (has_capacity)
        idle.children[idle.count++] = kept;
    unlock_idle();
    if (!has_capacity)
        child_stop(&kept);
}

__attribute__((destructor)) static void stop_idle(void)
{
    for (child one; child_take_idle(&one);)
        child_stop(&one);
}
