/* GDCM, as distributions build it, aborts on most truncated files. It also allocates whatever a
 * damaged length asks for, and prints parts of a header when it complains. So it runs in a child,
 * with bounded memory, no output and no core dump, where its end is one bad file and not the run's.
 */
#include "worker.h"

#include <foschia/image.h>

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Parsing may take this much beyond a multiple of the file and its pixels. */
enum { SPARE_BYTES = 256 << 20, COPIES = 16, SECONDS_A_FILE = 600 };

typedef struct request {
    size_t file, size; /* a size of 0 asks for the description */
} request;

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

static bool give(int socket, void *bytes, size_t size)
{
    return transfer(socket, bytes, size, true);
}

static void limit_memory(rlim_t bytes)
{
    struct rlimit limit;
    getrlimit(RLIMIT_AS, &limit);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    setrlimit(RLIMIT_AS, &limit);
}

/* A codec may start threads, whose stacks would count. */
static void lift_limit(void)
{
    limit_memory(RLIM_INFINITY);
}

/* Does nothing on a system that does not say how much is in use. */
static void allow_memory(const char *path, size_t pixel_bytes)
{
    char pages[32] = "";
    struct stat status;
    int usage = open("/proc/self/statm", O_RDONLY);
    if (usage >= 0 && read(usage, pages, sizeof pages - 1) > 0 && stat(path, &status) == 0)
        limit_memory(strtoull(pages, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE) + SPARE_BYTES +
                     COPIES * ((rlim_t)status.st_size + pixel_bytes));
    if (usage >= 0)
        close(usage);
}

static bool answer(int socket, const char *path, size_t size)
{
    alarm(SECONDS_A_FILE);
    allow_memory(path, size);
    dicom_header header = {0};
    void *body = size ? dicom_decode(path, size, lift_limit)
                      : dicom_describe(path, FOS_MAX_IMAGE_SIDE, &header);
    bool done = size ? body && give(socket, body, size)
                     : give(socket, &header, sizeof header) &&
                           (!body || give(socket, body, header.frames * sizeof(dicom_frame)));
    free(body);
    return done;
}

static _Noreturn void serve(int socket, const char *const *paths)
{
    int nowhere = open("/dev/null", O_WRONLY);
    if (nowhere < 0 || dup2(nowhere, STDOUT_FILENO) < 0 || dup2(nowhere, STDERR_FILENO) < 0)
        _exit(EXIT_FAILURE);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    static const int fatal[] = {SIGABRT, SIGALRM, SIGBUS, SIGFPE, SIGILL, SIGINT, SIGSEGV};
    for (size_t i = 0; i < FOS_COUNT(fatal); i++)
        signal(fatal[i], SIG_DFL); /* the host's handlers are for the host */
    request asked;
    while (transfer(socket, (char *)&asked, sizeof asked, false) &&
           answer(socket, paths[asked.file], asked.size))
        continue;
    _exit(EXIT_SUCCESS);
}

int dicom_worker_start(dicom_worker *worker, const char *const *paths, fos_error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return fos_fail(error, "cannot start a process to read DICOM: %s", strerror(errno));
    pid_t process = fork();
    if (process == 0) {
        close(ends[0]);
        serve(ends[1], paths);
    }
    int cause = errno;
    close(ends[1]);
    if (process < 0) {
        close(ends[0]);
        return fos_fail(error, "cannot start a process to read DICOM: %s", strerror(cause));
    }
    *worker = (dicom_worker){process, ends[0]};
    return 0;
}

void dicom_worker_stop(dicom_worker *worker)
{
    if (!worker->process)
        return;
    kill(worker->process, SIGKILL);
    while (waitpid(worker->process, NULL, 0) < 0 && errno == EINTR)
        continue;
    close(worker->socket);
    worker->process = 0;
}

bool dicom_worker_receive(const dicom_worker *worker, void *bytes, size_t size)
{
    return transfer(worker->socket, bytes, size, false);
}

bool dicom_worker_decode(const dicom_worker *worker, size_t file, size_t size)
{
    return give(worker->socket, &(request){file, size}, sizeof(request));
}

bool dicom_worker_describe(const dicom_worker *worker, size_t file, dicom_header *header)
{
    return dicom_worker_decode(worker, file, 0) &&
           dicom_worker_receive(worker, header, sizeof *header) && header->content != DICOM_DAMAGED;
}
