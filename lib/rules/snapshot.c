/* Turns the rules that a learner has in hand into a rule base that outlives the fit. */
#include "evaluator.h"
#include "rulebase.h"

static term in_own_unit(const rulebase *base, size_t index, const fos_condition *condition)
{
    term made = {{0}};
    for (size_t p = 0; p < base->logic.layout.points; p++)
        made.points[p] = base->axes[index].origin + base->axes[index].unit * condition->points[p];
    return made;
}

/* Adds the condition's term to its variable unless it is there, and gives its index. */
static int copy_term(rulebase *base, size_t index, const fos_view *view,
                     const fos_partition *partition, fos_condition *condition, fos_error *error)
{
    char text[TERM_NAME_SIZE];
    const char *name = partition->crisp
                           ? view->table->categories[condition->feature].items[condition->term]
                           : term_name(condition, partition->terms, text);
    condition->term = (uint16_t)rulebase_find_term(&base->variables[index], name);
    if (condition->term < base->variables[index].count)
        return 0;
    term *added = rulebase_add_term(base, index, name);
    if (!added)
        return fos_fail_memory(error);
    *added = in_own_unit(base, index, condition);
    return 0;
}

static int copy_variable(rulebase *base, size_t index, const fos_evaluator *evaluator,
                         const fos_partition *partitions, size_t feature, fos_error *error)
{
    const fos_view *view = fos_evaluator_view(evaluator);
    const fos_partition *partition = &partitions[feature];
    variable about = {.crisp = partition->crisp,
                      .parameters =
                          partition->crisp ? 0 : partition->terms * view->logic->layout.parameters};
    /* Rules may add "at least" and "at most" each term. */
    if (rulebase_set_variable(base, index, view->table->names[feature], view->axes[feature], about,
                              3 * partition->terms, error))
        return -1;
    base->input_widths[index] = evaluator->input_widths[feature];
    for (size_t t = 0; t < partition->terms; t++) {
        fos_condition condition = fos_condition_of(view->logic, partitions, feature, t, FOS_IS);
        if (copy_term(base, index, view, partition, &condition, error))
            return -1;
    }
    return 0;
}

/* `number` gives each feature's variable, from 1, or 0 if no rule uses it. */
static int copy_rules(rulebase *base, fos_evaluator *evaluator, const fos_partition *partitions,
                      const fos_rule *rules, const uint32_t *number, fos_error *error)
{
    const fos_view *view = fos_evaluator_view(evaluator);
    for (size_t f = 0; f < view->table->columns; f++)
        if (number[f] && copy_variable(base, number[f] - 1, evaluator, partitions, f, error))
            return -1;
    const fos_fired *fired =
        base->model.classes ? fos_evaluator_fire(evaluator, rules, base->model.size.rules) : NULL;
    for (size_t r = 0; r < base->model.size.rules; r++) {
        fos_condition conditions[FOS_MAX_CONDITIONS];
        for (size_t i = 0; i < rules[r].length; i++) {
            conditions[i] = rules[r].conditions[i];
            uint32_t feature = conditions[i].feature;
            if (copy_term(base, number[feature] - 1, view, &partitions[feature], &conditions[i],
                          error))
                return -1;
            conditions[i].feature = number[feature] - 1;
        }
        fos_fired unweighed = {.consequent = rules[r].consequent,
                               .confidence = &(float){0},
                               .gene = rules[r].gene,
                               .weight = rules[r].gene};
        if (rulebase_set_rule(base, r, conditions, rules[r].length, fired ? &fired[r] : &unweighed,
                              error))
            return -1;
    }
    return 0;
}

rulebase *rulebase_snapshot(fos_evaluator *evaluator, const fos_partition *partitions,
                            const fos_rule *rules, size_t count, uint32_t *number, fos_error *error)
{
    const fos_view *view = fos_evaluator_view(evaluator);
    uint32_t variables = 0;
    for (size_t r = 0; r < count; r++)
        for (size_t i = 0; i < rules[r].length; i++)
            number[rules[r].conditions[i].feature] = 1;
    for (size_t f = 0; f < view->table->columns; f++)
        number[f] = number[f] ? ++variables : 0;

    rulebase *base = rulebase_allocate(view->logic, view->table->classes, variables, count, error);
    if (base && copy_rules(base, evaluator, partitions, rules, number, error)) {
        rulebase_free(&base->model);
        return NULL;
    }
    return base;
}

fos_model *fos_rulebase_new(fos_evaluator *evaluator, const fos_partition *partitions,
                            const fos_rule *rules, size_t count, fos_error *error)
{
    fos_arena scratch = {0};
    uint32_t *number = FOS_TAKE(&scratch, uint32_t, fos_evaluator_view(evaluator)->table->columns);
    if (!number) {
        (void)fos_fail_memory(error);
        return NULL;
    }
    rulebase *base = rulebase_snapshot(evaluator, partitions, rules, count, number, error);
    fos_arena_free(&scratch);
    return (fos_model *)base;
}

int fos_rulebase_keep_untuned(fos_model *model, const fos_evaluator *evaluator,
                              const fos_partition *untuned, fos_error *error)
{
    rulebase *base = (rulebase *)model;
    const fos_view *view = fos_evaluator_view(evaluator);
    for (size_t v = 0, feature; v < model->size.features; v++) {
        if (fos_table_find(view->table, &base->names[v], 1, &feature, error))
            return -1;
        variable *kept = &base->variables[v];
        kept->untuned_count = kept->crisp ? 0 : untuned[feature].terms;
        for (size_t t = 0; t < kept->untuned_count; t++) {
            fos_condition condition = fos_condition_of(view->logic, untuned, feature, t, FOS_IS);
            kept->untuned[t] = in_own_unit(base, v, &condition);
        }
    }
    return 0;
}
