/* Maps of a case's features. The case is read as an extraction reads it, and each extractor maps
 * where it would have measured. */
#ifndef LIB_CASES_MAPS_H
#define LIB_CASES_MAPS_H

#include "lib/cases/inspection.h"

/* Each function fails with -1, which ends the mapping. */
typedef struct fos_mapping {
    /* First, and on the caller's thread: the features that have maps. */
    int (*start)(void *context, fos_names names, fos_error *error);
    /* As in a fos_map_sink, with an index among those names and a view of the map's sequence. The
     * features of a region that is absent never come. */
    int (*take)(void *context, size_t index, const fos_map *map, const fos_view *view,
                fos_error *error);
    int (*advance)(void *context, fos_error *error);
    void *context;
} fos_mapping;

/* The source has one case. `seen` gets only views, and must be freed even after an error. */
FOS_API int fos_map_case(const fos_extraction *extraction, const fos_mapping *mapping,
                         size_t threads, fos_inspection *seen, fos_remarks *remarks,
                         fos_error *error);

#endif
