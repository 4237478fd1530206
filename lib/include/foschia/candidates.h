/* Kind "candidates": proposes the rules from which a learner selects. */
#ifndef FOSCHIA_CANDIDATES_H
#define FOSCHIA_CANDIDATES_H

#include <foschia/random.h>
#include <foschia/rules.h>

#define FOS_CANDIDATES(table)                                                                      \
    .kind = "candidates", .version = FOS_CANDIDATES_VERSION, .api = (table)

typedef struct fos_candidates {
    /* Proposes at least one rule over `partitions`, which has an entry for each feature. Takes all
     * memory from `arena`. Threads may call it at once, each with its own evaluator. */
    int (*propose)(const void *params, fos_evaluator *evaluator, const fos_partition *partitions,
                   fos_random *random, fos_arena *arena, const fos_rule **rules, size_t *count,
                   fos_error *error);
} fos_candidates;

#endif
