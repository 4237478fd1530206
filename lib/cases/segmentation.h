/* Fits a segmenter, and segments many cases on threads. A thread holds one series at a time. Both
 * take the first of the regions as the true mask. Only a segmenter that learns gets more than the
 * first of the sequences. */
#ifndef LIB_CASES_SEGMENTATION_H
#define LIB_CASES_SEGMENTATION_H

#include "lib/cases/source.h"

#include <foschia/segmenter.h>

typedef struct fos_segmentation_result {
    const char *failure; /* NULL, or the cause with the file */
    bool is_segmented;   /* also after a failure that concerns only the true mask */
    bool is_volume, is_scored, has_spacing;
    size_t area, true_area, overlap; /* in pixels */
    double certainty;                /* of a segmenter that learns; in a volume, the greatest */
    double hd95;                     /* in millimetres with a spacing; NaN if a mask is empty */
    fos_bytes outline;               /* if the job asks for it */
    fos_remarks remarks;
} fos_segmentation_result;

typedef struct fos_segmentation {
    fos_source source;
    const fos_component *filters, *segmenter;
    size_t filter_count;
    const json_t *state; /* of a segmenter that learns */
    const char *arrays;  /* likewise, or NULL */
    /* Packs each outline, for a later stage, and opens no true mask. Otherwise one is read after
     * the segmenter has finished, to score it. */
    bool packs_outlines;

    /* Optional. On any thread, for each case that was segmented. `mask` holds 0 and 1, and has the
     * image's geometry. `truth` may be NULL. Returning -1 stops everything. */
    int (*deliver)(void *context, size_t index, const fos_image *image, fos_image *mask,
                   const fos_region *truth, fos_error *error);
    /* On the caller's thread, for each case in order. Returning -1 stops everything. */
    int (*report)(void *context, size_t index, const fos_segmentation_result *result,
                  fos_error *error);
    void *context;
} fos_segmentation;

/* Carries on past a bad case, so that one run names them all. A series is cut at a bad case, and
 * wherever the slices change their size or spacing. A volume is a series of its own. */
FOS_API int fos_segment_cases(const fos_segmentation *job, size_t threads, fos_error *error);

/* The state of a segmenter that learns, from cases that all have masks. A bad one fails the fit. It
 * uses the threads granted to the caller. */
FOS_API json_t *fos_fit_segmenter(const fos_segmentation *job, const fos_resources *resources,
                                  fos_random *random, fos_error *error);

#endif
