/* Extracts features from many cases on threads, holding one image a thread. */
#ifndef FOSCHIA_EXTRACTION_H
#define FOSCHIA_EXTRACTION_H

#include <foschia/lookalikes.h>
#include <foschia/registry.h>
#include <foschia/table.h>

typedef struct fos_case_files {
    const char *image;
    const char *mask; /* read only if an extractor needs the region; may otherwise be NULL */
} fos_case_files;

typedef struct fos_case_outcome {
    const char *failure; /* NULL, or the cause with the file; then the case's features are NaN */
    uint64_t image_hash, region_hash; /* of the pixels, whatever file holds them */
} fos_case_outcome;

typedef struct fos_extraction {
    const fos_registry *registry;
    const fos_component *extractors;
    size_t extractor_count;
    size_t cases;
    const fos_case_files *files; /* of each case; or NULL, and `cohort` draws them */
    const fos_component *cohort;
    bool any_colour;           /* takes the luma of an image in colour, instead of refusing it */
    fos_thumbnail *thumbnails; /* optional: room for each case's */
    /* On the caller's thread, for each case in order. Returning -1 stops the extraction. */
    int (*report)(void *context, size_t index, const fos_case_outcome *outcome, fos_error *error);
    void *context;
} fos_extraction;

/* A row for each case. It carries on past a bad case, so that one run names them all. */
FOS_API fos_table *fos_extract(const fos_extraction *extraction, size_t threads, fos_error *error);

#endif
