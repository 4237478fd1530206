/* A written rule base is checked once, when the recipe loads, and turned into the state of a model
 * for each fit.
 *
 *     variables = { size = { small = { "-inf", 2, 6 } }, place = { "sellar", "convexity" } }
 *     rules = { { when = { size = "small", place = "sellar" }, class = "pituitary" } }
 *
 * A term of a type-2 set is { lower = POINTS, upper = POINTS }. */
#ifndef LEARNER_WRITTEN_PARTS_H
#define LEARNER_WRITTEN_PARTS_H

#include <foschia/rulebase.h>

int variables_check(const json_t *variables, const fos_logic *logic, fos_error *error);

/* Of a checked variable, as fos_rulebase_load reads it. NULL when out of memory. */
json_t *variable_state(const char *name, const json_t *variable, const fos_set_layout *layout);

/* Needs checked variables. */
int rules_check(const json_t *rules, const json_t *variables, const fos_logic *logic,
                fos_error *error);

/* A condition names one term, or a list of terms that must all hold. NULL past the last. */
const char *condition_term(const json_t *terms, size_t index);

enum { CLASS_NUMBER_SIZE = 32 };
const char *rule_class(const json_t *rule, char number[CLASS_NUMBER_SIZE]);

/* Of a checked rule that is not weighed yet, and so is sure of its class.
 * Fails if its class is not among `classes`. */
json_t *rule_state(const json_t *rule, fos_names classes, fos_error *error);

#endif
