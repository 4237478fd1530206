/* The calls into GDCM for images. Of the patient's own attributes, nothing passes through here. */
#ifndef DICOM_SHIM_H
#define DICOM_SHIM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum dicom_content {
    DICOM_DAMAGED,
    DICOM_IMAGE,
    DICOM_NO_IMAGE, /* such as a directory, a report or a dose */
    DICOM_SEGMENTATION,
    DICOM_STRUCTURES,
    DICOM_MOSAIC,
    DICOM_ODD_COLOURS,
    DICOM_DEEP_RLE /* RGB of more than 8 bits, whose bytes GDCM puts in the wrong order */
} dicom_content;

/* NaN where the file does not say. */
typedef struct dicom_frame {
    double position[3], orientation[6];
    double spacing[2]; /* between rows, then between columns */
    double thickness, step, slope, intercept;
} dicom_frame;

typedef struct dicom_header {
    dicom_content content;
    uint64_t series, drawn_on, frame; /* as in fos_series_links */
    char title[160];                  /* its series' number and description, for messages */
    size_t rows, columns, samples, frames;
    size_t bits, stored_bits, high_bit; /* of a cell, and of the value in it */
    bool is_signed, is_float, lossy;
    bool is_inverted;   /* MONOCHROME1: the lowest value is white */
    bool coded_whole;   /* JPEG-LS or JPEG 2000, whose streams hold numbers and not cells */
    size_t cells_start; /* in the file, if they end it just as dicom_decode gives them; or 0 */
} dicom_header;

/* For an image, returns a description of each frame, from malloc. Otherwise NULL. */
dicom_frame *dicom_describe(const char *path, size_t most_frames, dicom_header *header);

/* Every frame's cells with all their bits, in this processor's byte order, with samples varying
 * fastest. They must come to `size` bytes. `parsed` is called before they are decompressed. Returns
 * memory from malloc, or NULL for a damaged file. */
void *dicom_decode(const char *path, size_t size, bool are_floats, void (*parsed)(void));

#ifdef __cplusplus
}
#endif

#endif
