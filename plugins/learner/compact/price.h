/* What a rule base's size and weights cost, in units of the loss. */
#ifndef COMPACT_PRICE_H
#define COMPACT_PRICE_H

#include "genome.h"
#include "loss.h"

typedef struct prices {
    double condition;
    double reading; /* the part of that which does not guard against chance */
    double ridge;   /* of the square of what a rule adds to the log odds */
} prices;

prices prices_for(const judge *by, double parsimony);

/* Above 0 for a rule that would mislead, since it fires far more on another class than its own. */
double doubt_of(const fos_fired *rule, size_t classes);

/* `fired` are the genome's rules. */
double price_of(const encoding *code, const genome *of, const fos_fired *fired, prices at);

/* These two are for a genome that was searched for, and that the judge heard last. */

/* A cautious guess of its loss on new patients, where some other model has `attainable`. */
double loss_to_expect(const judge *by, const genome *of, double attainable);

/* By how much its log odds should shrink for new rows; above 0, and at most 1. */
double shrinkage_of(const judge *by, const genome *of);

#endif
