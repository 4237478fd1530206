/* Proposes conditions. */
#ifndef COMPACT_SCOUT_H
#define COMPACT_SCOUT_H

#include "genome.h"

#include <foschia/random.h>

typedef struct scout {
    const fos_view *view;
    clause *clauses; /* all that can be written with untuned terms */
    size_t count;
    size_t stride;    /* `count`, padded */
    uint8_t *degrees; /* row after row of the view: each clause's untuned membership, to 255 */
    int16_t *merits;  /* of each clause */
} scout;

/* The caller tests `arena->failed`. */
scout scout_new(fos_evaluator *evaluator, encoding *code, fos_arena *arena);

/* Each gives a clause on a feature that the rule does not use, or NULL if it finds none. */
const clause *scout_any(const scout *self, fos_random *random, const coded_rule *rule);

/* One that tells the rule's class from the others, on rows drawn in proportion to `interest`. */
const clause *scout_best(scout *self, fos_random *random, const coded_rule *rule,
                         const float *interest);

#endif
