/* Segments many cases on threads, holding one series a thread. */
#ifndef LIB_CASES_SEGMENTATION_H
#define LIB_CASES_SEGMENTATION_H

#include <foschia/mask.h>
#include <foschia/registry.h>

typedef struct fos_segmentation_case {
    const char *image; /* or NULL, and the cohort draws its case `number` */
    size_t number;
    const char *truth; /* NULL, or a mask that is read after the segmenter has finished */
    bool follows;      /* it is the next slice of the case before it */
    enum { FOS_NO_HINT, FOS_SEED, FOS_BOX } hint;
    double corners[2][3]; /* as the user gave them; a seed's are equal; z is NaN if not given */
} fos_segmentation_case;

typedef struct fos_segmentation_outcome {
    const char *failure; /* NULL, or the cause with the file */
    bool is_segmented;   /* also after a failure that concerns only the true mask */
    bool is_volume, is_scored;
    size_t area, true_area, overlap; /* in pixels */
    fos_remarks remarks;
} fos_segmentation_outcome;

typedef struct fos_segmentation {
    const fos_registry *registry;
    const fos_component *filters, *segmenter, *cohort;
    size_t filter_count;
    const fos_segmentation_case *cases;
    size_t count;
    size_t channel; /* as for fos_read_grey, with `any_colour` */
    bool any_colour;
    fos_labels labels; /* of the true masks */

    /* Optional. On any thread, for each case that was segmented. `mask` holds 0 and 1, and has the
     * image's geometry. `truth` may be NULL. Returning -1 stops everything. */
    int (*deliver)(void *context, size_t index, const fos_image *image, fos_image *mask,
                   const fos_region *truth, fos_error *error);
    /* On the caller's thread, for each case in order. Returning -1 stops everything. */
    int (*report)(void *context, size_t index, const fos_segmentation_outcome *outcome,
                  fos_error *error);
    void *context;
} fos_segmentation;

/* Carries on past a bad case, so that one run names them all. A series is cut at a bad case, and
 * wherever the slices change their size or spacing. A volume is a series of its own. */
FOS_API int fos_segment_cases(const fos_segmentation *job, size_t threads, fos_error *error);

/* Reads an image and leaves one channel: `channel`, counted from 1, or else its grey. With
 * `any_colour` that is the luma of an image in colour, which is otherwise refused. It returns as
 * fos_image_to_grey does. */
FOS_API int fos_read_grey(const fos_registry *registry, const char *path, size_t channel,
                          bool any_colour, fos_image *image, fos_error *error);

#endif
