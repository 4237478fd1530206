/* A few short rules for survival. Each multiplies the hazard by its ratio, as far as it fires:
 *
 *     risk = log of the relative hazard = constant + sum over rules of firing * log(ratio).
 *
 * ensemble.c learns the risk, and summary.c chooses rules that give it. Here they get the terms of
 * the user's set, and their ratios. docs/methods/rule-learners.md says more. */
#include "summary.h"

#include <foschia/regression.h>

#include <math.h>
#include <string.h>

enum { MOST_CORES = 3 };

typedef struct settings {
    fos_component sets, firing;
    int rules, conditions, length;
    double parsimony;
} settings;

/* A feature's partition, whose cores are some of its marks. */
typedef struct cores {
    uint16_t marks[MOST_CORES];
    float places[MOST_CORES];
    float genes[MOST_CORES * FOS_MAX_GENES];
} cores;

/* The chosen rules, as a rule base has them. One more, without conditions, holds the constant. */
typedef struct wording {
    fos_evaluator *evaluator;
    fos_partition *partitions;
    cores *cores; /* of each feature */
    fos_condition conditions[MOST_CONDITIONS][LONGEST_RULE];
    fos_rule rules[MOST_CONDITIONS + 1];
    double constants[MOST_CONDITIONS + 1];
} wording;

static size_t core_at(const wording *self, size_t feature, uint16_t mark)
{
    size_t core = 0;
    while (core < self->partitions[feature].terms && self->cores[feature].marks[core] < mark)
        core++;
    return core;
}

static void add_core(wording *self, const cohort *on, size_t feature, uint16_t mark)
{
    const fos_view *view = fos_evaluator_view(self->evaluator);
    const fos_set_layout *layout = &view->logic->layout;
    fos_partition *partition = &self->partitions[feature];
    cores *own = &self->cores[feature];
    size_t core = core_at(self, feature, mark), after = partition->terms - core;
    if (after && own->marks[core] == mark)
        return;
    memmove(own->marks + core + 1, own->marks + core, after * sizeof *own->marks);
    own->marks[core] = mark;
    *partition = (fos_partition){partition->terms + 1, false, own->places, own->genes};
    for (size_t t = 0; t < partition->terms; t++) {
        fos_axis axis = view->axes[feature];
        double place = (on->marks[feature].at[own->marks[t]] - axis.origin) / axis.unit;
        own->places[t] = (float)fmin(fmax(place, -1e12), 1e12);
        memcpy(own->genes + t * layout->genes, layout->first_genes, layout->genes * sizeof(float));
    }
}

static void add_partitions(wording *self, const summary *of)
{
    for (const chosen_rule *rule = of->rules; rule < of->rules + of->count; rule++)
        for (const clause *at = rule->clauses; at < rule->clauses + rule->length; at++) {
            size_t feature = at->on.feature, categories = of->on->table->categories[feature].count;
            if (categories) {
                self->partitions[feature] = (fos_partition){.terms = categories, .crisp = true};
            } else {
                add_core(self, of->on, feature, at->on.from);
                add_core(self, of->on, feature, at->on.to);
            }
        }
}

/* A ramp and its opposite differ only in the constant. So a rule of one condition may be worded to
 * raise the hazard or, where a feature has three terms, to name an outer one. */
static void turn_for_reading(const wording *self, summary *of)
{
    for (size_t r = 0; r < of->count; r++) {
        clause *only = of->rules[r].clauses;
        const fos_partition *partition = &self->partitions[only->on.feature];
        if (of->rules[r].length > 1)
            continue;
        only->is_falling =
            partition->terms == 2
                ? squares_coefficient(&of->fitted, r) < 0
                : !partition->crisp && core_at(self, only->on.feature, only->on.from) == 0;
    }
}

static fos_condition condition_of(const wording *self, clause of)
{
    const fos_logic *logic = fos_evaluator_view(self->evaluator)->logic;
    size_t feature = of.on.feature;
    if (self->partitions[feature].crisp)
        return fos_condition_of(logic, self->partitions, feature, of.is_falling ? 0 : of.on.from,
                                FOS_IS);
    return fos_condition_of(logic, self->partitions, feature,
                            core_at(self, feature, of.is_falling ? of.on.from : of.on.to),
                            of.is_falling ? FOS_AT_MOST : FOS_AT_LEAST);
}

/* Fits the rules again as the set fires them, since its terms need not be ramps. The constant gives
 * the training patients a mean risk of 0. */
static void conclude(wording *self, summary *of)
{
    const fos_view *view = fos_evaluator_view(self->evaluator);
    const fos_set_layout *layout = &view->logic->layout;
    double means[MOST_CONDITIONS] = {0}, patients = 0;
    for (size_t row = 0; row < view->table->rows; row++)
        patients += of->on->weights[row];
    for (size_t r = 0; r < of->count; r++) {
        for (size_t i = 0; i < of->rules[r].length; i++)
            self->conditions[r][i] = condition_of(self, of->rules[r].clauses[i]);
        self->rules[r] = (fos_rule){self->conditions[r], of->rules[r].length, r, 1};
        const float *planes = fos_evaluator_firing(self->evaluator, &self->rules[r]);
        float *firing = of->firings + r * of->length;
        for (size_t row = 0; row < view->table->rows; row++) {
            float mean =
                fos_mean_of_planes(planes, row, view->length, layout->planes, layout->plane_weight);
            means[r] += of->on->weights[row] * mean / patients;
            if (row < of->rows)
                firing[row] = mean;
        }
        summary_prepare(of, firing);
    }
    summary_fit(of);
    self->rules[of->count] = (fos_rule){.consequent = of->count, .gene = 1};
    for (size_t r = 0; r < of->count; r++) {
        self->constants[r] = squares_coefficient(&of->fitted, r);
        self->constants[of->count] -= self->constants[r] * means[r];
    }
}

/* The rule without which the risks would miss most comes first. */
static void sort_by_worth(wording *self, const summary *of)
{
    for (size_t sorted = 1; sorted < of->count; sorted++) {
        fos_rule rule = self->rules[sorted];
        size_t at = sorted;
        for (; at > 0 && squares_worth(&of->fitted, self->rules[at - 1].consequent) <
                             squares_worth(&of->fitted, rule.consequent);
             at--)
            self->rules[at] = self->rules[at - 1];
        self->rules[at] = rule;
    }
}

static fos_model *model_of(const fos_logic *logic, summary *of, fos_arena *arena, fos_error *error)
{
    const fos_table *table = of->on->table;
    wording worded = {.partitions = FOS_TAKE(arena, fos_partition, table->columns),
                      .cores = FOS_TAKE(arena, cores, table->columns)};
    if (arena->failed) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    worded.evaluator = fos_evaluator_new(logic, table, NULL, of->count + 1, error);
    if (!worded.evaluator)
        return NULL;
    add_partitions(&worded, of);
    turn_for_reading(&worded, of);
    conclude(&worded, of);
    sort_by_worth(&worded, of);
    fos_consequents consequents = {
        .axis = {0, 1}, .constants = worded.constants, .are_hazards = true};
    fos_model *model = fos_regression_new(worded.evaluator, worded.partitions, worded.rules,
                                          of->count + 1, &consequents, error);
    fos_evaluator_free(worded.evaluator);
    return model;
}

static int learn(const settings *with, const cohort *on, fos_arena *arena, fos_fit *fit,
                 fos_error *error)
{
    fos_logic logic = fos_logic_of(with->sets, with->firing);
    limits most = {(size_t)with->rules - 1, (size_t)with->conditions, (size_t)with->length,
                   logic.layout.terms < MOST_CORES ? 1 : 2, with->parsimony};
    ensemble learnt;
    if (ensemble_fit(on, &learnt, arena, error))
        return -1;
    summary *chosen = summary_of(on, &learnt, most, arena);
    if (!chosen)
        return fos_fail_memory(error);
    if (fos_fit_add(fit, model_of(&logic, chosen, arena, error), error))
        return -1;
    return fos_regression_measure(fit->models[0], on->table, NULL, error);
}

static int fit_rules(const void *params, const fos_table *training, fos_random *random,
                     fos_fit *fit, fos_error *error)
{
    if (!training->event || training->rows == 0 || training->columns == 0)
        return fos_fail(error, "rules need training rows with events, and at least one feature");
    fos_arena arena = {0};
    cohort on = {0};
    int status = cohort_of(training, random, &on, &arena, error);
    if (status == 0)
        status = learn(params, &on, &arena, fit, error);
    fos_table_free(on.table);
    fos_arena_free(&arena);
    return status;
}

static fos_model *load(const void *params, const json_t *state, fos_names classes, fos_error *error)
{
    (void)classes;
    const settings *with = params;
    fos_logic logic = fos_logic_of(with->sets, with->firing);
    return fos_regression_load(&logic, state, error);
}

static unsigned outcomes(const void *params)
{
    (void)params;
    return FOS_OUTCOME_SURVIVAL;
}

static int check(const void *params, fos_error *error)
{
    const settings *with = params;
    fos_logic logic = fos_logic_of(with->sets, with->firing);
    return fos_regression_check(&logic, error) ? fos_fail_on(error, "firing") : 0;
}

static const fos_param schema[] = {
    FOS_COMPONENT(settings, sets, "set", "triangle", "the shape and type of the terms"),
    FOS_COMPONENT(settings, firing, "inference", "karnik_mendel",
                  "joins a rule's conditions; rules are added up, so it reduces no type"),
    FOS_INTEGER(settings, rules, 32, 2, MOST_CONDITIONS, "the most rules, the constant among them"),
    FOS_INTEGER(settings, conditions, 12, 1, MOST_CONDITIONS, "the most conditions in all"),
    FOS_INTEGER(settings, length, 2, 1, LONGEST_RULE, "the most conditions in a rule"),
    FOS_NUMBER(settings, parsimony, 1, 0, 1000, "scales the price of a condition"),
};

static const fos_learner api = {.fit = fit_rules, .load = load, .outcomes = outcomes};

static const fos_plugin plugin = {
    FOS_LEARNER(&api),
    .name = "hazards",
    .summary = "For survival: a few short rules, each of which multiplies the hazard",
    .methods =
        "Cox's partial likelihood {@Cox DR. Regression models and life-tables. Journal of the "
        "Royal Statistical Society B 1972;34(2):187–220.} was boosted {@Friedman JH. Greedy "
        "function approximation: a gradient boosting machine. Annals of Statistics "
        "2001;29(5):1189–1232.} over ramps of the "
        "features{rows<50001?|, on at most 50,000 of the rows}, until it stopped rising on inner "
        "folds of the {units}. That model's log "
        "hazard was then approximated by a sum of fuzzy rules, with at most {conditions} "
        "conditions in all and {sets}",
    FOS_SCHEMA(settings, schema),
    .check = check,
    .state_version = 1,
};

FOS_MODULE(&plugin);
