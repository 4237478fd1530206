/* Where the cores of a feature's terms may lie. */
#ifndef COMPACT_SCALE_H
#define COMPACT_SCALE_H

#include <foschia/rules.h>

enum { MOST_MARKS = 101, USUAL_TERMS = 3 };

/* Where each of one number of cores may lie, in marks. */
typedef struct core_limits {
    uint8_t next[MOST_MARKS]; /* for a core on each mark, the lowest mark of the next core */
    uint8_t lowest[FOS_MAX_TERMS], highest[FOS_MAX_TERMS]; /* of each core */
} core_limits;

typedef struct scale {
    size_t most_terms;       /* below 2 if the feature does not vary */
    bool crisp;              /* the terms are categories, and there are no marks */
    int count;               /* of marks */
    float marks[MOST_MARKS]; /* ascending and distinct, on the feature's axis */
    core_limits *limits;     /* for each number of terms from 2 */
} scale;

/* A feature's terms. Only a scale's functions change them. */
typedef struct ruler {
    uint8_t terms;
    uint8_t cores[FOS_MAX_TERMS]; /* the number of a mark each */
} ruler;

/* One for each feature. NULL when the arena fails. */
scale *scales_new(const fos_evaluator *evaluator, fos_arena *arena);

/* Untuned terms. */
ruler scale_start(const scale *on);

/* These four are for numeric features that vary. Each pushes other cores out of the way. */

/* From 2 to the most terms, evenly spaced on the marks less the share `inset` at each end. */
ruler scale_spread(const scale *on, size_t terms, double inset);

/* Moves a core by up to `by` marks. */
void scale_push(const scale *on, ruler *tuned, size_t term, int by);

/* The new term gets the number `term`. There must be fewer than the most. */
void scale_insert(const scale *on, ruler *tuned, size_t term);

/* There must be more than 2. */
void scale_remove(const scale *on, ruler *tuned, size_t term);

#endif
