/* Rule and condition selection, as Miglionico et al. 2024 use it. From candidate rules it selects
 * rules, and conditions within them, while it moves the inner cores of each partition. A search
 * minimises the training error and the total rule length. With moea.paes this is PAES-RCS.
 * docs/methods/rule-learners.md lists the operators and the departures from the skmoefs package. */
#include "genome.h"
#include "race.h"

#include "common/partitions.h"

#include <foschia/candidates.h>
#include <foschia/moea.h>
#include <foschia/rulebase.h>

#include <math.h>
#include <stdlib.h>

enum { BY_CONDITIONS, BY_RULES };

typedef struct settings {
    fos_component sets, inference, search, candidates;
    const json_t *class_weights;
    int max_rules, partition, complexity, race;
    double rule_crossover, core_crossover, rule_mutation, core_mutation, add, remove, flip;
} settings;

typedef struct selection {
    const settings *with;
    fos_evaluator *evaluator;
    const fos_view *view;
    encoding code;
    race scorer;
    /* The genome in hand, decoded. */
    fos_partition *partitions;
    fos_rule *rules;
    fos_condition *conditions;
} selection;

/* Returns the total rule length. */
static size_t decode(selection *self, const genome *of)
{
    partitions_point(self->view, genome_floats(&self->code, of), self->partitions);
    fos_condition *next = self->conditions;
    for (size_t r = 0; r < of->count; r++) {
        const fos_rule *candidate = &self->code.candidates[of->picks[r].candidate];
        const fos_condition *first = next;
        for (uint32_t kept = of->picks[r].kept; kept; kept &= kept - 1) {
            const fos_condition *untuned = &candidate->conditions[__builtin_ctz(kept)];
            *next++ = fos_condition_of(self->view->logic, self->partitions, untuned->feature,
                                       untuned->term, (fos_relation)untuned->relation);
        }
        self->rules[r] =
            (fos_rule){first, (size_t)(next - first), candidate->consequent, of->picks[r].gene};
    }
    return (size_t)(next - self->conditions);
}

static void create(void *context, fos_random *random, void *made)
{
    genome_create(&((selection *)context)->code, random, made);
}

static void vary(void *context, fos_random *random, const void *first_parent,
                 const void *second_parent, void *first_child, void *second_child)
{
    genome_vary(&((selection *)context)->code, random,
                (const genome *const[]){first_parent, second_parent},
                (genome *const[]){first_child, second_child});
}

static void evaluate(void *context, const void *solution, double *objectives)
{
    selection *self = context;
    size_t rules = ((const genome *)solution)->count, conditions = decode(self, solution);
    size_t complexity = self->with->complexity == BY_RULES ? rules : conditions;
    objectives[0] = race_error(&self->scorer, self->rules, rules, complexity);
    objectives[1] = (double)complexity;
}

static int by_class(const void *first, const void *second)
{
    const fos_rule *a = first, *b = second;
    if (a->consequent != b->consequent)
        return a->consequent < b->consequent ? -1 : 1;
    return (a->conditions > b->conditions) - (a->conditions < b->conditions);
}

static size_t most_rules(const settings *with, const fos_table *training)
{
    return (size_t)with->max_rules > training->classes ? (size_t)with->max_rules
                                                       : training->classes;
}

static int prepare(selection *self, fos_random *random, fos_arena *arena, fos_error *error)
{
    const settings *with = self->with;
    encoding *code = &self->code;
    code->classes = self->view->table->classes;
    code->tunes_weights = self->view->logic->tunes_weights;
    code->float_count = partition_floats(self->view);
    code->chance = (rates){with->rule_crossover,
                           with->core_crossover,
                           with->rule_mutation,
                           with->core_mutation,
                           with->add,
                           with->remove,
                           with->flip};
    float *floats = FOS_TAKE(arena, float, code->float_count);
    code->first_floats = floats;
    self->partitions = partitions_start(self->evaluator, (spacing)with->partition, floats, arena);
    if (!self->partitions)
        return fos_fail_memory(error);

    const fos_candidates *source = with->candidates.plugin->api;
    if (source->propose(with->candidates.params, self->evaluator, self->partitions, random, arena,
                        &code->candidates, &code->candidate_count, error))
        return -1;
    size_t wanted = most_rules(with, self->view->table);
    code->max_rules = wanted < code->candidate_count ? wanted : code->candidate_count;
    self->rules = FOS_TAKE(arena, fos_rule, code->max_rules);
    self->conditions = FOS_TAKE(arena, fos_condition, code->max_rules * FOS_MAX_CONDITIONS);
    encoding_finish(code, self->view, self->partitions, arena);
    if (arena->failed)
        return fos_fail_memory(error);
    return race_open(&self->scorer, self->evaluator, with->class_weights, code->max_rules,
                     (size_t)with->race, random, arena, error);
}

static const genome *member_of(const selection *self, const fos_front *front, size_t i)
{
    return (const genome *)(front->genomes + i * genome_size(&self->code));
}

/* Marks those that err less on all rows than every simpler one. A race's estimate can reach the
 * front once the search has shed the rival that dominates it. NULL if the arena fails. */
static const bool *confirm(selection *self, const fos_front *front, fos_arena *arena)
{
    bool *is_kept = FOS_TAKE(arena, bool, front->count);
    double least = INFINITY;
    for (size_t i = front->count; is_kept && i-- > 0;) {
        const genome *found = member_of(self, front, i);
        decode(self, found);
        double own = error_on(self->evaluator, self->rules, found->count);
        is_kept[i] = own < least;
        least = fmin(least, own);
    }
    return is_kept;
}

static int search(selection *self, fos_random *random, fos_arena *arena, fos_fit *fit,
                  fos_error *error)
{
    fos_problem problem = {genome_size(&self->code), 2, self, create, vary, evaluate, 0, 0};
    const fos_moea *moea = self->with->search.plugin->api;
    fos_front front;
    if (moea->search(self->with->search.params, &problem, random, arena, &front, error))
        return -1;
    fit->is_front = !moea->finds_one;
    const bool *is_kept = confirm(self, &front, arena);
    if (!is_kept)
        return fos_fail_memory(error);
    for (size_t i = 0; i < front.count; i++) {
        if (!is_kept[i])
            continue;
        const genome *found = member_of(self, &front, i);
        decode(self, found);
        qsort(self->rules, found->count, sizeof *self->rules, by_class);
        fos_model *model =
            fos_rulebase_new(self->evaluator, self->partitions, self->rules, found->count, error);
        partitions_point(self->view, self->code.first_floats, self->partitions);
        if (fos_fit_add(fit, model, error) ||
            fos_rulebase_keep_untuned(model, self->evaluator, self->partitions, error))
            return -1;
    }
    return 0;
}

static int fit_front(const void *params, const fos_table *training, fos_random *random,
                     fos_fit *fit, fos_error *error)
{
    const settings *with = params;
    if (training->columns == 0)
        return fos_fail(error, "rules need at least one feature");
    fos_logic logic = fos_logic_of(with->sets, with->inference);
    selection self = {.with = with};
    self.evaluator =
        fos_evaluator_new(&logic, training, with->class_weights, most_rules(with, training), error);
    if (!self.evaluator)
        return -1;
    self.view = fos_evaluator_view(self.evaluator);
    fos_arena arena = {0};
    int status = prepare(&self, random, &arena, error);
    if (status == 0)
        status = search(&self, random, &arena, fit, error);
    race_close(&self.scorer);
    fos_arena_free(&arena);
    fos_evaluator_free(self.evaluator);
    return status;
}

static fos_model *load(const void *params, const json_t *state, fos_names classes, fos_error *error)
{
    const settings *with = params;
    fos_logic logic = fos_logic_of(with->sets, with->inference);
    return fos_rulebase_load(&logic, state, classes, error);
}

static const char *const complexities[] = {"conditions", "rules", NULL};

static const fos_param schema[] = {
    FOS_COMPONENT(settings, sets, "set", "triangle", "the shape and type of the terms"),
    FOS_COMPONENT(settings, inference, "inference", "max_matching", "how rules decide"),
    FOS_COMPONENT(settings, search, "moea", "paes", "the search, with its budget"),
    FOS_COMPONENT(settings, candidates, "candidates", "fuzzy_tree", "the rules to select from"),
    FOS_CLASS_WEIGHTS(settings),
    FOS_INTEGER(settings, max_rules, 50, 2, 1000, "the most rules, though each class keeps one"),
    FOS_CHOICE(settings, partition, "uniform", spacing_names, "where the cores start"),
    FOS_CHOICE(settings, complexity, "conditions", complexities,
               "what the second objective counts"),
    FOS_NUMBER(settings, rule_crossover, 0.2, 0, 1, "chance that parents swap their first rules"),
    FOS_NUMBER(settings, core_crossover, 0.5, 0, 1, "chance that parents blend their cores"),
    FOS_NUMBER(settings, rule_mutation, 0.1, 0, 1,
               "chance of mutating the rules after a swap; without one, they always are"),
    FOS_NUMBER(settings, core_mutation, 0.2, 0, 1, "chance that one core or shape gene is redrawn"),
    FOS_NUMBER(settings, add, 0.5, 0, 1, "chance that a rule mutation adds or replaces a rule"),
    FOS_NUMBER(settings, remove, 0.2, 0, 1, "chance that a rule mutation removes a rule"),
    FOS_NUMBER(settings, flip, 0.7, 0, 1,
               "chance that a rule mutation redraws a rule's conditions"),
    FOS_INTEGER(settings, race, 8000, 100, 2000000000,
                "on more rows than this, a child must first keep up on an eighth of them"),
};

static const fos_learner api = {.fit = fit_front, .load = load};

static const fos_plugin plugin = {
    FOS_LEARNER(&api),
    .name = "rcs",
    .summary = "Rule and condition selection with tuned cores: a front of accuracy against size",
    .methods =
        "fuzzy rules were learnt by rule and condition selection {@Antonelli M, Ducange P, "
        "Lazzerini B, Marcelloni F. Multi-objective evolutionary design of granular rule-based "
        "classifiers. Granular Computing 2016;1:37–58.|Miglionico GC, Ducange P, Marcelloni F, "
        "Pedrycz W. Deep learning and multi-objective evolutionary fuzzy classifiers: a "
        "comparative analysis for brain tumor classification in MRI images. EXPLAINS 2024:108–115. "
        "doi:10.5220/0012940500003886.} from {candidates}, with {sets} and {inference}. The "
        "search, {search}, minimised the training error and the number of {complexity} of up to "
        "{max_rules} rules{race=?|{race<rows?, dropping those that lagged on a sample of the "
        "rows}}{-race}, and the rule base with the least training error was chosen",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
