/* A few short rules for a number, searched together with their terms. A search minimises
 *
 *     the logarithm of the squared error + the rule base's price,  and  the number of conditions,
 *
 * on a sample of the rows. It never sees a consequent: solver.c finds those by least squares, for
 * each genome. The price makes the first objective's optimum a rule base that does not overfit, so
 * no rows are held out to choose one. docs/methods/rule-learners.md says more. */
#include "model.h"
#include "moves.h"

#include <foschia/moea.h>

#include <math.h>
#include <string.h>

/* Evaluations grow with the rows, up to a fixed number of rows evaluated. */
#define EVALUATIONS_A_ROW 20
#define MOST_WORK 2.5e7
#define LEAST_EVALUATIONS 2000

/* The final consequents are fitted on no more rows, and get so many corrections. */
enum { MOST_ROWS = 50000, FINAL_CORRECTIONS = 8 };

typedef struct settings {
    fos_component sets, inference, search;
    int rules, conditions, length, sample;
    double parsimony;
    int slopes; /* of TSK rules */
    int terms;  /* of Mamdani rules' output */
} settings;

static void create(void *context, fos_random *random, void *made)
{
    moves_create(context, random, made);
}

static void vary(void *context, fos_random *random, const void *first_parent,
                 const void *second_parent, void *first_child, void *second_child)
{
    moves_vary(context, random, first_parent, second_parent, first_child);
    moves_vary(context, random, second_parent, first_parent, second_child);
}

static void evaluate(void *context, const void *of, double *objectives)
{
    objectives[0] = solver_solve(context, of)->objective;
    objectives[1] = (double)genome_conditions(of);
}

/* Some rows of the training table, ready for a solver. */
typedef struct sample {
    fos_table *table;
    fos_evaluator *evaluator;
} sample;

/* Of the rows whose target is not wild, every subset of `most` is equally likely (Knuth's Algorithm
 * S). Rows that have been through this once are `usual`. */
static int sample_draw(sample *self, const settings *with, const fos_logic *logic,
                       const fos_table *from, bool are_usual, size_t most, fos_random *random,
                       fos_error *error)
{
    fos_arena scratch = {0};
    size_t *rows = FOS_TAKE(&scratch, size_t, from->rows), usual = 0, count = 0;
    double *sorted = FOS_TAKE(&scratch, double, from->rows);
    if (!scratch.failed) {
        fos_range range = usual_targets(from, sorted);
        for (size_t r = 0; r < from->rows; r++)
            if (are_usual || (from->target[r] >= range.low && from->target[r] <= range.high))
                rows[usual++] = r;
        for (size_t i = 0; i < usual; i++)
            if (fos_random_below(random, usual - i) < most - count)
                rows[count++] = rows[i];
        self->table = fos_table_take(from, rows, count, NULL, 0, error);
    } else {
        (void)fos_fail_memory(error);
    }
    fos_arena_free(&scratch);
    if (self->table)
        self->evaluator = fos_evaluator_new(logic, self->table, NULL, (size_t)with->rules, error);
    return self->evaluator ? 0 : -1;
}

static void sample_free(sample *self)
{
    fos_evaluator_free(self->evaluator);
    fos_table_free(self->table);
}

/* From the smallest, a model stays only if it errs less than every smaller one. The chosen model
 * is the largest that stays, which is the search's best unless a smaller one errs less. */
static int add_front(solver *on, const fos_front *front, fos_fit *fit, fos_error *error)
{
    double least = INFINITY, squared_error;
    on->corrections = FINAL_CORRECTIONS;
    for (size_t i = front->count; i-- > 0;) {
        fos_model *model = model_of(on, (const genome *)front->genomes + i, error);
        if (fos_fit_add(fit, model, error) ||
            fos_regression_measure(model, on->view->table, &squared_error, error))
            return -1;
        if (squared_error < least || fit->count == 1) {
            least = squared_error;
            memmove(fit->models + 1, fit->models, (fit->count - 1) * sizeof(fos_model *));
            fit->models[0] = model;
        } else {
            fit->count--;
            model->methods->free(model);
        }
    }
    return 0;
}

static size_t effort_for(const fos_table *seen)
{
    double rows = (double)seen->rows;
    return (size_t)fmax(fmin(EVALUATIONS_A_ROW * rows, MOST_WORK / rows), LEAST_EVALUATIONS);
}

static int search(const settings *with, const sample *seen, const sample *all, fos_random *random,
                  fos_arena *arena, fos_fit *fit, fos_error *error)
{
    limits most = {(size_t)with->rules, (size_t)with->conditions, (size_t)with->length,
                   (size_t)with->slopes, (size_t)with->terms};
    survey known = survey_of(all->table, arena);
    if (arena->failed)
        return fos_fail_memory(error);
    solver *searching = solver_new(seen->evaluator, &known, most, with->parsimony, arena);
    solver *finishing = solver_new(all->evaluator, &known, most, with->parsimony, arena);
    if (arena->failed)
        return fos_fail_memory(error);
    fos_problem problem = {.genome_size = sizeof(genome),
                           .objectives = 2,
                           .context = searching,
                           .create = create,
                           .vary = vary,
                           .evaluate = evaluate,
                           .effort = effort_for(seen->table)};
    const fos_moea *moea = with->search.plugin->api;
    fos_front front;
    if (moea->search(with->search.params, &problem, random, arena, &front, error))
        return -1;
    fit->is_front = !moea->finds_one;
    return add_front(finishing, &front, fit, error);
}

static int fit_front(const void *params, const fos_table *training, fos_random *random,
                     fos_fit *fit, fos_error *error)
{
    const settings *with = params;
    if (!training->target || training->rows == 0 || training->columns == 0)
        return fos_fail(error, "rules need training rows with a target, and at least one feature");
    fos_logic logic = fos_logic_of(with->sets, with->inference);
    size_t most_seen = (size_t)with->sample;
    sample seen = {0}, all = {0};
    fos_arena arena = {0};
    int status = sample_draw(&all, with, &logic, training, false,
                             most_seen > MOST_ROWS ? most_seen : MOST_ROWS, random, error);
    if (status == 0)
        status = sample_draw(&seen, with, &logic, all.table, true, most_seen, random, error);
    if (status == 0)
        status = fos_evaluator_measure_inputs(seen.evaluator, all.table, error);
    if (status == 0)
        status = search(with, &seen, &all, random, &arena, fit, error);
    fos_arena_free(&arena);
    sample_free(&seen);
    sample_free(&all);
    return status;
}

static fos_model *load(const void *params, const json_t *state, fos_names classes, fos_error *error)
{
    (void)classes;
    const settings *with = params;
    fos_logic logic = fos_logic_of(with->sets, with->inference);
    return fos_regression_load(&logic, state, error);
}

static unsigned outcomes(const void *params)
{
    (void)params;
    return FOS_OUTCOME_NUMBER;
}

static int check(const void *params, fos_error *error)
{
    const settings *with = params;
    fos_logic logic = fos_logic_of(with->sets, with->inference);
    return fos_regression_check(&logic, error) ? fos_fail_on(error, "inference") : 0;
}

/* A change of structure and a nudge differ far more than for classes, so the cooling is longer. */
#define USUAL_SEARCH "{\"plugin\": \"anneal\", \"params\": {\"acceptance\": 0.5, \"cooling\": 60}}"

#define SHARED_PARAMS                                                                              \
    FOS_COMPONENT(settings, sets, "set", "gaussian",                                               \
                  "the shape and type of the terms, and the most that a feature gets"),            \
        FOS_COMPONENT(settings, inference, "inference", "karnik_mendel",                           \
                      "joins conditions and reduces the type; it must have a type reducer"),       \
        FOS_PARAM(settings, search, FOS_TYPE_COMPONENT, "the search, with its budget",             \
                  .kind = "moea", .preset = USUAL_SEARCH),                                         \
        FOS_INTEGER(settings, rules, 8, 1, MOST_RULES, "the most rules, the default among them"),  \
        FOS_INTEGER(settings, conditions, 16, 0, MOST_CONDITIONS, "the most conditions in all"),   \
        FOS_INTEGER(settings, length, 3, 1, LONGEST_RULE, "the most conditions in a rule"),        \
        FOS_NUMBER(settings, parsimony, 1, 0, 1000, "scales the price of the rule base's size"),   \
        FOS_INTEGER(settings, sample, 3000, 100, 2000000000, "the most rows that the search sees")

#define SHARED_METHODS                                                                             \
    "at most {conditions} conditions in all, were searched together with their terms, with "       \
    "{sets} and {inference}. The search, {search}, minimised the logarithm of the squared error "  \
    "plus a price for each parameter{sample<rows?, on at most {sample} of the rows|{-sample}}, "   \
    "and the rule base with the least "                                                            \
    "of that was chosen. "

static const fos_param tsk_schema[] = {
    SHARED_PARAMS,
    FOS_INTEGER(settings, slopes, 32, 0, MOST_SLOPES,
                "the most slopes in all; 0 for rules of order 0"),
};

static const fos_param mamdani_schema[] = {
    SHARED_PARAMS,
    FOS_INTEGER(settings, terms, 5, 2, FOS_MAX_TERMS, "the most terms of the output"),
};

static const fos_learner api = {.fit = fit_front, .load = load, .outcomes = outcomes};

static const fos_plugin tsk = {
    FOS_LEARNER(&api),
    .name = "tsk",
    .summary = "For a number: a few short rules that conclude constants or sparse linear functions",
    .methods =
        "at most {rules} Takagi–Sugeno–Kang rules {@Takagi T, Sugeno M. Fuzzy identification of "
        "systems and its applications to modeling and control. IEEE Transactions on Systems, Man, "
        "and Cybernetics 1985;15(1):116–132.} of order {slopes=0?0{-slopes}, with|1, with at "
        "most {slopes} slopes and} " SHARED_METHODS
        "The consequents were solved by ridge regression inside the search",
    FOS_SCHEMA(settings, tsk_schema),
    .check = check,
    .state_version = 1,
};

static const fos_plugin mamdani = {
    FOS_LEARNER(&api),
    .name = "mamdani",
    .summary = "For a number: a few short rules that conclude terms of the output",
    .methods =
        "at most {rules} Mamdani rules {@Mamdani EH, Assilian S. An experiment in linguistic "
        "synthesis with a fuzzy logic controller. International Journal of Man-Machine Studies "
        "1975;7(1):1–13.}, reduced by centre of sets, with " SHARED_METHODS
        "The cores of up to {terms} output terms were solved by ridge regression inside "
        "the search",
    FOS_SCHEMA(settings, mamdani_schema),
    .check = check,
    .state_version = 1,
};

FOS_MODULE(&tsk, &mamdani);
