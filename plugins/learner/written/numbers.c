/* Written rules that conclude a number: a `value` with any `slopes`, or a `term` of the output. */
#include "keys.h"
#include "parts.h"

#include <foschia/regression.h>

#include <math.h>

bool rules_conclude_numbers(const json_t *rules)
{
    const json_t *first = json_array_get(rules, 0);
    return json_object_get(first, "value") || json_object_get(first, "term") ||
           json_object_get(first, "slopes");
}

int output_check(const json_t *output, const fos_logic *logic, fos_error *error)
{
    const json_t *range = json_object_get(output, "range");
    const json_t *low = json_array_get(range, 0), *high = json_array_get(range, 1);
    const json_t *terms = json_object_get(output, "terms");
    if (json_object_size(output) + json_array_size(output) == 0)
        return 0;
    if (json_object_size(output) != 2 || !json_is_object(terms) || json_array_size(range) != 2 ||
        !json_is_number(low) || !json_is_number(high) ||
        json_number_value(low) >= json_number_value(high))
        return fos_fail(error,
                        "output needs { range = { LOW, HIGH }, terms = { TERM = POINTS, ... } }");
    return variable_check(terms, &logic->layout, error) ? fos_fail_at(error, "output") : 0;
}

int conclusion_check(const json_t *rule, const json_t *variables, const json_t *output,
                     fos_error *error)
{
    const json_t *terms = json_object_get(output, "terms"), *term = json_object_get(rule, "term");
    const json_t *value = json_object_get(rule, "value"), *slopes = json_object_get(rule, "slopes");
    if (terms && (!json_is_string(term) || value || slopes))
        return fos_fail(error, "with an output, every rule concludes term = NAME, and no value");
    if (terms)
        return require_member("term", json_string_value(term), terms, error);
    if (term)
        return fos_fail(error, "a term needs output = { range = { LOW, HIGH }, terms = { ... } }");
    if (!json_is_number(value))
        return fos_fail(error, "value needs a number, which any slopes are added to");
    if (slopes && !json_is_object(slopes) && (!json_is_array(slopes) || json_array_size(slopes)))
        return fos_fail(error, "slopes needs a number by each feature's name, as in { size = 2 }");
    EACH_KEY (name, slopes)
        if (!json_is_number(json_object_get(slopes, name)) ||
            json_is_array(json_object_get(variables, name)))
            return fos_fail(error, "the slope of '%s' needs a number, and a numeric feature", name);
    return 0;
}

static json_t *rule_of_number(const json_t *rule)
{
    const json_t *given = json_object_get(rule, "slopes"), *term = json_object_get(rule, "term");
    json_t *slopes = json_array();
    EACH_KEY (name, given)
        slopes = fos_appended(
            slopes, json_pack("[sf]", name, json_number_value(json_object_get(given, name))));
    json_t *conclusion = json_pack(
        "{sf so}", "constant", json_number_value(json_object_get(rule, "value")), "slopes", slopes);
    if (term) {
        json_decref(conclusion);
        conclusion = json_deep_copy(term);
    }
    return concluding_state(rule, conclusion,
                            json_pack("{sf si}", "weight", rule_weight(rule), "share", 0));
}

static json_t *termless_state(const char *name, fos_axis axis)
{
    return json_pack("{ss sf sf si s[]}", "name", name, "origin", axis.origin, "unit", axis.unit,
                     "parameters", 0, "terms");
}

/* A feature that has no terms takes its axis from the training rows. */
static json_t *sloped_state(const char *name, const fos_table *training, fos_error *error)
{
    size_t column, known = 0;
    if (fos_table_find(training, &name, 1, &column, error))
        return NULL;
    fos_table *copy = fos_table_take(training, NULL, 0, &column, 1, error);
    if (!copy)
        return NULL;
    for (size_t r = 0; r < copy->rows; r++)
        if (!isnan(copy->values[r]))
            copy->values[known++] = copy->values[r];
    fos_axis axis = fos_axis_of(copy->values, known);
    fos_table_free(copy);
    return termless_state(name, axis);
}

/* Leaves out those that no rule uses, so that a table need not have them. */
static json_t *variables_state(const written_parts *parts, const fos_set_layout *layout,
                               const fos_table *training, fos_error *error)
{
    json_t *used = json_object(), *variables = json_array();
    int status = 0;
    for (size_t r = 0; r < json_array_size(parts->rules); r++) {
        const json_t *rule = json_array_get(parts->rules, r);
        EACH_KEY (name, json_object_get(rule, "when"))
            status |= json_object_set_new(used, name, json_true());
        EACH_KEY (name, json_object_get(rule, "slopes"))
            status |= json_object_set_new(used, name, json_true());
    }
    EACH_KEY (name, used) {
        const json_t *variable = json_object_get(parts->variables, name);
        variables = fos_appended(variables, variable ? variable_state(name, variable, layout)
                                                     : sloped_state(name, training, error));
    }
    json_decref(used);
    if (status == 0)
        return variables;
    json_decref(variables);
    return NULL;
}

static json_t *output_state(const json_t *output, const char *name, const fos_set_layout *layout)
{
    const json_t *terms = json_object_get(output, "terms");
    if (!terms)
        return termless_state(name, (fos_axis){0, 1});
    json_t *state = variable_state(name, terms, layout);
    if (json_object_set_new(state, "range", json_deep_copy(json_object_get(output, "range"))) == 0)
        return state;
    json_decref(state);
    return NULL;
}

int numbers_fit(const written_parts *parts, const fos_logic *logic, const fos_table *training,
                fos_fit *fit, fos_error *error)
{
    if (!training->target)
        return fos_fail(error, "rules for a number need training rows with a target");
    (void)fos_fail_memory(error); /* unless a later cause replaces it */
    json_t *rules = json_array();
    for (size_t r = 0; r < json_array_size(parts->rules); r++)
        rules = fos_appended(rules, rule_of_number(json_array_get(parts->rules, r)));
    json_t *state = json_pack("{so so so si si}", "variables",
                              variables_state(parts, &logic->layout, training, error), "output",
                              output_state(parts->output, training->target_name, &logic->layout),
                              "rules", rules, "mean", 0, "usual_width", 0);
    fos_model *model = state ? fos_regression_load(logic, state, error) : NULL;
    json_decref(state);
    if (fos_fit_add(fit, model, error))
        return -1;
    return fos_regression_measure(model, training, NULL, error);
}
