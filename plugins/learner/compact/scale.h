/* Where the cores of a feature's terms may lie. */
#ifndef COMPACT_SCALE_H
#define COMPACT_SCALE_H

#include <foschia/rules.h>

enum { MOST_MARKS = 101 };

/* A core is the number of a mark. */
typedef struct scale {
    size_t terms;            /* 1 if the feature does not vary */
    bool crisp;              /* the terms are categories, and there are no marks */
    int count;               /* of marks */
    int gap;                 /* the fewest marks from one core to the next; at least 1 */
    float marks[MOST_MARKS]; /* ascending and distinct, on the feature's axis */
} scale;

/* One for each feature. NULL when the arena fails. */
scale *scales_new(const fos_evaluator *evaluator, fos_arena *arena);

/* Writes untuned cores. */
void scale_start(const scale *on, uint8_t *cores);

/* Moves a core by up to `by` marks, pushing its neighbours ahead of it. */
void scale_push(const scale *on, uint8_t *cores, size_t term, int by);

#endif
