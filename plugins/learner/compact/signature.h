/* A rule base of many light rules, for tables on which a search would find chance. */
#ifndef COMPACT_SIGNATURE_H
#define COMPACT_SIGNATURE_H

#include "genome.h"
#include "loss.h"

enum { LONGEST_SIGNATURE = 50 };

typedef struct signature {
    genome *rules; /* NULL if there is none */
    double loss;   /* on rows that were held out */
} signature;

/* At most `most` rules of one condition each, and a default. There is none unless votes add up and
 * just two classes have rows. It draws nothing at random. The caller tests `arena->failed`. */
signature signature_fit(encoding *code, const judge *by, size_t most, fos_arena *arena);

#endif
