/* A few short rules over all features, searched together with their terms. A search minimises
 *
 *     the log loss (loss.c) + the rule base's price (price.c),  and  the number of conditions,
 *
 * on a sample of the rows (thinning.c). The price makes the first objective's optimum a rule base
 * that overfits little, so no rows are held out to choose one. Where even that is mostly luck, a
 * signature (signature.c) takes its place. docs/methods/rule-learners.md says more. */
#include "front.h"
#include "moves.h"
#include "signature.h"

#include "common/thinning.h"

#include <foschia/moea.h>
#include <foschia/rulebase.h>

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Evaluations for each class of a small table, over the square root of its features. */
#define EFFORT 1600
/* More features than this earn no more evaluations. */
#define MANY_FEATURES 200
/* The most evaluations times the cost of one, in rows. */
#define MOST_WORK 5e8

/* A lighter default would be printed as 0.00, although it decides where no rule fires. */
#define LEAST_SHOWN 0.006F

typedef struct settings {
    fos_component sets, inference, search;
    const json_t *class_weights;
    int rules, conditions, length, signature, sample;
    double parsimony;
} settings;

typedef struct learning {
    const settings *with;
    workspace shop;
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
    const fos_fired *fired = workspace_hear(shop, of);
    objectives[0] = judge_loss(&shop->judge) + price_of(&shop->code, of, fired, shop->prices);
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

static int add_model(learning *self, const genome *found, float shrinkage,
                     const fos_table *training, fos_fit *fit, fos_error *error)
{
    encoding *code = &self->shop.code;
    genome_decode(code, found);
    for (size_t f = 0; f < code->view->table->columns; f++)
        genome_decode_partition(code, found, f);
    /* A reader is shown weights of up to 1. */
    float heaviest = code->view->logic->tunes_weights ? 0 : 1;
    for (size_t r = 0; r < found->count; r++)
        heaviest = fos_max(heaviest, code->rules[r].gene);
    for (size_t r = 0; r < found->count; r++)
        code->rules[r].gene =
            fos_max(code->rules[r].gene / heaviest, code->rules[r].length ? 0 : LEAST_SHOWN);
    qsort(code->rules, found->count, sizeof *code->rules, by_class_then_weight);
    fos_model *model =
        fos_rulebase_new(self->shop.evaluator, code->partitions, code->rules, found->count, error);
    for (size_t f = 0; f < code->view->table->columns; f++)
        genome_decode_partition(code, code->blank, f);
    if (fos_fit_add(fit, model, error) ||
        fos_rulebase_keep_untuned(model, self->shop.evaluator, code->partitions, error))
        return -1;
    if (!self->shop.judge.is_mean)
        fos_rulebase_sharpen(model, shrinkage * found->sharpness * heaviest);
    return fos_rulebase_weigh(model, training, self->with->class_weights, error);
}

/* Grows slowly with the table, up to a fixed amount of arithmetic. */
static size_t effort_for(const workspace *shop)
{
    double features = (double)shop->code.view->table->columns;
    double rows = (double)shop->code.view->table->rows, classes = (double)shop->class_count;
    double wanted =
        EFFORT * classes * sqrt(fmin(features, MANY_FEATURES) * sqrt(fmax(rows / 120, 1)));
    double cost = 500 + rows * (1 + classes / 8) + 2 * features;
    return (size_t)fmin(wanted, fmax(EFFORT * classes, MOST_WORK / cost));
}

/* The signature, if it promises less loss on new rows than the best that was searched for.
 * Otherwise NULL. */
static const genome *better_signature(learning *self, const genome *searched, fos_arena *arena)
{
    workspace *shop = &self->shop;
    limits most = shop->code.most;
    size_t longest = (size_t)self->with->signature;
    longest = longest < most.rules ? longest : most.rules - 1;
    longest = longest < most.conditions ? longest : most.conditions;
    signature rival = signature_fit(&shop->code, &shop->judge, longest, arena);
    if (!rival.rules)
        return NULL;
    workspace_hear(shop, searched);
    double longer = (double)rival.rules->conditions - searched->conditions;
    double expected = loss_to_expect(&shop->judge, searched, rival.loss);
    return rival.loss + shop->prices.reading * longer < expected ? rival.rules : NULL;
}

static int search(learning *self, const fos_table *training, fos_random *random, fos_arena *arena,
                  fos_fit *fit, fos_error *error)
{
    workspace *shop = &self->shop;
    fos_problem problem = {.genome_size = shop->code.size,
                           .objectives = 2,
                           .context = self,
                           .create = create,
                           .vary = vary,
                           .evaluate = evaluate,
                           .effort = effort_for(shop)};
    const fos_moea *moea = self->with->search.plugin->api;
    fos_front front;
    if (moea->search(self->with->search.params, &problem, random, arena, &front, error))
        return -1;
    fit->is_front = !moea->finds_one;
    const genome *rival = better_signature(self, (const genome *)front.genomes, arena);
    if (arena->failed)
        return fos_fail_memory(error);
    if (rival && add_model(self, rival, 1, training, fit, error))
        return -1;
    for (size_t i = rival != NULL; i < front.count; i++) {
        const genome *found = (const genome *)(front.genomes + i * problem.genome_size);
        workspace_hear(shop, found);
        if (add_model(self, found, (float)shrinkage_of(&shop->judge, found), training, fit, error))
            return -1;
    }
    return front_settle(fit, training, self->with->class_weights, error);
}

/* With more classes than rules, the limits grow until each class can have one. */
static limits limits_for(const settings *with, const fos_table *training)
{
    bool present[FOS_MAX_CLASSES] = {0};
    size_t classes = 0;
    for (size_t r = 0; r < training->rows; r++) {
        classes += !present[training->label[r]];
        present[training->label[r]] = true;
    }
    classes = classes > 2 ? classes : 2;
    limits most = {with->rules ? (size_t)with->rules : 12 + 2 * classes,
                   with->conditions ? (size_t)with->conditions : 24 + 2 * classes,
                   (size_t)with->length};
    if (classes > most.rules) {
        most.conditions =
            with->conditions ? most.conditions * classes / most.rules : most.conditions;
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
        status = workspace_open(&self.shop, evaluator, most, with->parsimony, &arena, error);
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
    FOS_INTEGER(
        settings, rules, 0, 0, 1000,
        "the most rules, which is raised to one for each class; 0 for 12 and 2 for each class"),
    FOS_INTEGER(settings, conditions, 0, 0, 8000,
                "the most conditions in all; 0 for 24 and 2 for each class"),
    FOS_INTEGER(settings, length, 4, 1, LONGEST_RULE, "the most conditions in a rule"),
    FOS_INTEGER(settings, signature, 12, 0, LONGEST_SIGNATURE,
                "the most rules of one condition that may replace the search's where it finds "
                "little but chance"),
    FOS_NUMBER(settings, parsimony, 1, 0, 1000, "scales the price of a condition"),
    FOS_INTEGER(settings, sample, 4000, 100, 2000000000, "the most rows that the search sees"),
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
