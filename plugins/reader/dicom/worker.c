/* GDCM, as distributions build it, aborts on most truncated files. It also allocates whatever a
 * damaged length asks for, and prints parts of a header when it complains. So it runs in a child,
 * and never in the resources, where another thread could hold one of its locks at the fork. */
#include "worker.h"

#include "cells.h"

#include <foschia/image.h>

#include <stdlib.h>

typedef struct request {
    size_t file, size; /* a size of 0 asks for the description */
    dicom_header header;
} request;

static bool answer(int socket, const char *path, size_t size, dicom_header header)
{
    child_limit(path, size);
    /* A codec may start threads, whose stacks would count towards the limit. */
    void *body = size ? dicom_decode(path, size, header.is_float, child_lift_memory_limit)
                      : dicom_describe(path, FOS_MAX_IMAGE_SIDE, &header);
    if (size && body)
        dicom_unpack_cells(&header, body, size);
    bool done = size ? body && child_send(socket, body, size)
                     : child_send(socket, &header, sizeof header) &&
                           (!body || child_send(socket, body, header.frames * sizeof(dicom_frame)));
    free(body);
    return done;
}

static void serve(int socket, const void *context)
{
    const char *const *paths = context;
    request asked;
    while (child_receive(socket, &asked, sizeof asked) &&
           answer(socket, paths[asked.file], asked.size, asked.header))
        continue;
}

int dicom_worker_start(child *worker, const char *const *paths, fos_error *error)
{
    return child_start(worker, serve, paths, error);
}

bool dicom_worker_decode(const child *worker, size_t file, const dicom_header *header, size_t size)
{
    return child_send(worker->socket, &(request){file, size, *header}, sizeof(request));
}

bool dicom_worker_describe(child *worker, size_t file, dicom_header *header)
{
    return dicom_worker_decode(worker, file, &(dicom_header){0}, 0) &&
           child_await(worker, header, sizeof *header) && header->content != DICOM_DAMAGED;
}
