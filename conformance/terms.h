/* One term of a set, and values to measure it on. */
#ifndef CONFORMANCE_TERMS_H
#define CONFORMANCE_TERMS_H

#include <foschia/random.h>
#include <foschia/set.h>

enum { TERM_ROWS = 5 * FOS_LANES };

typedef struct term_sample {
    fos_span span;
    float genes[FOS_MAX_GENES], values[TERM_ROWS];
    float points[FOS_MAX_POINTS], planes[FOS_MAX_PLANES * TERM_ROWS];
} term_sample;

/* Ties, shoulders and every scale, with values on and just beside the cores. The first value is
 * the term's own core. */
term_sample draw_term(fos_random *random);

/* Fills the points, and the planes of the first `rows` values. */
void measure_term(const fos_component *set, term_sample *at, size_t rows);

#endif
