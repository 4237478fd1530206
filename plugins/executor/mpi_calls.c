/* A message is its size, and then its bytes in pieces, since MPI counts in `int`. MPI keeps the
 * order of one sender's messages. A session is the communicator. */
#include "mpi_calls.h"

#include <mpi.h>

enum { SIZE_TAG, PIECE_TAG };
enum { PIECE = 1 << 30 };

static int check(int code, fos_error *error)
{
    if (code == MPI_SUCCESS)
        return 0;
    char cause[MPI_MAX_ERROR_STRING];
    int length;
    MPI_Error_string(code, cause, &length);
    return fos_fail(error, "Open MPI failed: %s", cause);
}

static int piece_of(size_t left)
{
    return left < PIECE ? (int)left : PIECE;
}

static void *open_session(const void *params, fos_ranks *ranks, fos_error *error)
{
    (void)params;
    int threading, own, count;
    if (check(MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading), error) ||
        check(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN), error) ||
        check(MPI_Comm_rank(MPI_COMM_WORLD, &own), error) ||
        check(MPI_Comm_size(MPI_COMM_WORLD, &count), error))
        return NULL;
    *ranks = (fos_ranks){(size_t)own, (size_t)count};
    return MPI_COMM_WORLD;
}

static int send(void *session, size_t rank, const void *bytes, size_t size, fos_error *error)
{
    int code = MPI_Send(&(uint64_t){size}, 1, MPI_UINT64_T, (int)rank, SIZE_TAG, session);
    for (size_t at = 0; code == MPI_SUCCESS && at < size; at += PIECE)
        code = MPI_Send((const char *)bytes + at, piece_of(size - at), MPI_BYTE, (int)rank,
                        PIECE_TAG, session);
    return check(code, error);
}

static int poll(void *session, fos_envelope *envelope, fos_error *error)
{
    int has_arrived = false, code = MPI_SUCCESS;
    MPI_Status status;
    /* A probe that finds nothing makes progress afterwards, and a second one sees the result. */
    for (int probe = 0; probe < 2 && code == MPI_SUCCESS && !has_arrived; probe++)
        code = MPI_Iprobe(MPI_ANY_SOURCE, SIZE_TAG, session, &has_arrived, &status);
    *envelope = (fos_envelope){0};
    if (code == MPI_SUCCESS && has_arrived) {
        uint64_t size = 0;
        code = MPI_Recv(&size, 1, MPI_UINT64_T, status.MPI_SOURCE, SIZE_TAG, session, &status);
        *envelope = (fos_envelope){true, (size_t)status.MPI_SOURCE, size};
    }
    return check(code, error);
}

static int receive(void *session, fos_envelope envelope, void *bytes, fos_error *error)
{
    int code = MPI_SUCCESS;
    for (size_t at = 0; code == MPI_SUCCESS && at < envelope.size; at += PIECE)
        code = MPI_Recv((char *)bytes + at, piece_of(envelope.size - at), MPI_BYTE,
                        (int)envelope.sender, PIECE_TAG, session, MPI_STATUS_IGNORE);
    return check(code, error);
}

static void close_session(void *session, bool failed)
{
    if (failed)
        MPI_Abort(session, 1);
    MPI_Finalize();
}

const fos_executor foschia_mpi_calls = {
    .open = open_session, .send = send, .poll = poll, .receive = receive, .close = close_session};
