/* GDCM in a process of its own, which answers for one file at a time. */
#ifndef DICOM_WORKER_H
#define DICOM_WORKER_H

#include "drawing.h"

#include "reader/child.h"

int dicom_worker_start(child *worker, fos_error *error);

/* In place of child_stop, for one that has answered well. It waits a while for more work. */
void dicom_worker_rest(child *worker);

/* The rest return false if the file is damaged, and then the worker can only be stopped. */

/* For an image of at most FOS_MAX_IMAGE_SIDE frames, a dicom_frame for each then follows. */
bool dicom_worker_describe(child *worker, const char *path, dicom_header *header);

/* Gets the `size` bytes of all its frames' cells. */
bool dicom_worker_decode(child *worker, const char *path, const dicom_header *header, void *cells,
                         size_t size);

/* A segmentation or a structure set, with its arrays in the arena. */
bool dicom_worker_draw(child *worker, const char *path, const dicom_header *header,
                       dicom_drawing *drawing, fos_arena *arena);

#endif
