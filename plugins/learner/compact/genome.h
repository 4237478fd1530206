/* A small rule base with its partitions, as flat bytes. */
#ifndef COMPACT_GENOME_H
#define COMPACT_GENOME_H

#include "scale.h"

enum { LONGEST_RULE = 8, FULL_SHAPE = 100 };

/* A tuned weight is what a rule that fires fully adds to its class's log odds. A lighter one would
 * take up room and decide next to nothing. */
#define LIGHTEST 0.02F
#define HEAVIEST 32.0F

static inline float bounded_weight(float weight)
{
    return fos_min(fos_max(weight, LIGHTEST), HEAVIEST);
}

/* A condition, without the points of its term. A numeric feature's first term is written "at most"
 * and its last "at least", since they have shoulders. */
typedef struct clause {
    uint32_t feature;
    uint16_t term, relation;
} clause;

/* Has no two clauses on one feature, and keeps them in the order of their features. A genome has at
 * least one clause. With tuned weights its first rule, and no other, has none: that is its default.
 */
typedef struct coded_rule {
    uint16_t consequent, length;
    float weight;
    clause clauses[LONGEST_RULE];
} coded_rule;

typedef struct tuning {
    ruler ruler;
    uint8_t shapes[]; /* the set's genes, term after term, up to FULL_SHAPE */
} tuning;

/* Room for the most rules is followed by the tuning of each feature. */
typedef struct genome {
    uint32_t count, conditions;
    float sharpness; /* with tuned weights, always HEAVIEST */
    coded_rule rules[];
} genome;

typedef struct limits {
    size_t rules, conditions, length;
} limits;

/* What all genomes of a fit share. */
typedef struct encoding {
    const fos_view *view;
    limits most;
    size_t size;               /* of a genome */
    size_t tuning_size;        /* of a feature */
    const scale *scales;       /* of each feature */
    genome *blank;             /* no rules, and untuned partitions */
    fos_partition *partitions; /* of each feature, as it was last decoded */
    fos_rule *rules;           /* of the genome that was last decoded */
    /* Each rule has places for the most conditions, with the clause and tuning that each is of. */
    fos_condition *conditions;
    clause *decoded;
    char *tunings;
} encoding;

/* The caller tests `arena->failed`. */
encoding encoding_new(const fos_evaluator *evaluator, limits most, fos_arena *arena);

static inline tuning *genome_tuning(const encoding *code, const genome *of, size_t feature)
{
    return (tuning *)((char *)(of->rules + code->most.rules) + feature * code->tuning_size);
}

/* The terms that a relation can name. */
typedef struct term_range {
    size_t first, count;
} term_range;

term_range terms_for(const scale *on, size_t terms, fos_relation relation);

/* Fills code->partitions[feature]. */
void genome_decode_partition(encoding *code, const genome *of, size_t feature);

/* Returns code->rules. */
const fos_rule *genome_decode(encoding *code, const genome *of);

static inline bool rule_uses(const coded_rule *rule, size_t feature)
{
    for (size_t i = 0; i < rule->length; i++)
        if (rule->clauses[i].feature == feature)
            return true;
    return false;
}

bool genome_uses(const genome *of, size_t feature);

#endif
