/* What a rule base pays for being hard to read or to believe, in the unit of the loss. */
#ifndef COMPACT_PRICE_H
#define COMPACT_PRICE_H

#include "genome.h"

double price_of_condition(size_t patients, const fos_table *training, const double *class_weights);

/* `fired` are the genome's rules, and `condition` is the price of a plain one. */
double price_of(const encoding *code, const genome *of, const fos_fired *fired, double condition);

#endif
