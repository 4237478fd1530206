/* Kind "cohort": synthetic cases that are drawn on demand and need no files. */
#ifndef FOSCHIA_COHORT_H
#define FOSCHIA_COHORT_H

#include <foschia/image.h>
#include <foschia/plugin.h>

#define FOS_COHORT_VERSION 2
#define FOS_COHORT(table) .kind = "cohort", .version = FOS_COHORT_VERSION, .api = (table)

typedef struct fos_cohort_case {
    size_t patient;         /* from 0 */
    const char *class_name; /* static */
} fos_cohort_case;

/* A case is a 2D image with its mask, and depends only on the parameters and its index. Any thread
 * may ask for any case. */
typedef struct fos_cohort {
    size_t (*count)(const void *params);
    fos_cohort_case (*describe)(const void *params, size_t index);
    int (*draw)(const void *params, size_t index, fos_image *image, fos_image *mask,
                fos_error *error);
} fos_cohort;

#endif
