/* The chromosome of rule and condition selection, and its operators. */
#ifndef RCS_GENOME_H
#define RCS_GENOME_H

#include <foschia/random.h>
#include <foschia/rules.h>

/* A candidate rule, with a bit for each of its conditions that is kept; at least one is. */
typedef struct pick {
    uint32_t candidate, kept;
    float gene; /* 1 unless the inference method has weights tuned */
} pick;

/* Picks are in the candidates' order, without repeats, and include a rule for every class that
 * has a candidate. Room for `max_rules` of them is followed by the partitions' floats. */
typedef struct genome {
    uint64_t count;
    pick picks[];
} genome;

/* A float that may be tuned, and its bounds. */
typedef struct knob {
    size_t at;
    float least, most;
} knob;

typedef struct rates {
    double rule_crossover, core_crossover, rule_mutation, core_mutation, add, remove, flip;
} rates;

typedef struct encoding {
    const fos_rule *candidates;
    size_t candidate_count, max_rules, classes;
    bool tunes_weights;
    const float *first_floats;
    size_t float_count;
    knob *knobs;
    size_t knob_count;
    rates chance;
    size_t min_rules; /* the classes that have a candidate */
    genome *spare;    /* to undo a change */
} encoding;

/* Completes an encoding whose fields up to `float_count`, and `chance`, are set. Inner cores may
 * move up to the midpoints between their first position and their neighbours', so they stay in
 * order. Check the arena for failure. */
void encoding_finish(encoding *code, const fos_view *view, const fos_partition *partitions,
                     fos_arena *arena);

size_t genome_size(const encoding *code);
float *genome_floats(const encoding *code, const genome *of);

void genome_create(const encoding *code, fos_random *random, genome *made);
void genome_vary(const encoding *code, fos_random *random, const genome *const parents[2],
                 genome *const children[2]);

#endif
