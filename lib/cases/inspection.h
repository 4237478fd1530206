/* What some features mean, and where they lie on a case. The case is measured again as an
 * extraction measures it, and each extractor marks its own zones. */
#ifndef LIB_CASES_INSPECTION_H
#define LIB_CASES_INSPECTION_H

#include "lib/cases/extraction.h"

#include <foschia/extractor.h>

/* One slice of a sequence, before any filter: the one on which the regions together are largest,
 * or else the middle one. */
typedef struct fos_view {
    size_t sequence;
    size_t channel;       /* from 1, if it was chosen from an unnamed sequence; or 0 */
    size_t slice, slices; /* the former counts from 0 */
    fos_image image;      /* of one channel, with the geometry of the whole */
    uint8_t **regions;    /* for each of the source's, its marks; NULL if it was not measured */
} fos_view;

typedef struct fos_inspected {
    bool is_extracted;             /* if not, the rest is empty */
    const char *sequence, *region; /* the names in its own, or NULL */
    fos_caption caption;
    const fos_view *view;
    uint8_t *marks; /* NULL if it has no zone or no value */
} fos_inspected;

/* Start from {0}. */
typedef struct fos_inspection {
    fos_inspected *features; /* one for each name */
    fos_view *views;         /* one for each sequence, and then any of channels */
    size_t view_count;
    bool lacks_regions; /* an extractor needs one, and none is there */
    fos_arena arena;
} fos_inspection;

/* The source has one case, or none, which gives only the captions. The result borrows from the
 * extraction, and must be freed even after an error. */
FOS_API int fos_inspect(const fos_extraction *extraction, fos_names names, fos_inspection *result,
                        fos_error *error);
FOS_API void fos_inspection_free(fos_inspection *inspection);

#endif
