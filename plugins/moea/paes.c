/* (2+2)M-PAES (Cococcioni et al. 2007), after the Pareto archived evolution strategy of Knowles and
 * Corne (2000). Two distinct members of an archive of non-dominated solutions have two children,
 * and each child that neither parent dominates is offered to the archive. A full archive sheds a
 * solution from the most crowded cell of a grid over the objectives.
 *
 * Departures:
 * - A child that equals a member in every objective replaces it. The archive holds no duplicates,
 *   and the search drifts along plateaus.
 * - The best solution of each objective is never shed.
 * - The grid spans the archive as it is when it overflows, so it also shrinks with the front. */
#include "common/archive.h"

typedef struct settings {
    int evaluations, archive, divisions;
} settings;

static int search(const void *params, const fos_problem *problem, fos_random *random,
                  fos_arena *arena, fos_front *front, fos_error *error)
{
    const settings *wanted = params;
    fos_archive self;
    if (fos_archive_open(&self, problem, (size_t)wanted->archive, (size_t)wanted->divisions, 0,
                         random, arena, error))
        return -1;
    self.pool.budget = (size_t)wanted->evaluations;
    for (size_t founders = 0; founders < 2 && self.pool.budget > 0; founders++) {
        fos_pool_create(&self.pool, self.slots[self.count]);
        fos_archive_offer(&self, self.slots[self.count]);
    }
    while (self.pool.budget > 0)
        fos_archive_breed(&self);
    return fos_pool_front(&self.pool, self.slots, self.count, arena, front, error);
}

static const fos_param schema[] = {
    FOS_EVALUATIONS(settings),
    FOS_ARCHIVE(settings),
};

static const fos_moea api = {.search = search};

static const fos_plugin plugin = {
    FOS_MOEA(&api),
    .name = "paes",
    .summary = "(2+2)M-PAES: two parents at a time from an archive thinned by a grid",
    .methods =
        "(2+2)M-PAES {@Knowles JD, Corne DW. Approximating the nondominated front using the Pareto "
        "archived evolution strategy. Evolutionary Computation 2000;8(2):149–172.|Antonelli M, "
        "Ducange P, Lazzerini B, Marcelloni F. Multi-objective evolutionary design of granular "
        "rule-based classifiers. Granular Computing 2016;1:37–58.} for {evaluations} evaluations",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
