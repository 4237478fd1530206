/* The training rows, and the ramps that their features offer as conditions. */
#ifndef HAZARDS_COHORT_H
#define HAZARDS_COHORT_H

#include <foschia/random.h>
#include <foschia/table.h>

enum { MOST_MARKS = 7 };

/* The few percentiles of a numeric feature at which a ramp may start or end. They differ. */
typedef struct marks {
    uint16_t count;
    double at[MOST_MARKS];
} marks;

/* Rises from 0 at one mark to 1 at a later one. For a category, both are its number. */
typedef struct ramp {
    uint32_t feature;
    uint16_t from, to;
} ramp;

typedef struct cohort {
    fos_table *table; /* if it is large, in random order, so that its first rows are a sample */
    double *weights;  /* those of one patient's rows sum to 1 */
    uint32_t *first;  /* of each row: its patient's first */
    marks *marks;     /* of each feature */
} cohort;

/* So many rows are a sample that shows the shape of any function of the features. */
enum { AMPLE_ROWS = 2048 };

/* The caller frees `table`, after a failure too. */
int cohort_of(const fos_table *training, fos_random *random, cohort *made, fos_arena *arena,
              fos_error *error);

/* Writes a ramp's memberships on the first `rows`. A missing value has a half, as in any rule. */
void ramp_fill(const cohort *of, ramp which, size_t rows, float *memberships);

/* Centres a column on its weighted mean, and returns its weighted variance. */
double centre(const cohort *of, size_t rows, float *column);

#endif
