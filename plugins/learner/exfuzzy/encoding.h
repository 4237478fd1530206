/* Ex-Fuzzy's chromosome, as a vector of floats in [0, 1] of which any is valid. */
#ifndef EXFUZZY_ENCODING_H
#define EXFUZZY_ENCODING_H

#include <foschia/rules.h>

/* The first two are those of `spacing`, and stay fixed. */
typedef enum partitioning { FIXED_UNIFORM, FIXED_QUANTILES, TUNED } partitioning;

/* A feature that rules may use. */
typedef struct variable {
    size_t feature;
    size_t first_gene; /* of its partition, if that is tuned; otherwise 0 */
    float *scale;      /* what its core genes stand for; NULL if its cores stay put */
} variable;

typedef struct encoding {
    const fos_view *view;
    size_t max_rules, antecedents;
    size_t rule_length, length; /* in genes */
    variable *variables;
    size_t variable_count;
    size_t *classes; /* those that have rows */
    size_t class_count;
    /* The vector in hand, decoded. Partitions are up to date only for the features that its rules
     * use, and borrow its shape genes. */
    fos_partition *partitions;
    float *cores;
    fos_rule *rules;
    fos_condition *conditions;
} encoding;

/* A rule between its genes and its conditions. Indices are into the encoding's lists. */
typedef struct draft {
    size_t class_index, length;
    struct slot {
        size_t variable, term;
    } slots[FOS_MAX_CONDITIONS];
} draft;

int encoding_start(encoding *code, const fos_evaluator *evaluator, size_t max_rules,
                   size_t antecedents, partitioning how, fos_arena *arena, fos_error *error);

/* Writes the genes of untuned partitions, with cores that share out the distinct values evenly. */
void encode_partitions(const encoding *code, float *genes);

/* Writes a rule's genes. The draft fills every slot; those past its length are switched off. */
void encode_rule(const encoding *code, size_t index, const draft *rule, float *genes);

void decode_partition(encoding *code, const variable *of, const float *genes);

/* Fills `rules`, ordered by class and with no repeats, and returns how many: at least one. */
size_t decode_rules(encoding *code, const float *genes);

#endif
