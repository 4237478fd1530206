/* What one thread holds. plan.c decides what is measured, and case.c measures it. */
#ifndef LIB_CASES_EXTRACTION_PRIVATE_H
#define LIB_CASES_EXTRACTION_PRIVATE_H

#include "lib/cases/inspection.h"

#define ALL_SEQUENCES SIZE_MAX
#define NO_REGION SIZE_MAX

/* One call of an extractor. */
typedef struct step {
    const fos_component *extractor;
    void *workspace;
    size_t sequence, region;
    size_t first, count; /* its features */
    bool draws, is_skipped;
} step;

/* Is shown each sequence before the filters, with its regions cut. Then it is either shown each
 * step that succeeds, or takes each in the place of its extractor's `extract`. */
typedef struct watcher {
    int (*sequence)(void *context, size_t sequence, const fos_image *image, fos_error *error);
    int (*step)(void *context, const step *call, const fos_image *image, fos_error *error);
    int (*measure)(void *context, const step *call, const fos_image *image,
                   const fos_region *region, fos_error *error);
    void *context;
} watcher;

typedef struct worker {
    const fos_extraction *extraction;
    void **workspaces;
    step *steps;
    const char **names;
    size_t step_count, features, picture_side;
    bool needs_region, needs_grey, needs_channels;
    bool is_anonymous; /* nobody will ask which cases are alike, so none is hashed */

    const watcher *watcher; /* or NULL */
    double *values;
    fos_loaded loaded;
    fos_image chosen, stack, widened;
    fos_region *regions;
    fos_image grid; /* the size and geometry that `regions` were cut for; it has no pixels */
    fos_arena arena;
} worker;

worker *fos_worker_open(const fos_extraction *extraction, fos_error *error);
void fos_worker_close(worker *self);

/* Fills `self->values`, the hashes of the result, and any picture and thumbnail. */
int fos_worker_measure(worker *self, size_t index, fos_case_result *result, uint8_t *picture,
                       fos_error *error);

/* For a watcher. The inspection's `views` must have room. */
int fos_add_view(fos_inspection *result, const worker *from, size_t sequence,
                 const fos_image *image, fos_error *error);

#endif
