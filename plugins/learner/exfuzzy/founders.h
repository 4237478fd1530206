/* The vectors that a search starts from. */
#ifndef EXFUZZY_FOUNDERS_H
#define EXFUZZY_FOUNDERS_H

#include "encoding.h"

#include <foschia/random.h>

/* What the training rows say about the untuned terms. */
typedef struct survey {
    const encoding *code;
    float *untuned; /* a vector with the partitions' first genes */
    uint8_t *term;  /* that each row fits best, variable after variable */
    size_t most_terms;
    float *merit; /* of each term of each variable, for each class */
} survey;

int survey_rows(survey *made, encoding *code, fos_evaluator *evaluator, fos_arena *arena,
                fos_error *error);

/* Writes a vector whose rules each describe one training row. */
void found_on_rows(const survey *rows, fos_random *random, float *genes);

#endif
