/* Ex-Fuzzy's classifier: a search over rules and partitions together. Each evaluation decodes a
 * vector, drops the rules whose dominance score is below the tolerance and then those that decide
 * no row rightly, and hands what is left to the fitness. The objectives are minus the fitness, and
 * the number of conditions. The model returned is the very one that was scored.
 * docs/methods/rule-learners.md lists the departures from the Ex-Fuzzy package. */
#include "founders.h"

#include "common/variation.h"

#include <foschia/fitness.h>
#include <foschia/moea.h>
#include <foschia/rulebase.h>

enum { FROM_ROWS, AT_RANDOM };

typedef struct settings {
    fos_component sets, inference, search, fitness;
    const json_t *class_weights;
    int rules, antecedents, partition, start;
    double tolerance;
} settings;

typedef struct classifier {
    const settings *with;
    fos_evaluator *evaluator;
    encoding code;
    survey rows;
    /* The rules in hand: those of `code` that pruning has left, as they fired. */
    size_t count;
    fos_fired *fired;
    bool *keep;
    void *fitness_state;
    /* An evaluation cannot fail, so the fitness's first error waits here for the search to end. */
    bool failed;
    fos_error failure;
} classifier;

static float dominance(const fos_fired *rule)
{
    return rule->support * rule->confidence[rule->consequent];
}

/* Drops the rules not marked to `keep`; if that is all of them, spares the most dominant. Returns
 * whether any went. */
static bool drop_rules(classifier *self)
{
    size_t before = self->count, strongest = 0;
    bool any = false;
    for (size_t r = 0; r < before; r++) {
        any |= self->keep[r];
        if (dominance(&self->fired[r]) > dominance(&self->fired[strongest]))
            strongest = r;
    }
    self->keep[strongest] |= !any;
    self->count = 0;
    for (size_t r = 0; r < before; r++) {
        if (!self->keep[r])
            continue;
        self->code.rules[self->count] = self->code.rules[r];
        self->fired[self->count++] = self->fired[r];
    }
    return self->count < before;
}

/* Leaves the evaluator with the decisions of the rules that remain. */
static void decode_and_prune(classifier *self, const float *genes)
{
    self->count = decode_rules(&self->code, genes);
    const fos_fired *fired = fos_evaluator_fire(self->evaluator, self->code.rules, self->count);
    for (size_t r = 0; r < self->count; r++) {
        self->fired[r] = fired[r];
        self->keep[r] = dominance(&fired[r]) >= self->with->tolerance;
    }
    drop_rules(self);
    fos_evaluator_decide(self->evaluator, self->fired, self->count);
    fos_evaluator_credit(self->evaluator, self->fired, self->count, self->keep);
    if (drop_rules(self))
        fos_evaluator_decide(self->evaluator, self->fired, self->count);
}

static void create(void *context, fos_random *random, void *genome)
{
    const classifier *self = context;
    float *genes = genome;
    if (self->with->start == FROM_ROWS)
        found_on_rows(&self->rows, random, genes);
    else
        for (size_t g = 0; g < self->code.length; g++)
            genes[g] = (float)fos_random_unit(random);
}

static void vary(void *context, fos_random *random, const void *first_parent,
                 const void *second_parent, void *first_child, void *second_child)
{
    fos_vary_vectors(&fos_usual_variation, ((classifier *)context)->code.length, random,
                     (const float *const[]){first_parent, second_parent},
                     (float *const[]){first_child, second_child});
}

static void evaluate(void *context, const void *genome, double *objectives)
{
    classifier *self = context;
    objectives[0] = objectives[1] = 0;
    if (self->failed)
        return;
    decode_and_prune(self, genome);
    fos_rule_counts counts = {self->count, 0, self->code.max_rules, self->code.antecedents};
    for (size_t r = 0; r < self->count; r++)
        counts.conditions += self->code.rules[r].length;
    fos_tally tally;
    fos_evaluator_tally(self->evaluator, &tally);

    const fos_fitness *judge = self->with->fitness.plugin->api;
    double fitness = 0;
    self->failed = judge->score(self->with->fitness.params, self->fitness_state, &tally, &counts,
                                &fitness, &self->failure) != 0;
    objectives[0] = self->failed ? 0 : -fitness;
    objectives[1] = (double)counts.conditions;
}

static int search(classifier *self, fos_random *random, fos_arena *arena, fos_fit *fit,
                  fos_error *error)
{
    size_t length = self->code.length, size = (length + length % 2) * sizeof(float);
    fos_problem problem = {.genome_size = size,
                           .objectives = 2,
                           .context = self,
                           .create = create,
                           .vary = vary,
                           .evaluate = evaluate,
                           .vector_length = length};
    const fos_moea *moea = self->with->search.plugin->api;
    fos_front front;
    if (moea->search(self->with->search.params, &problem, random, arena, &front, error))
        return -1;
    if (self->failed) {
        *error = self->failure;
        return -1;
    }
    float *untuned = FOS_TAKE(arena, float, length);
    if (!untuned)
        return fos_fail_memory(error);
    encode_partitions(&self->code, untuned);
    fit->is_front = !moea->finds_one;
    for (size_t i = 0; i < front.count; i++) {
        decode_and_prune(self, (const float *)(front.genomes + i * size));
        fos_model *model = fos_rulebase_new(self->evaluator, self->code.partitions,
                                            self->code.rules, self->count, error);
        for (size_t v = 0; v < self->code.variable_count; v++)
            decode_partition(&self->code, &self->code.variables[v], untuned);
        if (fos_fit_add(fit, model, error) ||
            fos_rulebase_keep_untuned(model, self->evaluator, self->code.partitions, error))
            return -1;
    }
    return 0;
}

static int prepare(classifier *self, fos_random *random, fos_arena *arena, fos_error *error)
{
    const settings *with = self->with;
    self->fired = FOS_TAKE(arena, fos_fired, (size_t)with->rules);
    self->keep = FOS_TAKE(arena, bool, (size_t)with->rules);
    if (arena->failed)
        return fos_fail_memory(error);
    if (encoding_start(&self->code, self->evaluator, (size_t)with->rules, (size_t)with->antecedents,
                       (partitioning)with->partition, arena, error))
        return -1;
    if (with->start == FROM_ROWS &&
        survey_rows(&self->rows, &self->code, self->evaluator, arena, error))
        return -1;

    /* Drawn for every fitness, so that two that score alike lead to the same model. */
    uint64_t seed = fos_random_bits(random);
    const fos_fitness *judge = with->fitness.plugin->api;
    if (!judge->open)
        return 0;
    const fos_table *training = self->code.view->table;
    fos_names classes = {training->class_names, training->classes};
    self->fitness_state = judge->open(with->fitness.params, classes, seed, error);
    return self->fitness_state ? 0 : -1;
}

static int fit_rules(const void *params, const fos_table *training, fos_random *random,
                     fos_fit *fit, fos_error *error)
{
    const settings *with = params;
    fos_logic logic = fos_logic_of(with->sets, with->inference);
    classifier self = {.with = with};
    self.evaluator =
        fos_evaluator_new(&logic, training, with->class_weights, (size_t)with->rules, error);
    if (!self.evaluator)
        return -1;
    fos_arena arena = {0};
    int status = prepare(&self, random, &arena, error);
    if (status == 0)
        status = search(&self, random, &arena, fit, error);
    if (self.fitness_state)
        ((const fos_fitness *)with->fitness.plugin->api)->close(self.fitness_state);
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

static const char *const partitionings[] = {"uniform", "quantiles", "tuned", NULL};
static const char *const starts[] = {"rows", "random", NULL};

static const fos_param schema[] = {
    FOS_INTEGER(settings, rules, 10, 1, 1000, "the most rules"),
    FOS_INTEGER(settings, antecedents, 4, 1, FOS_MAX_CONDITIONS, "the most conditions in a rule"),
    FOS_NUMBER(settings, tolerance, 0.001, 0, 1, "rules with a lower dominance score are dropped"),
    FOS_PARAM(settings, sets, FOS_TYPE_COMPONENT, "the shape and type of the terms", .kind = "set",
              .preset = "{\"plugin\": \"trapezoid\", \"params\": {\"terms\": 3}}"),
    FOS_COMPONENT(settings, inference, "inference", "dominance", "how rules decide"),
    FOS_COMPONENT(settings, search, "moea", "ga", "the search, with its budget"),
    FOS_COMPONENT(settings, fitness, "fitness", "mcc", "what the search maximises"),
    FOS_CLASS_WEIGHTS(settings),
    FOS_CHOICE(settings, partition, "tuned", partitionings,
               "whether terms are tuned with the rules, or where their cores are fixed"),
    FOS_CHOICE(settings, start, "rows", starts,
               "whether the first rules describe training rows, or are drawn at random"),
};

static const fos_learner api = {.fit = fit_rules, .load = load};

static const fos_plugin plugin = {
    FOS_LEARNER(&api),
    .name = "exfuzzy",
    .summary = "Ex-Fuzzy's classifier: a few rules and their partitions, searched together",
    .methods = "at most {rules} fuzzy rules of up to {antecedents} conditions were learnt in the "
               "encoding of Ex-Fuzzy {@Fumanal-Idocin J, Andreu-Perez J. Ex-Fuzzy: a library for "
               "symbolic explainable AI through fuzzy logic programming. Neurocomputing "
               "2024:128048. doi:10.1016/j.neucom.2024.128048.}, with {sets} and {inference}. The "
               "search, {search}, maximised {fitness}",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
