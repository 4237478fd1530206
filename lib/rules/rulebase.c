/* Holds a rule base, and predicts with it. */
#include "rulebase.h"

#include "evaluator.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void rulebase_free(fos_model *model)
{
    fos_arena_free(&((rulebase *)model)->arena);
}

fos_table *rulebase_take(const rulebase *base, const fos_table *table, const size_t *rows,
                         size_t count, fos_error *error)
{
    size_t features = base->model.size.features, *columns = calloc(features + 1, sizeof *columns);
    int status = columns ? fos_table_find(table, base->names, features, columns, error)
                         : fos_fail_memory(error);
    fos_table *part = status ? NULL : fos_table_take(table, rows, count, columns, features, error);
    free(columns);
    for (size_t v = 0; part && v < features; v++) {
        const variable *known = &base->variables[v];
        fos_names categories = {known->crisp ? known->term_names : NULL, known->count};
        if (fos_table_recode(part, v, categories, error)) {
            fos_table_free(part);
            return NULL;
        }
    }
    return part;
}

fos_table *rulebase_tile(const rulebase *base, const fos_table *table, size_t first,
                         fos_error *error)
{
    size_t rows[RULEBASE_TILE], count = 0;
    for (; count < RULEBASE_TILE && first + count < table->rows; count++)
        rows[count] = first + count;
    return rulebase_take(base, table, rows, count, error);
}

bool knows_a_value(const fos_table *table, size_t row)
{
    for (size_t c = 0; c < table->columns; c++)
        if (!isnan(fos_table_column(table, c)[row]))
            return true;
    return false;
}

static fos_evaluator *evaluator_of(const rulebase *base, const fos_table *taken,
                                   const json_t *class_weights, size_t rules, fos_error *error)
{
    fos_evaluator *evaluator =
        evaluator_on_axes(&base->logic, taken, base->axes, class_weights, rules, error);
    if (evaluator)
        memcpy(evaluator->input_widths, base->input_widths, taken->columns * sizeof(double));
    return evaluator;
}

fos_evaluator *rulebase_fire(const rulebase *base, fos_table *taken, fos_fired *fired,
                             fos_error *error)
{
    taken->classes = 0; /* keeps the rows in order, and the labels out of reach */
    fos_evaluator *evaluator = evaluator_of(base, taken, NULL, base->model.size.rules, error);
    for (size_t r = 0; evaluator && r < base->model.size.rules; r++) {
        fired[r] = base->weighed[r];
        fired[r].firing = fos_evaluator_firing(evaluator, &base->rules[r]);
    }
    return evaluator;
}

void fos_rulebase_sharpen(fos_model *model, float sharpness)
{
    rulebase *base = (rulebase *)model;
    model->size.parameters += base->sharpness == 0;
    base->sharpness = sharpness;
}

static void votes_to_scores(double sharpness, double *row, size_t classes)
{
    double most = 0, total = 0;
    for (size_t c = 0; c < classes; c++)
        most = fmax(most, row[c]);
    if (most == 0)
        return;
    for (size_t c = 0; c < classes; c++)
        total += row[c] = sharpness > 0 ? exp(sharpness * (row[c] - most)) : row[c];
    for (size_t c = 0; c < classes; c++)
        row[c] /= total;
}

int rulebase_score(const rulebase *base, fos_table *tile, double *scores, fos_error *error)
{
    size_t rules = base->model.size.rules, classes = base->model.classes;
    fos_fired *fired = FOS_TAKE(&tile->arena, fos_fired, rules);
    if (!fired)
        return fos_fail_memory(error);
    fos_evaluator *evaluator = rulebase_fire(base, tile, fired, error);
    if (!evaluator)
        return -1;
    for (size_t c = 0; c < classes; c++) {
        const float *of_class = fos_evaluator_scores(evaluator, fired, rules, c);
        for (size_t row = 0; row < tile->rows; row++)
            scores[row * classes + c] = of_class[row];
    }
    fos_evaluator_free(evaluator);

    for (size_t r = 0; r < tile->rows; r++)
        votes_to_scores(base->sharpness, scores + r * classes, classes);
    return 0;
}

static int apply(const fos_model *model, const fos_table *table, double *scores, fos_error *error)
{
    const rulebase *base = (const rulebase *)model;
    int status = 0;
    for (size_t first = 0; first < table->rows && status == 0; first += RULEBASE_TILE) {
        fos_table *tile = rulebase_tile(base, table, first, error);
        status = tile ? rulebase_score(base, tile, scores + first * model->classes, error) : -1;
        fos_table_free(tile);
    }
    /* Every column counts, or a search would overlook the rows that its choice uncovers. */
    for (size_t r = 0; r < table->rows; r++)
        if (!knows_a_value(table, r))
            memset(scores + r * model->classes, 0, model->classes * sizeof *scores);
    return status;
}

static const fos_model_methods methods = {.apply = apply,
                                          .save = rulebase_save,
                                          .describe = rulebase_describe,
                                          .free = rulebase_free,
                                          .bound = rulebase_bound};

const fos_logic *fos_rulebase_logic(const fos_model *model)
{
    return model->methods->free == rulebase_free ? &((const rulebase *)model)->logic : NULL;
}

rulebase *rulebase_allocate(const fos_logic *logic, size_t classes, size_t variables, size_t rules,
                            fos_error *error)
{
    fos_arena arena = {0};
    rulebase *base = FOS_TAKE(&arena, rulebase, 1);
    rulebase made = {.model = {&methods, classes, {.rules = rules, .features = variables}},
                     .logic = *logic,
                     .names = FOS_TAKE(&arena, const char *, variables + 1),
                     .axes = FOS_TAKE(&arena, fos_axis, variables + 1),
                     .input_widths = FOS_TAKE(&arena, double, variables + 1),
                     .variables = FOS_TAKE(&arena, variable, variables + 1),
                     .rules = FOS_TAKE(&arena, fos_rule, rules),
                     .weighed = FOS_TAKE(&arena, fos_fired, rules)};
    if (arena.failed) {
        fos_arena_free(&arena);
        (void)fos_fail_memory(error);
        return NULL;
    }
    *base = made;
    base->arena = arena;
    return base;
}

int rulebase_set_variable(rulebase *base, size_t index, const char *name, fos_axis axis,
                          variable about, size_t most_terms, fos_error *error)
{
    about.term_names = FOS_TAKE(&base->arena, const char *, most_terms);
    about.terms = FOS_TAKE(&base->arena, term, most_terms);
    about.low = -INFINITY;
    about.high = INFINITY;
    base->names[index] = fos_arena_copy(&base->arena, name);
    base->axes[index] = axis;
    base->variables[index] = about;
    base->model.size.parameters += about.parameters;
    return base->arena.failed ? fos_fail_memory(error) : 0;
}

term *rulebase_add_term(rulebase *base, size_t index, const char *name)
{
    variable *to = &base->variables[index];
    to->term_names[to->count] = fos_arena_copy(&base->arena, name);
    return base->arena.failed ? NULL : &to->terms[to->count++];
}

size_t rulebase_find_term(const variable *among, const char *name)
{
    size_t found = 0;
    while (found < among->count && strcmp(among->term_names[found], name) != 0)
        found++;
    return found;
}

void rulebase_place_term(const rulebase *base, size_t index, size_t term_index, float *points)
{
    const fos_axis *axis = &base->axes[index];
    const double *own = base->variables[index].terms[term_index].points;
    for (size_t p = 0; p < base->logic.layout.points; p++)
        points[p] = (float)((own[p] - axis->origin) / axis->unit);
}

static void keep_weighing(rulebase *base, size_t index, const fos_fired *weighed, float *confidence)
{
    base->weighed[index] = *weighed;
    base->weighed[index].firing = NULL;
    base->weighed[index].confidence =
        memcpy(confidence, weighed->confidence, base->model.classes * sizeof *confidence);
}

int rulebase_set_rule(rulebase *base, size_t index, const fos_condition *conditions, size_t length,
                      const fos_fired *weighed, fos_error *error)
{
    fos_condition *own = FOS_TAKE(&base->arena, fos_condition, length);
    float *confidence = FOS_TAKE(&base->arena, float, base->model.classes);
    if (base->arena.failed)
        return fos_fail_memory(error);
    for (size_t i = 0; i < length; i++) {
        own[i].feature = conditions[i].feature;
        own[i].term = conditions[i].term;
        rulebase_place_term(base, own[i].feature, own[i].term, own[i].points);
    }
    base->rules[index] = (fos_rule){own, length, weighed->consequent, weighed->gene};
    keep_weighing(base, index, weighed, confidence);
    base->model.size.conditions += length;
    base->model.size.parameters += length + 1 + base->logic.tunes_weights;
    return 0;
}

int fos_rulebase_weigh(fos_model *model, const fos_table *training, const json_t *class_weights,
                       fos_error *error)
{
    rulebase *base = (rulebase *)model;
    if (training->classes != model->classes || training->rows == 0)
        return fos_fail(error, "weighing the rules needs rows of the model's %zu classes",
                        model->classes);
    fos_table *own = rulebase_take(base, training, NULL, 0, error);
    bool is_measured = own && measure_inputs(&base->logic, own, base->input_widths, error) == 0;
    /* One rule at a time, so that a large table needs room for only one firing. */
    fos_evaluator *evaluator =
        is_measured ? evaluator_of(base, own, class_weights, 1, error) : NULL;
    int status = evaluator ? 0 : -1;
    for (size_t r = 0; evaluator && r < model->size.rules; r++)
        keep_weighing(base, r, fos_evaluator_fire(evaluator, &base->rules[r], 1),
                      (float *)base->weighed[r].confidence);
    fos_evaluator_free(evaluator);
    fos_table_free(own);
    return status;
}
