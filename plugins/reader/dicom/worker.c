/* GDCM, as distributions build it, aborts on most truncated files. It also allocates whatever a
 * damaged length asks for, and prints parts of a header when it complains. So it runs in a child,
 * and never in the parent, where another thread could hold one of its locks at the fork. */
#include "worker.h"

#include "reader/array.h"

#include <foschia/image.h>

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef enum task { DESCRIBE, DECODE, DRAW, REST } task;

typedef struct request {
    task wanted;
    size_t size;
    dicom_header header;
    char path[PATH_MAX]; /* absolute, since the parent may have changed its folder */
} request;

static bool send_description(int socket, const char *path)
{
    child_limit(path, 0);
    dicom_header header = {0};
    dicom_frame *frames = dicom_describe(path, FOS_MAX_IMAGE_SIDE, &header);
    bool done = child_send(socket, &header, sizeof header) &&
                (!frames || child_send(socket, frames, header.frames * sizeof *frames));
    free(frames);
    return done;
}

static bool send_cells(int socket, const request *asked)
{
    child_limit(asked->path, asked->size);
    /* A codec may start threads, whose stacks would count towards the limit. */
    void *cells =
        dicom_decode(asked->path, asked->size, asked->header.is_float, child_lift_memory_limit);
    bool done = cells && child_send(socket, cells, asked->size);
    free(cells);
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

static bool send_drawing(int socket, const char *path, const dicom_header *header)
{
    enum { PIXELS_A_BYTE = 8 }; /* as they are packed, and quick to go through */
    size_t pixels = header->rows * header->columns * header->frames;
    child_limit(path, pixels / PIXELS_A_BYTE < FOS_MAX_IMAGE_BYTES ? pixels / PIXELS_A_BYTE : 0);
    dicom_drawing drawing = {0};
    block blocks[BLOCKS];
    bool goes_on = dicom_read_drawing(path, &drawing, child_lift_memory_limit) &&
                   child_send(socket, &drawing, sizeof drawing);
    list_blocks(&drawing, blocks);
    for (size_t b = 0; b < BLOCKS; b++) {
        goes_on = goes_on && child_send(socket, *blocks[b].bytes, blocks[b].size);
        free(*blocks[b].bytes);
    }
    return goes_on;
}

static void serve(int socket, const void *unused)
{
    (void)unused;
    request asked;
    for (bool goes_on = true; goes_on && child_receive(socket, &asked, sizeof asked);)
        if (asked.wanted == REST)
            child_rest();
        else
            goes_on = asked.wanted == DESCRIBE ? send_description(socket, asked.path)
                      : asked.wanted == DECODE ? send_cells(socket, &asked)
                                               : send_drawing(socket, asked.path, &asked.header);
}

int dicom_worker_start(child *worker, fos_error *error)
{
    return child_start(worker, serve, NULL, error);
}

void dicom_worker_rest(child *worker)
{
    child_send(worker->socket, &(request){.wanted = REST}, sizeof(request));
    child_keep_idle(*worker);
    worker->process = 0;
}

static bool ask(const child *worker, task wanted, const char *path, const dicom_header *header,
                size_t size)
{
    request asked = {.wanted = wanted, .size = size, .header = *header};
    /* A new worker shares this folder, so it can do without an absolute path where none is had. */
    bool is_named = realpath(path, asked.path) ||
                    (!worker->is_old && snprintf(asked.path, PATH_MAX, "%s", path) < PATH_MAX);
    return is_named && child_send(worker->socket, &asked, sizeof asked);
}

bool dicom_worker_describe(child *worker, const char *path, dicom_header *header)
{
    return ask(worker, DESCRIBE, path, &(dicom_header){0}, 0) &&
           child_await(worker, header, sizeof *header) && header->content != DICOM_DAMAGED;
}

/* Cells that need no decoding would only be copied about by the child. */
bool dicom_worker_decode(child *worker, const char *path, const dicom_header *header, void *cells,
                         size_t size)
{
    if (!header->cells_start)
        return ask(worker, DECODE, path, header, size) && child_await(worker, cells, size);
    fos_error unused;
    size_t whole;
    int descriptor = array_open(path, &whole, &unused);
    if (descriptor < 0)
        return false;
    int status = array_read_bytes(descriptor, header->cells_start, cells, size, &unused);
    close(descriptor);
    return status == 0;
}

bool dicom_worker_draw(child *worker, const char *path, const dicom_header *header,
                       dicom_drawing *drawing, fos_arena *arena)
{
    if (!ask(worker, DRAW, path, header, 0) || !child_await(worker, drawing, sizeof *drawing))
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
