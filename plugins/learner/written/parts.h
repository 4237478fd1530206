/* A written rule base is checked once, when the recipe loads, and turned into the state of a model
 * for each fit.
 *
 *     variables = { size = { small = { "-inf", 2, 6 } }, place = { "sellar", "convexity" } }
 *     rules = { { when = { size = "small", place = "sellar" }, class = "pituitary" } }
 *
 * For a number, a rule has `value` and perhaps `slopes`, or else `term`, in place of `class`.
 * The last rule may have when = "otherwise", and then always fires.
 * A term of a type-2 set is { lower = POINTS, upper = POINTS }. */
#ifndef LEARNER_WRITTEN_PARTS_H
#define LEARNER_WRITTEN_PARTS_H

#include <foschia/rulebase.h>

typedef struct written_parts {
    const json_t *variables, *output, *rules;
} written_parts;

int variable_check(const json_t *variable, const fos_set_layout *layout, fos_error *error);
int variables_check(const json_t *variables, const fos_logic *logic, fos_error *error);

/* Of a checked variable, as fos_rulebase_load reads it. NULL when out of memory. */
json_t *variable_state(const char *name, const json_t *variable, const fos_set_layout *layout);

/* Needs checked variables, and a checked output. */
int rules_check(const written_parts *parts, const fos_logic *logic, fos_error *error);

/* Of a checked rule. The first takes over its last two arguments, and is NULL when out of memory.
 */
json_t *concluding_state(const json_t *rule, json_t *conclusion, json_t *measures);
double rule_weight(const json_t *rule);

/* A condition names one term, or a list of terms that must all hold. NULL past the last. */
const char *condition_term(const json_t *terms, size_t index);

enum { CLASS_NUMBER_SIZE = 32 };
const char *rule_class(const json_t *rule, char number[CLASS_NUMBER_SIZE]);

/* Of a checked rule that is not weighed yet, and so is sure of its class.
 * Fails if its class is not among `classes`. */
json_t *rule_state(const json_t *rule, fos_names classes, fos_error *error);

/* The first rule decides. */
bool rules_conclude_numbers(const json_t *rules);

/* The output may be empty. */
int output_check(const json_t *output, const fos_logic *logic, fos_error *error);
int conclusion_check(const json_t *rule, const json_t *variables, const json_t *output,
                     fos_error *error);

/* A learner's `fit`, for checked rules that conclude numbers. */
int numbers_fit(const written_parts *parts, const fos_logic *logic, const fos_table *training,
                fos_fit *fit, fos_error *error);

#endif
