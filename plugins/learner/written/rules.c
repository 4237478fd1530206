/* The rules of a written rule base. */
#include "keys.h"
#include "parts.h"

#include <stdio.h>
#include <string.h>

const char *condition_term(const json_t *terms, size_t index)
{
    return json_string_value(json_is_array(terms) ? json_array_get(terms, index)
                             : index == 0         ? terms
                                                  : NULL);
}

static int check_conditions(const json_t *when, const json_t *variables, fos_error *error)
{
    size_t count = 0;
    EACH_KEY (name, when) {
        if (require_member("variable", name, variables, error))
            return -1;
        const json_t *variable = json_object_get(variables, name);
        const json_t *terms = json_object_get(when, name);
        const char *what = json_is_array(variable) ? "category" : "term";
        for (size_t i = 0; i == 0 || i < json_array_size(terms); i++, count++) {
            if (!condition_term(terms, i))
                return fos_fail(error, "%s needs the name of a %s", name, what);
            if (require_member(what, condition_term(terms, i), variable, error))
                return fos_fail_at(error, "%s", name);
        }
    }
    if (count < 1 || count > FOS_MAX_CONDITIONS)
        return fos_fail(error, "when needs 1 to %d conditions, as in when = { size = \"small\" }",
                        FOS_MAX_CONDITIONS);
    return 0;
}

static int check_weight(const json_t *weight, bool is_heeded, const fos_logic *logic,
                        fos_error *error)
{
    if (!is_heeded)
        return fos_fail(error,
                        "this inference.%s would ignore the weight; leave it out, or use "
                        "inference.max_min or inference.dominance { weights = \"tuned\" }",
                        logic->inference.plugin->name);
    if (!json_is_number(weight) || json_number_value(weight) < 0 || json_number_value(weight) > 1)
        return fos_fail(error, "weight must be a number from 0 to 1");
    return 0;
}

static bool is_default(const json_t *rule)
{
    const char *when = json_string_value(json_object_get(rule, "when"));
    return when && strcmp(when, "otherwise") == 0;
}

static int check_rule(const json_t *rule, const written_parts *parts, const fos_logic *logic,
                      fos_error *error)
{
    static const char *const of_classes[] = {"when", "class", "weight"};
    static const char *const of_numbers[] = {"when", "value", "slopes", "term", "weight"};
    bool is_number = rules_conclude_numbers(parts->rules);
    fos_names fields = is_number ? (fos_names){of_numbers, FOS_COUNT(of_numbers)}
                                 : (fos_names){of_classes, FOS_COUNT(of_classes)};
    EACH_KEY (field, rule)
        if (require_name("field", field, fields, error))
            return -1;
    size_t count = json_array_size(parts->rules);
    if (is_default(rule) && (count == 1 || rule != json_array_get(parts->rules, count - 1)))
        return fos_fail(error, "only the last of several rules may have when = \"otherwise\"");
    if (!is_default(rule) &&
        check_conditions(json_object_get(rule, "when"), parts->variables, error))
        return -1;
    const json_t *consequent = json_object_get(rule, "class");
    if (is_number && conclusion_check(rule, parts->variables, parts->output, error))
        return -1;
    if (!is_number && !json_is_string(consequent) && !json_is_integer(consequent))
        return fos_fail(error, "class needs the name of a class");
    const json_t *weight = json_object_get(rule, "weight");
    return weight ? check_weight(weight, is_number || logic->tunes_weights, logic, error) : 0;
}

int rules_check(const written_parts *parts, const fos_logic *logic, fos_error *error)
{
    if (json_array_size(parts->rules) == 0)
        return fos_fail(error,
                        "rules needs a list of { when = { VARIABLE = TERM }, class = NAME }");
    if (json_object_size(parts->output) && !rules_conclude_numbers(parts->rules))
        return fos_fail(error, "with an output, every rule concludes term = NAME");
    for (size_t r = 0; r < json_array_size(parts->rules); r++)
        if (check_rule(json_array_get(parts->rules, r), parts, logic, error))
            return fos_fail_at(error, "rule %zu", r + 1);
    return 0;
}

static json_t *conditions_state(const json_t *rule)
{
    const json_t *when = json_object_get(rule, "when");
    const char *term;
    json_t *conditions = json_array();
    EACH_KEY (name, when)
        for (size_t i = 0; (term = condition_term(json_object_get(when, name), i)); i++)
            conditions = fos_appended(conditions, json_pack("[ss]", name, term));
    return conditions;
}

json_t *concluding_state(const json_t *rule, json_t *conclusion, json_t *measures)
{
    json_t *state = is_default(rule)
                        ? json_pack("{so}", "otherwise", conclusion)
                        : json_pack("{so so}", "if", conditions_state(rule), "then", conclusion);
    if (json_object_update_new(state, measures) == 0)
        return state;
    json_decref(state);
    return NULL;
}

double rule_weight(const json_t *rule)
{
    const json_t *weight = json_object_get(rule, "weight");
    return weight ? json_number_value(weight) : 1;
}

const char *rule_class(const json_t *rule, char number[CLASS_NUMBER_SIZE])
{
    const json_t *consequent = json_object_get(rule, "class");
    snprintf(number, CLASS_NUMBER_SIZE, "%" JSON_INTEGER_FORMAT, json_integer_value(consequent));
    return json_is_string(consequent) ? json_string_value(consequent) : number;
}

json_t *rule_state(const json_t *rule, fos_names classes, fos_error *error)
{
    char number[CLASS_NUMBER_SIZE];
    const char *class_name = rule_class(rule, number);
    if (require_name("class", class_name, classes, error))
        return NULL;

    json_t *confidence = json_array();
    for (size_t c = 0; c < classes.count; c++)
        confidence =
            fos_appended(confidence, json_integer(strcmp(classes.items[c], class_name) == 0));
    json_t *state = concluding_state(rule, json_string(class_name),
                                     json_pack("{sf si so}", "weight", rule_weight(rule), "support",
                                               0, "confidence", confidence));
    if (!state)
        (void)fos_fail_memory(error);
    return state;
}
