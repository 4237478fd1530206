/* A small rule base with its partitions, as flat bytes. It holds no constant and no slope's value:
 * least squares give those. */
#ifndef TSK_GENOME_H
#define TSK_GENOME_H

#include "features.h"

enum { MOST_RULES = 32, MOST_CONDITIONS = 64, LONGEST_RULE = 6, MOST_SLOPES = 128 };

/* A genome may propose so many more slopes than it may keep. */
enum { SPARE_SLOPES = 8 };

/* On a numeric feature, "at least" rises from the core before its term's, "at most" falls to the
 * core after it, and "is" does both. Those cores always exist. */
typedef struct clause {
    uint32_t feature;
    uint16_t term, relation;
} clause;

/* Has no two clauses on one feature. */
typedef struct coded_rule {
    uint16_t length;
    uint16_t term;    /* of the output, for Mamdani */
    float log_weight; /* to the base 2; only differences between rules count */
    clause clauses[LONGEST_RULE];
} coded_rule;

/* The partition of a numeric feature that is in some clause. */
typedef struct tuning {
    uint32_t feature, terms;
    float places[FOS_MAX_TERMS]; /* of the cores, ascending; see feature_value */
    float genes[FOS_MAX_TERMS][FOS_MAX_GENES];
} tuning;

typedef struct coded_slope {
    uint32_t rule, feature;
} coded_slope;

/* The first rule is the default, and the only one without clauses. */
typedef struct genome {
    uint32_t rule_count, tuning_count, slope_count;
    float noise; /* the parent's mean squared error, which sets the ridge */
    coded_rule rules[MOST_RULES];
    coded_slope slopes[MOST_SLOPES + SPARE_SLOPES];
    tuning tunings[MOST_CONDITIONS + LONGEST_RULE];
} genome;

_Static_assert(sizeof(genome) % 8 == 0, "a search needs whole words");

typedef struct limits {
    size_t rules, conditions, length, slopes;
    size_t output_terms; /* 0 for TSK */
} limits;

size_t genome_conditions(const genome *of);
size_t genome_cores(const genome *of);

/* NULL if the feature has none. */
tuning *genome_tuning(genome *of, size_t feature_index);

/* Does nothing if the genome has that slope, or has `most` already. */
void genome_add_slope(genome *of, size_t rule, size_t feature_index, size_t most);

/* With its slopes. */
void genome_drop_rule(genome *of, size_t rule);

/* Makes room for a core with that number, which the caller places. No clause changes its own. */
void genome_insert_core(genome *of, tuning *in, size_t core);

/* Drops the cores and the partitions that no clause needs, which changes no membership. */
void genome_tidy(genome *of);

/* A genome's rules, on one evaluator's axes. A rule's gene is its weight. */
typedef struct decoded {
    fos_partition *partitions; /* of each feature; only those in a clause have terms */
    fos_rule rules[MOST_RULES];
    fos_condition conditions[MOST_CONDITIONS];
    float cores[MOST_CONDITIONS][FOS_MAX_TERMS];
    float genes[MOST_CONDITIONS][FOS_MAX_TERMS * FOS_MAX_GENES];
} decoded;

void genome_decode(const genome *of, const survey *known, const fos_view *view, decoded *to);

#endif
