/* A few short rules over all features, searched together with their terms. A search minimises
 *
 *     a smooth loss (loss.c) + the rule base's price (price.c),  and  the number of conditions,
 *
 * on a sample of the rows (sample.c). The price makes the first objective's optimum a rule base
 * that does not overfit, so no rows are held out to choose one. docs/compact.md says more. */
#include "front.h"
#include "moves.h"
#include "price.h"
#include "sample.h"

#include <foschia/moea.h>
#include <foschia/rulebase.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Evaluations for a small table, over the square root of its features times its classes. */
#define EFFORT 4000
/* The most evaluations times the rows and features that each one touches. */
#define MOST_WORK 5e8

typedef struct settings {
    fos_component sets, inference, search;
    const json_t *class_weights;
    int rules, conditions, length, sample;
    double parsimony;
} settings;

typedef struct learning {
    const settings *with;
    workspace shop;
    double price; /* of a condition */
} learning;

static void create(void *context, fos_random *random, void *made)
{
    moves_create(&((learning *)context)->shop, random, made);
}

static void vary(void *context, fos_random *random, const void *first_parent,
                 const void *second_parent, void *first_child, void *second_child)
{
    workspace *shop = &((learning *)context)->shop;
    moves_vary(shop, random, first_parent, second_parent, first_child);
    moves_vary(shop, random, second_parent, first_parent, second_child);
}

static void evaluate(void *context, const void *solution, double *objectives)
{
    learning *self = context;
    workspace *shop = &self->shop;
    const genome *of = solution;
    const fos_fired *fired =
        fos_evaluator_fire(shop->evaluator, genome_decode(&shop->code, of), of->count);
    objectives[0] =
        judge_loss(&shop->judge, fired, of->count) + price_of(&shop->code, of, fired, self->price);
    objectives[1] = of->conditions;
}

/* The default comes last. */
static int by_class_then_weight(const void *first, const void *second)
{
    const fos_rule *a = first, *b = second;
    if (a->length == 0 || b->length == 0)
        return (a->length == 0) - (b->length == 0);
    if (a->consequent != b->consequent)
        return a->consequent < b->consequent ? -1 : 1;
    if (a->gene != b->gene)
        return a->gene > b->gene ? -1 : 1;
    return (a->conditions > b->conditions) - (a->conditions < b->conditions);
}

static int add_model(learning *self, const genome *found, const fos_table *training, fos_fit *fit,
                     fos_error *error)
{
    encoding *code = &self->shop.code;
    genome_decode(code, found);
    qsort(code->rules, found->count, sizeof *code->rules, by_class_then_weight);
    fos_model *model =
        fos_rulebase_new(self->shop.evaluator, code->partitions, code->rules, found->count, error);
    for (size_t f = 0; f < code->view->table->columns; f++)
        genome_decode_partition(code, code->blank, f);
    if (fos_fit_add(fit, model, error) ||
        fos_rulebase_keep_untuned(model, self->shop.evaluator, code->partitions, error))
        return -1;
    return fos_rulebase_weigh(model, training, self->with->class_weights, error);
}

/* Grows slowly with the table, up to a fixed amount of arithmetic. */
static size_t effort_for(const workspace *shop, const fos_table *training)
{
    double features = (double)training->columns, seen = (double)shop->code.view->table->rows;
    double rows = fmin((double)training->rows, seen);
    double wanted = EFFORT * sqrt(features * (double)shop->class_count * sqrt(fmax(rows / 120, 1)));
    return (size_t)fmin(wanted, fmax(EFFORT, MOST_WORK / (seen + 2 * features)));
}

static int search(learning *self, const fos_table *training, fos_random *random, fos_arena *arena,
                  fos_fit *fit, fos_error *error)
{
    workspace *shop = &self->shop;
    double weights[FOS_MAX_CLASSES];
    if (fos_weigh_classes(self->with->class_weights, training, weights, error))
        return -1;
    self->price =
        self->with->parsimony * price_of_condition(shop->judge.patients, training, weights);
    fos_problem problem = {.genome_size = shop->code.size,
                           .objectives = 2,
                           .context = self,
                           .create = create,
                           .vary = vary,
                           .evaluate = evaluate,
                           .effort = effort_for(shop, training)};
    const fos_moea *moea = self->with->search.plugin->api;
    fos_front front;
    if (moea->search(self->with->search.params, &problem, random, arena, &front, error))
        return -1;
    fit->is_front = !moea->finds_one;
    for (size_t i = 0; i < front.count; i++)
        if (add_model(self, (const genome *)(front.genomes + i * problem.genome_size), training,
                      fit, error))
            return -1;
    return front_settle(fit, training, self->with->class_weights, error);
}

/* With more classes than rules, both limits grow in proportion until each class can have one. */
static limits limits_for(const settings *with, const fos_table *training)
{
    bool present[FOS_MAX_CLASSES] = {0};
    size_t classes = 0;
    for (size_t r = 0; r < training->rows; r++) {
        classes += !present[training->label[r]];
        present[training->label[r]] = true;
    }
    limits most = {(size_t)with->rules, (size_t)with->conditions, (size_t)with->length};
    if (classes > most.rules) {
        most.conditions = most.conditions * classes / most.rules;
        most.rules = classes;
    }
    if (classes > most.conditions)
        most.conditions = classes;
    return most;
}

static int learn(const settings *with, const sample *seen, const fos_table *training,
                 fos_random *random, fos_fit *fit, fos_error *error)
{
    fos_logic logic = fos_logic_of(with->sets, with->inference);
    limits most = limits_for(with, training);
    fos_evaluator *evaluator =
        fos_evaluator_new(&logic, seen->table, seen->class_weights, most.rules, error);
    if (!evaluator)
        return -1;
    learning self = {.with = with};
    fos_arena arena = {0};
    int status = fos_evaluator_measure_inputs(evaluator, training, error);
    if (status == 0)
        status = workspace_open(&self.shop, evaluator, most, &arena, error);
    if (status == 0)
        status = search(&self, training, random, &arena, fit, error);
    fos_arena_free(&arena);
    fos_evaluator_free(evaluator);
    return status;
}

static int fit_front(const void *params, const fos_table *training, fos_random *random,
                     fos_fit *fit, fos_error *error)
{
    const settings *with = params;
    if (training->classes == 0 || training->rows == 0 || training->columns == 0)
        return fos_fail(error, "rules need training rows with classes, and at least one feature");
    sample seen;
    int status =
        sample_draw(&seen, training, with->class_weights, (size_t)with->sample, random, error);
    if (status == 0)
        status = learn(with, &seen, training, random, fit, error);
    sample_free(&seen);
    return status;
}

static fos_model *load(const void *params, const json_t *state, fos_names classes, fos_error *error)
{
    const settings *with = params;
    fos_logic logic = fos_logic_of(with->sets, with->inference);
    return fos_rulebase_load(&logic, state, classes, error);
}

static const fos_param schema[] = {
    FOS_PARAM(settings, sets, FOS_TYPE_COMPONENT,
              "the shape and type of the terms, and the most that a feature gets", .kind = "set",
              .preset = "{\"plugin\": \"triangle\", \"params\": {\"terms\": 5}}"),
    FOS_PARAM(settings, inference, FOS_TYPE_COMPONENT, "how rules decide", .kind = "inference",
              .preset = "{\"plugin\": \"weighted_vote\", \"params\": {\"weights\": \"tuned\"}}"),
    FOS_COMPONENT(settings, search, "moea", "anneal", "the search, with its budget"),
    FOS_CLASS_WEIGHTS(settings),
    FOS_INTEGER(settings, rules, 10, 2, 1000,
                "the most rules; with more classes, it and conditions grow to fit a rule for each"),
    FOS_INTEGER(settings, conditions, 30, 2, 8000, "the most conditions in all"),
    FOS_INTEGER(settings, length, 4, 1, LONGEST_RULE, "the most conditions in a rule"),
    FOS_NUMBER(settings, parsimony, 1, 0, 1000, "scales the price of a condition"),
    FOS_INTEGER(settings, sample, 4000, 100, 2000000000,
                "the most rows that the search sees, hybrids included"),
};

static const fos_learner api = {.fit = fit_front, .load = load};

static const fos_plugin plugin = {
    FOS_LEARNER(&api),
    .name = "compact",
    .summary = "A few short rules, searched together with their terms over all features",
    .companion = "learner/compact/companion.lua",
    FOS_SCHEMA(settings, schema),
    .state_version = 1,
};

FOS_MODULE(&plugin);
