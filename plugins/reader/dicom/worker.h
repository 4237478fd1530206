/* GDCM in a process of its own, which answers for the files of one list. */
#ifndef DICOM_WORKER_H
#define DICOM_WORKER_H

#include "shim.h"

#include <foschia/base.h>

#include <sys/types.h>

typedef struct dicom_worker {
    pid_t process; /* 0 until it has started */
    int socket;
} dicom_worker;

int dicom_worker_start(dicom_worker *worker, const char *const *paths, fos_error *error);
void dicom_worker_stop(dicom_worker *worker);

/* The rest return false if the file is damaged, and then the worker can only be stopped. */

/* For an image of at most FOS_MAX_IMAGE_SIDE frames, a dicom_frame for each then follows. */
bool dicom_worker_describe(const dicom_worker *worker, size_t file, dicom_header *header);

/* The `size` bytes of dicom_decode then follow. */
bool dicom_worker_decode(const dicom_worker *worker, size_t file, size_t size);

bool dicom_worker_receive(const dicom_worker *worker, void *bytes, size_t size);

#endif
