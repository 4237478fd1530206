/* A search that keeps an archive of the solutions that no other dominates, and breeds two of them
 * at random. It never looks inside a genome, so it drives any rule learner.
 * The contract is in foschia/moea.h. */
#include <foschia/moea.h>

#include <string.h>

typedef struct settings {
    int evaluations, archive;
} settings;

/* The archive is the front itself, in its order, with room for one more. */
typedef struct search {
    const fos_problem *problem;
    fos_front *front;
    double *point; /* the objectives of the solution in hand */
} search;

static unsigned char *genome_of(const search *self, size_t i)
{
    return self->front->genomes + i * self->problem->genome_size;
}

static double *point_of(const search *self, size_t i)
{
    return self->front->objectives + i * self->problem->objectives;
}

static void put(const search *self, size_t i, const void *genome, const double *point)
{
    memcpy(genome_of(self, i), genome, self->problem->genome_size);
    memcpy(point_of(self, i), point, self->problem->objectives * sizeof *point);
}

static void drop(const search *self, size_t i)
{
    for (self->front->count--; i < self->front->count; i++)
        put(self, i, genome_of(self, i + 1), point_of(self, i + 1));
}

/* Objectives are minimised. */
static bool is_no_worse(const search *self, const double *a, const double *b)
{
    for (size_t k = 0; k < self->problem->objectives; k++)
        if (a[k] > b[k])
            return false;
    return true;
}

static bool comes_first(const search *self, const double *a, const double *b)
{
    size_t k = 0;
    while (k + 1 < self->problem->objectives && a[k] == b[k])
        k++;
    return a[k] < b[k];
}

/* A newcomer replaces its equal, so that the search drifts along a plateau. */
static void offer(const search *self, const void *genome)
{
    self->problem->evaluate(self->problem->context, genome, self->point);
    for (size_t i = self->front->count; i-- > 0;) {
        if (is_no_worse(self, self->point, point_of(self, i)))
            drop(self, i);
        else if (is_no_worse(self, point_of(self, i), self->point))
            return;
    }
    size_t i = self->front->count++;
    for (; i > 0 && comes_first(self, self->point, point_of(self, i - 1)); i--)
        put(self, i, genome_of(self, i - 1), point_of(self, i - 1));
    put(self, i, genome, self->point);
}

static bool leads_an_objective(const search *self, size_t i)
{
    for (size_t k = 0; k < self->problem->objectives; k++) {
        size_t best = 0;
        for (size_t other = 1; other < self->front->count; other++)
            best = point_of(self, other)[k] < point_of(self, best)[k] ? other : best;
        if (best == i)
            return true;
    }
    return false;
}

/* All memory comes from `arena`, and all randomness from `random`. */
static int run(const void *params, const fos_problem *problem, fos_random *random, fos_arena *arena,
               fos_front *front, fos_error *error)
{
    const settings *with = params;
    size_t capacity = (size_t)with->archive;
    if (capacity < problem->objectives)
        return fos_fail(error, "archive must be at least %zu, one for each objective",
                        problem->objectives);
    size_t slots = capacity + 1;
    *front = (fos_front){.genomes = fos_arena_take(arena, slots, problem->genome_size),
                         .objectives = FOS_TAKE(arena, double, slots * problem->objectives)};
    search self = {problem, front, FOS_TAKE(arena, double, problem->objectives)};
    void *children[] = {fos_arena_take(arena, 1, problem->genome_size),
                        fos_arena_take(arena, 1, problem->genome_size)};
    if (arena->failed)
        return fos_fail_memory(error);

    for (int spent = 0; spent < with->evaluations; spent++) {
        if (spent < 2) {
            problem->create(problem->context, random, children[spent]);
        } else if (spent % 2 == 0) {
            const void *mother = genome_of(&self, fos_random_below(random, front->count));
            const void *father = genome_of(&self, fos_random_below(random, front->count));
            problem->vary(problem->context, random, mother, father, children[0], children[1]);
        }
        offer(&self, children[spent % 2]);
        while (front->count > capacity) {
            size_t i = fos_random_below(random, front->count);
            if (!leads_an_objective(&self, i))
                drop(&self, i);
        }
    }
    return 0;
}

/* Each row declares a parameter: its field, default, range and meaning. */
static const fos_param schema[] = {
    FOS_INTEGER(settings, evaluations, 10000, 1, 2000000000, "how many solutions are evaluated"),
    FOS_INTEGER(settings, archive, 128, 2, 10000, "the most solutions that are kept"),
};

static const fos_moea api = {.search = run};

static const fos_plugin plugin = {
    FOS_MOEA(&api), .name = "PLUGIN_NAME",
    .summary = "Random parents from an archive of the solutions that none dominates",
    /* Its words in a report. Cite a paper as {@Author A. Title. Journal 2020;1:2.} */
    .methods = "a random search of {evaluations} evaluations", FOS_SCHEMA(settings, schema),
    .state_version = 1, /* raise it when saved models would no longer mean the same */
};

FOS_MODULE(&plugin);
