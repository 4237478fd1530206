/* A small rule base with its partitions, as flat bytes. */
#ifndef COMPACT_GENOME_H
#define COMPACT_GENOME_H

#include "scale.h"

enum { LONGEST_RULE = 8, FULL_WEIGHT = 100, FULL_SHAPE = 100 };

/* A condition, without the points of its term. */
typedef struct clause {
    uint32_t feature;
    uint16_t term, relation;
} clause;

/* Has at least one clause, and no two on one feature. */
typedef struct coded_rule {
    uint32_t consequent;
    uint16_t length, weight;
    clause clauses[LONGEST_RULE];
} coded_rule;

/* Room for the most rules is followed by the tuning of each feature. */
typedef struct genome {
    uint32_t count, conditions;
    coded_rule rules[];
} genome;

typedef struct limits {
    size_t rules, conditions, length;
} limits;

/* What all genomes of a fit share. */
typedef struct encoding {
    const fos_view *view;
    limits most;
    size_t size;         /* of a genome */
    size_t tuning_size;  /* of a feature */
    const scale *scales; /* of each feature */
    genome *blank;       /* no rules, and untuned partitions */
    /* The genome that was last decoded. Only the partitions that its rules use are valid. */
    fos_partition *partitions;
    float *floats;
    fos_rule *rules;
    fos_condition *conditions;
} encoding;

/* The caller tests `arena->failed`. */
encoding encoding_new(const fos_evaluator *evaluator, limits most, fos_arena *arena);

/* The mark of each core, `layout.terms` bytes, and then each shape gene up to FULL_SHAPE. */
static inline uint8_t *genome_tuning(const encoding *code, const genome *of, size_t feature)
{
    return (uint8_t *)(of->rules + code->most.rules) + feature * code->tuning_size;
}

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
