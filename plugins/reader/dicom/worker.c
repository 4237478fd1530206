/* GDCM, as distributions build it, aborts on most truncated files. It also allocates whatever a
 * damaged length asks for, and prints parts of a header when it complains. So it runs in a child,
 * and never in the resources, where another thread could hold one of its locks at the fork. */
#include "worker.h"

#include "cells.h"

#include <foschia/image.h>

#include <stdlib.h>

typedef struct request {
    size_t file, size; /* a size of 0 asks for the description, unless this is set: */
    bool wants_drawing;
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

typedef struct block {
    void **bytes;
    size_t size;
} block;

enum { BLOCKS = 5 };

static void list_blocks(dicom_drawing *of, block blocks[BLOCKS])
{
    blocks[0] = (block){(void **)&of->segments, of->segment_count * sizeof *of->segments};
    blocks[1] = (block){(void **)&of->frames, of->frame_count * sizeof *of->frames};
    blocks[2] = (block){(void **)&of->runs, of->run_count * sizeof *of->runs};
    blocks[3] = (block){(void **)&of->contours, of->contour_count * sizeof *of->contours};
    blocks[4] = (block){(void **)&of->points, of->point_count * sizeof *of->points};
}

/* It is the child's last answer, so nothing is freed. */
static void send_drawing(int socket, const char *path, const dicom_header *header)
{
    enum { PIXELS_A_BYTE = 8 }; /* as they are packed, and quick to go through */
    size_t pixels = header->rows * header->columns * header->frames;
    child_limit(path, pixels / PIXELS_A_BYTE < FOS_MAX_IMAGE_BYTES ? pixels / PIXELS_A_BYTE : 0);
    dicom_drawing drawing = {0};
    block blocks[BLOCKS];
    bool goes_on = dicom_read_drawing(path, &drawing, child_lift_memory_limit) &&
                   child_send(socket, &drawing, sizeof drawing);
    list_blocks(&drawing, blocks);
    for (size_t b = 0; goes_on && b < BLOCKS; b++)
        goes_on = child_send(socket, *blocks[b].bytes, blocks[b].size);
}

static void serve(int socket, const void *context)
{
    const char *const *paths = context;
    request asked;
    while (child_receive(socket, &asked, sizeof asked))
        if (asked.wants_drawing) {
            send_drawing(socket, paths[asked.file], &asked.header);
            return;
        } else if (!answer(socket, paths[asked.file], asked.size, asked.header)) {
            return;
        }
}

int dicom_worker_start(child *worker, const char *const *paths, fos_error *error)
{
    return child_start(worker, serve, paths, error);
}

bool dicom_worker_decode(const child *worker, size_t file, const dicom_header *header, size_t size)
{
    return child_send(worker->socket, &(request){file, size, false, *header}, sizeof(request));
}

bool dicom_worker_describe(child *worker, size_t file, dicom_header *header)
{
    return dicom_worker_decode(worker, file, &(dicom_header){0}, 0) &&
           child_await(worker, header, sizeof *header) && header->content != DICOM_DAMAGED;
}

bool dicom_worker_draw(child *worker, size_t file, const dicom_header *header,
                       dicom_drawing *drawing, fos_arena *arena)
{
    if (!child_send(worker->socket, &(request){file, 0, true, *header}, sizeof(request)) ||
        !child_await(worker, drawing, sizeof *drawing))
        return false;
    block blocks[BLOCKS];
    list_blocks(drawing, blocks);
    for (size_t b = 0; b < BLOCKS; b++) {
        *blocks[b].bytes = fos_arena_take(arena, blocks[b].size, 1);
        if (arena->failed || !child_receive(worker->socket, *blocks[b].bytes, blocks[b].size))
            return false;
    }
    return true;
}
