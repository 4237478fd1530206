/* A segmentation or a structure set as plain arrays, and the call into GDCM that reads one. */
#ifndef DICOM_DRAWING_H
#define DICOM_DRAWING_H

#include "shim.h"

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Well above a whole body in a hundred segments. */
enum { DICOM_MOST_SEGMENTS = 4096, DICOM_MOST_RUNS = 1 << 24 };

typedef struct dicom_segment {
    double number;
    char name[128];  /* in UTF-8; only to compare with what the user asks for */
    char shown[128]; /* the same without people's names and dates */
} dicom_segment;

/* Pixels in a row that belong to one segment. `segment` is a position among the segments. */
typedef struct dicom_run {
    uint32_t segment, x, y, z, length;
} dicom_run;

typedef enum dicom_shape { DICOM_POINT, DICOM_OPEN, DICOM_CLOSED, DICOM_CLOSED_XOR } dicom_shape;

typedef struct dicom_contour {
    size_t segment, first, count; /* the last two of its points */
    dicom_shape shape;
    uint32_t frame; /* of reference */
} dicom_contour;

/* A segmentation has frames and runs, whose z is their frame; a
 * structure set has contours and points. */
typedef struct dicom_drawing {
    dicom_segment *segments;
    dicom_frame *frames;
    dicom_run *runs;
    dicom_contour *contours;
    double (*points)[3];
    size_t segment_count, frame_count, run_count, contour_count, point_count;
    bool was_cut;    /* it has fractions, which were cut at one half */
    char fault[200]; /* why it is refused; or empty */
} dicom_drawing;

/* The arrays are from malloc. False for a damaged file. `parsed` is called before any pixels are
 * decompressed. */
bool dicom_read_drawing(const char *path, dicom_drawing *drawing, void (*parsed)(void));

#ifdef __cplusplus
}
#endif

#endif
