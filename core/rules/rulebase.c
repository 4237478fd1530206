/* Builds a rule base from a learner's rules, and predicts with it. */
#include "rulebase.h"

#include "evaluator.h"

#include <string.h>

/* Rows predicted at once, so that memory does not grow with the table. */
enum { TILE = 2048 };

static void free_rulebase(fos_model *model)
{
    fos_arena_free(&((rulebase *)model)->arena);
}

static int score_tile(const rulebase *base, fos_table *tile, fos_fired *fired, double *scores,
                      fos_error *error)
{
    size_t rules = base->model.size.rules, classes = base->model.classes;
    tile->classes = 0; /* keeps the rows in order, and the labels out of reach */
    fos_evaluator *evaluator = evaluator_on_axes(&base->logic, tile, base->axes, rules, error);
    if (!evaluator)
        return -1;
    for (size_t r = 0; r < rules; r++) {
        fired[r] = base->weighed[r];
        fired[r].firing = evaluator_firing(evaluator, &base->rules[r]);
    }
    for (size_t c = 0; c < classes; c++) {
        const float *of_class = evaluator_scores(evaluator, fired, rules, c);
        for (size_t row = 0; row < tile->rows; row++)
            scores[row * classes + c] = of_class[row];
    }
    fos_evaluator_free(evaluator);

    for (double *row = scores; row < scores + tile->rows * classes; row += classes) {
        double total = 0;
        for (size_t c = 0; c < classes; c++)
            total += row[c];
        for (size_t c = 0; c < classes && total > 0; c++)
            row[c] /= total;
    }
    return 0;
}

static int apply(const fos_model *model, const fos_table *table, double *scores, fos_error *error)
{
    const rulebase *base = (const rulebase *)model;
    fos_arena arena = {0};
    size_t *columns = FOS_TAKE(&arena, size_t, model->size.features);
    size_t *rows = FOS_TAKE(&arena, size_t, TILE);
    fos_fired *fired = FOS_TAKE(&arena, fos_fired, model->size.rules);
    int status = arena.failed
                     ? fos_fail_memory(error)
                     : fos_table_find(table, base->names, model->size.features, columns, error);
    for (size_t first = 0; first < table->rows && status == 0; first += TILE) {
        size_t count = 0;
        for (; count < TILE && first + count < table->rows; count++)
            rows[count] = first + count;
        fos_table *tile = fos_table_take(table, rows, count, columns, model->size.features, error);
        status = tile ? score_tile(base, tile, fired, scores + first * model->classes, error) : -1;
        fos_table_free(tile);
    }
    fos_arena_free(&arena);
    return status;
}

static const fos_model_methods methods = {
    .apply = apply, .save = rulebase_save, .describe = rulebase_describe, .free = free_rulebase};

rulebase *rulebase_allocate(const fos_logic *logic, size_t classes, size_t variables, size_t rules,
                            fos_error *error)
{
    fos_arena arena = {0};
    rulebase *base = FOS_TAKE(&arena, rulebase, 1);
    rulebase made = {.model = {&methods, classes, {.rules = rules, .features = variables}},
                     .logic = *logic,
                     .names = FOS_TAKE(&arena, const char *, variables),
                     .axes = FOS_TAKE(&arena, fos_axis, variables),
                     .variables = FOS_TAKE(&arena, variable, variables),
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

term *rulebase_set_variable(rulebase *base, size_t index, const char *name, fos_axis axis,
                            size_t terms)
{
    base->names[index] = fos_arena_copy(&base->arena, name);
    base->axes[index] = axis;
    base->variables[index] = (variable){FOS_TAKE(&base->arena, term, terms), terms};
    base->model.size.parameters += terms * base->logic.layout.parameters;
    return base->arena.failed ? NULL : base->variables[index].terms;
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
        const fos_axis *axis = &base->axes[own[i].feature];
        const double *points = base->variables[own[i].feature].terms[own[i].term].points;
        for (size_t p = 0; p < base->logic.layout.points; p++)
            own[i].points[p] = (float)((points[p] - axis->origin) / axis->unit);
    }
    base->rules[index] = (fos_rule){own, length, weighed->consequent};
    base->weighed[index] = *weighed;
    base->weighed[index].firing = NULL;
    base->weighed[index].confidence =
        memcpy(confidence, weighed->confidence, base->model.classes * sizeof *confidence);
    base->model.size.conditions += length;
    base->model.size.parameters += length + 1;
    return 0;
}

static int copy_variable(rulebase *base, size_t index, const fos_view *view,
                         const fos_partition *partitions, size_t feature, fos_error *error)
{
    fos_axis axis = view->axes[feature];
    size_t count = partitions[feature].terms;
    term *terms = rulebase_set_variable(base, index, view->table->names[feature], axis, count);
    if (!terms)
        return fos_fail_memory(error);
    for (size_t t = 0; t < count; t++) {
        fos_condition condition = fos_condition_of(view->logic, partitions, feature, t);
        terms[t].name = term_name(t, count);
        for (size_t p = 0; p < view->logic->layout.points; p++)
            terms[t].points[p] = axis.origin + axis.unit * condition.points[p];
    }
    return 0;
}

/* `number` gives each feature's variable, from 1, or 0 if no rule uses it. */
static int copy_rules(rulebase *base, fos_evaluator *evaluator, const fos_partition *partitions,
                      const fos_rule *rules, const uint32_t *number, fos_error *error)
{
    const fos_view *view = fos_evaluator_view(evaluator);
    for (size_t f = 0; f < view->table->columns; f++)
        if (number[f] && copy_variable(base, number[f] - 1, view, partitions, f, error))
            return -1;
    const fos_fired *fired = fos_evaluator_fire(evaluator, rules, base->model.size.rules);
    for (size_t r = 0; r < base->model.size.rules; r++) {
        fos_condition conditions[FOS_MAX_CONDITIONS];
        for (size_t i = 0; i < rules[r].length; i++) {
            conditions[i] = rules[r].conditions[i];
            conditions[i].feature = number[conditions[i].feature] - 1;
        }
        if (rulebase_set_rule(base, r, conditions, rules[r].length, &fired[r], error))
            return -1;
    }
    return 0;
}

fos_model *fos_rulebase_new(fos_evaluator *evaluator, const fos_partition *partitions,
                            const fos_rule *rules, size_t count, fos_error *error)
{
    const fos_view *view = fos_evaluator_view(evaluator);
    fos_arena scratch = {0};
    uint32_t *number = FOS_TAKE(&scratch, uint32_t, view->table->columns), variables = 0;
    if (!number) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    for (size_t r = 0; r < count; r++)
        for (size_t i = 0; i < rules[r].length; i++)
            number[rules[r].conditions[i].feature] = 1;
    for (size_t f = 0; f < view->table->columns; f++)
        number[f] = number[f] ? ++variables : 0;

    rulebase *base = rulebase_allocate(view->logic, view->table->classes, variables, count, error);
    if (base && copy_rules(base, evaluator, partitions, rules, number, error)) {
        free_rulebase(&base->model);
        base = NULL;
    }
    fos_arena_free(&scratch);
    return (fos_model *)base;
}
