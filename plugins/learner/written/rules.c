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

static int check_weight(const json_t *weight, const fos_logic *logic, fos_error *error)
{
    if (!logic->tunes_weights)
        return fos_fail(error,
                        "this inference.%s would ignore the weight; leave it out, or use "
                        "inference.max_min or inference.dominance { weights = \"tuned\" }",
                        logic->inference.plugin->name);
    if (!json_is_number(weight) || json_number_value(weight) < 0 || json_number_value(weight) > 1)
        return fos_fail(error, "weight must be a number from 0 to 1");
    return 0;
}

static int check_rule(const json_t *rule, const json_t *variables, const fos_logic *logic,
                      fos_error *error)
{
    static const char *const fields[] = {"when", "class", "weight"};
    EACH_KEY (field, rule)
        if (require_name("field", field, (fos_names){fields, FOS_COUNT(fields)}, error))
            return -1;
    if (check_conditions(json_object_get(rule, "when"), variables, error))
        return -1;
    const json_t *consequent = json_object_get(rule, "class");
    if (!json_is_string(consequent) && !json_is_integer(consequent))
        return fos_fail(error, "class needs the name of a class");
    const json_t *weight = json_object_get(rule, "weight");
    return weight ? check_weight(weight, logic, error) : 0;
}

int rules_check(const json_t *rules, const json_t *variables, const fos_logic *logic,
                fos_error *error)
{
    if (json_array_size(rules) == 0)
        return fos_fail(error,
                        "rules needs a list of { when = { VARIABLE = TERM }, class = NAME }");
    for (size_t r = 0; r < json_array_size(rules); r++)
        if (check_rule(json_array_get(rules, r), variables, logic, error))
            return fos_fail_at(error, "rule %zu", r + 1);
    return 0;
}

const char *rule_class(const json_t *rule, char number[CLASS_NUMBER_SIZE])
{
    const json_t *consequent = json_object_get(rule, "class");
    snprintf(number, CLASS_NUMBER_SIZE, "%" JSON_INTEGER_FORMAT, json_integer_value(consequent));
    return json_is_string(consequent) ? json_string_value(consequent) : number;
}

json_t *rule_state(const json_t *rule, fos_names classes, fos_error *error)
{
    const json_t *when = json_object_get(rule, "when"), *weight = json_object_get(rule, "weight");
    char number[CLASS_NUMBER_SIZE];
    const char *class_name = rule_class(rule, number), *term;
    if (require_name("class", class_name, classes, error))
        return NULL;

    json_t *conditions = json_array(), *confidence = json_array();
    EACH_KEY (name, when)
        for (size_t i = 0; (term = condition_term(json_object_get(when, name), i)); i++)
            conditions = fos_appended(conditions, json_pack("[ss]", name, term));
    for (size_t c = 0; c < classes.count; c++)
        confidence =
            fos_appended(confidence, json_integer(strcmp(classes.items[c], class_name) == 0));
    json_t *state =
        json_pack("{so ss sf si so}", "if", conditions, "then", class_name, "weight",
                  weight ? json_number_value(weight) : 1, "support", 0, "confidence", confidence);
    if (!state)
        (void)fos_fail_memory(error);
    return state;
}
