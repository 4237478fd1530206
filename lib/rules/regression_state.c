/* A rule base for a number as JSON. docs/reference/models.md has the layout. */
#include "regression.h"

#include <math.h>
#include <string.h>

static json_t *save_conclusion(const rulebase *base, size_t index)
{
    if (concludes_terms(base))
        return json_string(
            base->variables[output_of(base)].term_names[base->rules[index].consequent]);
    const line *own = &base->regression->lines[index];
    json_t *slopes = json_array();
    for (size_t s = 0; s < own->count; s++)
        slopes =
            fos_appended(slopes, json_pack("[sf]", base->names[own->variables[s]], own->slopes[s]));
    json_t *saved = json_pack("{sf so}", "constant", own->constant, "slopes", slopes);
    if (own->count == 0)
        json_object_del(saved, "slopes");
    return saved;
}

static json_t *save_rule(const rulebase *base, size_t index)
{
    bool is_default = base->rules[index].length == 0;
    json_t *saved = json_pack("{so so sf sf}", "if", rulebase_save_conditions(base, index),
                              is_default ? "otherwise" : "then", save_conclusion(base, index),
                              "weight", (double)base->weighed[index].weight, "share",
                              (double)base->weighed[index].support);
    if (is_default)
        json_object_del(saved, "if");
    return saved;
}

json_t *regression_save(const fos_model *model, const char *const *class_names)
{
    (void)class_names;
    const rulebase *base = (const rulebase *)model;
    json_t *variables = json_array(), *rules = json_array();
    for (size_t v = 0; v < model->size.features; v++)
        variables = fos_appended(variables, rulebase_save_variable(base, v));
    for (size_t r = 0; r < model->size.rules; r++)
        rules = fos_appended(rules, save_rule(base, r));
    return json_pack("{so so so sf sf sf so*}", "variables", variables, "output",
                     rulebase_save_variable(base, output_of(base)), "rules", rules, "mean",
                     base->regression->mean, "usual_width", base->regression->usual_width,
                     "width_share", base->regression->width_share, "hazards",
                     base->regression->are_hazards ? json_true() : NULL);
}

static int load_slope(const rulebase *base, json_t *saved, line *to, fos_error *error)
{
    const char *name;
    if (json_unpack(saved, "[sF!]", &name, &to->slopes[to->count]))
        return fos_fail(error, "a slope is a list of a variable and a number");
    for (size_t v = 0; v < base->model.size.features; v++)
        if (strcmp(base->names[v], name) == 0 && !base->variables[v].crisp) {
            to->variables[to->count++] = v;
            return 0;
        }
    return fos_fail(error, "'%s' has a slope, but is no numeric variable", name);
}

static int load_line(rulebase *base, size_t index, const json_t *saved, fos_error *error)
{
    const json_t *constant = json_object_get(saved, "constant");
    const json_t *slopes = json_object_get(saved, "slopes");
    if (!json_is_number(constant) || (slopes && !json_is_array(slopes)))
        return fos_fail(error, "it must conclude a \"constant\", and perhaps a list of \"slopes\"");
    line *own = &base->regression->lines[index];
    own->constant = json_number_value(constant);
    if (regression_reserve(base, index, json_array_size(slopes), error))
        return -1;
    for (size_t s = 0; s < json_array_size(slopes); s++)
        if (load_slope(base, json_array_get(slopes, s), own, error))
            return -1;
    return 0;
}

static int load_rule(rulebase *base, size_t index, const json_t *saved, fos_error *error)
{
    fos_condition conditions[FOS_MAX_CONDITIONS];
    size_t length;
    if (rulebase_load_conditions(base, index, saved, conditions, &length, error))
        return -1;
    const json_t *conclusion = json_object_get(saved, length ? "then" : "otherwise");
    fos_fired weighed = {.confidence = &(float){0}};
    if (concludes_terms(base)) {
        const variable *output = &base->variables[output_of(base)];
        const char *name = json_string_value(conclusion);
        weighed.consequent = name ? rulebase_find_term(output, name) : output->count;
        if (weighed.consequent == output->count)
            return fos_fail(error, "it must conclude one of the output's terms");
    } else if (load_line(base, index, conclusion, error)) {
        return -1;
    }
    if (rulebase_load_measure(json_object_get(saved, "weight"), "the weight", 1, &weighed.weight,
                              error) ||
        rulebase_load_measure(json_object_get(saved, "share"), "the share", 1, &weighed.support,
                              error))
        return -1;
    weighed.gene = weighed.weight;
    return rulebase_set_rule(base, index, conditions, length, &weighed, error);
}

static int load_parts(rulebase *base, const json_t *state, fos_error *error)
{
    json_t *output = json_object_get(state, "output");
    const json_t *mean = json_object_get(state, "mean");
    const json_t *width = json_object_get(state, "usual_width");
    if (regression_open(base, error))
        return -1;
    if (base->model.size.rules == 0 || !json_object_get(output, "terms") ||
        json_object_get(output, "categories") || !json_is_number(mean) || !json_is_number(width))
        return fos_fail(error, "a rule base for a number needs its \"rules\", \"output\", \"mean\" "
                               "and \"usual_width\"");
    base->regression->are_hazards = json_is_true(json_object_get(state, "hazards"));
    base->regression->mean = json_number_value(mean);
    base->regression->usual_width = json_number_value(width);
    base->regression->width_share = json_number_value(json_object_get(state, "width_share"));
    if (base->regression->width_share < 0 || base->regression->width_share > MOST_WIDTH_SHARE)
        return fos_fail(error, "the width_share must be from 0 to %g", MOST_WIDTH_SHARE);
    for (size_t v = 0; v < base->model.size.features; v++)
        if (rulebase_load_variable(base, v, json_array_get(json_object_get(state, "variables"), v),
                                   error))
            return fos_fail_at(error, "variable %zu", v + 1);
    if (rulebase_load_variable(base, output_of(base), output, error))
        return fos_fail_at(error, "output");
    for (size_t r = 0; r < base->model.size.rules; r++)
        if (load_rule(base, r, json_array_get(json_object_get(state, "rules"), r), error))
            return fos_fail_at(error, "rule %zu", r + 1);
    return regression_close(base, error);
}

fos_model *fos_regression_load(const fos_logic *logic, const json_t *state, fos_error *error)
{
    rulebase *base =
        rulebase_allocate(logic, 0, json_array_size(json_object_get(state, "variables")),
                          json_array_size(json_object_get(state, "rules")), error);
    if (base && load_parts(base, state, error)) {
        rulebase_free(&base->model);
        return NULL;
    }
    return (fos_model *)base;
}
