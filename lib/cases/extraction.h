/* Extracts features from many cases on threads, holding one case a thread. Each extractor measures
 * each region of each sequence, and each file is read once. */
#ifndef LIB_CASES_EXTRACTION_H
#define LIB_CASES_EXTRACTION_H

#include "lib/cases/case_cache.h"
#include "lib/cases/lookalikes.h"

#include <foschia/mask.h>
#include <foschia/registry.h>
#include <foschia/table.h>

/* One of a case's images. Its name and an underscore go before the names of its features. */
typedef struct fos_sequence {
    const char *name; /* may be NULL if there is no other */
    size_t file;      /* among the case's, from 0 */
    size_t channel;   /* from 1; or 0, and the image must be grey */
} fos_sequence;

/* One part of a case's mask. Its name follows the sequence's. */
typedef struct fos_named_region {
    const char *name; /* may be NULL if there is no other */
    fos_labels labels;
} fos_named_region;

/* The part of its mask that one case asks for. 0 leaves a field to the extraction. */
typedef struct fos_mask_choice {
    size_t label; /* in place of each region's labels */
    size_t layer; /* the only one that is read, from 1 */
} fos_mask_choice;

typedef struct fos_case_outcome {
    const char *failure;  /* NULL, or the cause with the file; then the case's features are NaN */
    uint64_t image_hash;  /* of the first sequence's pixels, whatever file holds them */
    uint64_t region_hash; /* of the regions, and of any further sequences */
    bool has_spacing;     /* whether the first sequence gives one */
    fos_perceptual_hash perceptual_hash; /* of the first sequence */
    fos_remarks remarks;
    fos_nesting nesting; /* of the mask, if the extraction's regions choose labels by number */
} fos_case_outcome;

typedef struct fos_extraction {
    const fos_registry *registry;
    const fos_component *filters, *extractors; /* the filters go first, on each sequence */
    size_t filter_count, extractor_count;

    size_t cases, files_per_case;
    const char *const *images; /* case after case; or NULL, and `cohort` draws one for each */
    const char *const *masks;  /* read only if an extractor needs a region; NULL for the cohort's */
    const fos_mask_choice *choices; /* optional: one for each case */
    const fos_component *cohort;
    size_t cohort_start; /* its number for the first case */

    int dimensions;                  /* 2 or 3; an image of the other kind fails its case */
    const char *why_dimensions;      /* for that message: "the first image is a volume" */
    const fos_sequence *sequences;   /* at least one, in order of `file` */
    const fos_named_region *regions; /* at least one */
    size_t sequence_count, region_count;
    bool may_be_absent; /* a region that is not there gives missing values, instead of failing */
    bool any_colour;    /* takes the luma of an image in colour, instead of refusing it */

    /* 2D images with `has_depth` are volumes to the extractors for which `as_volume` is true. */
    bool has_depth;
    const bool *as_volume;

    /* Optional: the first file of one case, read already. Its pixels may be taken. */
    fos_image *read_ahead;
    size_t read_ahead_case;

    /* Optional: cases that were measured before, by an extraction that differed only in its cases
     * and dimensions. Those that are measured now are added. */
    fos_case_cache *case_cache;

    fos_thumbnail *thumbnails; /* optional: room for each case's */
    /* On the caller's thread, for each case in order. Returning -1 stops the extraction. */
    int (*report)(void *context, size_t index, const fos_case_outcome *outcome, fos_error *error);
    void *context;
} fos_extraction;

static inline int fos_image_dimensions(const fos_image *image)
{
    return image->size[2] > 1 ? 3 : 2;
}

/* A row for each case. It carries on past a bad case, so that one run names them all. */
FOS_API fos_table *fos_extract(const fos_extraction *extraction, size_t threads, fos_error *error);

#endif
