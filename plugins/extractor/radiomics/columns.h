/* Which columns the settings ask for, and the jobs that measure them. */
#ifndef RADIOMICS_COLUMNS_H
#define RADIOMICS_COLUMNS_H

#include "diagnostics.h"
#include "images.h"

extern const char *const rad_family_choices[];
extern const char *const rad_aggregation_choices[];

enum { RAD_MAX_JOBS = 32 };

/* What is measured on one image. */
typedef struct rad_agenda {
    rad_job jobs[RAD_MAX_JOBS];
    size_t count;
} rad_agenda;

/* What a column stands for. */
typedef struct rad_meaning {
    const rad_family *family;
    int measure;
    size_t job;             /* in its agenda */
    bool merged;            /* it is read from that job's merged result */
    const rad_image *image; /* NULL for a shape in PyRadiomics' convention */
} rad_meaning;

typedef struct rad_columns {
    rad_image images[RAD_MAX_IMAGES];
    size_t image_count;
    rad_agenda shape, *agendas; /* the latter of each image */
    bool diagnoses[RAD_STEPS];
    double diagnostics[RAD_STEPS][RAD_DIAGNOSTICS];

    const char **names;
    const double **sources; /* in the jobs' results */
    rad_meaning *meanings;
    size_t count;
} rad_columns;

/* Refuses a name in `features` that the convention does not have. */
int rad_check_features(const rad_settings *settings, fos_error *error);

/* `columns` starts as zeros, and must not move afterwards. */
int rad_choose_columns(rad_columns *columns, const rad_settings *settings, int dimensions,
                       fos_arena *arena, fos_error *error);

#endif
