/* What the learner knows of each feature and of the target, in their own units. */
#ifndef TSK_FEATURES_H
#define TSK_FEATURES_H

#include <foschia/regression.h>

enum { MOST_MARKS = 101 };

/* Standardises a column: (the value within the range - centre) / spread. */
typedef struct standard {
    fos_range range;
    double centre, spread; /* the spread is 0 unless the column varies, on a scale that is usable */
} standard;

typedef struct feature {
    size_t categories; /* 0 for a numeric one */
    size_t mark_count;
    double marks[MOST_MARKS]; /* its distinct percentiles, between which cores may lie */
    standard scale;
} feature;

typedef struct survey {
    feature *features;
    fos_range *ranges; /* of their scales, side by side */
    standard target;
    fos_axis target_axis;
    uint32_t *tested, *sloped; /* the features that may be in a condition, and have a slope */
    size_t tested_count, sloped_count;
} survey;

/* The range beyond which a target is wild. `scratch` has room for each row. */
fos_range usual_targets(const fos_table *table, double *scratch);

/* Of a table that has a target. The caller tests `arena->failed`. */
survey survey_of(const fos_table *table, fos_arena *arena);

/* The value at a place from 0, the first mark, to 1, the last. */
double feature_value(const feature *of, float place);

/* A missing value counts as `usual`. */
void standardise(const standard *by, double usual, const double *values, size_t rows, float *to);

#endif
