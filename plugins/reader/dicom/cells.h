/* From DICOM's pixel cells to plain numbers of the same size. */
#ifndef DICOM_CELLS_H
#define DICOM_CELLS_H

#include "shim.h"

#include "reader/voxels.h"

/* False for cells that no number fits. */
bool dicom_number_type(const dicom_header *header, number *type);

/* In place, for the `size` bytes of all a file's frames. White is then high. */
void dicom_unpack_cells(const dicom_header *header, void *cells, size_t size);

#endif
