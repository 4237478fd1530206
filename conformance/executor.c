/* What executor.h promises, of the ranks that an executor has when no launcher started it. */
#include "suite.h"

#include <foschia/executor.h>

#include <string.h>
#include <unistd.h>

static const size_t sizes[] = {1, 0, 1 << 20, 300};

static void send_all(subject *on, void *session, size_t rank)
{
    const fos_executor *api = on->api;
    for (size_t m = 0; m < FOS_COUNT(sizes); m++) {
        void *bytes = memset(BUFFER(on, char, sizes[m]), (int)m, sizes[m]);
        MUST_SUCCEED(CALL(api, send)(session, rank, bytes, sizes[m], &on->error), &on->error);
    }
}

static void receive_all(subject *on, void *session, size_t rank)
{
    const fos_executor *api = on->api;
    for (size_t m = 0; m < FOS_COUNT(sizes); m++) {
        fos_envelope envelope = {0};
        while (!envelope.has_arrived)
            MUST_SUCCEED(CALL(api, poll)(session, &envelope, &on->error), &on->error);
        MUST(envelope.sender == rank && envelope.size == sizes[m],
             "%zu bytes from rank %zu arrived as %zu from rank %zu", sizes[m], rank, envelope.size,
             envelope.sender);
        unsigned char *bytes = BUFFER(on, unsigned char, sizes[m]);
        MUST_SUCCEED(CALL(api, receive)(session, envelope, bytes, &on->error), &on->error);
        for (size_t i = 0; i < sizes[m]; i++)
            MUST(bytes[i] == m, "byte %zu of a message of %zu changed on the way", i, sizes[m]);
    }
}

static void carries_messages(subject *on)
{
    const fos_executor *api = on->api;
    calling("send", api->send);
    calling("receive", api->receive);
    fos_ranks ranks = {0};
    void *session = CALL(api, open)(on->params, &ranks, &on->error);
    if (!session) {
        subject_must_refuse(on, true, "to open");
        excused("it does not open without its launcher");
    }
    MUST(ranks.own < ranks.count, "it is rank %zu of %zu", ranks.own, ranks.count);
    if (ranks.own > 0) {
        receive_all(on, session, 0);
        send_all(on, session, 0);
        CALL(api, close)(session, false);
        _exit(0); /* rank 0 gives the verdict */
    }
    fos_envelope envelope = {.has_arrived = true};
    MUST_SUCCEED(CALL(api, poll)(session, &envelope, &on->error), &on->error);
    MUST(!envelope.has_arrived, "a message arrived before any was sent");
    for (size_t rank = 1; rank < ranks.count; rank++) {
        send_all(on, session, rank);
        receive_all(on, session, rank);
    }
    CALL(api, close)(session, false);
}

static const promise promises[] = {
    PROMISE(carries_messages,
            "opens, polls without waiting, and carries messages whole and in order"),
};

SUITE(executor, promises, NULL);
