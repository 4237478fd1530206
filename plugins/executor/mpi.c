/* Open MPI as an executor. Every module is loaded at each start, and libmpi is slow to load and
 * often absent until a cluster's environment is set up. So this module does not link it: the calls
 * are in a library beside it, from mpi_calls.c, which loads when a session opens. */
#include "mpi_calls.h"

static const fos_plugin plugin;
static const fos_executor *calls; /* a process has one session */

static void *open_session(const void *params, fos_ranks *ranks, fos_error *error)
{
    calls = fos_deferred(&plugin, "foschia_mpi_calls", error);
    if (calls)
        return calls->open(params, ranks, error);
    (void)fos_fail_at(error, "install openmpi-bin, or load the cluster's module for it");
    return NULL;
}

static int send(void *session, size_t rank, const void *bytes, size_t size, fos_error *error)
{
    return calls->send(session, rank, bytes, size, error);
}

static int poll(void *session, fos_envelope *envelope, fos_error *error)
{
    return calls->poll(session, envelope, error);
}

static int receive(void *session, fos_envelope envelope, void *bytes, fos_error *error)
{
    return calls->receive(session, envelope, bytes, error);
}

static void close_session(void *session, bool failed)
{
    calls->close(session, failed);
}

static const fos_executor api = {
    .open = open_session, .send = send, .poll = poll, .receive = receive, .close = close_session};

static const fos_plugin plugin = {
    FOS_EXECUTOR(&api),
    .name = "mpi",
    .summary = "Hands out a study's cases and fits to the ranks that Open MPI's mpirun starts",
};

FOS_MODULE(&plugin);
