/* GDCM in a process of its own, which answers for the files of one list. */
#ifndef DICOM_WORKER_H
#define DICOM_WORKER_H

#include "drawing.h"

#include "reader/child.h"

int dicom_worker_start(child *worker, const char *const *paths, fos_error *error);

/* The rest return false if the file is damaged, and then the worker can only be stopped. */

/* For an image of at most FOS_MAX_IMAGE_SIDE frames, a dicom_frame for each then follows. */
bool dicom_worker_describe(child *worker, size_t file, dicom_header *header);

/* The `size` bytes of all its frames' values then follow. */
bool dicom_worker_decode(const child *worker, size_t file, const dicom_header *header, size_t size);

/* A segmentation or a structure set, with its arrays in the arena. The worker then ends. */
bool dicom_worker_draw(child *worker, size_t file, const dicom_header *header,
                       dicom_drawing *drawing, fos_arena *arena);

#endif
