/* From cases to what a segmenter takes, whether it is to learn or to segment. */
#ifndef LIB_CASES_STACKS_H
#define LIB_CASES_STACKS_H

#include "lib/cases/segmentation.h"

/* Consecutive slices of one size and spacing, or one volume. */
typedef struct fos_stack {
    size_t first, count; /* its cases */
    fos_loaded *cases;
    fos_series series;
    int axes[3]; /* the stored axes that are the series' x, y and z */
} fos_stack;

typedef struct fos_stack_visitor {
    int (*take)(void *context, fos_stack *stack, fos_error *error);
    /* Optional: hears of a case that cannot be loaded. Without it, such a case is a failure. */
    int (*blame)(void *context, size_t index, fos_error *error);
    void *context;
} fos_stack_visitor;

/* Where each series starts, and then the number of cases. NULL when out of memory. */
size_t *fos_find_series(const fos_source *source, size_t *count, fos_arena *arena);

/* Loads the cases from `start` to before `end`, until one does not fit the stack, and so on. */
int fos_visit_stacks(const fos_segmentation *job, size_t start, size_t end,
                     const fos_stack_visitor *visitor, fos_error *error);

/* Replaces a byte for each pixel, from malloc: in the stored order by the series', or back. */
int fos_turn_marks(const fos_stack *stack, bool goes_back, uint8_t **marks, fos_error *error);

#endif
