/* An executor that needs no launcher: it forks its ranks, and joins each to rank 0 with a socket
 * pair. A message is its size and then its bytes. FOSCHIA_EXECUTOR=PLUGIN_NAME chooses it.
 * The contract is in foschia/executor.h. */
#include <foschia/executor.h>

#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_RANKS = 64 };

typedef struct settings {
    int ranks;
} settings;

typedef struct session {
    fos_ranks ranks;        /* `count` is that of the sockets: 1, except in rank 0 */
    int sockets[MAX_RANKS]; /* to each other rank, or -1 */
    pid_t children[MAX_RANKS];
} session;

static void close_session(void *state, bool failed)
{
    session *self = state;
    char ignored;
    if (self->ranks.own > 0 && !failed)
        recv(self->sockets[0], &ignored, 1, 0); /* until rank 0 closes */
    for (size_t rank = 0; rank < self->ranks.count; rank++) {
        if (failed && self->children[rank] > 0)
            kill(self->children[rank], SIGTERM);
        if (self->sockets[rank] >= 0)
            close(self->sockets[rank]);
        if (self->children[rank] > 0)
            waitpid(self->children[rank], NULL, 0);
    }
    free(self);
}

/* Returns in the new rank too. */
static int add_rank(session *self)
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair))
        return -1;
    size_t rank = self->ranks.count++;
    pid_t child = self->children[rank] = fork();
    self->sockets[rank] = pair[0];
    if (child != 0) {
        close(pair[1]);
        return child > 0 ? 0 : -1;
    }
    for (size_t other = 1; other <= rank; other++)
        close(self->sockets[other]);
    *self = (session){.ranks = {rank, 1}, .sockets = {pair[1]}};
    return 0;
}

static void *open_session(const void *params, fos_ranks *ranks, fos_error *error)
{
    size_t count = (size_t)((const settings *)params)->ranks;
    session *self = malloc(sizeof *self);
    if (!self) {
        fos_error_set(error, "out of memory");
        return NULL;
    }
    *self = (session){.ranks = {0, 1}, .sockets = {-1}};
    while (self->ranks.own == 0 && self->ranks.count < count) {
        if (add_rank(self)) {
            fos_error_set(error, "cannot start another process");
            close_session(self, true);
            return NULL;
        }
    }
    *ranks = (fos_ranks){self->ranks.own, count};
    return self;
}

static int send_message(void *state, size_t rank, const void *bytes, size_t size, fos_error *error)
{
    const session *self = state;
    if (rank >= self->ranks.count)
        return fos_fail(error, "only rank 0 can reach rank %zu", rank);
    bool is_sent =
        send(self->sockets[rank], &size, sizeof size, MSG_NOSIGNAL) == sizeof size &&
        (size == 0 || send(self->sockets[rank], bytes, size, MSG_NOSIGNAL) == (ssize_t)size);
    return is_sent ? 0 : fos_fail(error, "rank %zu has ended", rank);
}

static int receive(void *state, fos_envelope envelope, void *bytes, fos_error *error)
{
    int from = ((const session *)state)->sockets[envelope.sender];
    if (envelope.size && recv(from, bytes, envelope.size, MSG_WAITALL) != (ssize_t)envelope.size)
        return fos_fail(error, "rank %zu has ended", envelope.sender);
    return 0;
}

static int poll_session(void *state, fos_envelope *envelope, fos_error *error)
{
    const session *self = state;
    *envelope = (fos_envelope){0};
    for (size_t rank = 0; rank < self->ranks.count; rank++) {
        if (poll(&(struct pollfd){.fd = self->sockets[rank], .events = POLLIN}, 1, 0) > 0) {
            *envelope = (fos_envelope){true, rank, sizeof envelope->size};
            return receive(state, *envelope, &envelope->size, error);
        }
    }
    return 0;
}

/* Each row declares a parameter: its field, default, range and meaning. */
static const fos_param schema[] = {
    FOS_INTEGER(settings, ranks, 3, 1, MAX_RANKS, "how many processes share the work"),
};

static const fos_executor api = {.open = open_session,
                                 .send = send_message,
                                 .poll = poll_session,
                                 .receive = receive,
                                 .close = close_session};

static const fos_plugin plugin = {
    FOS_EXECUTOR(&api),
    .name = "PLUGIN_NAME",
    .summary = "Processes on this machine, forked at the start",
    FOS_SCHEMA(settings, schema),
    .state_version = 1, /* raise it when saved models would no longer mean the same */
};

FOS_MODULE(&plugin);
