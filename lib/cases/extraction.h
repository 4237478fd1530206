/* Extracts features from many cases on threads, holding one case a thread. Each extractor measures
 * each region of each sequence, and each file is read once. */
#ifndef LIB_CASES_EXTRACTION_H
#define LIB_CASES_EXTRACTION_H

#include "lib/cases/case_cache.h"
#include "lib/cases/lookalikes.h"
#include "lib/cases/source.h"

#include <foschia/table.h>

typedef struct fos_case_result {
    const char *failure;  /* NULL, or the cause with the file; then the case's features are NaN */
    uint64_t image_hash;  /* of the first sequence's pixels, whatever file holds them */
    uint64_t region_hash; /* of the regions, and of any further sequences */
    bool has_spacing;     /* whether the first sequence gives one */
    fos_perceptual_hash perceptual_hash; /* of the first sequence */
    fos_tones tones;                     /* likewise */
    fos_remarks remarks;
    fos_nesting nesting; /* of the mask, if the extraction's regions choose labels by number */
} fos_case_result;

typedef struct fos_extraction {
    fos_source source; /* masks are read only if an extractor needs a region */
    const fos_component *filters, *extractors; /* the filters go first, on each sequence */
    size_t filter_count, extractor_count;

    int dimensions;     /* 2 or 3; an image of the other kind fails its case */
    bool may_be_absent; /* a region that is not there gives missing values, instead of failing */

    /* 2D images with `has_depth` are volumes to the extractors for which `as_volume` is true. */
    bool has_depth;
    const bool *as_volume;

    fos_loaded *read_ahead; /* optional: the first file of one case, which may be taken */

    /* Optional: cases that were measured before, by an extraction that differed only in its cases
     * and dimensions. Those that are measured now are added. */
    fos_case_cache *case_cache;

    fos_thumbnail *thumbnails; /* optional: room for each case's */
    /* On the caller's thread, for each case in order. Returning -1 stops the extraction. */
    int (*report)(void *context, size_t index, const fos_case_result *result, fos_error *error);
    void *context;
} fos_extraction;

/* A row for each case. It carries on past a bad case, so that one run names them all. */
FOS_API fos_table *fos_extract(const fos_extraction *extraction, size_t threads, fos_error *error);

/* For a caller that comes with one case at a time and wants only its features. It keeps the
 * extractors open, and works on the caller's thread. The extraction must outlive it, and may get
 * another source between calls, with the same sequences and regions. */
typedef struct worker fos_measurer;

FOS_API fos_measurer *fos_measurer_open(const fos_extraction *extraction, fos_error *error);
FOS_API void fos_measurer_close(fos_measurer *self);
FOS_API fos_names fos_measurer_names(const fos_measurer *self);

/* The features of the source's first case, which last until the next call; or NULL. */
FOS_API const double *fos_measurer_run(fos_measurer *self, fos_remarks *remarks, fos_error *error);

#endif
